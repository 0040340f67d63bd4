#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class In, class Predicate>
In find_where(Call& call, In first, In last, Predicate predicate, bool wanted) {
  const Index count = call.open(first, last);
  return checked::advanced(first,
                           checked::first_where(call, count, checked::tested(Role::input, first, predicate), wanted));
}

template <class In, class Predicate>
In find_if(Call& call, In first, In last, Predicate predicate) {
  return checked::find_where(call, first, last, predicate, true);
}

template <class In, class Predicate>
In find_if_not(Call& call, In first, In last, Predicate predicate) {
  return checked::find_where(call, first, last, predicate, false);
}

template <class In, class T>
In find(Call& call, In first, In last, T value) {
  return checked::find_if(call, first, last, EqualTo<T>{value});
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(find)
WARPSAN_THRUST_ALGORITHM(find_if)
WARPSAN_THRUST_ALGORITHM(find_if_not)
THRUST_NAMESPACE_END
