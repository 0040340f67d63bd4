#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class Out, class Size, class T>
Out uninitialized_fill_n(Call& call, Out first, Size size, T value) {
  const Index count = call.open(size);
  checked::transfer(call, count, Constant<T>{value}, checked::unconstructed(first));
  return checked::advanced(first, count);
}

template <class Out, class T>
void uninitialized_fill(Call& call, Out first, Out last, T value) {
  checked::uninitialized_fill_n(call, first, call.length(first, last), value);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(uninitialized_fill)
WARPSAN_THRUST_ALGORITHM(uninitialized_fill_n)
THRUST_NAMESPACE_END
