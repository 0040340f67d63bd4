#pragma once

#include <warpsan/thrust/folding.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class In, class Function, class T, class Combine>
T transform_reduce(Call& call, In first, In last, Function function, T initial, Combine combine) {
  const auto source = checked::mapped(checked::range(Role::input, first), function);
  return checked::fold_to_host(call, call.open(first, last), source, initial, combine);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(transform_reduce)
THRUST_NAMESPACE_END

// Programs rely on what the real header brings with it.
#include <thrust/memory.h>
