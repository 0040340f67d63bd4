// What C++ leaves undefined and a GPU does not: division by zero, the overflowing quotient, and over-long shifts.
#include <climits>

#include "record.cuh"

__device__ int ints[] = {0, 1, -1, 7, -7, INT_MAX, INT_MIN};
// Over zero, a 64-bit value that fits in 32 bits gives what the compiler's shortcut happens to, so none is a dividend.
__device__ long long dividends[] = {-1, -7, 1LL << 32, LLONG_MAX, LLONG_MIN};
__device__ long long divisors[] = {0, 1, -1, 7, LLONG_MIN};
__device__ int shifted[] = {1, -1, 0x12345678, INT_MIN};
__device__ int counts[] = {0, 1, 31, 32, 33, 63, 64, 65, 255, 256, 257, -1, INT_MIN};

using ull = unsigned long long;

// A kernel has one operator, because a compiler may derive a remainder from a quotient that it already has.
#define DIVISION(name, op)                                                 \
  __global__ void name(Row* row) {                                         \
    const int a = operand(ints, 0), b = operand(ints, 1);                  \
    const long long x = operand(dividends, 0), y = operand(divisors, 1);   \
    EXACT(a), EXACT(b), EXACT(a op b), EXACT(unsigned(a) op unsigned(b));  \
    EXACT(x), EXACT(y), EXACT(x op y), EXACT(ull(x) op ull(y));            \
  }
DIVISION(quotients, /)
DIVISION(remainders, %)

__global__ void shifts(Row* row) {
  const int a = operand(shifted, 0), count = counts[threadIdx.x / 4];
  const long long x = a * 0x100000001LL;
  EXACT(a), EXACT(x), EXACT(count);
  EXACT(a << count), EXACT(a >> count), EXACT(unsigned(a) >> count);
  EXACT(x << count), EXACT(x >> count), EXACT(ull(x) >> count);
  EXACT(short(short(a) << count)), EXACT((unsigned char)((unsigned char)a >> count));
}

int main() {
  RUN(quotients, 7 * 7);
  RUN(remainders, 7 * 7);
  RUN(shifts, 4 * 13);
}
