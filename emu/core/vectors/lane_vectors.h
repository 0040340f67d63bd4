// Vectors with an element for each lane, for the runtime's own work on whole warps.
#pragma once

#include <immintrin.h>

#include <cstring>

#include "emu/abi/warp.h"
#include "emu/core/vectors/vector_code.h"

// The functions that take and return vectors are always inlined, so they have no calling convention to differ.
#pragma clang diagnostic ignored "-Wpsabi"

namespace warpsan::emu {

template <class T>
using LaneVector = T __attribute__((ext_vector_type(kWarpSize)));
using Words = LaneVector<std::uint32_t>;

inline constexpr Words kLaneIds = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                   16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

template <class T>
[[gnu::always_inline]] inline LaneVector<T> load_lanes(const void* from) {
  LaneVector<T> vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}
template <class T>
[[gnu::always_inline]] inline LaneVector<T> load_lanes(const PerLane<T>& from) {
  return load_lanes<T>(from.data());
}

template <class Vector>
[[gnu::always_inline]] inline void store_lanes(void* to, const Vector& vector) {
  std::memcpy(to, &vector, sizeof vector);
}
template <class T, class Vector>
[[gnu::always_inline]] inline void store_lanes(PerLane<T>& to, const Vector& vector) {
  static_assert(sizeof to == sizeof vector);
  store_lanes(to.data(), vector);
}

template <class T, class Vector>
[[gnu::always_inline]] inline LaneVector<T> convert_lanes(const Vector& vector) {
  return __builtin_convertvector(vector, LaneVector<T>);
}

// The lanes for which a comparison holds.
template <class Vector>
[[gnu::always_inline]] inline LaneMask lanes_where(const Vector& comparison) {
  return __builtin_bit_cast(LaneMask, convert_lanes<bool>(comparison));
}

template <class Vector>
[[gnu::always_inline]] inline bool has_any(const Vector& vector) {
  return lanes_where(vector != 0) != 0;
}

// All ones in the lanes of the mask, as a comparison gives.
template <class T>
[[gnu::always_inline]] inline auto in_lanes(LaneMask mask) {
  return convert_lanes<T>(__builtin_bit_cast(LaneVector<bool>, mask)) != 0;
}

// What vector types cannot say. These are inlined once their caller has become part of a function for their processor.
namespace x86 {

[[gnu::target("avx512f")]] inline void permute_avx512(const Words& values, const Words& sources, Words& result) {
  const auto* halves = reinterpret_cast<const __m512i*>(&values);
  for (const int half : {0, 1}) {
    reinterpret_cast<__m512i*>(&result)[half] =
        _mm512_permutex2var_epi32(halves[0], reinterpret_cast<const __m512i*>(&sources)[half], halves[1]);
  }
}

[[gnu::target("avx2")]] inline void permute_avx2(const Words& values, const Words& sources, Words& result) {
  const auto* quarters = reinterpret_cast<const __m256*>(&values);
  for (const int quarter : {0, 1, 2, 3}) {
    // Bits 3 and 4 of a source pick its quarter, and a blend looks at the sign bit.
    const __m256i from = reinterpret_cast<const __m256i*>(&sources)[quarter];
    const __m256 is_odd = _mm256_castsi256_ps(_mm256_slli_epi32(from, 28));
    const __m256 low = _mm256_blendv_ps(_mm256_permutevar8x32_ps(quarters[0], from),
                                        _mm256_permutevar8x32_ps(quarters[1], from), is_odd);
    const __m256 high = _mm256_blendv_ps(_mm256_permutevar8x32_ps(quarters[2], from),
                                         _mm256_permutevar8x32_ps(quarters[3], from), is_odd);
    reinterpret_cast<__m256*>(&result)[quarter] =
        _mm256_blendv_ps(low, high, _mm256_castsi256_ps(_mm256_slli_epi32(from, 27)));
  }
}

[[gnu::target("avx512f")]] inline void store_some_avx512(void* to, const Words& values, LaneMask lanes) {
  for (const int half : {0, 1}) {
    _mm512_mask_storeu_epi32(static_cast<__m512i*>(to) + half, static_cast<__mmask16>(lanes >> 16 * half),
                             reinterpret_cast<const __m512i*>(&values)[half]);
  }
}

}  // namespace x86

// Lane i gets values[sources[i] % 32].
template <VectorWidth kWidth>
[[gnu::always_inline]] inline Words permute(const Words& values, const Words& sources) {
  Words result = 0;
  if constexpr (kWidth == VectorWidth::avx512) {
    x86::permute_avx512(values, sources, result);
  } else if constexpr (kWidth == VectorWidth::avx2) {
    x86::permute_avx2(values, sources, result);
  } else {
    for (unsigned lane_id = 0; lane_id < kWarpSize; ++lane_id) result[lane_id] = values[sources[lane_id] % kWarpSize];
  }
  return result;
}

// A 64-bit operand, from the row `index` and the next.
inline std::uint64_t wide_value(const WarpOperands& operands, unsigned index, unsigned lane_id) {
  return std::uint64_t{operands.rows[index + 1][lane_id]} << 32 | operands.rows[index][lane_id];
}
inline void set_wide_value(WarpOperands& operands, unsigned index, unsigned lane_id, std::uint64_t value) {
  operands.rows[index][lane_id] = static_cast<std::uint32_t>(value);
  operands.rows[index + 1][lane_id] = value >> 32;
}

}  // namespace warpsan::emu
