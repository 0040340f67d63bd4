// Building graphs node by node, and asking about them.
#include "emu/api/graph.h"

#include <algorithm>

#include "emu/api/allocation.h"
#include "emu/api/copies.h"
#include "emu/api/devices.h"
#include "emu/api/launch.h"

namespace warpsan::api {
namespace {

cudaGraphNodeType type_of(const emu::Work& work) {
  if (std::holds_alternative<emu::Launch>(work)) return cudaGraphNodeTypeKernel;
  if (std::holds_alternative<emu::Copy>(work)) return cudaGraphNodeTypeMemcpy;
  if (std::holds_alternative<emu::Fill>(work)) return cudaGraphNodeTypeMemset;
  if (std::holds_alternative<emu::Callback>(work)) return cudaGraphNodeTypeHost;
  if (std::holds_alternative<emu::Allocation>(work)) return cudaGraphNodeTypeMemAlloc;
  return std::holds_alternative<emu::Free>(work) ? cudaGraphNodeTypeMemFree : cudaGraphNodeTypeEmpty;
}

Graph& graph_of(cudaGraph_t handle) { return *global<Graphs>().at(handle); }
Node& node_of(cudaGraphNode_t handle) { return *global<Nodes>().at(handle); }

bool has_edge(const Node& from, const Node& to) {
  return std::ranges::find(to.dependencies, &from) != to.dependencies.end();
}

void add_edge(Node& from, Node& to) {
  from.dependents.push_back(&to);
  to.dependencies.push_back(&from);
}

std::shared_ptr<Graph> clone_of(const Graph& graph) {
  auto clone = std::make_shared<Graph>();
  std::unordered_map<const Node*, Node*> twins;
  for (const Node* node : graph.nodes) {
    twins[node] = &clone->add(node->action, {});
    twins[node]->original = node->handle;
  }
  for (const Node* node : graph.nodes) {
    for (const Node* dependency : node->dependencies) add_edge(*twins[dependency], *twins[node]);
  }
  return clone;
}

// The arguments that every cudaGraphAdd...Node call starts with.
struct Placement {
  cudaGraphNode_t* node;
  cudaGraph_t graph;
  const cudaGraphNode_t* dependencies;
  std::size_t count;
};

template <class MakeAction>
cudaError_t add_node(const char* api, const Placement& place, MakeAction make_action) {
  return call(api, [&] {
    cudaGraphNode_t& result = required(place.node);
    require(place.dependencies != nullptr || place.count == 0, "the dependencies are null");
    result = graph_of(place.graph).add(make_action(), {place.dependencies, place.count}).handle;
  });
}

// The query calls' convention: a null list asks for the count, and spare entries are set to null.
void list_nodes(const std::vector<Node*>& found, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges, std::size_t* count) {
  const std::size_t room = required(count);
  *count = nodes != nullptr ? std::min(room, found.size()) : found.size();
  for (std::size_t i = 0; nodes != nullptr && i < room; ++i) {
    nodes[i] = i < found.size() ? found[i]->handle : nullptr;
    if (edges != nullptr) edges[i] = {};
  }
}

}  // namespace

Action work_action(emu::Work work) {
  Action action;
  action.type = type_of(work);
  action.work = std::move(work);
  return action;
}

Action event_action(cudaGraphNodeType type, std::shared_ptr<Event> event) {
  Action action;
  action.type = type;
  action.event = std::move(event);
  return action;
}

Action kernel_action(const cudaKernelNodeParams* launch) {
  if (required(launch).extra != nullptr) unsupported("kernel arguments passed through cudaKernelNodeParams::extra");
  return work_action(
      make_launch(launch->func, launch->gridDim, launch->blockDim, launch->kernelParams, launch->sharedMemBytes));
}

Action copy_action(const cudaMemcpy3DParms* copy) { return work_action(make_copy(required(copy))); }

Action copy_action(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return work_action(make_copy(region_of(to), region_of(from), {bytes}, kind));
}

Action fill_action(const cudaMemsetParams* fill) {
  const unsigned size = required(fill).elementSize;
  require(size == 1 || size == 2 || size == 4, "the element size must be 1, 2 or 4");
  return work_action(
      make_fill(region_of(fill->dst, fill->pitch), {fill->width * size, fill->height}, fill->value, size));
}

Action host_action(const cudaHostNodeParams* function) {
  require(required(function).fn != nullptr, "the function is null");
  return work_action(make_callback([host = *function] { host.fn(host.userData); }));
}

void replace_action(Action& action, Action replacement) {
  require(action.type == replacement.type, "the node is of another type");
  action = std::move(replacement);
}

void require_plain_edges(const cudaGraphNode_t* from, const cudaGraphNode_t* to, const cudaGraphEdgeData* edges,
                         std::size_t count) {
  require(count == 0 || (from != nullptr && to != nullptr), "a list of nodes is null");
  for (const cudaGraphEdgeData& edge : std::span(edges, edges != nullptr ? count : 0)) {
    if (edge.type != 0 || edge.from_port != 0 || edge.to_port != 0) unsupported("programmatic graph edges");
  }
}

Graph::~Graph() {
  for (const Node* node : nodes) global<Nodes>().remove(node->handle);
}

Node& Graph::add(Action action, std::span<const cudaGraphNode_t> dependencies) {
  std::vector<Node*> earlier;
  for (cudaGraphNode_t dependency : dependencies) earlier.push_back(&member(dependency));
  const auto node = std::make_shared<Node>();
  node->action = std::move(action);
  node->graph = this;
  node->handle = global<Nodes>().add(node);
  for (Node* dependency : earlier) add_edge(*dependency, *node);
  return *nodes.emplace_back(node.get());
}

Node& Graph::member(cudaGraphNode_t handle) const {
  Node& node = node_of(handle);
  require(node.graph == this, "a node belongs to another graph");
  return node;
}

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return call(__func__, [&] {
    require(flags == 0, "the flags must be 0");
    required(graph) = global<Graphs>().add(std::make_shared<Graph>());
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return call(__func__, [&] { required(clone) = global<Graphs>().add(clone_of(graph_of(graph))); });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return call(__func__, [&] { global<Graphs>().take(graph); });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                  size_t count) {
  return add_node(__func__, {node, graph, dependencies, count}, [] { return Action{}; });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                   size_t count, const cudaKernelNodeParams* launch) {
  return add_node(__func__, {node, graph, dependencies, count}, [&] { return kernel_action(launch); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                   size_t count, const cudaMemcpy3DParms* copy) {
  return add_node(__func__, {node, graph, dependencies, count}, [&] { return copy_action(copy); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                     size_t count, void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return add_node(__func__, {node, graph, dependencies, count}, [&] { return copy_action(to, from, bytes, kind); });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                   size_t count, const cudaMemsetParams* fill) {
  return add_node(__func__, {node, graph, dependencies, count}, [&] { return fill_action(fill); });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                 size_t count, const cudaHostNodeParams* function) {
  return add_node(__func__, {node, graph, dependencies, count}, [&] { return host_action(function); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                       size_t count, cudaGraph_t child) {
  return add_node(__func__, {node, graph, dependencies, count}, [&] {
    Action action;
    action.type = cudaGraphNodeTypeGraph;
    action.child = clone_of(graph_of(child));
    return action;
  });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                        size_t count, cudaEvent_t event) {
  return add_node(__func__, {node, graph, dependencies, count},
                  [&] { return event_action(cudaGraphNodeTypeEventRecord, global<Events>().at(event)); });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                      size_t count, cudaEvent_t event) {
  return add_node(__func__, {node, graph, dependencies, count},
                  [&] { return event_action(cudaGraphNodeTypeWaitEvent, global<Events>().at(event)); });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                     size_t count, cudaMemAllocNodeParams* allocation) {
  return add_node(__func__, {node, graph, dependencies, count}, [&] {
    const int device = valid_device(required(allocation).poolProps.location.id);
    emu::Object& object = allocate(allocation->bytesize, Space::global, emu::Family::device, device);
    object.recurs = true;
    allocation->dptr = object.data();
    return work_action(emu::Allocation{&object});
  });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                    size_t count, void* pointer) {
  return add_node(__func__, {node, graph, dependencies, count},
                  [&] { return work_action(emu::Free{&object_to_free(pointer, emu::Family::device)}); });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return call(__func__, [&] {
    const std::shared_ptr<Node> doomed = global<Nodes>().take(node);
    for (Node* dependency : doomed->dependencies) std::erase(dependency->dependents, doomed.get());
    for (Node* dependent : doomed->dependents) std::erase(dependent->dependencies, doomed.get());
    std::erase(doomed->graph->nodes, doomed.get());
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* edges, size_t count) {
  return call(__func__, [&] {
    require_plain_edges(from, to, edges, count);
    for (std::size_t i = 0; i < count; ++i) {
      Node& first = graph_of(graph).member(from[i]);
      Node& second = graph_of(graph).member(to[i]);
      require(!has_edge(first, second), "the graph already has this edge");
      add_edge(first, second);
    }
  });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                        const cudaGraphEdgeData* edges, size_t count) {
  return call(__func__, [&] {
    require_plain_edges(from, to, edges, count);
    for (std::size_t i = 0; i < count; ++i) {
      Node& first = graph_of(graph).member(from[i]);
      Node& second = graph_of(graph).member(to[i]);
      require(has_edge(first, second), "the graph has no such edge");
      std::erase(first.dependents, &second);
      std::erase(second.dependencies, &first);
    }
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return call(__func__, [&] { list_nodes(graph_of(graph).nodes, nodes, nullptr, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return call(__func__, [&] {
    std::vector<Node*> roots = graph_of(graph).nodes;
    std::erase_if(roots, [](const Node* node) { return !node->dependencies.empty(); });
    list_nodes(roots, nodes, nullptr, count);
  });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, cudaGraphEdgeData* edges,
                              size_t* count) {
  return call(__func__, [&] {
    std::vector<Node*> tails;
    std::vector<Node*> heads;
    for (Node* node : graph_of(graph).nodes) {
      tails.insert(tails.end(), node->dependencies.begin(), node->dependencies.end());
      heads.resize(tails.size(), node);
    }
    std::size_t room = required(count);
    list_nodes(tails, from, edges, &room);
    list_nodes(heads, to, edges, count);
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return call(__func__, [&] { required(type) = node_of(node).action.type; });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                         size_t* count) {
  return call(__func__, [&] { list_nodes(node_of(node).dependencies, nodes, edges, count); });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                           size_t* count) {
  return call(__func__, [&] { list_nodes(node_of(node).dependents, nodes, edges, count); });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t original, cudaGraph_t clone) {
  return call(__func__, [&] {
    const std::vector<Node*>& nodes = graph_of(clone).nodes;
    const auto twin = std::ranges::find(nodes, original, &Node::original);
    require(original != nullptr && twin != nodes.end(), "the graph has no clone of this node");
    required(found) = (*twin)->handle;
  });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* launch) {
  return call(__func__, [&] {
    Node& source = node_of(node);
    auto* held = std::get_if<emu::Launch>(&source.action.work);
    require(held != nullptr, "the node is not a kernel node");
    source.argument_addresses.resize(held->kernel->parameter_count);
    for (std::size_t i = 0; i < source.argument_addresses.size(); ++i) {
      source.argument_addresses[i] = held->parameters.data() + held->kernel->parameter_offsets[i];
    }
    required(launch) = {const_cast<void*>(held->kernel->host_stub),
                        dim3(held->grid.x, held->grid.y, held->grid.z),
                        dim3(held->block.x, held->block.y, held->block.z),
                        static_cast<unsigned>(held->dynamic_shared_bytes),
                        source.argument_addresses.data(),
                        nullptr};
  });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* launch) {
  return call(__func__, [&] { replace_action(node_of(node).action, kernel_action(launch)); });
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* copy) {
  return call(__func__, [&] { replace_action(node_of(node).action, copy_action(copy)); });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from, size_t bytes,
                                           cudaMemcpyKind kind) {
  return call(__func__, [&] { replace_action(node_of(node).action, copy_action(to, from, bytes, kind)); });
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* fill) {
  return call(__func__, [&] { replace_action(node_of(node).action, fill_action(fill)); });
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* function) {
  return call(__func__, [&] { replace_action(node_of(node).action, host_action(function)); });
}
}

}  // namespace warpsan::api
