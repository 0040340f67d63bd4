#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class In, class Out, class Function>
Out adjacent_difference(Call& call, In first, In last, Out result, Function function) {
  const Index count = call.open(first, last);
  const auto copy = checked::load(call, count, Role::input, first);
  call.each(count, [copy, function, output = checked::range(Role::output, result)] __device__(Index i) mutable {
    if (i == 0) {
      output.write(i, i, copy[i]);
    } else {
      tag(Role::function, i);
      auto difference = function(copy[i], copy[i - 1]);
      output.write(i, i, difference);
    }
  });
  return checked::advanced(result, count);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(adjacent_difference)
THRUST_NAMESPACE_END
