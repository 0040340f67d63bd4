// A loop that is checked in runs, and a grid whose idle blocks are skipped, compute what the host does.
#include <cstdio>

#include "support.cuh"

constexpr int kSize = 20000;
constexpr int kThreads = 40;

struct Three {
  unsigned a, b, c;
};

__host__ __device__ unsigned mix(unsigned sum, unsigned value) { return sum * 31 + value; }

// The result depends on each element, their order, and where each counter ends.
__host__ __device__ unsigned loops(const unsigned* data, unsigned* own, int n, int thread) {
  unsigned sum = 0;
  int i = 0;
  for (i = 0; i < n; ++i) sum = mix(sum, data[i]);
  sum += i;
  for (i = thread; i <= n; i += 3) sum = mix(sum, data[i]) ^ data[thread];
  sum += i;
  for (i = n; i > thread; i -= 7) sum = mix(sum, data[n - i]);
  sum += i;
  for (i = n; i >= -5; --i) sum = mix(sum, data[i + 5]);
  for (unsigned u = 1; u < unsigned(n); ++u) sum = mix(sum, data[u - 1] + data[u << 1]);
  for (std::size_t k = 0; k < std::size_t(n / 64); ++k) sum = mix(sum, data[k * 128 + thread]);
  for (unsigned char c = 250; c >= 7; ++c) sum = mix(sum, data[c]);
  for (i = 0; i < n; ++i) sum = mix(sum, data[static_cast<unsigned char>(i + thread)]);
  for (i = 0; i < n; ++i) sum = mix(sum, i % 3 == 0 ? data[i] : data[data[i] % 100]);
  for (i = 0; i < n / 3; ++i) {
    const Three three = reinterpret_cast<const Three*>(data)[i];
    sum = mix(sum, three.a + three.c);
  }
  const unsigned* walker = data + thread;
  for (i = 0; i < n / 50; ++i, walker += 100) sum = mix(sum, *walker);
  sum += walker - data;
  *own = 0;
  for (i = 0; i < n; ++i) *own = mix(*own, data[i]);
  return sum + *own;
}

__global__ void run_loops(const unsigned* data, unsigned* results, int n) {
  unsigned* own = results + threadIdx.x;
  *own = loops(data, own, n, threadIdx.x);
}

template <class Index, class Guard>
__global__ void count_passing(unsigned* count, Index scale, Index shift, Guard guard) {
  if (guard(Index(blockIdx.x * blockDim.x + threadIdx.x + blockIdx.y * 7) * scale + shift)) atomicAdd(count, 1);
}

template <class Index>
struct Below {
  Index bound;
  __host__ __device__ bool operator()(Index i) const { return i < bound; }
};

template <class Index>
struct AtLeast {
  Index bound;
  __host__ __device__ bool operator()(Index i) const { return i >= bound; }
};

int failures = 0;

template <class Index, template <class> class Guard>
void check_grid(Index scale, Index shift, Guard<Index> guard) {
  const dim3 grid(700, 2), block(33, 2);
  unsigned* count = managed<unsigned>(1);
  count_passing<<<grid, block>>>(count, scale, shift, guard);
  cudaDeviceSynchronize();
  unsigned expected = 0;
  for (unsigned y = 0; y < grid.y; ++y) {
    for (unsigned x = 0; x < grid.x * block.x; ++x) expected += block.y * guard(Index(x + y * 7) * scale + shift);
  }
  if (*count == expected && expected != 0) return;
  printf("%u threads passed a guard, not %u\n", *count, expected);
  ++failures;
}

int main() {
  unsigned* data = managed<unsigned>(kSize);
  unsigned* results = managed<unsigned>(kThreads);
  for (int i = 0; i < kSize; ++i) data[i] = i * 2654435761U >> 7;
  for (const int n : {0, 1, 7, 8, 9, 64, 1100, 4096, 4097, 9000}) {
    run_loops<<<1, kThreads>>>(data, results, n);
    cudaDeviceSynchronize();
    for (int thread = 0; thread < kThreads; ++thread) {
      unsigned own = 0;
      if (results[thread] == loops(data, &own, n, thread)) continue;
      printf("thread %d differs for %d elements\n", thread, n);
      ++failures;
    }
  }

  check_grid(1, 0, Below<int>{1000});
  check_grid(-1, 5000, Below<int>{0});
  check_grid(3, -40000, AtLeast<int>{5});
  check_grid(1U, 0U - 5000, Below<unsigned>{3});
  check_grid(0x7654321U, 0U, Below<unsigned>{1U << 24});
  check_grid(1L << 33, -(1L << 45), AtLeast<long>{0});
  check_grid(1UL << 59, 0UL, Below<unsigned long>{1});
  check_grid<short>(1, 0, AtLeast<short>{20000});
  check_grid<unsigned char>(1, 0, Below<unsigned char>{2});
  return failures;
}
