// The instructions that the compiler puts in place of the runtime's 16-bit conversions give the same bits. Each
// expression is evaluated twice: with a constant format, which is expanded, and with a kernel's parameter, which is
// not.
//
// An argument of 65536 in place of the default tries every float, and every pair of 16-bit operands.
#include <warpsan/math_calls.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

using warpsan::Narrow;

constexpr warpsan::Rounding kNearest = warpsan::Rounding::rn;
constexpr unsigned kPatterns = 1 << 16;

__managed__ unsigned differences;

__device__ void compare(const char* expression, std::uint64_t expanded, std::uint64_t called, std::uint64_t operands) {
  if (expanded != called && atomicAdd(&differences, 1) < 20) {
    printf("%s of %lx: %lx, not %lx\n", expression, operands, expanded, called);
  }
}

#define COMPARE(expression, operands)      \
  compare(                                 \
      #expression,                         \
      [&] {                                \
        constexpr Narrow format = kFormat; \
        return (expression);               \
      }(),                                 \
      (expression), operands)

#define WIDE(bits) static_cast<double>(__warpsan_math_widen(bits, format))
#define NARROW(real) __warpsan_math_narrow(real, format, kNearest)

// The finaliser of SplitMix64.
__device__ std::uint64_t mixed(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

template <Narrow kFormat>
__device__ void compare_float(Narrow format, unsigned bits) {
  COMPARE(NARROW(__uint_as_float(bits)), bits);
}

template <Narrow kFormat>
__device__ void compare_double(Narrow format, std::uint64_t bits) {
  COMPARE(NARROW(__longlong_as_double(bits)), bits);
}

template <Narrow kFormat>
__device__ void compare_integer(Narrow format, std::uint64_t bits) {
  COMPARE(__warpsan_math_narrow_signed(bits, format, kNearest), bits);
  COMPARE(__warpsan_math_narrow_unsigned(bits, format, kNearest), bits);
  COMPARE(__warpsan_math_narrow_signed(static_cast<int>(bits), format, kNearest), bits);
  COMPARE(__warpsan_math_narrow_unsigned(static_cast<int>(bits), format, kNearest), bits);
  COMPARE(__warpsan_math_narrow_unsigned(static_cast<unsigned>(bits), format, kNearest), bits);
}

// Every 16-bit number, and all that lies closest to the tie above it.
template <Narrow kFormat>
__global__ void each_number(Narrow format) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  for (const unsigned bits : {x, x | ~x << 16}) {
    COMPARE(__float_as_uint(__warpsan_math_widen(bits, format)), bits);
    COMPARE(NARROW(WIDE(bits)), bits);
  }
  // Above the largest number, the tie is as far as the one below it.
  const double step = isinf(WIDE(x + 1)) ? WIDE(x) - WIDE(x - 1) : WIDE(x + 1) - WIDE(x);
  for (const double centre : {WIDE(x), WIDE(x) + step / 2}) {
    for (int offset = -1; offset <= 1; ++offset) {
      compare_float<kFormat>(format, __float_as_uint(centre) + offset);
      // The last bit of a double, and those around the last of a float.
      for (const int bit : {0, 27, 28, 29}) {
        compare_double<kFormat>(format, __double_as_longlong(centre) + offset * (1LL << bit));
      }
      const std::uint64_t whole = centre < 0 ? __double2ll_rz(centre) : __double2ull_rz(centre);
      for (const int bit : {0, 10, 11}) compare_integer<kFormat>(format, whole + offset * (1LL << bit));
    }
  }
}

// Zeros, the ends of the subnormal and normal numbers, one, infinity and NaNs, of both formats.
__constant__ unsigned kEdges[] = {0,      1,      0x7f,   0x80,   0x3ff,  0x400,  0x3c00, 0x3f80,
                                  0x7bff, 0x7c00, 0x7c01, 0x7f7f, 0x7f80, 0x7f81, 0x7fff, 0x3800};

// Every 16-bit number with `rounds` others: first the edges, then a spread that in the end takes in all.
template <Narrow kFormat>
__global__ void each_pair(Narrow format, unsigned rounds) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const auto edge = [](unsigned index) { return kEdges[index % 16] | (index & 16) << 11; };
  for (unsigned round = 0; round < 32 + rounds; ++round) {
    const unsigned y = round < 32 ? edge(round) : (round * 40503 + mixed(x)) % kPatterns;
    const std::uint64_t pair = x << 16 | y, random = mixed(pair + round);
    COMPARE(NARROW(WIDE(x) + WIDE(y)), pair);
    COMPARE(NARROW(WIDE(x) - WIDE(y)), pair);
    COMPARE(NARROW(WIDE(x) * WIDE(y)), pair);
    COMPARE(NARROW(WIDE(x) / WIDE(y)), pair);
    // Only the least addends decide a product that is a tie, and only its own negation cancels it.
    const unsigned any = random % kPatterns, cancelling = NARROW(-WIDE(x) * WIDE(y));
    for (const unsigned z : {any, edge(any), any & 0x8003, cancelling}) {
      COMPARE(__warpsan_math_narrow_fma(x, y, z, format), pair << 16 | z);
    }
    compare_float<kFormat>(format, pair);
    compare_double<kFormat>(format, random);
    compare_integer<kFormat>(format, static_cast<std::int64_t>(random) >> x % 64);
  }
}

template <Narrow kFormat>
void compare_format(unsigned rounds) {
  each_number<kFormat><<<kPatterns / 256, 256>>>(kFormat);
  each_pair<kFormat><<<kPatterns / 256, 256>>>(kFormat, rounds);
}

int main(int argc, char** argv) {
  const unsigned rounds = argc > 1 ? std::atoi(argv[1]) : 32;
  compare_format<Narrow::half>(rounds);
  compare_format<Narrow::bfloat16>(rounds);
  cudaDeviceSynchronize();
  return differences != 0;
}
