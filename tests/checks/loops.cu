// Faults in loops whose reads are checked a strided range at a time, and in grids whose idle blocks are skipped.
#include "support.cuh"

constexpr int kTile = 16;

__global__ void tiles(float* out, int rounds, bool fixed) {
  __shared__ float tile[kTile][kTile];
  float sum = 0;
  for (int round = 0; round < rounds; ++round) {
    tile[threadIdx.y][threadIdx.x] = round;  // fault: race
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += tile[threadIdx.y][k] * tile[k][threadIdx.x];  // fault: race
    if (fixed) __syncthreads();
  }
  out[threadIdx.y * kTile + threadIdx.x] = sum;
}

// What the block knew of the range before the barrier says nothing about the write after it.
__global__ void known_before_a_barrier(int* data, int* out, bool fixed) {
  int sum = 0;
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < 40; ++i) sum += data[i];  // fault: race
    __syncthreads();
    if (round == 0 && threadIdx.x == 0) data[33] = 1;  // fault: race
    if (fixed) __syncthreads();
  }
  out[threadIdx.x] = sum;
}

__global__ void written_by_the_last(int* data, int* out, bool fixed) {
  int sum = 0;
  for (int i = 0; i < 5000; ++i) sum += data[i];  // fault: race
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
  if (blockIdx.x == 2 && threadIdx.x == 63) data[fixed ? 5000 : 4999] = 1;  // fault: race
}

// Only the last thread goes further than the others, from the same start.
__global__ void one_goes_further(const int* data, int* out, int count, bool fixed) {
  const int end = count + (threadIdx.x == 63 && !fixed ? 1 : 0);
  int sum = 0;
  for (int i = 0; i < end; ++i) sum += data[i];  // fault: out-of-bounds
  out[threadIdx.x] = sum;
}

__global__ void downwards(const int* data, int* out, int last) {
  int sum = 0;
  for (int i = 39; i >= last; --i) sum += data[i * 40 + threadIdx.x % 40];  // fault: out-of-bounds
  out[threadIdx.x] = sum;
}

__global__ void lands_in_a_known_run(const int* data, const int* other, int* out, bool fixed) {
  const int* from = threadIdx.x == 63 && !fixed ? other : data;
  const long shift = (long(data) - long(from)) / long(sizeof(int));
  int sum = 0;
  for (int i = 0; i < 32; ++i) sum += from[shift + i];  // fault: out-of-bounds
  out[threadIdx.x] = sum;
}

// Taken as a straight line, the index would stay inside the array.
__global__ void index_wraps(const int* data, int* out, int count) {
  const int* middle = data + 100;
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += middle[static_cast<signed char>(i + 100)];  // fault: out-of-bounds
  out[threadIdx.x] = sum;
}

__global__ void odd_steps(const char* bytes, int* out, int step) {
  int sum = 0;
  for (int i = 0; i < 9; ++i) sum += *reinterpret_cast<const int*>(bytes + i * step);  // fault: misaligned
  out[threadIdx.x] = sum;
}

__global__ void one_unwritten(int* out, bool fixed) {
  __shared__ int cells[64];
  if (threadIdx.x != 41 || fixed) cells[threadIdx.x] = 1;
  __syncthreads();
  int sum = 0;
  for (int i = 0; i < 64; ++i) sum += cells[i];  // fault: uninitialized-read
  out[threadIdx.x] = sum;
}

__global__ void unwritten_offset(const int* data, const int* offset, int* out) {
  const int first = *offset;  // fault: uninitialized-read
  int sum = 0;
  for (int i = 0; i < 32; ++i) sum += data[first + i];
  out[threadIdx.x] = sum;
}

__global__ void freed_meanwhile(int* out, bool fixed) {
  __shared__ int* heap;
  if (threadIdx.x == 0) heap = static_cast<int*>(memset(malloc(128), 0, 128));
  __syncthreads();
  const int* data = heap;
  if (threadIdx.x == 63 && !fixed) free(heap);
  int sum = 0;
  for (int i = 0; i < 32; ++i) sum += data[i];  // fault: use-after-free
  out[threadIdx.x] = sum;
}

// The index comes round to small numbers in the middle of one block, far into the grid.
__global__ void index_comes_round(int* data, unsigned shift, bool fixed) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x + shift;
  if (i < 2) data[fixed ? i : 0] = 1;  // fault: race
}

__global__ void only_the_end(int* data, int first, bool fixed) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < first) return;
  data[fixed ? i - first : 0] = 1;  // fault: race
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  int* out = zeros<int>(1024);
  tiles<<<1, dim3(kTile, kTile)>>>(zeros<float>(kTile * kTile), 3, fixed);
  known_before_a_barrier<<<1, 64>>>(zeros<int>(40), out, fixed);
  written_by_the_last<<<3, 64>>>(zeros<int>(5001), out, fixed);
  one_goes_further<<<1, 64>>>(zeros<int>(50), out, 50, fixed);
  downwards<<<1, 64>>>(zeros<int>(1600), out, fixed ? 0 : -1);
  lands_in_a_known_run<<<1, 64>>>(zeros<int>(32), zeros<int>(32), out, fixed);
  index_wraps<<<1, 64>>>(zeros<int>(300), out, fixed ? 28 : 40);
  odd_steps<<<1, 64>>>(zeros<char>(100), out, fixed ? 8 : 6);
  one_unwritten<<<1, 64>>>(out, fixed);
  unwritten_offset<<<1, 64>>>(zeros<int>(32), fixed ? zeros<int>(1) : unwritten<int>(1), out);
  freed_meanwhile<<<1, 64>>>(out, fixed);
  index_comes_round<<<4000, 64>>>(out, 0U - (1234 * 64 + 20), fixed);
  only_the_end<<<4000, 64>>>(out, 4000 * 64 - 130, fixed);
  cudaDeviceSynchronize();
}
