// A breadth-first search, a launch to a level: threads claim vertices with atomicCAS and append them to a queue.
#include <utility>

#include "sparse.cuh"
#include "workload.cuh"

constexpr int kVertices = 1 << 19;
constexpr int kUnvisited = 0;

#ifdef __CUDACC__
__global__ void kernel(Pattern graph, const int* frontier, int size, int level, int* levels, int* next, int* found) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= size) return;
  const int vertex = frontier[i];
  for (int edge = graph.starts[vertex]; edge < graph.starts[vertex + 1]; ++edge) {
    const int neighbour = graph.columns[edge];
    if (atomicCAS(&levels[neighbour], kUnvisited, level) == kUnvisited) next[atomicAdd(found, 1)] = neighbour;
  }
}
int expand(const Pattern& graph, const int* frontier, int size, int level, int* levels, int* next, int* found) {
  cudaMemset(found, 0, sizeof(int));
  kernel<<<(size + 255) / 256, 256>>>(graph, frontier, size, level, levels, next, found);
  cudaMemcpy(&size, found, sizeof(int), cudaMemcpyDeviceToHost);
  return size;
}
#else
int expand(const Pattern& graph, const int* frontier, int size, int level, int* levels, int* next, int* found) {
  *found = 0;
#pragma omp parallel for
  for (int i = 0; i < size; ++i) {
    for (int edge = graph.starts[frontier[i]]; edge < graph.starts[frontier[i] + 1]; ++edge) {
      const int neighbour = graph.columns[edge];
      if (__sync_bool_compare_and_swap(&levels[neighbour], kUnvisited, level)) {
        next[__atomic_fetch_add(found, 1, __ATOMIC_RELAXED)] = neighbour;
      }
    }
  }
  return *found;
}
#endif

int main() {
  const Pattern graph = random_pattern(kVertices, 17);
  std::vector<int> first_levels(kVertices, kUnvisited);
  first_levels[0] = 1;
  int *levels = copied(first_levels), *found = filled<int>(1, 1);
  int *frontier = filled<int>(kVertices, 1), *next = filled<int>(kVertices, 1);
  measure(levels, kVertices, [&] {
    for (int level = 2, size = 1; size > 0; ++level) {
      size = expand(graph, frontier, size, level, levels, next, found);
      std::swap(frontier, next);
    }
  });
}
