#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class First, class Second, class Predicate>
thrust::pair<First, Second> mismatch(Call& call, First first1, First last1, Second first2, Predicate predicate) {
  const Index count = call.open(first1, last1);
  const Index found = checked::first_where(call, count, checked::paired(first1, first2, predicate), false);
  return {checked::advanced(first1, found), checked::advanced(first2, found)};
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(mismatch)
THRUST_NAMESPACE_END
