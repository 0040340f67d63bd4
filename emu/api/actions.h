// What a graph's node does, made from the program's description of it or from captured work.
#pragma once

#include <map>

#include "emu/api/call.h"
#include "emu/api/events.h"

namespace warpsan::api {

struct Conditional;
struct Graph;

struct Action {
  [[nodiscard]] cudaGraphNodeType type() const { return described.type; }

  // What the Get calls return. A kernel's arguments are in `work`, and a child graph is `child`.
  cudaGraphNodeParams described = {cudaGraphNodeTypeEmpty, {}, {}, {}};
  emu::Work work;
  std::shared_ptr<Event> event;
  std::shared_ptr<Graph> child;
  std::shared_ptr<Conditional> conditional;
  std::map<cudaLaunchAttributeID, cudaLaunchAttributeValue> attributes;  // of a kernel
  // The call that described the work, which is where reports place it.
  const char* api = host_thread().api;
  const emu::Site* site = host_thread().site;
  std::uint64_t releases_before = emu::release_count();
};

Action work_action(emu::Work work);
Action kernel_action(const cudaKernelNodeParams* launch);
Action copy_action(const cudaMemcpy3DParms* copy);
Action fill_action(const cudaMemsetParams* fill);
Action host_action(const cudaHostNodeParams* function);
Action event_action(cudaGraphNodeType type, cudaEvent_t event);
Action child_action(cudaGraph_t child);
// This allocates the memory, and says where in the description.
Action allocation_action(cudaMemAllocNodeParams* allocation);
Action free_action(void* pointer);
// Of any type but the conditional one, for which see conditionals.h.
Action described_action(cudaGraphNodeParams* node);

// Fails unless the action is of that type.
Action& require_type(Action& action, cudaGraphNodeType type);
// Fails unless the action launches one of the program's kernels. A library call counts as a kernel, but has no launch.
emu::Launch& launch_of(Action& kernel);
// Fails unless the two are of one type. A kernel keeps its attributes.
void replace_action(Action& action, Action replacement);
void set_attribute(Action& kernel, cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value);

}  // namespace warpsan::api
