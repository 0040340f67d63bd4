#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

// The sink output[map[i]]. A write keeps its source's position, so a repeated index is a conflict between positions.
template <class Map, class Output>
struct Scattered {
  Map map;
  Output output;

  template <class From>
  __device__ void write(Index i, Index position, From& value) {
    output.write(static_cast<std::ptrdiff_t>(map.read(i)), position, value);
  }
};

template <class Map, class Out>
auto scattered(Map map_first, Out result) {
  auto map = checked::range(Role::map, map_first);
  auto output = checked::range(Role::output, result);
  return Scattered<decltype(map), decltype(output)>{map, output};
}

template <class In, class Map, class Out>
void scatter(Call& call, In first, In last, Map map, Out result) {
  checked::transfer(call, call.open(first, last), checked::range(Role::input, first), checked::scattered(map, result));
}

template <class In, class Map, class Stencil, class Out, class Predicate>
void scatter_if(Call& call, In first, In last, Map map, Stencil stencil, Out result, Predicate predicate) {
  checked::transfer_if(call, call.open(first, last), checked::tested(Role::stencil, stencil, predicate),
                       checked::range(Role::input, first), checked::scattered(map, result));
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(scatter)
WARPSAN_THRUST_ALGORITHM(scatter_if)
THRUST_NAMESPACE_END

// Programs rely on what the real header brings with it.
#include <thrust/iterator/permutation_iterator.h>
