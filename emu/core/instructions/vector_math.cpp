// A warp's calls of libm, through glibc's libmvec; see emu/abi/vector_math.def.
#include <immintrin.h>

#include <array>

#include "emu/abi/entry_points.h"
#include "emu/core/instructions/vector_code.h"

namespace warpsan::emu {
namespace libmvec {

// The symbols follow x86-64's vector function ABI: the instruction set, the lanes, and a `v` for each argument. Each
// is declared with two, since a function of one ignores the register of the second.
#define WARPSAN_VECTOR_MATH(name, arguments)                                                         \
  __m128d name##_sse2(__m128d, __m128d) asm("_ZGVbN2" #arguments "_" #name);                         \
  [[gnu::target("avx2")]] __m256d name##_avx2(__m256d, __m256d) asm("_ZGVdN4" #arguments "_" #name); \
  [[gnu::target("avx512f")]] __m512d name##_avx512(__m512d, __m512d) asm("_ZGVeN8" #arguments "_" #name);
#include "emu/abi/vector_math.def"

struct Function {
  __m128d (*sse2)(__m128d, __m128d);
  __m256d (*avx2)(__m256d, __m256d);
  __m512d (*avx512)(__m512d, __m512d);
};

// By VectorMath.
constexpr auto kFunctions = std::to_array<Function>({
#define WARPSAN_VECTOR_MATH(name, arguments) {name##_sse2, name##_avx2, name##_avx512},
#include "emu/abi/vector_math.def"
});

// In these the vectors of the second argument follow those of the first.
void apply(const Function& function, __m128d* x) {
  for (unsigned i = 0; i < kWarpSize / 2; ++i) x[i] = function.sse2(x[i], x[kWarpSize / 2 + i]);
}
[[gnu::target("avx2")]] void apply(const Function& function, __m256d* x) {
  for (unsigned i = 0; i < kWarpSize / 4; ++i) x[i] = function.avx2(x[i], x[kWarpSize / 4 + i]);
}
[[gnu::target("avx512f")]] void apply(const Function& function, __m512d* x) {
  for (unsigned i = 0; i < kWarpSize / 8; ++i) x[i] = function.avx512(x[i], x[kWarpSize / 8 + i]);
}

}  // namespace libmvec

void __warpsan_warp_math(WarpHeader* warp, VectorMath function) {
  static const VectorWidth kWidth = widest_vectors();
  const libmvec::Function& forms = libmvec::kFunctions[static_cast<unsigned>(function)];
  void* arguments = warp->operands->rows.data();
  switch (kWidth) {
    case VectorWidth::sse2: return libmvec::apply(forms, static_cast<__m128d*>(arguments));
    case VectorWidth::avx2: return libmvec::apply(forms, static_cast<__m256d*>(arguments));
    case VectorWidth::avx512: return libmvec::apply(forms, static_cast<__m512d*>(arguments));
  }
}

}  // namespace warpsan::emu
