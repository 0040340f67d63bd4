#include "detectors/shadow/line_rule.h"

#include <cstdlib>

#include "emu/abi/lane.h"

namespace warpsan::detect {

Kinship compare_byte_by_byte(LineBytes shared, LineUse one, LineUse other, Independence independence) {
  // Two accesses with one stride are mostly the same number of threads apart at every byte, as in a stencil.
  const int distance = std::abs(one.bias() - other.bias());
  const int stride = one.stride();
  if (one.stride() == other.stride() && distance >= stride) {
    const bool are_warps_apart = distance >= stride * static_cast<int>(emu::kWarpSize);
    if (independence != Independence::of_warps || are_warps_apart)
      return {0, independence != Independence::none ? shared : 0};
  }
  Kinship kinship{};
  for (LineBytes left = shared; left != 0; left &= left - 1) {
    const unsigned offset = __builtin_ctzg(left);
    const unsigned thread = one.thread_at(offset), other_thread = other.thread_at(offset);
    if (thread == other_thread) kinship.same_thread |= left & -left;
    if (are_independent(thread, other_thread, independence)) kinship.independent |= left & -left;
  }
  return kinship;
}

}  // namespace warpsan::detect
