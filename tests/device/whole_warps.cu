// What a warp computes as a whole has the results that its lanes would have had one by one.
#include <cuda_pipeline_primitives.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <vector>

constexpr int kBlocks = 64, kThreads = 256, kCount = kBlocks * kThreads;

int failures = 0;

void expect(bool holds, const char* what) {
  if (!holds && ++failures < 20) printf("wrong: %s\n", what);
}

template <class T>
T* managed(int count) {
  T* memory = nullptr;
  cudaMallocManaged(&memory, count * sizeof(T));
  std::fill_n(memory, count, T());
  return memory;
}

__device__ int rank() { return blockIdx.x * blockDim.x + threadIdx.x; }

// ---- Mathematics ----

template <class Function>
__global__ void apply(Function function, const float* x, const float* y, float* out) {
  out[rank()] = function(x[rank()], y[rank()]);
}

// Each result must be the correctly rounded one, which is within any error that CUDA documents.
template <class Function, class Exact>
void check_function(const char* name, Function function, Exact exact) {
  float *x = managed<float>(kCount), *y = managed<float>(kCount), *out = managed<float>(kCount);
  const float special[] = {0.0F, -0.0F, 1, -1, INFINITY, -INFINITY, NAN, 1e-45F, 3.4e38F, -104, 89};
  for (int i = 0; i < kCount; ++i) {
    const unsigned bits = i * 2654435761U;
    memcpy(&x[i], &bits, sizeof bits);
    if (i % 2 == 0) x[i] = (i - kCount / 2) * (i % 4 == 0 ? 1e-2F : 1.2e-4F);
    y[i] = (i % 41 - 20) * 0.25F;
    if (i < 121) x[i] = special[i % 11], y[i] = special[i / 11];
  }
  apply<<<kBlocks, kThreads>>>(function, x, y, out);
  cudaDeviceSynchronize();
  for (int i = 0; i < kCount; ++i) {
    const auto wanted = static_cast<float>(exact(x[i], y[i]));
    expect(std::isnan(wanted) ? std::isnan(out[i]) : memcmp(&wanted, &out[i], sizeof wanted) == 0, name);
  }
}

#define CHECK_FUNCTION(name, ...)                                                         \
  check_function(                                                                         \
      #name, [] __device__(float x, float y) { return name##f(__VA_ARGS__); },            \
      [](long double x, long double y) { return name##l(__VA_ARGS__); })

void check_mathematics() {
  CHECK_FUNCTION(acos, x), CHECK_FUNCTION(acosh, x), CHECK_FUNCTION(asin, x), CHECK_FUNCTION(asinh, x);
  CHECK_FUNCTION(atan, x), CHECK_FUNCTION(atanh, x), CHECK_FUNCTION(cbrt, x), CHECK_FUNCTION(cos, x);
  CHECK_FUNCTION(cosh, x), CHECK_FUNCTION(erf, x), CHECK_FUNCTION(erfc, x), CHECK_FUNCTION(exp, x);
  CHECK_FUNCTION(exp10, x), CHECK_FUNCTION(exp2, x), CHECK_FUNCTION(expm1, x), CHECK_FUNCTION(log, x);
  CHECK_FUNCTION(log10, x), CHECK_FUNCTION(log1p, x), CHECK_FUNCTION(log2, x), CHECK_FUNCTION(sin, x);
  CHECK_FUNCTION(sinh, x), CHECK_FUNCTION(tan, x), CHECK_FUNCTION(tanh, x);
  CHECK_FUNCTION(atan2, x, y), CHECK_FUNCTION(hypot, x, y), CHECK_FUNCTION(pow, x, y);
}

// ---- Atomics ----

struct Totals {
  unsigned tickets, winner, highest, announced;
  float sum;
  unsigned columns[32], scattered[7];
  float real_columns[32];
};

__global__ void update(Totals* totals, unsigned* tickets, unsigned* wins) {
  if (rank() % 3 != 0) tickets[rank()] = 1 + atomicAdd(&totals->tickets, 1);
  wins[rank()] = atomicCAS(&totals->winner, 0, 1 + rank()) == 0;
  atomicMax(&totals->highest, rank());
  atomicAdd(&totals->sum, 0.5F);
  atomicAdd(&totals->columns[threadIdx.x % 32], threadIdx.x % 32 == 0 ? ~0U : threadIdx.x % 32);
  atomicAdd(&totals->real_columns[threadIdx.x % 32], threadIdx.x % 32);
  atomicAdd(&totals->scattered[rank() % 7], 1);
}

__global__ void announce(Totals* totals, unsigned* tickets) {
  __threadfence();
  tickets[rank()] = atomicAdd(&totals->announced, 1);
}

void check_atomics() {
  Totals* totals = managed<Totals>(1);
  unsigned *tickets = managed<unsigned>(kCount), *wins = managed<unsigned>(kCount);
  const auto are_consecutive_from = [&](unsigned first, int skipped) {
    std::vector<unsigned> sorted(tickets, tickets + kCount), wanted(kCount);
    std::sort(sorted.begin(), sorted.end());
    std::iota(wanted.begin() + skipped, wanted.end(), first);
    return sorted == wanted;
  };
  update<<<kBlocks, kThreads>>>(totals, tickets, wins);
  cudaDeviceSynchronize();
  expect(are_consecutive_from(1, (kCount + 2) / 3), "tickets");
  expect(std::accumulate(wins, wins + kCount, 0) == 1 && wins[totals->winner - 1] == 1, "compare and swap");
  expect(totals->highest == kCount - 1 && totals->sum == kCount / 2, "updates of one word");
  for (unsigned column = 0; column < 32; ++column) {
    expect(totals->columns[column] == (column == 0 ? ~0U : column) * (kCount / 32), "no carry into the next word");
    expect(totals->real_columns[column] == column * (kCount / 32), "consecutive floats");
  }
  for (unsigned i = 0; i < 7; ++i) expect(totals->scattered[i] == (kCount + 6 - i) / 7, "scattered words");

  announce<<<kBlocks, kThreads>>>(totals, tickets);
  cudaDeviceSynchronize();
  expect(are_consecutive_from(0, 0), "tickets after a fence");
}

// ---- Asynchronous copies ----

// Two stages, the second of which ends with zeros.
__global__ void reverse(const int4* in, int* out) {
  __shared__ int4 stages[2][kThreads];
  for (int stage = 0; stage < 2; ++stage) {
    __pipeline_memcpy_async(&stages[stage][threadIdx.x], in + threadIdx.x, sizeof(int4), stage * 8);
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  __syncthreads();
  out[rank()] = stages[0][kThreads - 1 - threadIdx.x].w;
  __pipeline_wait_prior(0);
  out[rank()] += 1000 * stages[1][threadIdx.x].y + stages[1][threadIdx.x].w;
}

void check_copies() {
  std::vector<int> numbers(4 * kThreads);
  std::iota(numbers.begin(), numbers.end(), 0);
  int4* in = nullptr;
  cudaMalloc(&in, kThreads * sizeof(int4));
  cudaMemcpy(in, numbers.data(), kThreads * sizeof(int4), cudaMemcpyHostToDevice);
  int* out = managed<int>(kCount);
  reverse<<<kBlocks, kThreads>>>(in, out);
  cudaDeviceSynchronize();
  for (int i = 0; i < kCount; ++i)
    expect(out[i] == 4 * (kThreads - 1 - i % kThreads) + 3 + 1000 * (4 * (i % kThreads) + 1), "asynchronous copies");
}

int main() {
  check_mathematics();
  check_atomics();
  check_copies();
  return failures != 0;
}
