#pragma once

#include <warpsan/thrust/folding.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class In, class Out, class Function, class Combine>
Out transform_inclusive_scan(Call& call, In first, In last, Out result, Function function, Combine combine) {
  const Index count = call.open(first, last);
  const auto source = checked::mapped(checked::range(Role::input, first), function);
  return checked::store_totals(call, count, checked::inclusive_totals(call, count, source, {}, combine), result);
}

template <class In, class Out, class Function, class T, class Combine>
Out transform_inclusive_scan(Call& call, In first, In last, Out result, Function function, T initial, Combine combine) {
  const Index count = call.open(first, last);
  const auto source = checked::mapped(checked::range(Role::input, first), function);
  return checked::store_totals(call, count, checked::inclusive_totals_from(call, count, source, initial, combine),
                               result);
}

template <class In, class Out, class Function, class T, class Combine>
Out transform_exclusive_scan(Call& call, In first, In last, Out result, Function function, T initial, Combine combine) {
  const Index count = call.open(first, last);
  const auto source = checked::mapped(checked::range(Role::input, first), function);
  return checked::store_totals(call, count, checked::exclusive_totals(call, count, source, {}, initial, combine),
                               result);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(transform_inclusive_scan)
WARPSAN_THRUST_ALGORITHM(transform_exclusive_scan)
THRUST_NAMESPACE_END

// Programs rely on what the real header brings with it.
#include <thrust/memory.h>
