#pragma once

#include <warpsan/thrust/folding.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class In, class Out, class Combine>
Out inclusive_scan(Call& call, In first, In last, Out result, Combine combine) {
  const Index count = call.open(first, last);
  const auto input = checked::range(Role::input, first);
  return checked::store_totals(call, count, checked::inclusive_totals(call, count, input, {}, combine), result);
}

template <class In, class Out, class T, class Combine>
Out inclusive_scan(Call& call, In first, In last, Out result, T initial, Combine combine) {
  const Index count = call.open(first, last);
  const auto input = checked::range(Role::input, first);
  return checked::store_totals(call, count, checked::inclusive_totals_from(call, count, input, initial, combine),
                               result);
}

template <class In, class Out, class T, class Combine>
Out exclusive_scan(Call& call, In first, In last, Out result, T initial, Combine combine) {
  const Index count = call.open(first, last);
  const auto input = checked::range(Role::input, first);
  return checked::store_totals(call, count, checked::exclusive_totals(call, count, input, {}, initial, combine),
                               result);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(inclusive_scan)
WARPSAN_THRUST_ALGORITHM(exclusive_scan)
THRUST_NAMESPACE_END

// Programs rely on what the real header brings with it.
#include <thrust/memory.h>
