// Clusters' shapes: what a thread is told of them, and which launches are refused.
#include <cooperative_groups.h>

#include <cstdio>

namespace cg = cooperative_groups;

struct Place {
  unsigned rank, blocks, id[3], in_cluster[3], clusters[3], is_explicit, peer_rank, is_own, peer_is_own, peer_is_cluster;
};

__device__ void describe(Place* places) {
  __shared__ int word;
  Place& place = places[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x];
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(place.rank));
  asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(place.blocks));
  asm("mov.u32 %0, %%clusterid.x; mov.u32 %1, %%clusterid.y; mov.u32 %2, %%clusterid.z;"
      : "=r"(place.id[0]), "=r"(place.id[1]), "=r"(place.id[2]));
  asm("mov.u32 %0, %%cluster_ctaid.x; mov.u32 %1, %%cluster_ctaid.y; mov.u32 %2, %%cluster_ctaid.z;"
      : "=r"(place.in_cluster[0]), "=r"(place.in_cluster[1]), "=r"(place.in_cluster[2]));
  asm("mov.u32 %0, %%nclusterid.x; mov.u32 %1, %%nclusterid.y; mov.u32 %2, %%nclusterid.z;"
      : "=r"(place.clusters[0]), "=r"(place.clusters[1]), "=r"(place.clusters[2]));
  place.is_explicit = __clusterDimIsSpecified();
  const int* peer = cg::this_cluster().map_shared_rank(&word, (place.rank + 1) % place.blocks);
  place.peer_rank = cg::this_cluster().query_shared_rank(peer);
  place.is_own = __isShared(&word);
  place.peer_is_own = __isShared(peer);
  place.peer_is_cluster = __isClusterShared(peer);
}

__global__ void any_shape(Place* places) { describe(places); }
__global__ void another(Place* places) { describe(places); }
__global__ void __cluster_dims__(2, 2) two_by_two(Place* places) { describe(places); }
__global__ void __cluster_dims__() some_shape(Place* places) { describe(places); }

Place* places;

cudaLaunchConfig_t configure(dim3 grid, dim3 cluster, cudaLaunchAttribute& attribute) {
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
  return {grid, dim3(1), 0, nullptr, &attribute, 1};
}

void show(const char* what, cudaError_t error) {
  std::printf("%s: %s\n", what, cudaGetErrorName(error));
  cudaGetLastError();
}

void show_block(unsigned number) {
  Place p;
  cudaMemcpy(&p, places + number, sizeof p, cudaMemcpyDeviceToHost);
  std::printf("  block %u: rank %u of %u at (%u,%u,%u), in cluster (%u,%u,%u) of (%u,%u,%u), explicit %u, next %u, spaces %u%u%u\n",
              number, p.rank, p.blocks, p.in_cluster[0], p.in_cluster[1], p.in_cluster[2], p.id[0], p.id[1], p.id[2],
              p.clusters[0], p.clusters[1], p.clusters[2], p.is_explicit, p.peer_rank, p.is_own, p.peer_is_own,
              p.peer_is_cluster);
}

void launch(const char* what, void (*kernel)(Place*), dim3 grid, dim3 cluster) {
  cudaLaunchAttribute attribute;
  const cudaLaunchConfig_t config = configure(grid, cluster, attribute);
  const cudaError_t error = cudaLaunchKernelEx(&config, kernel, places);
  show(what, error);
  if (error == cudaSuccess) show_block(grid.x * grid.y * grid.z - 2);
}

void show_attributes(const char* what, void (*kernel)(Place*)) {
  cudaFuncAttributes a;
  cudaFuncGetAttributes(&a, kernel);
  std::printf("%s: must be set %d, required (%d,%d,%d), large %d\n", what, a.clusterDimMustBeSet, a.requiredClusterWidth,
              a.requiredClusterHeight, a.requiredClusterDepth, a.nonPortableClusterSizeAllowed);
}

void show_occupancy(const char* what, void (*kernel)(Place*), dim3 grid, dim3 cluster) {
  cudaLaunchAttribute attribute;
  cudaLaunchConfig_t config = configure(grid, cluster, attribute);
  config.numAttrs = cluster.x != 0;
  int size = 0, clusters = 0;
  const cudaError_t of_size = cudaOccupancyMaxPotentialClusterSize(&size, kernel, &config);
  const cudaError_t of_clusters = cudaOccupancyMaxActiveClusters(&clusters, kernel, &config);
  std::printf("%s: size %d (%s), some fit %d (%s)\n", what, size, cudaGetErrorName(of_size), clusters > 0,
              cudaGetErrorName(of_clusters));
  cudaGetLastError();
}

int main() {
  cudaMalloc(&places, 256 * sizeof(Place));
  int can = 0;
  cudaDeviceGetAttribute(&can, cudaDevAttrClusterLaunch, 0);
  std::printf("cluster launch %d\n", can);

  any_shape<<<3, 1>>>(places);
  show("no cluster", cudaGetLastError());
  show_block(1);
  two_by_two<<<dim3(4, 4), 1>>>(places);
  show("from the source", cudaGetLastError());
  show_block(6);
  two_by_two<<<dim3(3, 2), 1>>>(places);
  show("from the source, uneven", cudaGetLastError());
  some_shape<<<2, 1>>>(places);
  show("demanded and missing", cudaGetLastError());

  launch("three dimensions", any_shape, dim3(4, 6, 4), dim3(2, 2, 2));
  launch("odd", any_shape, dim3(3, 10), dim3(1, 5));
  launch("of one block", any_shape, 2, 1);
  launch("all zeros", any_shape, 2, dim3(0, 0, 0));
  launch("one zero", any_shape, 2, dim3(2, 0, 1));
  launch("uneven", any_shape, 3, 2);
  launch("too large", any_shape, 16, 16);
  launch("as required", two_by_two, dim3(2, 2), dim3(2, 2));
  launch("not as required", two_by_two, dim3(4, 4), dim3(4, 1));
  launch("demanded", some_shape, 4, 2);

  show_attributes("any_shape", any_shape);
  show_attributes("two_by_two", two_by_two);
  show_attributes("some_shape", some_shape);
  show_occupancy("no shape", any_shape, 16, dim3(0, 0, 0));
  show_occupancy("pairs", any_shape, 16, 2);
  show_occupancy("uneven", any_shape, 3, 2);
  show_occupancy("too large", any_shape, 16, 16);
  show_occupancy("from the source", two_by_two, dim3(4, 4), dim3(0, 0, 0));

  show("allow large", cudaFuncSetAttribute(any_shape, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  launch("large", any_shape, 32, 16);
  launch("still too large", any_shape, 34, 17);
  show_occupancy("large", any_shape, 16, dim3(0, 0, 0));
  show("change the source's", cudaFuncSetAttribute(two_by_two, cudaFuncAttributeRequiredClusterWidth, 4));
  show("must be set", cudaFuncSetAttribute(another, cudaFuncAttributeClusterDimMustBeSet, 1));
  show("width", cudaFuncSetAttribute(another, cudaFuncAttributeRequiredClusterWidth, 3));
  another<<<6, 1>>>(places);
  show("only a width", cudaGetLastError());
  show("height", cudaFuncSetAttribute(another, cudaFuncAttributeRequiredClusterHeight, 1));
  show("depth", cudaFuncSetAttribute(another, cudaFuncAttributeRequiredClusterDepth, 1));
  show_attributes("another", another);
  another<<<6, 1>>>(places);
  show("from attributes", cudaGetLastError());
  show_block(4);
}
