// Vectors with an element for each lane, for the runtime's own work on whole warps.
#pragma once

#include <cstring>

#include "emu/abi/warp.h"
#include "emu/core/instructions/vector_code.h"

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

// Lane i gets values[sources[i] % 32].
[[gnu::always_inline]] inline Words permute(const Words& values, const Words& sources) {
  return __builtin_shufflevector(values, sources);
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
