// A graph is work and the edges between it, kept until it is launched.
#pragma once

#include <span>
#include <vector>

#include "emu/api/call.h"
#include "emu/api/events.h"

namespace warpsan::api {

struct Graph;

// What a node does.
struct Action {
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  emu::Work work;
  std::shared_ptr<Event> event;        // of an event node
  std::shared_ptr<const Graph> child;  // of a child graph node
  // The call that described the work, which is where reports place it.
  const char* api = host_thread().api;
  const emu::Site* site = host_thread().site;
};

Action work_action(emu::Work work);
Action event_action(cudaGraphNodeType type, std::shared_ptr<Event> event);
Action kernel_action(const cudaKernelNodeParams* launch);
Action copy_action(const cudaMemcpy3DParms* copy);
Action copy_action(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);
Action fill_action(const cudaMemsetParams* fill);
Action host_action(const cudaHostNodeParams* function);

// Fails unless the two are of one type.
void replace_action(Action& action, Action replacement);

// Fails if a list is missing, or if an edge asks for anything but plain ordering.
void require_plain_edges(const cudaGraphNode_t* from, const cudaGraphNode_t* to, const cudaGraphEdgeData* edges,
                         std::size_t count);

struct Node {
  static constexpr const char* kNoun = "graph node";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;

  Action action;
  Graph* graph = nullptr;
  cudaGraphNode_t handle = nullptr;
  cudaGraphNode_t original = nullptr;  // what it was cloned from
  std::vector<Node*> dependencies, dependents;
  std::vector<void*> argument_addresses;  // lent out by cudaGraphKernelNodeGetParams
};
using Nodes = Registry<cudaGraphNode_t, Node>;

struct Graph {
  static constexpr const char* kNoun = "graph";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;

  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  Node& add(Action action, std::span<const cudaGraphNode_t> dependencies);
  // Fails unless the node is one of this graph's.
  [[nodiscard]] Node& member(cudaGraphNode_t handle) const;

  std::vector<Node*> nodes;  // in order of creation; the registry owns them
};
using Graphs = Registry<cudaGraph_t, Graph>;

}  // namespace warpsan::api
