#pragma once

#include <warpsan/thrust/ordering.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

// Sorts the keys, and returns where each came from, or no order if it has rearranged the payload too.
template <class Keys, class Compare>
Scratch<Index> sort_keys(Call& call, Index count, Keys first, Compare compare, runtime::Payload payload = {}) {
  const auto keys = checked::load(call, count, Role::input, first);
  const auto order = checked::sorted_order(call, count, keys, compare, payload);
  checked::transfer(call, count, keys, checked::range(Role::input, first), order);
  return order;
}

template <class Keys, class Compare>
void sort(Call& call, Keys first, Keys last, Compare compare) {
  checked::sort_keys(call, call.open(first, last), first, compare);
}

template <class Keys, class Values, class Compare>
void sort_by_key(Call& call, Keys first, Keys last, Values values, Compare compare) {
  const Index count = call.open(first, last);
  using Value = ValueOf<Values>;
  const auto copy = checked::load(call, count, Role::values, values);
  const runtime::Payload payload{copy.data, sizeof(Value), std::is_trivially_copyable<Value>::value};
  const auto order = checked::sort_keys(call, count, first, compare, payload);
  checked::transfer(call, count, copy, checked::range(Role::values, values), order);
}

// The stable forms differ only in their contracts.
template <class Keys, class Compare>
void stable_sort(Call& call, Keys first, Keys last, Compare compare) {
  checked::sort(call, first, last, compare);
}

template <class Keys, class Values, class Compare>
void stable_sort_by_key(Call& call, Keys first, Keys last, Values values, Compare compare) {
  checked::sort_by_key(call, first, last, values, compare);
}

template <class In, class Compare>
In is_sorted_until(Call& call, In first, In last, Compare compare) {
  const Index count = call.open(first, last);
  const auto keys = checked::load(call, count, Role::input, first);
  const auto descents = call.scratch<bool>(count);
  call.each(count, [=] __device__(Index i) mutable {
    tag(Role::comparator, i);
    if (i > 0 && compare(keys[i], keys[i - 1])) descents[i] = true;
  });
  checked::check_ordering(call, count, count, keys, compare);
  call.await_result();
  return checked::advanced(first, runtime::find_flag(descents.data, count, true));
}

template <class In, class Compare = thrust::less<ValueOf<In>>>
bool is_sorted(Call& call, In first, In last, Compare compare = {}) {
  return checked::is_sorted_until(call, first, last, compare) == last;
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(sort)
WARPSAN_THRUST_ALGORITHM(stable_sort)
WARPSAN_THRUST_ALGORITHM(sort_by_key)
WARPSAN_THRUST_ALGORITHM(stable_sort_by_key)
WARPSAN_THRUST_ALGORITHM(is_sorted)
WARPSAN_THRUST_ALGORITHM(is_sorted_until)
THRUST_NAMESPACE_END

// Programs rely on what the real header brings with it.
#include <thrust/extrema.h>
#include <thrust/memory.h>
#include <thrust/sequence.h>
