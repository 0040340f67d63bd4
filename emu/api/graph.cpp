// Graphs, their edges, and questions about their shape.
#include "emu/api/graph.h"

#include <algorithm>
#include <set>

namespace warpsan::api {
namespace {

bool has_edge(const Node& from, const Node& to) {
  return std::ranges::find(to.dependencies, &from) != to.dependencies.end();
}

void add_edge(Node& from, Node& to) {
  from.dependents.push_back(&to);
  to.dependencies.push_back(&from);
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

std::shared_ptr<Graph> clone_of(const Graph& graph) {
  graph.forbid_memory_nodes("a graph that allocates or frees cannot be cloned, or be a child");
  auto clone = std::make_shared<Graph>();
  std::unordered_map<const Node*, Node*> twins;
  for (const Node* node : graph.nodes) {
    twins[node] = &clone->add(node->action, {});
    if (node->action.child != nullptr) twins[node]->action.child = clone_of(*node->action.child);
    twins[node]->original = node->handle;
  }
  for (const Node* node : graph.nodes) {
    for (const Node* dependency : node->dependencies) add_edge(*twins[dependency], *twins[node]);
  }
  return clone;
}

void take_back_child(Node& node) { global<Graphs>().remove(std::exchange(node.child_handle, nullptr)); }

void require_plain_edges(const cudaGraphNode_t* from, const cudaGraphNode_t* to, const cudaGraphEdgeData* edges,
                         std::size_t count) {
  require(count == 0 || (from != nullptr && to != nullptr), "a list of nodes is null");
  for (const cudaGraphEdgeData& edge : std::span(edges, edges != nullptr ? count : 0)) {
    if (edge.type != 0 || edge.from_port != 0 || edge.to_port != 0) unsupported("programmatic graph edges");
  }
}

Graph::~Graph() {
  for (const Node* node : nodes) take_back_child(*global<Nodes>().take(node->handle));
}

Node& Graph::add(Action action, std::span<const cudaGraphNode_t> dependencies) {
  std::vector<Node*> earlier;
  for (cudaGraphNode_t dependency : dependencies) earlier.push_back(&member(dependency));
  require(std::set(earlier.begin(), earlier.end()).size() == earlier.size(), "a dependency is listed twice");
  const auto node = std::make_shared<Node>();
  node->action = std::move(action);
  node->graph = this;
  node->handle = global<Nodes>().add(node);
  for (Node* dependency : earlier) add_edge(*dependency, *node);
  return *nodes.emplace_back(node.get());
}

void Graph::forbid_memory_nodes(const char* otherwise) const {
  for (const Node* node : nodes) {
    const cudaGraphNodeType type = node->action.type();
    require(type != cudaGraphNodeTypeMemAlloc && type != cudaGraphNodeTypeMemFree, otherwise, cudaErrorNotSupported);
  }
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

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return call(__func__, [&] {
    node_of(node).graph->forbid_memory_nodes("a graph that allocates or frees cannot lose a node");
    const std::shared_ptr<Node> doomed = global<Nodes>().take(node);
    for (Node* dependency : doomed->dependencies) std::erase(dependency->dependents, doomed.get());
    for (Node* dependent : doomed->dependents) std::erase(dependent->dependencies, doomed.get());
    std::erase(doomed->graph->nodes, doomed.get());
    take_back_child(*doomed);
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* edges, size_t count) {
  return call(__func__, [&] {
    require_plain_edges(from, to, edges, count);
    for (std::size_t i = 0; i < count; ++i) {
      Node& first = graph_of(graph).member(from[i]);
      Node& second = graph_of(graph).member(to[i]);
      require(&first != &second, "a node cannot depend on itself");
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
  return call(__func__, [&] { required(type) = node_of(node).action.type(); });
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
}

}  // namespace warpsan::api
