#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class Source, class Out>
Out transform_from(Call& call, Index count, Source source, Out result) {
  checked::transfer(call, count, source, checked::range(Role::output, result));
  return checked::advanced(result, count);
}

template <class Condition, class Source, class Out>
Out transform_where(Call& call, Index count, Condition condition, Source source, Out result) {
  checked::transfer_if(call, count, condition, source, checked::range(Role::output, result));
  return checked::advanced(result, count);
}

template <class In, class Out, class Function>
Out transform(Call& call, In first, In last, Out result, Function function) {
  const auto source = checked::mapped(checked::range(Role::input, first), function);
  return checked::transform_from(call, call.open(first, last), source, result);
}

template <class In, class Second, class Out, class Function>
Out transform(Call& call, In first, In last, Second second, Out result, Function function) {
  return checked::transform_from(call, call.open(first, last), checked::paired(first, second, function), result);
}

template <class In, class Out, class Function, class Predicate>
Out transform_if(Call& call, In first, In last, Out result, Function function, Predicate predicate) {
  return checked::transform_where(call, call.open(first, last), checked::tested(Role::input, first, predicate),
                                  checked::mapped(checked::range(Role::input, first), function), result);
}

template <class In, class Stencil, class Out, class Function, class Predicate>
Out transform_if(Call& call, In first, In last, Stencil stencil, Out result, Function function, Predicate predicate) {
  return checked::transform_where(call, call.open(first, last), checked::tested(Role::stencil, stencil, predicate),
                                  checked::mapped(checked::range(Role::input, first), function), result);
}

template <class In, class Second, class Stencil, class Out, class Function, class Predicate>
Out transform_if(Call& call, In first, In last, Second second, Stencil stencil, Out result, Function function,
                 Predicate predicate) {
  return checked::transform_where(call, call.open(first, last), checked::tested(Role::stencil, stencil, predicate),
                                  checked::paired(first, second, function), result);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(transform)
WARPSAN_THRUST_ALGORITHM(transform_if)
THRUST_NAMESPACE_END
