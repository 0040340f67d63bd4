// The finding for an operation that has made a NaN or an infinity.
#pragma once

#include <array>
#include <string>

#include "emu/abi/debug_records.h"
#include "emu/abi/lane.h"

namespace warpsan::nan {

struct Operation {
  const emu::Site* site = nullptr;
  std::string_view notation;  // with a {} for each operand
  emu::FloatFormat format{};
  double result = 0;
  std::array<double, 3> operands{};  // those that the notation lacks are 0

  // Whether the result is worse than any operand: a NaN from numbers, or an infinity from finite ones.
  [[nodiscard]] bool makes_non_finite() const;
};

void report_operation(const emu::Lane& lane, const Operation& operation);

// For a kernel that has no calls for this check.
void report_unchecked(const emu::Lane& lane);

}  // namespace warpsan::nan
