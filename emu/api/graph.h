// A graph is work and the edges between it, kept until it is launched.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "emu/api/actions.h"
#include "emu/api/edges.h"

namespace warpsan::api {

struct Condition;

struct Node {
  static constexpr const char* kNoun = "graph node";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;

  [[nodiscard]] cudaGraphEdgeData edge_from(const Node& dependency) const;

  Action action;
  Graph* graph = nullptr;
  cudaGraphNode_t handle = nullptr;
  cudaGraphNode_t original = nullptr;  // what it was cloned from
  std::vector<Node*> dependencies, dependents;
  std::map<const Node*, cudaGraphEdgeData> early_edges;  // by dependency
  std::vector<void*> argument_addresses;                 // lent out by cudaGraphKernelNodeGetParams
  cudaGraph_t child_handle = nullptr;                    // lent out by cudaGraphChildGraphNodeGetGraph
};
using Nodes = Registry<cudaGraphNode_t, Node>;

struct Graph {
  static constexpr const char* kNoun = "graph";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;

  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  // The edges are not validated, and may be null.
  Node& add(Action action, std::span<const cudaGraphNode_t> dependencies, const cudaGraphEdgeData* edges = nullptr);
  // Fails unless the node is one of this graph's.
  [[nodiscard]] Node& member(cudaGraphNode_t handle) const;

  // Fails if it has a node that allocates or frees. Such a graph owns addresses, so it cannot be copied or cut.
  void forbid_memory_nodes(const char* otherwise) const;
  // The same for conditional nodes and their handles, each of which stands for one word of memory.
  void forbid_conditions(const char* otherwise) const;

  std::vector<std::shared_ptr<Condition>> conditions;  // whose handles were created for it
  Graph* enclosing = nullptr;                          // if it is the body of a conditional node, that node's graph
  std::weak_ptr<void> executable;                      // the latest that was instantiated from it
  std::vector<Node*> nodes;                            // in order of creation; the registry owns them
};
using Graphs = Registry<cudaGraph_t, Graph>;

inline Graph& graph_of(cudaGraph_t handle) { return *global<Graphs>().at(handle); }
inline Node& node_of(cudaGraphNode_t handle) { return *global<Nodes>().at(handle); }

std::shared_ptr<Graph> clone_of(const Graph& graph);
// Ends the handle by which the program may know the node's child graph.
void take_back_child(Node& node);

// Changes what the node does in an executable graph that was instantiated from it.
void replace_in_executable(cudaGraphExec_t executable, cudaGraphNode_t node, Action replacement);

}  // namespace warpsan::api
