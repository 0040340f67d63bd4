#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class Out, class Size, class T>
Out fill_n(Call& call, Out first, Size size, T value) {
  const Index count = call.open(size);
  checked::transfer(call, count, Constant<T>{value}, checked::range(Role::output, first));
  return checked::advanced(first, count);
}

template <class Out, class T>
void fill(Call& call, Out first, Out last, T value) {
  checked::fill_n(call, first, call.length(first, last), value);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(fill)
WARPSAN_THRUST_ALGORITHM(fill_n)
THRUST_NAMESPACE_END
