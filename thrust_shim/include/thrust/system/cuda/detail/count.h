#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class In, class Predicate>
DifferenceOf<In> count_if(Call& call, In first, In last, Predicate predicate) {
  const Index length = call.open(first, last);
  const auto flags = checked::flags_of(call, length, checked::tested(Role::input, first, predicate));
  call.await_result();
  return runtime::count_set(flags.data, length);
}

template <class In, class T>
DifferenceOf<In> count(Call& call, In first, In last, T value) {
  return checked::count_if(call, first, last, EqualTo<T>{value});
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(count)
WARPSAN_THRUST_ALGORITHM(count_if)
THRUST_NAMESPACE_END
