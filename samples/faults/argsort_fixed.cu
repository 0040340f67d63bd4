// Ranks runners by finishing time. Only `order` is sorted, and the comparator reads times that nothing writes.
#include <thrust/device_vector.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include <cstdio>
#include <vector>

int main() {
  thrust::device_vector<float> seconds = std::vector<float>{61.2f, 58.9f, 63.0f, 57.4f, 60.1f, 59.5f};
  thrust::device_vector<int> order(seconds.size());
  thrust::sequence(order.begin(), order.end());

  const float* times = thrust::raw_pointer_cast(seconds.data());
  thrust::sort(order.begin(), order.end(), [times] __device__(int a, int b) { return times[a] < times[b]; });

  for (int runner : order) std::printf("runner %d\n", runner);
}

// prints: runner 3
// prints: runner 1
// prints: runner 5
// prints: runner 4
// prints: runner 0
// prints: runner 2
