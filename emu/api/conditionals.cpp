#include "emu/api/conditionals.h"

#include <algorithm>

namespace warpsan::api {
namespace {

// A node may use a handle of its own graph, or of one that encloses that.
std::shared_ptr<Condition> condition_of(cudaGraphConditionalHandle handle, const Graph& graph) {
  for (const Graph* each = &graph; each != nullptr; each = each->enclosing) {
    const auto found =
        std::ranges::find(each->conditions, handle, [](const auto& condition) { return condition->word->begin; });
    if (found != each->conditions.end()) return *found;
  }
  fail(cudaErrorInvalidValue, "the handle was not created for this graph, or for one that encloses it");
}

unsigned most_bodies(cudaGraphConditionalNodeType type) {
  switch (type) {
    case cudaGraphCondTypeIf: return 2;
    case cudaGraphCondTypeWhile: return 1;
    case cudaGraphCondTypeSwitch: return UINT_MAX;
  }
  fail(cudaErrorInvalidValue, "the type is not a cudaGraphConditionalNodeType");
}

// The device runs a body by itself, with no help from the host.
bool may_be_in_a_body(cudaGraphNodeType type) {
  switch (type) {
    case cudaGraphNodeTypeKernel:
    case cudaGraphNodeTypeMemcpy:
    case cudaGraphNodeTypeMemset:
    case cudaGraphNodeTypeGraph:
    case cudaGraphNodeTypeEmpty:
    case cudaGraphNodeTypeConditional: return true;
    default: return false;
  }
}

void require_sound_conditionals(const Graph& graph, bool is_in_a_body, cudaGraphInstantiateResult& result) {
  const auto refuse = [&](cudaGraphInstantiateResult reason, const char* explanation) {
    result = reason;
    fail(cudaErrorInvalidValue, explanation);
  };
  for (const std::shared_ptr<Condition>& condition : graph.conditions) {
    if (condition->node.expired())
      refuse(cudaGraphInstantiateConditionalHandleUnused, "a conditional handle has no node that tests it");
  }
  for (const Node* node : graph.nodes) {
    if (is_in_a_body && !may_be_in_a_body(node->action.type())) {
      refuse(cudaGraphInstantiateNodeOperationNotSupported,
             "a conditional node's body may have only kernels, copies, fills, child graphs and conditional nodes");
    }
    for (const std::shared_ptr<Graph>& inner : graphs_in(node->action))
      require_sound_conditionals(*inner, is_in_a_body || node->action.conditional != nullptr, result);
  }
}

}  // namespace

// A capture may keep a body for longer.
Conditional::~Conditional() {
  for (const std::shared_ptr<Graph>& body : bodies) body->enclosing = nullptr;
  for (cudaGraph_t handle : body_handles) global<Graphs>().remove(handle);
}

Action conditional_action(cudaConditionalNodeParams& described, Graph& graph) {
  require(described.size != 0 && described.size <= most_bodies(described.type),
          "an if node has one or two bodies, a while node one, and a switch node at least one");
  const auto conditional = std::make_shared<Conditional>();
  conditional->condition = condition_of(described.handle, graph);
  require(conditional->condition->node.expired(), "another node already uses the handle");
  conditional->condition->node = conditional;
  for (unsigned i = 0; i < described.size; ++i) {
    const std::shared_ptr<Graph>& body = conditional->bodies.emplace_back(std::make_shared<Graph>());
    body->enclosing = &graph;
    conditional->body_handles.push_back(global<Graphs>().add(body));
  }
  described.phGraph_out = conditional->body_handles.data();

  Action action;
  action.described.type = cudaGraphNodeTypeConditional;
  action.described.conditional = described;
  action.conditional = conditional;
  return action;
}

std::vector<std::shared_ptr<Graph>> graphs_in(const Action& action) {
  if (action.conditional != nullptr) return action.conditional->bodies;
  if (action.child != nullptr) return {action.child};
  return {};
}

void require_sound_conditionals(const Graph& graph, cudaGraphInstantiateResult& result) {
  require(graph.enclosing == nullptr, "the graph belongs to a conditional node", cudaErrorNotSupported);
  require_sound_conditionals(graph, false, result);
}

extern "C" cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                                        unsigned default_value, unsigned flags) {
  return call(__func__, [&] {
    cudaGraphConditionalHandle& result = required(handle);
    require(flags <= cudaGraphCondAssignDefault, "the flags must be 0 or cudaGraphCondAssignDefault");
    Graph& owner = graph_of(graph);
    emu::Object* word = emu::allocate(sizeof(unsigned), Space::global, emu::Family::internal,
                                      emu::ConditionUse::kAllocator, host_thread().device, host_thread().site);
    require(word != nullptr, "the device is out of memory", cudaErrorMemoryAllocation);
    owner.conditions.push_back(
        std::make_shared<Condition>(Condition{word, flags != 0 ? std::optional(default_value) : std::nullopt, {}}));
    result = word->begin;
  });
}

}  // namespace warpsan::api
