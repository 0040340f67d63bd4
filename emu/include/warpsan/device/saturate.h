// A GPU's conversion from floating point to integer, for host and device code alike.
#pragma once

#include <warpsan/device/common.h>

namespace warpsan {
namespace device {

// Truncates, and clamps to the integer's range. NaN gives 0, or the top bit alone if either type has 64 bits.
template <class Integer, class Real>
WARPSAN_HOST_DEVICE Integer saturate(Real x) {
  constexpr unsigned long long top_bit = 1ULL << (8 * sizeof(Integer) - 1);
  constexpr Integer lowest = Integer(-1) < Integer(1) ? Integer(top_bit) : 0;
  constexpr Integer highest = Integer(~lowest);
  constexpr Integer of_nan = sizeof(Integer) == 8 || sizeof(Real) == 8 ? Integer(top_bit) : 0;
  const bool low = x <= Real(lowest), high = x >= Real(highest), nan = __builtin_isnan(x);
  const auto in_range = static_cast<Integer>(device::select(low | high | nan, Real(0), x));
  return device::select(low, lowest, device::select(high, highest, device::select(nan, of_nan, in_range)));
}

}  // namespace device
}  // namespace warpsan
