#pragma once

#include <warpsan/thrust/folding.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class First, class Second, class T, class Combine, class Function>
T inner_product(Call& call, First first1, First last1, Second first2, T initial, Combine combine, Function function) {
  return checked::fold_to_host(call, call.open(first1, last1), checked::paired(first1, first2, function), initial,
                               combine);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(inner_product)
THRUST_NAMESPACE_END

// Programs rely on what the real header brings with it.
#include <thrust/memory.h>
