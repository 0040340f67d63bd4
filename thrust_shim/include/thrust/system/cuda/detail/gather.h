#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

// The source input[map[i]]. A negative index wraps around and comes back when it is applied.
template <class Map, class Input>
struct Gathered {
  Map map;
  Input input;

  __device__ auto read(Index i) { return input.read(static_cast<std::ptrdiff_t>(map.read(i)), i); }
};

template <class Map, class In>
auto gathered(Map map_first, In first) {
  auto map = checked::range(Role::map, map_first);
  auto input = checked::range(Role::input, first);
  return Gathered<decltype(map), decltype(input)>{map, input};
}

template <class Map, class In, class Out>
Out gather(Call& call, Map map_first, Map map_last, In first, Out result) {
  const Index count = call.open(map_first, map_last);
  checked::transfer(call, count, checked::gathered(map_first, first), checked::range(Role::output, result));
  return checked::advanced(result, count);
}

template <class Map, class Stencil, class In, class Out, class Predicate>
Out gather_if(Call& call, Map map_first, Map map_last, Stencil stencil, In first, Out result, Predicate predicate) {
  const Index count = call.open(map_first, map_last);
  checked::transfer_if(call, count, checked::tested(Role::stencil, stencil, predicate),
                       checked::gathered(map_first, first), checked::range(Role::output, result));
  return checked::advanced(result, count);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(gather)
WARPSAN_THRUST_ALGORITHM(gather_if)
THRUST_NAMESPACE_END

// Programs rely on what the real header brings with it.
#include <thrust/iterator/permutation_iterator.h>
