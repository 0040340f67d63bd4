// The order in which CUB's radix sorts put keys: by their bits, turned so that they compare as unsigned numbers.
#pragma once

#include <warpsan/cub/call.h>
#include <warpsan/thrust/ordering.h>

#if CUB_VERSION >= 200200
#include <cuda/std/tuple>
#endif

CUB_NAMESPACE_BEGIN
namespace warpsan_checked {

enum class Direction : bool { ascending, descending };

// The bits of a key that count: from `begin` up to `end`, or up to its last.
struct Bits {
  int begin = 0, end = __INT_MAX__;
};

using Digit = std::uint32_t;
constexpr int kDigitBits = 8 * sizeof(Digit);

// The bits of `number` from bit `first` on. That is negative if the digit starts in a less significant member.
template <class Number>
__device__ Digit digit_of_number(const Number& number, int first) {
  using Unsigned = typename Traits<Number>::UnsignedBits;
  constexpr int kBits = 8 * sizeof(Unsigned);
  if (first >= kBits || first <= -kDigitBits) return 0;
  Unsigned bits = 0;
  __builtin_memcpy(&bits, &number, sizeof bits);
  // A floating-point type is one in which a set sign turns all bits. Its two zeros are equal.
  const auto sign = static_cast<Unsigned>(Unsigned{1} << (kBits - 1));
  if (bits == sign && Traits<Number>::TwiddleIn(sign) == static_cast<Unsigned>(~sign)) bits = 0;
  bits = Traits<Number>::TwiddleIn(bits);
  return first >= 0 ? static_cast<Digit>(bits >> first) : static_cast<Digit>(bits) << -first;
}

// In place of a decomposer, for a key that is a number.
struct WholeKey {};

template <class Key, class Decomposer>
struct KeyBits;

template <class Key>
struct KeyBits<Key, WholeKey> {
  static constexpr int kCount = 8 * sizeof(Key);

  __device__ static Digit digit(Key& key, WholeKey /*decomposer*/, int first) { return digit_of_number(key, first); }
};

#if CUB_VERSION >= 200200
// A decomposer lists a key's members from the most significant on.
template <class Key, class Decomposer>
struct KeyBits {
  template <class... Members>
  static constexpr int count_bits(::cuda::std::tuple<Members...>* /*members*/) {
    return 8 * (sizeof(Members) + ...);
  }
  static constexpr int kCount = count_bits(static_cast<typename checked::ResultOf<Decomposer, Key&>::type*>(nullptr));

  __device__ static Digit digit(Key& key, Decomposer& decomposer, int first) {
    const auto gather = [first](const auto&... members) {
      Digit digit = 0;
      int lowest = kCount;
      ((lowest -= 8 * sizeof(members), digit |= digit_of_number(members, first - lowest)), ...);
      return digit;
    };
    return ::cuda::std::apply(gather, decomposer(key));
  }
};
#endif

// A stable order, unless the contract lets the seed choose among ties.
template <class Key, class Decomposer>
Scratch<Index> radix_order(Call& call, Index count, Scratch<Key> keys, Direction direction, Bits bits,
                           Decomposer decomposer) {
  const auto order = checked::identity_order(call, count);
  if (call.has(runtime::kUnstable)) runtime::shuffle_by_seed(order.data, count);
  const auto digits = call.scratch<Digit>(count);
  constexpr int kKeyBits = KeyBits<Key, Decomposer>::kCount;
  const int end = bits.end < kKeyBits ? bits.end : kKeyBits;
  const runtime::NumberOrder how{checked::scalar_of<Digit>(), direction == Direction::descending};
  for (int first = bits.begin > 0 ? bits.begin : 0; first < end && count > 0; first += kDigitBits) {
    const Digit mask = end - first < kDigitBits ? (Digit{1} << (end - first)) - 1 : ~Digit{0};
    call.each(count, [=] __device__(Index i) mutable {
      checked::tag(Role::comparator, i);
      digits[i] = KeyBits<Key, Decomposer>::digit(keys[i], decomposer, first) & mask;
    });
    call.settle();
    runtime::sort_numbers(digits.data, how, order.data, count);
  }
  return order;
}

}  // namespace warpsan_checked
CUB_NAMESPACE_END
