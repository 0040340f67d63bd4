#pragma once

#include <warpsan/thrust/folding.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class Keys, class Values, class Out, class Predicate, class Combine>
Out inclusive_scan_by_key(Call& call, Keys first, Keys last, Values values, Out result, Predicate joined,
                          Combine combine) {
  const Index count = call.open(first, last);
  const auto heads = checked::heads_of(call, count, checked::load(call, count, Role::input, first), joined);
  const auto totals = checked::inclusive_totals(call, count, checked::range(Role::values, values), heads, combine);
  return checked::store_totals(call, count, totals, result);
}

template <class Keys, class Values, class Out, class T, class Predicate, class Combine>
Out exclusive_scan_by_key(Call& call, Keys first, Keys last, Values values, Out result, T initial, Predicate joined,
                          Combine combine) {
  const Index count = call.open(first, last);
  const auto heads = checked::heads_of(call, count, checked::load(call, count, Role::input, first), joined);
  const auto totals =
      checked::exclusive_totals(call, count, checked::range(Role::values, values), heads, initial, combine);
  return checked::store_totals(call, count, totals, result);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(inclusive_scan_by_key)
WARPSAN_THRUST_ALGORITHM(exclusive_scan_by_key)
THRUST_NAMESPACE_END
