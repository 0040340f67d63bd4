// Sorting, merging and checking keys in scratch memory. Keys stay where they are and an order is computed for them, so
// witnesses keep their positions, and no comparator, however broken, can lead outside the range or into a loop.
// Only numbers under < or >, which can have no witness but a NaN, are moved themselves.
#pragma once

#include <warpsan/thrust/fields.h>
#include <warpsan/thrust/functors.h>
#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class Key, class Compare>
void answer(Call& call, const runtime::Comparisons& asked, Scratch<Key> keys, Compare compare) {
  const Scratch<const Index> order{asked.order};
  const Scratch<const Index> pivots{asked.pivots};
  const Scratch<std::uint64_t> answers{asked.answers};
  const Index count = asked.count;
  const unsigned bits = 2 * (runtime::Comparisons::kFirstPivot + asked.pivot_count);
  const auto body = [=] __device__(Index k) mutable {
    const Index following = k + 1 < count ? k + 1 : k;
    const Index key = order.data != nullptr ? order[k] : k;
    const Index next = order.data != nullptr ? order[following] : following;
    std::uint64_t found = runtime::Comparisons::kAnswered;
#pragma nounroll
    for (unsigned bit = 0; bit < bits; ++bit) {
      const Index partner = bit < 2 ? key : bit < 4 ? next : pivots[bit / 2 - runtime::Comparisons::kFirstPivot];
      const bool reversed = bit % 2 != 0;
      if (compare(keys[reversed ? partner : key], keys[reversed ? key : partner])) found |= std::uint64_t{1} << bit;
    }
    answers[k] = found;
  };
  call.probe([&] { call.each(count, body, bits); });
}

// Checks what the contract asks of the keys and their ordering. Keys from `split` on are those of a second input.
template <class Key, class Compare>
void check_ordering(Call& call, Index count, Index split, Scratch<Key> keys, Compare compare,
                    const Index* sorted = nullptr) {
  auto compare_on_device = [&](const runtime::Comparisons& asked) {
    if constexpr (!orders_numbers<Key, Compare>) checked::answer(call, asked, keys, compare);
  };
  call.settle();
  runtime::check_ordering(call.algorithm(),
                          {checked::values_of(keys), count, split, number_order<Key, Compare>(), sorted},
                          runtime::Callback<const runtime::Comparisons&>(&compare_on_device));
}

inline Scratch<Index> identity_order(Call& call, Index count) {
  const auto order = call.scratch<Index>(count);
  runtime::fill_identity(order.data, count);
  return order;
}

// Cuts `from` into runs that are `left` and `right` long by turns, and merges each pair stably into `to`.
template <class Key, class Compare>
void merge_runs(Call& call, Index count, Index left, Index right, Scratch<Key> keys, Compare compare,
                Scratch<Index> from, Scratch<Index> to) {
  if (count == 0) return;
  const Index span = left + right;
  const auto merge_pair = [=] __device__(Index pair) mutable {
    const Index begin = pair * span;
    const Index middle = count - begin < left ? count : begin + left;
    const Index end = count - begin < span ? count : begin + span;
    tag(Role::comparator, begin);
    Index a = begin;
    Index b = middle;
#pragma nounroll
    for (Index k = begin; k < end; ++k) {
      const bool second = a == middle || (b != end && compare(keys[from[b]], keys[from[a]]));
      to[k] = from[second ? b++ : a++];
    }
  };
  call.each((count + span - 1) / span, merge_pair, span);
}

// Returns no order if the keys and their payload have been sorted themselves.
template <class Key, class Compare>
Scratch<Index> sorted_order(Call& call, Index count, Scratch<Key> keys, Compare compare, runtime::Payload payload) {
  if constexpr (orders_numbers<Key, Compare>) {
    call.settle();
    if (runtime::sort_without_order(call.algorithm(), keys.data, number_order<Key, Compare>(), payload, count))
      return {};
  }
  auto order = identity_order(call, count);
  if (call.has(runtime::kUnstable)) runtime::shuffle_by_seed(order.data, count);
  if constexpr (orders_numbers<Key, Compare>) {
    runtime::sort_numbers(keys.data, number_order<Key, Compare>(), order.data, count);
  } else {
    auto spare = call.scratch<Index>(count);
    for (Index width = 1; width < count; width *= 2) {
      checked::merge_runs(call, count, width, width, keys, compare, order, spare);
      order = std::exchange(spare, order);
    }
  }
  checked::check_ordering(call, count, count, keys, compare, order.data);
  return order;
}

// Two sorted inputs, side by side, and the order that merges them.
template <class Key>
struct Merged {
  Scratch<Key> keys;
  Index split;
  Selection selection;
};

template <class First, class Second, class Compare>
Merged<ValueOf<First>> open_merged_n(Call& call, First first1, Index split, Second first2, Index count2,
                                     Compare compare) {
  const Index count = call.open(split + count2);
  const auto keys = call.scratch<ValueOf<First>>(count);
  checked::transfer(call, split, checked::range(Role::input, first1), keys);
  checked::transfer(call, count - split, checked::range(Role::second_input, first2), keys.from(split));
  const auto order = call.scratch<Index>(count);
  checked::merge_runs(call, count, split, count - split, keys, compare, identity_order(call, count), order);
  checked::check_ordering(call, count, split, keys, compare);
  return {keys, split, {order, count}};
}

template <class First, class Second, class Compare>
Merged<ValueOf<First>> open_merged(Call& call, First first1, First last1, Second first2, Second last2,
                                   Compare compare) {
  return checked::open_merged_n(call, first1, call.length(first1, last1), first2, call.length(first2, last2), compare);
}

// The values of two inputs, as one source whose positions are those of the merged keys.
template <class First, class Second>
struct Joined {
  First first;
  Second second;
  Index split;

  __device__ auto read(Index i) -> typename SourceValue<First>::type {
    if (i < split) return first.read(i);
    return second.read(i - split);
  }
};

template <class First, class Second>
auto joined_values(First first, Second second, Index split) {
  auto left = checked::range(Role::values, first);
  auto right = checked::range(Role::second_values, second);
  return Joined<decltype(left), decltype(right)>{left, right, split};
}

}  // namespace checked
THRUST_NAMESPACE_END
