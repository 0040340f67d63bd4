// Making, updating and launching executable graphs.
#include <algorithm>

#include "emu/api/capture.h"
#include "emu/api/devices.h"
#include "emu/api/executable.h"

namespace warpsan::api {
namespace {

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

Executable instantiate(const Graph& graph);

Step step_for(const Node& node) {
  Step step{.action = node.action, .node = node.handle};
  step.has_early_dependents =
      std::ranges::any_of(node.dependents, [&](const Node* each) { return is_early(each->edge_from(node)); });
  for (const std::shared_ptr<Graph>& inner : graphs_in(node.action)) step.inner.push_back(instantiate(*inner));
  if (node.action.conditional != nullptr) step.condition = *node.action.conditional->condition;
  step.action.child = nullptr;
  step.action.conditional = nullptr;
  return step;
}

Executable instantiate(const Graph& graph) {
  using enum emu::EarlyDependency::Kind;
  Executable executable;
  std::unordered_map<const Node*, std::size_t> positions;
  for (const Node* node : in_dependency_order(graph)) {
    positions[node] = executable.steps.size();
    Step& step = executable.steps.emplace_back(step_for(*node));
    for (const Node* dependency : node->dependencies) {
      if (const cudaGraphEdgeData edge = node->edge_from(*dependency); is_early(edge)) {
        step.early.push_back({positions.at(dependency),
                              edge.type == cudaGraphDependencyTypeProgrammatic ? programmatic : launch_completion});
      } else {
        step.after.push_back(positions.at(dependency));
      }
    }
  }
  executable.lanes.resize(assign_lanes(executable.steps));
  return executable;
}

Step* find_step(Executable& executable, cudaGraphNode_t node) {
  for (Step& step : executable.steps) {
    if (step.node == node) return &step;
    for (Executable& inner : step.inner) {
      if (Step* found = find_step(inner, node)) return found;
    }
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
    if (old.steps[i].after != step.after || old.steps[i].early != step.early)
      return {cudaGraphExecUpdateErrorTopologyChanged, step.node, nullptr};
    if (old.steps[i].action.type() != step.action.type())
      return {cudaGraphExecUpdateErrorNodeTypeChanged, step.node, nullptr};
    if (step.action.type() == cudaGraphNodeTypeConditional &&
        (old.steps[i].action.described.conditional.type != step.action.described.conditional.type ||
         old.steps[i].inner.size() != step.inner.size()))
      return {cudaGraphExecUpdateErrorParametersChanged, step.node, nullptr};
    for (std::size_t j = 0; j < step.inner.size(); ++j) {
      if (const auto inner = compare(old.steps[i].inner[j], step.inner[j]); inner.result != cudaGraphExecUpdateSuccess)
        return inner;
    }
  }
  return {cudaGraphExecUpdateSuccess, nullptr, nullptr};
}

// The two must compare equal.
void take_actions(Executable& old, const Executable& update) {
  for (std::size_t i = 0; i < old.steps.size(); ++i) {
    old.steps[i].action = update.steps[i].action;
    old.steps[i].condition = update.steps[i].condition;
    for (std::size_t j = 0; j < old.steps[i].inner.size(); ++j)
      take_actions(old.steps[i].inner[j], update.steps[i].inner[j]);
  }
}

cudaGraphExec_t add_executable(cudaGraph_t graph, unsigned long long flags, cudaGraphInstantiateResult& refusal) {
  constexpr unsigned long long kKnownFlags = cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUpload |
                                             cudaGraphInstantiateFlagDeviceLaunch |
                                             cudaGraphInstantiateFlagUseNodePriority;
  require(flags <= kKnownFlags, "the flags are not cudaGraphInstantiateFlags");
  forbid_unsafe_call_in_capture();
  Graph& source = graph_of(graph);
  if (!source.executable.expired()) {
    source.forbid_memory_nodes("a graph that allocates or frees can have only one executable graph at a time");
    source.forbid_conditions("a graph with conditional nodes can have only one executable graph at a time");
  }
  require_sound_conditionals(source, refusal);
  const auto executable = std::make_shared<Executable>(instantiate(source));
  source.executable = executable;
  executable->flags = flags & ~static_cast<unsigned long long>(cudaGraphInstantiateFlagUpload);
  return global<Executables>().add(executable);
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
  const Executable update = instantiate(*replacement.child);
  require(compare(step.inner.front(), update).result == cudaGraphExecUpdateSuccess, "the child graph has another shape",
          cudaErrorGraphExecUpdateFailure);
  take_actions(step.inner.front(), update);
}

extern "C" {

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return call(__func__, [&] {
    require((flags & cudaGraphInstantiateFlagUpload) == 0, "only cudaGraphInstantiateWithParams can upload");
    cudaGraphInstantiateResult unused = cudaGraphInstantiateError;
    required(executable) = add_executable(graph, flags, unused);
  });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* how) {
  return call(__func__, [&] {
    required(how).errNode_out = nullptr;
    how->result_out = cudaGraphInstantiateError;
    required(executable) = add_executable(graph, how->flags, how->result_out);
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
    const Executable update = instantiate(graph_of(graph));
    required(result) = compare(*old, update);
    // The program has the outcome in `result`, so this error is never an unread one.
    if (result->result != cudaGraphExecUpdateSuccess) fail_as_reported(cudaErrorGraphExecUpdateFailure);
    take_actions(*old, update);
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
