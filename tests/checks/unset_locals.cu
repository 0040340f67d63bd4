// Locals that are read before they are set. With `fixed`, each has a first value.
#include <cuda_fp16.h>
#include <mma.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cub/cub.cuh>

#include "support.cuh"

struct Sums {
  __device__ Sums() : count(0) {}
  int count;
  float total;
};
struct Padded {
  char tag;
  double value;
};
struct Bits {
  unsigned low : 3, middle : 20, high : 9;
};

__global__ void scalars(const int* in, int* out, bool fixed) {
  int sum;
  if (fixed) sum = 0;
  for (int i = 0; i < 4; ++i) sum += in[i];  // error: uninitialized-read, says: local variable 'sum'
  out[0] = sum;

  bool found;
  if (fixed || in[0] != 0) found = true;
  if (found) out[1] = 1;  // error: uninitialized-read, says: 'found'

  int index;
  if (fixed) index = 2;
  out[2] = in[index];  // error: uninitialized-read, says: 'index'

  int amount;
  if (fixed) amount = 2;
  atomicAdd(out, amount);  // error: uninitialized-read, says: 'amount'

  int printed;
  if (fixed) printed = 0;
  printf("%.0d", printed);  // error: uninitialized-read, says: 'printed'

  int greatest;
  if (fixed) greatest = 0;
  out[3] = std::max(greatest, in[0]);  // error: uninitialized-read, says: 'greatest'

  int partial;
  if (fixed) partial = 0;
  out[4] = __shfl_sync(1, partial, 0) + 1;  // error: uninitialized-read, says: 'partial'

  for (int i = 0; i < 2; ++i) {
    int each_time;
    if (fixed || i == 0) each_time = 1;
    out[5] = 2 * each_time;  // error: uninitialized-read, says: 'each_time'
  }
}

__device__ void add_to(int* sums, int depth) {
  if (depth > 0) return add_to(sums, depth - 1);
  sums[1] += 1;  // error: uninitialized-read, says: 'passed'
}

__global__ void aggregates(int* out, __half* halves, float4* fours, int count, bool fixed) {
  int counts[8];
  for (int i = 0; i < (fixed ? 8 : 7); ++i) counts[i] = 0;
  for (int i = 0; i < count; ++i) out[i] = counts[i] + 1;  // error: uninitialized-read, says: 'counts'

  char name[101];
  for (int i = 0; i < (fixed ? 101 : 100); ++i) name[i] = 0;
  out[0] = name[count + 91] + 1;
  out[0] = name[count + 92] + 1;  // error: uninitialized-read, says: 'name'

  int stack[64];
  for (int i = 0; i < (fixed ? 64 : 40); ++i) stack[i] = 0;
  out[0] = stack[5 * count] + 1;  // error: uninitialized-read, says: 'stack'

  Sums sums;
  if (fixed) sums.total = 0;
  out[0] = sums.count + sums.total;  // error: uninitialized-read, says: 'sums'

  __half narrow[8];
  for (int i = 0; i < (fixed ? 8 : 7); ++i) narrow[i] = 1;
  for (int i = 0; i < count; ++i) halves[i] = narrow[i] * narrow[i];  // error: uninitialized-read, says: 'narrow'

  float4 four;
  four.x = four.y = four.z = 0;
  if (fixed) four.w = 0;
  four.w += 1;  // error: uninitialized-read, says: 'four'
  *fours = four;

  int passed[2];
  if (fixed) passed[1] = 0;
  add_to(passed, count);
  out[1] = passed[1];

  int* scratch = static_cast<int*>(alloca(count * sizeof(int)));
  for (int i = fixed ? 0 : 1; i < count; ++i) scratch[i] = i;
  out[2] = scratch[0] * scratch[1];  // error: uninitialized-read, says: alloca
}

__device__ int sign_of(int value) {
  if (value > 0) return 1;
  if (value < 0) return -1;
}

__global__ void missing_return(int value, int* out) {
  *out = 2 * sign_of(value);  // error: uninitialized-read, says: without a return
}

// The store only copies, and the next read of the copy is the one at fault.
__global__ void stored_unchanged(int* data, bool fixed) {
  int value;
  if (fixed) value = 1;
  data[0] = value;
  data[1] = data[0] + 1;  // error: uninitialized-read, says: copied there by
  __shared__ int staged;
  staged = value;
  data[2] = staged;  // error: uninitialized-read, says: copied there by
}

__global__ void unfilled_fragment(const __half* in, bool fixed) {
  using namespace nvcuda::wmma;
  __shared__ alignas(32) float out[16 * 16];
  fragment<matrix_a, 16, 16, 16, __half, row_major> a;
  fragment<matrix_b, 16, 16, 16, __half, row_major> b;
  fragment<accumulator, 16, 16, 16, float> sums;
  if (fixed) fill_fragment(sums, 0);
  load_matrix_sync(a, in, 16);
  load_matrix_sync(b, in, 16);
  mma_sync(sums, a, b, sums);  // error: uninitialized-read, says: 'sums'
  store_matrix_sync(out, sums, 16, mem_row_major);
}

// None of these uses an unset value.
__global__ void harmless(const int* in, int* out, Padded* padded, Bits* fields, int count) {
  const int t = threadIdx.x;
  int value;
  if (t < count) value = in[t];
  value = 2 * value + 1;
  if (t < count) out[t] = value;
  if ((t < count) & (value > 0)) out[t] = 0;

  int broadcast;
  if (t == 0) broadcast = in[0];
  out[t] = __shfl_sync(~0U, broadcast, 0);

  __shared__ int staged[32];
  int item;
  if (t < count) item = in[t];
  staged[t] = item;
  __syncthreads();
  __shared__ int exchanged[32];
  exchanged[t] = staged[t ^ 1];
  out[t] = staged[t % count];

  Padded both;
  both.tag = 1;
  both.value = 2;
  padded[t] = both;

  Bits bits;
  bits.middle = 0;
  bits.low = t;
  out[t] = bits.low + bits.middle;
  fields[t] = bits;

  unsigned bytes, nibbles, high_first;
  for (int i = 0; i < 4; ++i) bytes = (bytes & ~(0xffU << 8 * i)) | i << 8 * i;
  nibbles = (nibbles & ~0x0fU) | 1;
  nibbles = (nibbles & ~0xf0U) | 0x20;
  for (int i = 0; i < 4; ++i) high_first = high_first << 8 | static_cast<unsigned char>(i);
  out[t] = bytes + (nibbles & 0xff) + high_first;

  union {
    unsigned word;
    unsigned char parts[4];
  } pun;
  for (int i = 0; i < 4; ++i) pun.parts[i] = i;
  int exponent, through_an_integer, copied[4], from_ptx;
  float sine, cosine;
  __builtin_frexpf(t, &exponent);
  sincosf(t, &sine, &cosine);
  *reinterpret_cast<int*>(reinterpret_cast<size_t>(&through_an_integer) + (count - count)) = 1;
  memcpy(copied, in, count % 4 * sizeof(int));
  asm("st.u32 [%0], 1;" ::"l"(&from_ptx) : "memory");
  out[t] = pun.word + exponent + sine + cosine + through_an_integer + copied[0] + from_ptx;

  int left[2], right[2];
  int* either = t % 2 != 0 ? left : right;
  either[t % 2] = 1;
  out[t] = 1 + (t % 2 != 0 ? left[1] : right[0]);
}

// The items past `count` are unset, and CUB's collectives compute with them all the same.
__global__ void partial_tile(const int* in, int* out, int count) {
  using Load = cub::BlockLoad<int, 64, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<int, 64>;
  using Store = cub::BlockStore<int, 64, 4, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  using Reduce = cub::BlockReduce<int, 64>;
  __shared__ union {
    Load::TempStorage load;
    Scan::TempStorage scan;
    Store::TempStorage store;
    Reduce::TempStorage reduce;
  } storage;
  int items[4];
  cub::LoadDirectBlocked(threadIdx.x, in, items, count);
  Scan(storage.scan).InclusiveScan(items, items, [](int a, int b) { return a < b ? b : a; });
  __syncthreads();
  Store(storage.store).Store(out, items, count);
  __syncthreads();
  int more[4];
  Load(storage.load).Load(in, more, count);
  __syncthreads();
  Scan(storage.scan).ExclusiveSum(more, more);
  __syncthreads();
  Store(storage.store).Store(out, more, count);
  __syncthreads();
  int one;
  if (threadIdx.x < 40) one = in[threadIdx.x];
  const int total = Reduce(storage.reduce).Sum(one, 40);
  if (threadIdx.x == 0) *out = total;
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  int *in = zeros<int>(256), *out = zeros<int>(256);
  scalars<<<1, 1>>>(in, out, fixed);
  aggregates<<<1, 1>>>(out, zeros<__half>(8), zeros<float4>(1), 8, fixed);
  missing_return<<<1, 1>>>(fixed ? 1 : 0, out);
  stored_unchanged<<<1, 1>>>(out, fixed);
  unfilled_fragment<<<1, 32>>>(zeros<__half>(256), fixed);
  harmless<<<1, 32>>>(in, out, unwritten<Padded>(32), unwritten<Bits>(32), 5);
  partial_tile<<<1, 64>>>(in, out, 101);
  cudaDeviceSynchronize();
}
