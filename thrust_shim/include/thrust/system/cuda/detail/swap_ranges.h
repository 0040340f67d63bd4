#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class First, class Second>
Second swap_ranges(Call& call, First first1, First last1, Second first2) {
  const Index count = call.open(first1, last1);
  auto left = checked::range(Role::input, first1);
  auto right = checked::range(Role::second_input, first2);
  call.each(count, [=] __device__(Index i) mutable {
    // Values are swapped, so that each range is touched under its own tag and a type's own swap is still used.
    ValueOf<First> a = left.read(i);
    ValueOf<Second> b = right.read(i);
    if constexpr (std::is_same<ValueOf<First>, ValueOf<Second>>::value) {
      using thrust::swap;
      swap(a, b);
      left.write(i, i, a);
      right.write(i, i, b);
    } else {
      left.write(i, i, b);
      right.write(i, i, a);
    }
  });
  return checked::advanced(first2, count);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(swap_ranges)
THRUST_NAMESPACE_END
