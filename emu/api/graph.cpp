// Graphs, their edges, and questions about their shape.
#include "emu/api/graph.h"

#include <algorithm>
#include <set>

namespace warpsan::api {
namespace {

bool has_edge(const Node& from, const Node& to) {
  return std::ranges::find(to.dependencies, &from) != to.dependencies.end();
}

void add_edge(Node& from, Node& to, const cudaGraphEdgeData& edge) {
  from.dependents.push_back(&to);
  to.dependencies.push_back(&from);
  if (is_early(edge)) to.early_edges[&from] = edge;
}

void remove_edge(Node& from, Node& to) {
  std::erase(from.dependents, &to);
  std::erase(to.dependencies, &from);
  to.early_edges.erase(&from);
}

void require_lists(const cudaGraphNode_t* from, const cudaGraphNode_t* to, std::size_t count) {
  require(count == 0 || (from != nullptr && to != nullptr), "a list of nodes is null");
}

// The query calls' convention: a null list asks for the count, and spare entries are set to null.
void list_nodes(const std::vector<Node*>& found, cudaGraphNode_t* nodes, std::size_t* count) {
  const std::size_t room = required(count);
  *count = nodes != nullptr ? std::min(room, found.size()) : found.size();
  for (std::size_t i = 0; nodes != nullptr && i < room; ++i) nodes[i] = i < found.size() ? found[i]->handle : nullptr;
}

// The same, with the edge that belongs to each node.
void list_edges(const std::vector<Node*>& found, std::vector<cudaGraphEdgeData> found_edges, cudaGraphNode_t* nodes,
                cudaGraphEdgeData* edges, std::size_t* count) {
  if (nodes != nullptr) {
    found_edges.resize(required(count), kFullEdge);
    if (edges == nullptr) {
      require_no_early_edge(found_edges);
    } else {
      std::ranges::copy(found_edges, edges);
    }
  }
  list_nodes(found, nodes, count);
}

}  // namespace

std::shared_ptr<Graph> clone_of(const Graph& graph) {
  graph.forbid_memory_nodes("a graph that allocates or frees cannot be cloned, or be a child");
  graph.forbid_conditions("a graph with conditional nodes cannot be cloned, or be a child");
  auto clone = std::make_shared<Graph>();
  std::unordered_map<const Node*, Node*> twins;
  for (const Node* node : graph.nodes) {
    twins[node] = &clone->add(node->action, {});
    if (node->action.child != nullptr) twins[node]->action.child = clone_of(*node->action.child);
    twins[node]->original = node->handle;
  }
  for (const Node* node : graph.nodes) {
    for (const Node* dependency : node->dependencies)
      add_edge(*twins[dependency], *twins[node], node->edge_from(*dependency));
  }
  return clone;
}

void take_back_child(Node& node) { global<Graphs>().remove(std::exchange(node.child_handle, nullptr)); }

cudaGraphEdgeData Node::edge_from(const Node& dependency) const {
  const auto found = early_edges.find(&dependency);
  return found != early_edges.end() ? found->second : kFullEdge;
}

Graph::~Graph() {
  for (const Node* node : nodes) take_back_child(*global<Nodes>().take(node->handle));
}

Node& Graph::add(Action action, std::span<const cudaGraphNode_t> dependencies, const cudaGraphEdgeData* edges) {
  std::vector<Node*> earlier;
  for (cudaGraphNode_t dependency : dependencies) earlier.push_back(&member(dependency));
  require(std::set(earlier.begin(), earlier.end()).size() == earlier.size(), "a dependency is listed twice");
  const auto node = std::make_shared<Node>();
  node->action = std::move(action);
  node->graph = this;
  node->handle = global<Nodes>().add(node);
  for (std::size_t i = 0; i < earlier.size(); ++i) add_edge(*earlier[i], *node, edge_at(edges, i));
  return *nodes.emplace_back(node.get());
}

void Graph::forbid_memory_nodes(const char* otherwise) const {
  for (const Node* node : nodes) {
    const cudaGraphNodeType type = node->action.type();
    require(type != cudaGraphNodeTypeMemAlloc && type != cudaGraphNodeTypeMemFree, otherwise, cudaErrorNotSupported);
  }
}

void Graph::forbid_conditions(const char* otherwise) const {
  const auto is_conditional = [](const Node* node) { return node->action.conditional != nullptr; };
  require(conditions.empty() && std::ranges::none_of(nodes, is_conditional), otherwise, cudaErrorNotSupported);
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
  return call(__func__, [&] {
    require(graph_of(graph).enclosing == nullptr, "the graph belongs to a conditional node");
    global<Graphs>().take(graph);
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return call(__func__, [&] {
    node_of(node).graph->forbid_memory_nodes("a graph that allocates or frees cannot lose a node");
    const std::shared_ptr<Node> doomed = global<Nodes>().take(node);
    while (!doomed->dependencies.empty()) remove_edge(*doomed->dependencies.back(), *doomed);
    while (!doomed->dependents.empty()) remove_edge(*doomed, *doomed->dependents.back());
    std::erase(doomed->graph->nodes, doomed.get());
    take_back_child(*doomed);
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* edges, size_t count) {
  return call(__func__, [&] {
    require_lists(from, to, count);
    for (std::size_t i = 0; i < count; ++i) {
      Node& first = graph_of(graph).member(from[i]);
      Node& second = graph_of(graph).member(to[i]);
      require_edge(edge_at(edges, i), first.action.type(), second.action.type());
      require(&first != &second, "a node cannot depend on itself");
      require(!has_edge(first, second), "the graph already has this edge");
      add_edge(first, second, edge_at(edges, i));
    }
  });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                        const cudaGraphEdgeData* /*edges*/, size_t count) {
  return call(__func__, [&] {
    require_lists(from, to, count);
    for (std::size_t i = 0; i < count; ++i) {
      Node& first = graph_of(graph).member(from[i]);
      Node& second = graph_of(graph).member(to[i]);
      require(has_edge(first, second), "the graph has no such edge");
      remove_edge(first, second);
    }
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return call(__func__, [&] { list_nodes(graph_of(graph).nodes, nodes, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return call(__func__, [&] {
    std::vector<Node*> roots = graph_of(graph).nodes;
    std::erase_if(roots, [](const Node* node) { return !node->dependencies.empty(); });
    list_nodes(roots, nodes, count);
  });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, cudaGraphEdgeData* edges,
                              size_t* count) {
  return call(__func__, [&] {
    std::vector<Node*> tails;
    std::vector<Node*> heads;
    std::vector<cudaGraphEdgeData> found;
    for (Node* node : graph_of(graph).nodes) {
      for (const Node* dependency : node->dependencies) found.push_back(node->edge_from(*dependency));
      tails.insert(tails.end(), node->dependencies.begin(), node->dependencies.end());
      heads.resize(tails.size(), node);
    }
    std::size_t room = required(count);
    list_edges(tails, std::move(found), from, edges, &room);
    list_nodes(heads, to, count);
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return call(__func__, [&] { required(type) = node_of(node).action.type(); });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                         size_t* count) {
  return call(__func__, [&] {
    const Node& head = node_of(node);
    std::vector<cudaGraphEdgeData> found;
    found.reserve(head.dependencies.size());
    for (const Node* tail : head.dependencies) found.push_back(head.edge_from(*tail));
    list_edges(head.dependencies, std::move(found), nodes, edges, count);
  });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                           size_t* count) {
  return call(__func__, [&] {
    const Node& tail = node_of(node);
    std::vector<cudaGraphEdgeData> found;
    found.reserve(tail.dependents.size());
    for (const Node* head : tail.dependents) found.push_back(head->edge_from(tail));
    list_edges(tail.dependents, std::move(found), nodes, edges, count);
  });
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
