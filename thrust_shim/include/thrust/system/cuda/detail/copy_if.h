#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

// Copies the elements whose condition is `wanted`.
template <class In, class Condition, class Out>
Out copy_where(Call& call, In first, In last, Condition condition, bool wanted, Out result) {
  const Index count = call.open(first, last);
  const Selection selection = select(call, count, checked::flags_of(call, count, condition), wanted);
  return checked::copy_selected(call, selection, checked::range(Role::input, first), result);
}

template <class In, class Out, class Predicate>
Out copy_if(Call& call, In first, In last, Out result, Predicate predicate) {
  return checked::copy_where(call, first, last, checked::tested(Role::input, first, predicate), true, result);
}

template <class In, class Stencil, class Out, class Predicate>
Out copy_if(Call& call, In first, In last, Stencil stencil, Out result, Predicate predicate) {
  return checked::copy_where(call, first, last, checked::tested(Role::stencil, stencil, predicate), true, result);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(copy_if)
THRUST_NAMESPACE_END

// Programs rely on what the real header brings with it.
#include <thrust/copy.h>
