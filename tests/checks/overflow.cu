// Indices that wrap at 32 bits. Only the pages that are touched cost memory.
#include <climits>

#include "support.cuh"

struct Colour {
  unsigned char red, green, blue;
};

template <class Index>
__global__ void product(char* data, Index width) {
  const int row = blockIdx.x, column = threadIdx.x;
  data[row * width + column] = 1;  // error: out-of-bounds, says: overflowed
}

template <class Index>
__global__ void widened_too_late(char* data, Index width) {
  const int row = blockIdx.x;
  const size_t start = row * width;
  data[start + threadIdx.x] = 1;  // error: out-of-bounds, says: overflowed
}

template <class Index>
__global__ void row_pointer(Colour* data, Index width) {
  Colour* row = data + int(blockIdx.x) * width;
  row[threadIdx.x].green = 1;  // error: out-of-bounds, says: overflowed
}

// The reads of this loop are checked a range at a time.
template <class Index>
__global__ void strided_loop(const int* data, int* out, Index width, int rows) {
  int sum = 0;
  for (int row = 0; row < rows; ++row) sum += data[row * width];  // error: out-of-bounds, says: overflowed
  *out = sum;
}

template <class Index>
__global__ void grid_stride(char* data, int count, int stride) {
  int trips = 0;
  for (Index i = 0; i < count && trips < 3; i += stride, ++trips) data[i] = 1;  // error: out-of-bounds, says: overflowed
}

// The last blocks only seem idle to an optimiser that widens the index.
template <class Index>
__global__ void guarded(char* data, Index count, Index per_block) {
  const Index i = int(blockIdx.x) * per_block + int(threadIdx.x);
  if (i < count) data[i] = 1;  // error: out-of-bounds, says: overflowed
}

template <class Index>
__global__ void constant_added(int* data, Index last) {
  atomicExch(&data[last + 2], 1);  // error: out-of-bounds, says: overflowed
}

template <class Index>
__global__ void midpoint(short* data, Index low, Index high) {
  data[(low + high) / 2] = 1;  // error: out-of-bounds, says: overflowed
}

template <class Index>
__global__ void before_the_pointer(int* data, Index back) {
  int* end = data + 8;
  end[-back] = 1;  // error: out-of-bounds, says: wrapped
}

// These are out of bounds for other reasons.
__global__ void other_causes(char* large, int* small, int before, long far) {
  large[before] = 1;  // error: out-of-bounds, never says: overflow|wrap
  small[far] = 1;     // error: out-of-bounds, never says: overflow|wrap
}

template <class Signed, class Unsigned>
void launch_all() {
  constexpr size_t kCount = size_t{3} << 30;
  constexpr int kWidth = 1 << 28;
  char* bytes = unwritten<char>(kCount);
  int *ints = unwritten<int>(kCount), *out = zeros<int>(8);
  product<Signed><<<12, 32>>>(bytes, kWidth);
  widened_too_late<Signed><<<12, 32>>>(bytes, kWidth);
  row_pointer<Signed><<<12, 32>>>(reinterpret_cast<Colour*>(ints), kWidth);
  for (size_t row = 0; row < 12; ++row) cudaMemset(ints + row * kWidth, 0, sizeof(int));
  strided_loop<Signed><<<1, 1>>>(ints, out, kWidth, 12);
  grid_stride<Signed><<<1, 1>>>(bytes, INT_MAX, 1 << 30);
  guarded<Signed><<<12, 32>>>(bytes, INT_MAX, kWidth);
  constant_added<Signed><<<1, 1>>>(ints, INT_MAX);
  midpoint<Signed><<<1, 1>>>(reinterpret_cast<short*>(bytes), 1 << 30, 1 << 30);
  before_the_pointer<Unsigned><<<1, 1>>>(out, 1);
}

int main(int argc, char**) {
  const int past = argc > 1 ? 0 : 1;
  if (past) {
    launch_all<int, unsigned>();
  } else {
    launch_all<long, int>();
  }
  other_causes<<<1, 1>>>(unwritten<char>(size_t{5} << 30), zeros<int>(8), -past, past * (1L << 32));
  cudaDeviceSynchronize();
}
