#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class Condition, class Iterator, class T>
void replace_where(Call& call, Index count, Condition condition, Iterator first, const T& value) {
  checked::transfer_if(call, count, condition, Constant<T>{value}, checked::range(Role::input, first));
}

template <class Condition, class In, class Out, class T>
Out replace_copy_where(Call& call, Index count, Condition condition, In first, Out result, T value) {
  auto input = checked::range(Role::input, first);
  auto output = checked::range(Role::output, result);
  call.each(count, [=] __device__(Index i) mutable {
    if (condition.read(i)) {
      output.write(i, i, value);
    } else {
      output.write(i, i, input.read(i));
    }
  });
  return checked::advanced(result, count);
}

template <class Iterator, class Predicate, class T>
void replace_if(Call& call, Iterator first, Iterator last, Predicate predicate, T value) {
  checked::replace_where(call, call.open(first, last), checked::tested(Role::input, first, predicate), first, value);
}

template <class Iterator, class Stencil, class Predicate, class T>
void replace_if(Call& call, Iterator first, Iterator last, Stencil stencil, Predicate predicate, T value) {
  checked::replace_where(call, call.open(first, last), checked::tested(Role::stencil, stencil, predicate), first,
                         value);
}

template <class Iterator, class T>
void replace(Call& call, Iterator first, Iterator last, T old_value, T new_value) {
  checked::replace_if(call, first, last, EqualTo<T>{old_value}, new_value);
}

template <class In, class Out, class Predicate, class T>
Out replace_copy_if(Call& call, In first, In last, Out result, Predicate predicate, T value) {
  return checked::replace_copy_where(call, call.open(first, last), checked::tested(Role::input, first, predicate),
                                     first, result, value);
}

template <class In, class Stencil, class Out, class Predicate, class T>
Out replace_copy_if(Call& call, In first, In last, Stencil stencil, Out result, Predicate predicate, T value) {
  return checked::replace_copy_where(call, call.open(first, last), checked::tested(Role::stencil, stencil, predicate),
                                     first, result, value);
}

template <class In, class Out, class T>
Out replace_copy(Call& call, In first, In last, Out result, T old_value, T new_value) {
  return checked::replace_copy_if(call, first, last, result, EqualTo<T>{old_value}, new_value);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(replace)
WARPSAN_THRUST_ALGORITHM(replace_if)
WARPSAN_THRUST_ALGORITHM(replace_copy)
WARPSAN_THRUST_ALGORITHM(replace_copy_if)
THRUST_NAMESPACE_END
