// cuda::std::span without a real libcu++: its members, and its check of an index.
#include <cassert>
#include <cuda/std/span>
#include <string_view>
#include <vector>

#if __cplusplus >= 202002L
#include <span>
#endif

using cuda::std::span;

__global__ void fill(span<int> half) {
  cuda::std::as_writable_bytes(half.first<1>())[threadIdx.x % 4] = std::byte{1};
  __syncthreads();
  half[threadIdx.x] = 1;  // fault: assertion
}

int main(int argc, char** argv) {
  int digits[] = {1, 2, 3, 4};
  const span whole(digits);
  static_assert(whole.extent == 4 && decltype(whole.subspan<1>())::extent == 3);
  assert(whole.last<2>()[0] == 3 && *whole.rbegin() == 4 && cuda::std::as_bytes(whole).size() == sizeof digits);
#if __cplusplus >= 202002L
  std::vector<int> numbers = {5, 6, 7};
  const std::span<int> standard = span(numbers.begin() + 1, numbers.end());
  assert(span<const int>(standard).back() == 7 && span(numbers.begin(), 2).size() == 2);
#endif

  const bool fixed = argc > 1 && std::string_view(argv[1]) == "fixed";
  int* items;
  cudaMalloc(&items, 8 * sizeof(int));
  fill<<<1, 4>>>({items, fixed ? 4U : 3U});
  cudaDeviceSynchronize();
  cudaFree(items);
}
