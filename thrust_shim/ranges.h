#pragma once

#include <string_view>

namespace warpsan::thrust_shim {

// Whether an iterator, or any that it is made of, finds its elements through indices. Thrust and libcu++ each have such
// a class, and name it alike.
inline bool has_indices(std::string_view iterator_type) {
  return iterator_type.find("permutation_iterator") != std::string_view::npos;
}

}  // namespace warpsan::thrust_shim
