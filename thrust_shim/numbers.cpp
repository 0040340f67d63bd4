#include "thrust_shim/numbers.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <utility>

namespace warpsan::thrust_shim {
namespace {

// An unsigned number that orders as the key does. The two zeros get the same.
template <class Key>
std::uint64_t rank_of(Key key) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << (8 * sizeof(Key) - 1);
  constexpr std::uint64_t kAll = kSign | (kSign - 1);
  if constexpr (std::is_floating_point_v<Key>) {
    using Bits = std::conditional_t<sizeof(Key) == 4, std::uint32_t, std::uint64_t>;
    const std::uint64_t bits = key == 0 ? 0 : std::bit_cast<Bits>(key);
    return (bits & kSign) != 0 ? ~bits & kAll : bits | kSign;
  } else {
    return static_cast<std::make_unsigned_t<Key>>(key) ^ (std::is_signed_v<Key> ? kSign : 0);
  }
}

template <class Word>
struct Ranked {
  Word rank;
  Word position;
};

// Sorts from the least significant digit, skips digits in which no two ranks differ, and returns where the result is.
template <class Word>
Ranked<Word>* radix_sort(Ranked<Word>* from, Ranked<Word>* to, Index count) {
  constexpr unsigned kDigitBits = 11;
  constexpr std::uint64_t kDigitMask = (1U << kDigitBits) - 1;
  std::uint64_t differing = 0;
  for (Index i = 0; i < count; ++i) differing |= from[i].rank ^ from[0].rank;
  while (differing != 0) {
    const int shift = std::countr_zero(differing);
    differing &= ~(kDigitMask << shift);
    std::array<Index, kDigitMask + 1> starts{};
    for (Index i = 0; i < count; ++i) ++starts[(from[i].rank >> shift) & kDigitMask];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), Index{0});
    for (Index i = 0; i < count; ++i) to[starts[(from[i].rank >> shift) & kDigitMask]++] = from[i];
    std::swap(from, to);
  }
  return from;
}

// A Word holds any rank and any position.
template <class Word>
void sort_by_rank(const void* keys, NumberOrder how, Index* order, Index count) {
  const auto room = std::make_unique_for_overwrite<Ranked<Word>[]>(2 * count);
  with_type(how.type, [&]<class Key>(Key*) {
    for (Index k = 0; k < count; ++k) {
      const std::uint64_t rank = rank_of(static_cast<const Key*>(keys)[order[k]]);
      room[k] = {static_cast<Word>(how.descending ? ~rank : rank), static_cast<Word>(order[k])};
    }
  });
  const Ranked<Word>* sorted = radix_sort(room.get(), room.get() + count, count);
  for (Index k = 0; k < count; ++k) order[k] = sorted[k].position;
}

}  // namespace

void sort_numbers(const void* keys, NumberOrder how, Index* order, Index count) {
  if (how.type.bytes <= sizeof(std::uint32_t) && count <= std::numeric_limits<std::uint32_t>::max()) {
    sort_by_rank<std::uint32_t>(keys, how, order, count);
  } else {
    sort_by_rank<std::uint64_t>(keys, how, order, count);
  }
}

bool holds_nan(const void* keys, Scalar type, Index count) {
  return type.kind == Scalar::Kind::real && with_type(type, [&]<class Key>(Key*) {
           const auto* first = static_cast<const Key*>(keys);
           return std::any_of(first, first + count, [](Key key) { return std::isnan(key); });
         });
}

bool numbers_are_sorted(const void* keys, NumberOrder how, Index begin, Index end) {
  return with_type(how.type, [&]<class Key>(Key*) {
    const auto* first = static_cast<const Key*>(keys);
    return std::is_sorted(first + begin, first + end, [&](Key a, Key b) { return how.descending ? b < a : a < b; });
  });
}

bool number_precedes(const void* keys, NumberOrder how, Index a, Index b) {
  if (how.descending) std::swap(a, b);
  return with_type(
      how.type, [&]<class Key>(Key*) { return static_cast<const Key*>(keys)[a] < static_cast<const Key*>(keys)[b]; });
}

}  // namespace warpsan::thrust_shim
