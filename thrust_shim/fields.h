// A value of the user's, taken apart into its scalars.
#pragma once

#include <warpsan/thrust/runtime.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace warpsan::thrust_shim {

class Fields {
 public:
  Fields(const Values& values, Index index);

  // Skips an address outside the value: it is what a reference member refers to, perhaps on the device.
  void add(const void* address, Scalar type);
  void add(std::int64_t integer) { fields_.emplace_back(integer); }

  // "3" or "{3, 1.5}"; empty if the value shows no scalar.
  [[nodiscard]] std::string text() const;
  // The largest magnitude among the real fields; infinite if one of them is not finite.
  [[nodiscard]] double magnitude() const;
  // Whether all integers are equal, and all reals as near as rounding at magnitude `scale` leaves them.
  [[nodiscard]] bool agrees_with(const Fields& other, double scale) const;

 private:
  struct Real {
    double value;
    Scalar type;
    bool operator==(const Real& other) const { return value == other.value; }
  };

  std::span<const std::byte> bytes_;
  std::vector<std::variant<std::int64_t, std::uint64_t, Real>> fields_;
};

// "position 3 of the input range (17)"; without the brackets if the value cannot be shown.
std::string with_value(std::string place, const Values& values, Index index);

}  // namespace warpsan::thrust_shim
