// Executable graphs. Only edges order a graph's nodes, so a launch spreads them over lanes: streams that each hold a
// chain of nodes which the edges already put in order.
#include <algorithm>

#include "emu/api/allocation.h"
#include "emu/api/capture.h"
#include "emu/api/devices.h"
#include "emu/api/graph.h"
#include "emu/api/ordering.h"

namespace warpsan::api {
namespace {

struct Executable;

struct Step {
  Action action;
  cudaGraphNode_t node = nullptr;
  std::vector<std::size_t> after;  // earlier steps
  std::size_t lane = 0;
  std::shared_ptr<Executable> child;
  bool enabled = true;
};

struct Executable {
  static constexpr const char* kNoun = "executable graph";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;

  std::vector<Step> steps;          // each after those that it depends on
  std::vector<emu::Stream*> lanes;  // the first is the stream that it is launched into; the rest are made on first use
  emu::OperationRef last_launch;    // CUDA runs the launches of one executable graph one after another
  unsigned long long flags = 0;
  std::uint64_t launches = 0;
};
using Executables = Registry<cudaGraphExec_t, Executable>;

std::vector<const Node*> in_dependency_order(const Graph& graph) {
  std::vector<const Node*> order;
  std::unordered_map<const Node*, std::size_t> placed_dependencies;
  for (const Node* node : graph.nodes) {
    if (node->dependencies.empty()) order.push_back(node);
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const Node* dependent : order[i]->dependents) {
      if (++placed_dependencies[dependent] == dependent->dependencies.size()) order.push_back(dependent);
    }
  }
  require(order.size() == graph.nodes.size(), "the graph has a cycle");
  return order;
}

// A step may join a lane only if it already follows all that is in it. Returns the number of lanes.
std::size_t assign_lanes(std::vector<Step>& steps) {
  std::vector<std::size_t> lengths = {0};
  // For each step, how many steps of each lane it follows or is.
  std::vector<std::unordered_map<std::size_t, std::size_t>> clocks(steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (const std::size_t earlier : steps[i].after) {
      for (const auto& [lane, count] : clocks[earlier]) {
        if (count == lengths[lane]) clocks[i][lane] = count;
      }
    }
    std::size_t chosen = i == 0 ? 0 : lengths.size();
    for (const auto& entry : clocks[i]) chosen = std::min(chosen, entry.first);
    if (chosen == lengths.size()) lengths.push_back(0);
    steps[i].lane = chosen;
    clocks[i][chosen] = ++lengths[chosen];
  }
  return lengths.size();
}

std::shared_ptr<Executable> instantiate(const Graph& graph) {
  auto executable = std::make_shared<Executable>();
  std::unordered_map<const Node*, std::size_t> positions;
  for (const Node* node : in_dependency_order(graph)) {
    positions[node] = executable->steps.size();
    Step& step = executable->steps.emplace_back();
    step.action = node->action;
    step.node = node->handle;
    for (const Node* dependency : node->dependencies) step.after.push_back(positions.at(dependency));
    if (node->action.child != nullptr) step.child = instantiate(*node->action.child);
  }
  executable->lanes.resize(assign_lanes(executable->steps));
  return executable;
}

std::vector<emu::OperationRef> submit_steps(Executable& executable, emu::Stream& stream, std::uint64_t launch);

emu::OperationRef submit_step(const Step& step, emu::Stream& lane, std::vector<emu::OperationRef> after,
                              std::uint64_t launch) {
  const Action& action = step.action;
  if (action.type() == cudaGraphNodeTypeWaitEvent) after.push_back(action.event->recorded);
  if (const auto* allocation = std::get_if<emu::Allocation>(&action.work))
    allocation->object->api_flags = kStreamOrdered | kHeldByGraph;
  if (const auto* release = std::get_if<emu::Free>(&action.work)) return_to_pool(*release->object);
  const emu::Replay replay{host_thread().site, launch, action.releases_before};
  emu::OperationRef operation =
      emu::submit(lane, step.enabled ? action.work : emu::Marker{}, action.api, std::move(after), action.site, replay);
  if (step.child != nullptr) {
    operation = emu::submit(lane, emu::Marker{}, action.api, submit_steps(*step.child, lane, launch), action.site);
  }
  if (action.type() == cudaGraphNodeTypeEventRecord) {
    action.event->recorded = operation;
    action.event->capture = nullptr;
  }
  return operation;
}

// Queues the steps behind the stream's newest operation. Returns the end of each lane.
std::vector<emu::OperationRef> submit_steps(Executable& executable, emu::Stream& stream, std::uint64_t launch) {
  const emu::OperationRef start = stream.last();
  executable.lanes.front() = &stream;
  std::vector<emu::OperationRef> operations;
  std::vector<emu::OperationRef> ends(executable.lanes.size());
  for (const Step& step : executable.steps) {
    emu::Stream*& lane = executable.lanes[step.lane];
    if (lane == nullptr) lane = &emu::Stream::create(emu::Stream::Kind::graph, stream.device, host_thread().site);
    std::vector<emu::OperationRef> after;
    after.reserve(step.after.size() + 1);
    for (const std::size_t earlier : step.after) after.push_back(operations[earlier]);
    if (after.empty()) after.push_back(start);
    ends[step.lane] = operations.emplace_back(submit_step(step, *lane, std::move(after), launch));
  }
  return ends;
}

Step* find_step(Executable& executable, cudaGraphNode_t node) {
  for (Step& step : executable.steps) {
    if (step.node == node) return &step;
    if (Step* inner = step.child != nullptr ? find_step(*step.child, node) : nullptr) return inner;
  }
  return nullptr;
}

Step& step_of(cudaGraphExec_t executable, cudaGraphNode_t node) {
  Step* step = find_step(*global<Executables>().at(executable), node);
  require(step != nullptr, "the node is not in the graph that was instantiated");
  return *step;
}

cudaGraphExecUpdateResultInfo compare(const Executable& old, const Executable& update) {
  if (old.steps.size() != update.steps.size()) return {cudaGraphExecUpdateErrorTopologyChanged, nullptr, nullptr};
  for (std::size_t i = 0; i < old.steps.size(); ++i) {
    const Step& step = update.steps[i];
    if (old.steps[i].after != step.after) return {cudaGraphExecUpdateErrorTopologyChanged, step.node, nullptr};
    if (old.steps[i].action.type() != step.action.type())
      return {cudaGraphExecUpdateErrorNodeTypeChanged, step.node, nullptr};
    if (step.child == nullptr) continue;
    if (const auto inner = compare(*old.steps[i].child, *step.child); inner.result != cudaGraphExecUpdateSuccess)
      return inner;
  }
  return {cudaGraphExecUpdateSuccess, nullptr, nullptr};
}

// The two must compare equal.
void take_actions(Executable& old, const Executable& update) {
  for (std::size_t i = 0; i < old.steps.size(); ++i) {
    old.steps[i].action = update.steps[i].action;
    if (old.steps[i].child != nullptr) take_actions(*old.steps[i].child, *update.steps[i].child);
  }
}

cudaGraphExec_t add_executable(cudaGraph_t graph, unsigned long long flags) {
  constexpr unsigned long long kKnownFlags = cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUpload |
                                             cudaGraphInstantiateFlagDeviceLaunch |
                                             cudaGraphInstantiateFlagUseNodePriority;
  require(flags <= kKnownFlags, "the flags are not cudaGraphInstantiateFlags");
  forbid_unsafe_call_in_capture();
  Graph& source = graph_of(graph);
  if (!source.executable.expired())
    source.forbid_memory_nodes("a graph that allocates or frees can have only one executable graph at a time");
  const std::shared_ptr<Executable> executable = instantiate(source);
  source.executable = executable;
  executable->flags = flags & ~static_cast<unsigned long long>(cudaGraphInstantiateFlagUpload);
  return global<Executables>().add(executable);
}

// The memory that the last launch allocated, and that nothing has freed.
std::vector<emu::Object*> unfreed_memory_of(const Executable& executable) {
  std::vector<emu::Object*> unfreed;
  for (const Step& step : executable.steps) {
    const auto* allocation = std::get_if<emu::Allocation>(&step.action.work);
    if (allocation != nullptr && (allocation->object->api_flags & kHeldByGraph) != 0)
      unfreed.push_back(allocation->object);
  }
  return unfreed;
}

void launch_graph(Executable& executable, Stream& stream) {
  forbid_in_capturing_stream(stream);
  const std::vector<emu::Object*> unfreed = unfreed_memory_of(executable);
  require(unfreed.empty() || (executable.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0,
          "the graph did not run: memory that its last launch allocated has not been freed");
  enqueue(stream, emu::Marker{}, {executable.last_launch});
  for (emu::Object* object : unfreed) enqueue(stream, emu::Free{object});
  executable.last_launch =
      enqueue(stream, emu::Marker{}, submit_steps(executable, *stream.queue, ++executable.launches));
}

void upload(cudaGraphExec_t executable, cudaStream_t stream) {
  const std::shared_ptr<Executable> uploaded = global<Executables>().at(executable);
  uploaded->last_launch = enqueue(stream_of(stream), emu::Marker{}, {uploaded->last_launch});
}

}  // namespace

void replace_in_executable(cudaGraphExec_t executable, cudaGraphNode_t node, Action replacement) {
  Step& step = step_of(executable, node);
  if (replacement.child == nullptr) return replace_action(step.action, std::move(replacement));
  require_type(step.action, cudaGraphNodeTypeGraph);
  const std::shared_ptr<Executable> update = instantiate(*replacement.child);
  require(compare(*step.child, *update).result == cudaGraphExecUpdateSuccess, "the child graph has another shape",
          cudaErrorGraphExecUpdateFailure);
  take_actions(*step.child, *update);
}

extern "C" {

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return call(__func__, [&] {
    require((flags & cudaGraphInstantiateFlagUpload) == 0, "only cudaGraphInstantiateWithParams can upload");
    required(executable) = add_executable(graph, flags);
  });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* how) {
  return call(__func__, [&] {
    required(how).errNode_out = nullptr;
    how->result_out = cudaGraphInstantiateError;
    required(executable) = add_executable(graph, how->flags);
    if ((how->flags & cudaGraphInstantiateFlagUpload) != 0) upload(*executable, how->uploadStream);
    how->result_out = cudaGraphInstantiateSuccess;
  });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return call(__func__, [&] { required(flags) = global<Executables>().at(executable)->flags; });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return call(__func__, [&] { upload(executable, stream); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return call(__func__, [&] { launch_graph(*global<Executables>().at(executable), stream_of(stream)); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return call(__func__, [&] {
    forbid_unsafe_call_in_capture();
    global<Executables>().take(executable);
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* result) {
  return call(__func__, [&] {
    const std::shared_ptr<Executable> old = global<Executables>().at(executable);
    const std::shared_ptr<Executable> update = instantiate(graph_of(graph));
    required(result) = compare(*old, *update);
    // The program has the outcome in `result`, so this error is never an unread one.
    if (result->result != cudaGraphExecUpdateSuccess) fail_as_reported(cudaErrorGraphExecUpdateFailure);
    take_actions(*old, *update);
  });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned enabled) {
  return call(__func__, [&] {
    Step& step = step_of(executable, node);
    require(step.action.type() <= cudaGraphNodeTypeMemset, "only kernel, copy and fill nodes can be disabled");
    step.enabled = enabled != 0;
  });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned* enabled) {
  return call(__func__, [&] { required(enabled) = step_of(executable, node).enabled ? 1 : 0; });
}

// No memory is held back for graphs.
cudaError_t cudaDeviceGraphMemTrim(int device) {
  return call(__func__, [&] { valid_device(device); });
}
}

}  // namespace warpsan::api
