#pragma once

#include <warpsan/thrust/copying.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class In, class Size, class Out>
Out uninitialized_copy_n(Call& call, In first, Size size, Out result) {
  const Index count = call.open(size);
  if constexpr (copies_bytes<In, Out>() && std::is_trivially_copyable<ValueOf<In>>::value) {
    return checked::copy_on_device(call, count, first, result);
  } else {
    checked::transfer(call, count, checked::range(Role::input, first), checked::unconstructed(result));
    return checked::advanced(result, count);
  }
}

template <class In, class Out>
Out uninitialized_copy(Call& call, In first, In last, Out result) {
  return checked::uninitialized_copy_n(call, first, call.length(first, last), result);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(uninitialized_copy)
WARPSAN_THRUST_ALGORITHM(uninitialized_copy_n)
THRUST_NAMESPACE_END
