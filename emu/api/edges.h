// The kinds of edge in a graph. Besides a *full* one, which waits for a node's end, a kernel can have *early* ones.
#pragma once

#include <span>

#include "emu/api/call.h"

namespace warpsan::api {

constexpr cudaGraphEdgeData kFullEdge = {};
constexpr cudaGraphEdgeData kProgrammaticEdge = {.from_port = cudaGraphKernelNodePortProgrammatic,
                                                 .type = cudaGraphDependencyTypeProgrammatic};
constexpr cudaGraphEdgeData kLaunchCompletionEdge = {.from_port = cudaGraphKernelNodePortLaunchCompletion};

inline bool is_early(const cudaGraphEdgeData& edge) { return edge.from_port != cudaGraphKernelNodePortDefault; }

// The calls take a null list for one of full edges.
inline cudaGraphEdgeData edge_at(const cudaGraphEdgeData* edges, std::size_t index) {
  return edges != nullptr ? edges[index] : kFullEdge;
}

// Fails unless such an edge can join nodes of these types.
void require_edge(const cudaGraphEdgeData& edge, cudaGraphNodeType from, cudaGraphNodeType to);

// For a query that has been given nowhere to put the edges.
void require_no_early_edge(std::span<const cudaGraphEdgeData> edges);

}  // namespace warpsan::api
