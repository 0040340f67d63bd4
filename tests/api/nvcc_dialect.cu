// Code that nvcc accepts and plain clang does not. It must build unedited, and compute what it does on a GPU.
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/complex>
#include <cuda/std/functional>
#include <cuda/std/numeric>
#include <cuda/std/span>
#include <cuda/std/tuple>
#include <cuda/std/utility>
#include <nv/target>
#include <nvtx3/nvtx3.hpp>
#include <vector>

#include "show.h"

struct Point {
  int x = 5, y;
  __device__ Point() : y(6) {}
};

template <class T, int count>
__global__ void shared_declarations(int* out) {
  __shared__ T points[2][count], last;
  __shared__ alignas(16) char bytes[16];
  __device__ __shared__ int flag;
  extern __shared__ int sized[4];
  // A lambda that captures by value must still reach the shared variable itself.
  const auto store = [=](int value) { points[1][threadIdx.x].x = value; };
  store(threadIdx.x + 1);
  if (threadIdx.x == 0) last.y = bytes[0] = flag = sized[3] = 10;
  __syncthreads();
  out[threadIdx.x] = points[1][count - 1 - threadIdx.x].x + last.y + bytes[0] + flag + sized[3] + sizeof points +
                     (unsigned)bytes % 16 + reinterpret_cast<unsigned>(out) % 4;
}

namespace shapes {

template <class T>
struct Box {
  T side;
  __host__ __device__ T area() const;
  __device__ T* address();
  T twice() const;
};

template <class T>
T Box<T>::area() const { return side * side; }
template <class T>
T* Box<T>::address() { return &side; }
template <class T>
__device__ T Box<T>::twice() const { return 2 * side; }

struct Length {
  int value;
  friend Length operator+(Length, Length);
};
__host__ __device__ Length operator+(Length a, Length b) { return {a.value + b.value}; }

template <class T>
__device__ int rank(T) { return 0; }
template <>
int rank(float) { return 9; }

struct Shape {
  __device__ virtual int corners() const = 0;
  virtual ~Shape() {}
};
struct alignas(64) Square : Shape {
  __device__ int corners() const override { return 4; }
};

// No kernel calls this, so it may use the host's library.
__host__ __device__ int count_on_host(int count) { return std::vector<int>(count).size(); }

}  // namespace shapes

struct Halve {
  __device__ float operator()(int x) const { return x / 2.0f; }
};
static_assert(std::is_same_v<std::invoke_result_t<Halve, int>, float>);

__device__ int forgets_to_return(int* out) { *out = 1; }
__device__ int kind(uint3) { return 1; }
__device__ int kind(dim3) { return 2; }
__host__ __device__ int side() { NV_IF_ELSE_TARGET(NV_IS_DEVICE, (return 1;), (return 2;)) }

__global__ void declarations(int* out) {
  shapes::Box<int> box{3};
  *out++ = box.area() + *box.address() + box.twice();
  *out++ = (shapes::Length{1} + shapes::Length{2}).value + shapes::rank(1.0f);
  const auto* square = new shapes::Square;
  *out++ = static_cast<const shapes::Shape*>(square)->corners();
  forgets_to_return(out++);
  auto index = threadIdx;
  index.x += 7;
  const auto [width, height, depth] = blockDim;
  *out++ = index.x + width + height + depth + 10 * kind(blockIdx) + 100 * kind(gridDim);
#pragma unroll
  unsigned lane;
  asm(".pragma \"nounroll\"; mov.u32 %0, %laneid;" : "=r"(lane));
  *out++ = lane + side();
}

template <class T>
struct Scale {
  template <int factor>
  __device__ static int of(int x) { return factor * x; }
  template <int factor>
  __device__ static void into(int* to, int x) { *to = factor * x; }
  template <int factor>
  __device__ int plus(int x) const { return factor + x; }
  template <int factor>
  __device__ void add(int* to, int x) const { *to = factor + x; }
  template <class U>
  struct Other { using type = U; };
};

__device__ int first_of(int unused, __constant__ const int* values) { return *values; }

template <class T, int factor>
__global__ void dependent_names(__device__ int* out, const char* null) {
  const Scale<T> scales[2], *pointer = scales;
  const typename Scale<T>::Other<int>::type five = 5;
  out[0] = Scale<T>::of<factor>(five);
  Scale<T>::into<factor>(out + 1, 7);
  out[2] = scales[0].plus<factor>(1) + pointer->plus<10>(0);
  scales[1].add<factor>(out + 3, 20);
  pointer->add<factor>(out + 4, first_of(0, out));
  out[5] = (out > 0) + 10 * (null >= 0) + 100 * (0 < null) + 1000 * (null == '\0');
}

__global__ void standard_library(int* out) {
  namespace std = cuda::std;
  std::array<int, 3> rising{1, 2, 3}, twos;
  twos.fill(2);
  const auto [first, second, third] = rising;
  const std::span<int> results(out, 4);
  results.front() = std::accumulate(rising.begin(), rising.end(), std::identity()(first + third)) + (rising < twos) + (rising == twos);
  results[1] = std::span<const int>(twos).subspan(1).size();
  results[2] = std::popcount(7U) + std::bit_ceil(5U) + std::countl_zero(static_cast<unsigned char>(1));
  results.back() = std::rotl(0x80000001U, 4) + std::bit_cast<int>(0.0f);

  std::pair<int, float> pair;
  pair = {1, 2};
  std::tuple<int, int> tuple;
  tuple = std::make_tuple(pair.first, 5);
  std::tie(out[4], out[5]) = tuple;
  const auto [left, right] = std::make_pair(tuple, pair);
  out[6] = std::get<1>(left) + std::get<1>(right) + (left == tuple);
  const std::complex<double> z(3, 4);
  out[7] = (z * z / std::complex<double>(0, 1)).real() + std::abs(z);
}

void host_extensions(int length) {
  int some[length] = {1, 2}, none[2][length] = {0}, braced[length]{7};
  void* untyped = some;
  untyped += 2 * sizeof(int);
  printf("arrays: %d %d %d %d\n", some[1], some[length - 1], none[1][length - 1], braced[0]);
  printf("void: %d %d\n", *static_cast<int*>(untyped - sizeof(int)), *static_cast<int*>(untyped + 4));
  printf("void difference: %td\n", untyped - static_cast<void*>(some));
}

main() {
  host_extensions(5);
  const nvtx3::scoped_range range{"main", nvtx3::rgb{0, 0, 255}};
  int* out;
  cudaMalloc(&out, 8 * sizeof(int));
  shared_declarations<Point, 4> << <1, 4 >> > (out);
  print("shared", out, 4);
  declarations<<<{1, 1}, {1}>>>(out);
  print("declarations", out, 6);
  dependent_names<float, 3><<<1, 1>>>(out, nullptr);
  print("dependent", out, 6);
  standard_library<<<1, 1>>>(out);
  print("library", out, 8);
  printf("host: %d %d %d\n", shapes::count_on_host(3), side(), isdigit('1') != 0);
}
