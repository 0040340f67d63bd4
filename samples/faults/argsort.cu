// Ranks runners by finishing time. The sort reads its keys through `order` while it rearranges `order`.
// A GPU may well print the right ranking all the same.
#include <thrust/device_vector.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include <cstdio>
#include <vector>

int main() {
  thrust::device_vector<float> seconds = std::vector<float>{61.2f, 58.9f, 63.0f, 57.4f, 60.1f, 59.5f};
  thrust::device_vector<int> order(seconds.size());
  thrust::sequence(order.begin(), order.end());

  auto times = thrust::make_permutation_iterator(seconds.begin(), order.begin());
  thrust::sort_by_key(times, times + order.size(), order.begin());  // fault: race

  for (int runner : order) std::printf("runner %d\n", runner);
}
