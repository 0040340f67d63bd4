#pragma once

#include <thrust/system/cuda/detail/copy_if.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class Iterator, class Condition>
Iterator remove_where(Call& call, Iterator first, Iterator last, Condition condition) {
  const Index count = call.open(first, last);
  const Selection selection = select(call, count, checked::flags_of(call, count, condition), false);
  return checked::keep_selected(call, count, selection, Role::input, first);
}

template <class Iterator, class Predicate>
Iterator remove_if(Call& call, Iterator first, Iterator last, Predicate predicate) {
  return checked::remove_where(call, first, last, checked::tested(Role::input, first, predicate));
}

template <class Iterator, class Stencil, class Predicate>
Iterator remove_if(Call& call, Iterator first, Iterator last, Stencil stencil, Predicate predicate) {
  const Iterator end = checked::remove_where(call, first, last, checked::tested(Role::stencil, stencil, predicate));
  checked::rewrite(call, Call::length(end - first), call.length(first, last), Role::input, first);
  return end;
}

template <class Iterator, class T>
Iterator remove(Call& call, Iterator first, Iterator last, T value) {
  return checked::remove_if(call, first, last, EqualTo<T>{value});
}

template <class In, class Out, class Predicate>
Out remove_copy_if(Call& call, In first, In last, Out result, Predicate predicate) {
  return checked::copy_where(call, first, last, checked::tested(Role::input, first, predicate), false, result);
}

template <class In, class Stencil, class Out, class Predicate>
Out remove_copy_if(Call& call, In first, In last, Stencil stencil, Out result, Predicate predicate) {
  return checked::copy_where(call, first, last, checked::tested(Role::stencil, stencil, predicate), false, result);
}

template <class In, class Out, class T>
Out remove_copy(Call& call, In first, In last, Out result, T value) {
  return checked::remove_copy_if(call, first, last, result, EqualTo<T>{value});
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(remove)
WARPSAN_THRUST_ALGORITHM(remove_if)
WARPSAN_THRUST_ALGORITHM(remove_copy)
WARPSAN_THRUST_ALGORITHM(remove_copy_if)
THRUST_NAMESPACE_END
