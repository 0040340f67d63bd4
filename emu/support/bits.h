#pragma once

#include <bit>
#include <cstdint>

namespace warpsan {

// The positions of a mask's set bits, from the lowest, for a range-based loop.
class SetBits {
 public:
  explicit SetBits(std::uint32_t mask) : mask_(mask) {}

  [[nodiscard]] SetBits begin() const { return *this; }
  [[nodiscard]] static SetBits end() { return SetBits(0); }
  unsigned operator*() const { return std::countr_zero(mask_); }
  void operator++() { mask_ &= mask_ - 1; }
  bool operator==(const SetBits&) const = default;

 private:
  std::uint32_t mask_;
};

constexpr bool has_bit(std::uint32_t mask, unsigned position) { return (mask >> position & 1) != 0; }

}  // namespace warpsan
