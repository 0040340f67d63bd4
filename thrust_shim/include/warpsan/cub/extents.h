// The coordinates of each index of a multidimensional shape.
#pragma once

#include <warpsan/cub/call.h>

CUB_NAMESPACE_BEGIN
namespace warpsan_checked {

// Which coordinate changes fastest.
enum class Fastest { first, last };

template <class Extents>
Index size_of(const Extents& extents) {
  Index size = 1;
  for (std::size_t dimension = 0; dimension < Extents::rank(); ++dimension) size *= extents.extent(dimension);
  return size;
}

template <class Extents, class Function, std::size_t... kDimensions>
__device__ void apply_coordinates(const Extents& extents, Fastest fastest, Index i, Function&& function,
                                  std::index_sequence<kDimensions...> /*dimensions*/) {
  constexpr std::size_t kRank = sizeof...(kDimensions);
  typename Extents::index_type coordinates[kRank + 1] = {};
  for (std::size_t step = 0; step < kRank; ++step) {
    const std::size_t dimension = fastest == Fastest::first ? step : kRank - 1 - step;
    coordinates[dimension] = i % extents.extent(dimension);
    i /= extents.extent(dimension);
  }
  function(coordinates[kDimensions]...);
}

// Calls function(coordinates...).
template <class Extents, class Function>
__device__ void at_coordinates(const Extents& extents, Fastest fastest, Index i, Function&& function) {
  warpsan_checked::apply_coordinates(extents, fastest, i, function, std::make_index_sequence<Extents::rank()>());
}

}  // namespace warpsan_checked
CUB_NAMESPACE_END
