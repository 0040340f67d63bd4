#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

enum class Extreme { least, greatest };

// The position of the first extreme element, or 0 in an empty range.
template <class T, class Compare>
Index find_extreme(Call& call, Index count, Scratch<T> elements, Compare compare, Extreme extreme) {
  // Each round keeps the best candidate of each tile. The first round's candidates are all positions.
  Scratch<Index> candidates{};
  do {
    const Tiles tiles(count, 1024);
    const auto winners = call.scratch<Index>(tiles.count);
    const auto pick = [=] __device__(Index tile) mutable {
      const auto candidate = [&](Index k) { return candidates.data != nullptr ? candidates[k] : k; };
      const bool least = extreme == Extreme::least;
      tag(Role::comparator, tile);
      Index best = candidate(tiles.begin(tile));
#pragma nounroll
      for (Index k = tiles.begin(tile) + 1; k < tiles.end(tile); ++k) {
        const Index other = candidate(k);
        if (compare(elements[least ? other : best], elements[least ? best : other])) best = other;
      }
      winners[tile] = best;
    };
    call.each(tiles.count, pick, tiles.tiling.size);
    candidates = winners;
    count = tiles.count;
  } while (count > 1);
  call.await_result();
  return *candidates.data;
}

template <class In, class Compare>
In extreme_element(Call& call, In first, In last, Compare compare, Extreme extreme) {
  const Index count = call.open(first, last);
  const auto elements = checked::load(call, count, Role::input, first);
  return checked::advanced(first, checked::find_extreme(call, count, elements, compare, extreme));
}

template <class In, class Compare>
In min_element(Call& call, In first, In last, Compare compare) {
  return checked::extreme_element(call, first, last, compare, Extreme::least);
}

template <class In, class Compare>
In max_element(Call& call, In first, In last, Compare compare) {
  return checked::extreme_element(call, first, last, compare, Extreme::greatest);
}

template <class In, class Compare>
thrust::pair<In, In> minmax_element(Call& call, In first, In last, Compare compare) {
  const Index count = call.open(first, last);
  const auto elements = checked::load(call, count, Role::input, first);
  return {checked::advanced(first, checked::find_extreme(call, count, elements, compare, Extreme::least)),
          checked::advanced(first, checked::find_extreme(call, count, elements, compare, Extreme::greatest))};
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(min_element)
WARPSAN_THRUST_ALGORITHM(max_element)
WARPSAN_THRUST_ALGORITHM(minmax_element)
THRUST_NAMESPACE_END

// Programs rely on what the real header brings with it.
#include <thrust/memory.h>
