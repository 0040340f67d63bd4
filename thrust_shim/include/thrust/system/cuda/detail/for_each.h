#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class In, class Size, class Function>
In for_each_n(Call& call, In first, Size size, Function function) {
  const Index count = call.open(size);
  checked::visit_elements(call, count, first, function);
  return checked::advanced(first, count);
}

template <class In, class Function>
In for_each(Call& call, In first, In last, Function function) {
  return checked::for_each_n(call, first, call.length(first, last), function);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(for_each)
WARPSAN_THRUST_ALGORITHM(for_each_n)
THRUST_NAMESPACE_END
