// More code that nvcc accepts and plain clang does not. It must build unedited, and it checks its own results.
#include <cassert>
#include <nvtx3/nvtx3.hpp>
#include <type_traits>
#include <vector>

extern __constant__ int only_declared_constant[2];
extern __device__ int only_declared_counter;

__device__ int declared_for_the_device(int x);
int declared_for_the_device(int x) { return x + 1; }

__device__ float halved(int x) { return x / 2.0f; }

__device__ int jumps_past_a_variable(int choice) {
  switch (choice) {
    case 0:
      int doubled = 2 * choice + 10;
      return doubled;
    case 1:
      doubled = 7;
      return doubled;
    default:
      return -1;
  }
}

template <class T>
struct Counter {
  __host__ constexpr int inside(int count) const {
    if constexpr (sizeof(T) > 1) {
      const std::vector<int> made(count);
      return made.size();
    }
    return 0;
  }
  __host__ constexpr int outside(int count) const;
};

template <class T>
__host__ constexpr int Counter<T>::outside(int count) const {
  const std::vector<int> made(2 * count);
  return made.size();
}

#ifdef __CUDA_ARCH__
#define BOTH __host__ __device__
#else
#define BOTH
#endif

struct Pair {
  inline BOTH Pair(int first) : first(first) {}
  BOTH operator int() const { return first; }
  BOTH Pair operator+(Pair other) const;
  int first;
};
BOTH Pair Pair::operator+(Pair other) const { return first + other.first; }
template <class T>
BOTH T tripled(T x) { return 3 * x; }

#ifdef __CUDA_ARCH__
__device__ int only_on_the_device(Pair pair) { return pair.first + 100; }
#endif

template <class T>
__device__ int passes_on(T x) { return only_on_the_device(x); }

template <class T>
__global__ void instantiated_for_the_device(int* out) {
#pragma unroll
  for (int i = 0; i < 1; ++i) out[i] = passes_on(T(1));
}

__device__ constexpr const size_t& smaller(const size_t& a, const size_t& b) { return a < b ? a : b; }

template <int N>
struct Base {
  using Number = int;
  __device__ int plus(int x) const { return x + N; }
};
template <int N>
struct Derived : Base<N> {
  int entries[N];
  template <class T>
  __device__ int first_plus(T x) const { return plus(x) + Base<N>::Number(0); }
};

struct Sketch {
  template <class Group>
  __device__ void clear(const Group& group) { value = group.thread_rank(); }
  __host__ void clear(int start) { value = start; }
  int value;
};
template <class T>
struct Owner {
  constexpr void clear(int start);
  T sketch;
};
template <class T>
constexpr void Owner<T>::clear(int start) { sketch.clear(start); }

__global__ void compute(int* out) {
  only_declared_counter = Derived<2>().first_plus(1);
  out[0] = only_declared_counter + only_declared_constant[1];
  *static_cast<int*>(__builtin_assume_aligned(out + 1, smaller(sizeof(int), 16))) = declared_for_the_device(1);
  out[2] = jumps_past_a_variable(0);
  out[3] = jumps_past_a_variable(1);
  out[4] = tripled<int>(Pair(1) + Pair(2));
}

template <int kSize>
__device__ void never_used(int* out) {
  asm("add.s32 %0, %1, %2;" : "=r"(*out) : "n"(kSize));
}

int main() {
  const nvtx3::event_attributes attributes{"main"};
  const nvtx3::v1::scoped_range range{attributes};
  using Half = decltype(halved(1));
  static_assert(std::is_same_v<Half, float>);
  assert(Counter<int>().inside(3) == 3 && Counter<int>().outside(3) == 6);
  Owner<Sketch> owner{};
  owner.clear(4);
  assert(owner.sketch.value == 4);

  const int constants[2] = {10, 20};
  assert(cudaMemcpyToSymbol(only_declared_constant, constants, sizeof constants) == cudaErrorInvalidSymbol);
  int* out;
  cudaMallocManaged(&out, 6 * sizeof(int));
  compute<<<1, 1>>>(out);
  instantiated_for_the_device<Pair><<<1, 1>>>(out + 5);
  cudaDeviceSynchronize();
  assert(std::vector<int>(out, out + 6) == std::vector<int>({3, 2, 10, 7, 9, 101}));
}
