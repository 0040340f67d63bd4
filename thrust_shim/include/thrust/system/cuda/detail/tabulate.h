#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class Position, class Function>
struct Tabulated {
  Function function;

  __device__ auto read(Index i) {
    tag(Role::function, i);
    auto position = static_cast<Position>(i);
    return function(position);
  }
};

template <class Out, class Function>
void tabulate(Call& call, Out first, Out last, Function function) {
  checked::transfer(call, call.open(first, last), Tabulated<DifferenceOf<Out>, Function>{function},
                    checked::range(Role::output, first));
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(tabulate)
THRUST_NAMESPACE_END
