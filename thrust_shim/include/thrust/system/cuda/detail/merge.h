#pragma once

#include <warpsan/thrust/ordering.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class First, class Second, class Out, class Compare>
Out merge(Call& call, First first1, First last1, Second first2, Second last2, Out result, Compare compare) {
  const auto merged = checked::open_merged(call, first1, last1, first2, last2, compare);
  return checked::copy_selected(call, merged.selection, merged.keys, result);
}

template <class First, class Second, class Values1, class Values2, class KeysOut, class ValuesOut, class Compare>
thrust::pair<KeysOut, ValuesOut> merge_by_key(Call& call, First first1, First last1, Second first2, Second last2,
                                              Values1 values1, Values2 values2, KeysOut keys_result,
                                              ValuesOut values_result, Compare compare) {
  const auto merged = checked::open_merged(call, first1, last1, first2, last2, compare);
  const auto values = checked::joined_values(values1, values2, merged.split);
  return {checked::copy_selected(call, merged.selection, merged.keys, keys_result),
          checked::copy_selected(call, merged.selection, values, values_result, Role::second_output)};
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(merge)
WARPSAN_THRUST_ALGORITHM(merge_by_key)
THRUST_NAMESPACE_END

// Programs rely on what the real header brings with it.
#include <thrust/extrema.h>
#include <thrust/memory.h>
