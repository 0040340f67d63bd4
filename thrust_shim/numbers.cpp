#include "thrust_shim/numbers.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace warpsan::thrust_shim {

bool holds_nan(const void* keys, Scalar type, Index count) {
  return type.kind == Scalar::Kind::real && with_type(type, [&]<class Key>(Key*) {
           const auto* first = static_cast<const Key*>(keys);
           return std::any_of(first, first + count, [](Key key) { return std::isnan(key); });
         });
}

bool numbers_are_sorted(const void* keys, NumberOrder how, Index begin, Index end) {
  return with_type(how.type, [&]<class Key>(Key*) {
    const auto* first = static_cast<const Key*>(keys);
    return std::is_sorted(first + begin, first + end, [&](Key a, Key b) { return how.descending ? b < a : a < b; });
  });
}

bool number_precedes(const void* keys, NumberOrder how, Index a, Index b) {
  if (how.descending) std::swap(a, b);
  return with_type(
      how.type, [&]<class Key>(Key*) { return static_cast<const Key*>(keys)[a] < static_cast<const Key*>(keys)[b]; });
}

}  // namespace warpsan::thrust_shim
