#pragma once

#include <thrust/system/cuda/detail/find.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class In, class Predicate>
bool all_of(Call& call, In first, In last, Predicate predicate) {
  return checked::find_if_not(call, first, last, predicate) == last;
}

template <class In, class Predicate>
bool any_of(Call& call, In first, In last, Predicate predicate) {
  return checked::find_if(call, first, last, predicate) != last;
}

template <class In, class Predicate>
bool none_of(Call& call, In first, In last, Predicate predicate) {
  return checked::find_if(call, first, last, predicate) == last;
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(all_of)
WARPSAN_THRUST_ALGORITHM(any_of)
WARPSAN_THRUST_ALGORITHM(none_of)
THRUST_NAMESPACE_END
