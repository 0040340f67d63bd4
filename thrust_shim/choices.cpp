// The choices that Thrust leaves to its back end. Each depends on the seed and its arguments alone, so that a seed
// repeats them however host threads interleave.
#include <warpsan/thrust/runtime.h>

#include <algorithm>
#include <bit>
#include <random>

namespace warpsan::thrust_shim {
namespace {

// The finaliser of SplitMix64.
std::uint64_t mixed(std::uint64_t value) {
  value += 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27U)) * 0x94d049bb133111eb;
  return value ^ (value >> 31U);
}

std::uint64_t drawn(std::uint64_t salt) { return mixed(mixed(__warpsan_seed()) ^ salt); }

}  // namespace

Index visiting_mask(Index count) {
  if (__warpsan_seed() == 0 || count < 2) return 0;
  return 1 + drawn(count) % (std::bit_ceil(count) - 1);
}

Tiling choose_tiling(Index plain_size) {
  if (__warpsan_seed() == 0) return {plain_size, 0};
  // Tiles this small regroup even a handful of operands. The first keeps two, so that tiling always shortens a range.
  const Index size = 3 + drawn(1) % 5;
  return {size, drawn(2) % (size - 1)};
}

void shuffle_by_seed(Index* order, Index count) {
  if (__warpsan_seed() != 0) std::shuffle(order, order + count, std::mt19937_64(drawn(count)));
}

bool coin_by_seed() { return __warpsan_seed() % 2 != 0; }

Index sample_positions(Index count, Index* positions) {
  const Index samples = std::min(count, kSampleSize);
  for (Index k = 0; k < samples; ++k) {
    // One from each stretch, at an offset that no period in the data is likely to share. A verdict must not depend on
    // the seed, so this does not.
    const Index begin = k * count / samples;
    positions[k] = begin + mixed(k) % ((k + 1) * count / samples - begin);
  }
  return samples;
}

}  // namespace warpsan::thrust_shim
