#include "detectors/shadow/line_rule.h"

#include <cstdlib>

#include "emu/abi/lane.h"

namespace warpsan::detect {

Kinship compare_byte_by_byte(LineBytes shared, LineUse one, LineUse other, Epoch independent_bits) {
  // Two accesses with one stride are mostly the same number of threads apart at every byte, as in a stencil.
  const int distance = std::abs(one.bias() - other.bias());
  const int stride = one.stride();
  if (one.stride() == other.stride() && distance >= stride) {
    const bool are_warps_apart = distance >= stride * static_cast<int>(emu::kWarpSize);
    if (independent_bits == 0 || independent_bits == kThreadBits || are_warps_apart)
      return {0, independent_bits != 0 ? shared : 0};
  }
  Kinship kinship{};
  for (LineBytes left = shared; left != 0; left &= left - 1) {
    const unsigned offset = __builtin_ctzg(left);
    const Epoch difference = thread_bits(one.thread_at(offset) ^ other.thread_at(offset));
    if (difference == 0) kinship.same_thread |= left & -left;
    if ((difference & independent_bits) != 0) kinship.independent |= left & -left;
  }
  return kinship;
}

}  // namespace warpsan::detect
