#include "emu/api/edges.h"

#include <algorithm>

namespace warpsan::api {

void require_edge(const cudaGraphEdgeData& edge, cudaGraphNodeType from, cudaGraphNodeType to) {
  require(edge.from_port <= cudaGraphKernelNodePortLaunchCompletion && edge.to_port == 0, "there is no such port");
  require(edge.type <= cudaGraphDependencyTypeProgrammatic, "the edge's type is not a cudaGraphDependencyType");
  require(!is_early(edge) || from == cudaGraphNodeTypeKernel, "only a kernel has other ports than the default one");
  if (edge.type == cudaGraphDependencyTypeProgrammatic) {
    require(is_early(edge) && to == cudaGraphNodeTypeKernel,
            "a programmatic edge must lead from a kernel's programmatic or launch completion port to a kernel");
  } else {
    require(edge.from_port != cudaGraphKernelNodePortProgrammatic, "the programmatic port needs a programmatic edge");
  }
}

void require_no_early_edge(std::span<const cudaGraphEdgeData> edges) {
  require(std::ranges::none_of(edges, is_early), "an edge has data, and the call has no list for it",
          cudaErrorLossyQuery);
}

}  // namespace warpsan::api
