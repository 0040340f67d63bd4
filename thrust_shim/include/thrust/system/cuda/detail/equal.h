#pragma once

#include <thrust/system/cuda/detail/mismatch.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class First, class Second, class Predicate>
bool equal(Call& call, First first1, First last1, Second first2, Predicate predicate) {
  return checked::mismatch(call, first1, last1, first2, predicate).first == last1;
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(equal)
THRUST_NAMESPACE_END
