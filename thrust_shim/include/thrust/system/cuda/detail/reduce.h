#pragma once

#include <warpsan/thrust/folding.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class In, class T, class Combine>
T reduce(Call& call, In first, In last, T initial, Combine combine) {
  return checked::fold_to_host(call, call.open(first, last), checked::range(Role::input, first), initial, combine);
}

template <class In, class Out, class T, class Combine>
void reduce_into(Call& call, In first, In last, Out result, T initial, Combine combine) {
  checked::fold(call, call.open(first, last), checked::range(Role::input, first), initial, combine,
                checked::range(Role::output, result));
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(reduce)
WARPSAN_THRUST_ALGORITHM(reduce_into)
THRUST_NAMESPACE_END

// Programs rely on what the real header brings with it.
#include <thrust/memory.h>
