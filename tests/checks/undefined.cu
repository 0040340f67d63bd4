#include <cstdio>

#include "support.cuh"

struct Padded {
  char tag;
  double value;
};
struct Pair {
  int first, second;
};
struct Bits {
  unsigned low : 3, high : 5;
};

__device__ int twice(int value, int levels) { return levels == 0 ? 2 * value : twice(value, levels - 1); }

__global__ void uses(const int* in, int* out) {
  if (in[0] > 0) out[0] = 1;  // fault: uninitialized-read
  out[in[1] & 1] = 2;         // fault: uninitialized-read
  atomicAdd(out, in[2]);      // fault: uninitialized-read
  out[3] = twice(in[3], 2);   // fault: uninitialized-read
  int staged[4] = {};
  staged[blockDim.x] = in[4];  // fault: uninitialized-read
  out[4] = staged[gridDim.x];
  out[5] = in[5] > 0 ? 1 : 2;  // fault: uninitialized-read
  out[6] = min(in[6], 3);      // fault: uninitialized-read
  out[7] = __ldg(in + 7);      // fault: uninitialized-read
  printf("%.0d", in[8]);       // fault: uninitialized-read
  out[9] = sqrtf(in[9]);       // fault: uninitialized-read
  const Pair pair = reinterpret_cast<const Pair*>(in)[5];  // fault: uninitialized-read
  out[10] = pair.second;
  const int4 four = reinterpret_cast<const int4*>(in)[3];  // fault: uninitialized-read
  out[11] = four.z;
}

#define TEN_TIMES(statement) statement statement statement statement statement statement statement statement statement statement

// So many stores to locals that their bookkeeping is called, not inlined.
__global__ void many_local_stores(const int* in, int* out) {
  int staged[2];
  TEN_TIMES(TEN_TIMES(TEN_TIMES(staged[blockIdx.x] = 1;)))
  staged[blockIdx.x] = in[0];
  staged[threadIdx.x] = 1;
  staged[blockDim.x] = in[1];  // fault: uninitialized-read
  out[0] = staged[blockIdx.x];
  out[1] = staged[gridDim.x];
}

__global__ void shuffled(const int* in, int* out) {
  const int value = in[threadIdx.x];  // fault: uninitialized-read
  const int other = __shfl_xor_sync(~0U, value, 1);
  if (threadIdx.x == 0) *out = other;
}

__global__ void accumulates(int* total, bool clears) {
  __shared__ int count;
  if (clears && threadIdx.x == 0) count = 0;
  __syncthreads();
  atomicAdd(&count, 1);  // fault: uninitialized-read
  atomicMax(total, 1);   // fault: uninitialized-read
}

__global__ void half_written(short* halves, int* out, bool both) {
  halves[0] = 1;
  if (both) halves[1] = 2;
  *out = *reinterpret_cast<int*>(halves);  // fault: uninitialized-read
}

__global__ void copy(const Pair* from, Pair* to) { *to = *from; }

__global__ void use_copy(const Pair* pair, int* out) {
  *out = pair->second;  // fault: uninitialized-read
}

// None of these uses an undefined value.
__global__ void harmless(const int* in, Padded* padded, Pair* pairs, Bits* bits, int* out) {
  [[maybe_unused]] const int dropped = in[0];
  const int kept_aside = in[1];
  out[0] = threadIdx.x > 0 ? kept_aside : 0;
  padded[0].tag = 1;
  padded[0].value = 2;
  padded[1] = padded[0];
  const Padded local = padded[1];
  out[1] = local.tag + local.value;
  pairs[0].first = 1;
  const Pair half = pairs[0];
  out[2] = half.first;
  pairs[1] = half;
  bits->low = 1;
  out[3] = bits->low;
  int overwritten[2] = {in[2], in[3]};
  overwritten[threadIdx.x] = 5;
  out[4] = overwritten[blockIdx.x];
  atomicExch(&pairs[2].first, 1);
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const auto input = [&] { return fixed ? zeros<int>(32) : unwritten<int>(32); };
  int* out = zeros<int>(32);
  uses<<<1, 1>>>(input(), out);
  many_local_stores<<<1, 1>>>(input(), out);
  shuffled<<<1, 32>>>(input(), out);
  accumulates<<<1, 32>>>(input(), fixed);
  half_written<<<1, 1>>>(unwritten<short>(2), out, fixed);
  Pair* middle = zeros<Pair>(1);
  Pair* end = zeros<Pair>(1);
  copy<<<1, 1>>>(reinterpret_cast<Pair*>(input()), middle);
  cudaMemcpy(end, middle, sizeof(Pair), cudaMemcpyDeviceToDevice);
  use_copy<<<1, 1>>>(end, out);
  Pair* pairs = unwritten<Pair>(3);
  harmless<<<1, 1>>>(unwritten<int>(4), unwritten<Padded>(2), pairs, unwritten<Bits>(1), out);
  cudaDeviceSynchronize();
}
