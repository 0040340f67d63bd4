#pragma once

#include <warpsan/thrust/ordering.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

using runtime::SetOperation;

// Merges the inputs, and selects what the operation copies from each run of equivalent keys.
template <class First, class Second, class Compare>
Merged<ValueOf<First>> open_set(Call& call, SetOperation operation, First first1, First last1, Second first2,
                                Second last2, Compare compare) {
  auto merged = checked::open_merged(call, first1, last1, first2, last2, compare);
  const Index count = merged.selection.count;
  const auto heads = call.scratch<bool>(count);
  call.each(count, [compare, heads, keys = merged.keys, order = merged.selection.order] __device__(Index k) mutable {
    tag(Role::comparator, k);
    if (k == 0 || compare(keys[order[k - 1]], keys[order[k]])) heads[k] = true;
  });
  call.await_result();
  merged.selection.count =
      runtime::select_from_runs(operation, heads.data, count, merged.split, merged.selection.order.data);
  return merged;
}

template <class First, class Second, class Out, class Compare>
Out set_of_keys(Call& call, SetOperation operation, First first1, First last1, Second first2, Second last2, Out result,
                Compare compare) {
  const auto set = checked::open_set(call, operation, first1, last1, first2, last2, compare);
  return checked::copy_selected(call, set.selection, set.keys, result);
}

template <class First, class Second, class Values1, class Values2, class KeysOut, class ValuesOut, class Compare>
thrust::pair<KeysOut, ValuesOut> set_by_key(Call& call, SetOperation operation, First first1, First last1,
                                            Second first2, Second last2, Values1 values1, Values2 values2,
                                            KeysOut keys_result, ValuesOut values_result, Compare compare) {
  const auto set = checked::open_set(call, operation, first1, last1, first2, last2, compare);
  checked::read_and_drop(call, set.split, Role::values, values1);
  if (operation != SetOperation::intersect) {
    checked::read_and_drop(call, call.length(first2, last2), Role::second_values, values2);
  }
  const auto values = checked::joined_values(values1, values2, set.split);
  return {checked::copy_selected(call, set.selection, set.keys, keys_result),
          checked::copy_selected(call, set.selection, values, values_result, Role::second_output)};
}

// Defines the plain form of an operation, and its form by key.
#define WARPSAN_SET_OPERATION(name, body, operation)                            \
  template <class... Arguments>                                                 \
  auto name(Call& call, Arguments... arguments)                                 \
      -> decltype(checked::body(call, SetOperation::operation, arguments...)) { \
    return checked::body(call, SetOperation::operation, arguments...);          \
  }
WARPSAN_SET_OPERATION(set_union, set_of_keys, unite)
WARPSAN_SET_OPERATION(set_intersection, set_of_keys, intersect)
WARPSAN_SET_OPERATION(set_difference, set_of_keys, subtract)
WARPSAN_SET_OPERATION(set_symmetric_difference, set_of_keys, symmetric_subtract)
WARPSAN_SET_OPERATION(set_union_by_key, set_by_key, unite)
WARPSAN_SET_OPERATION(set_difference_by_key, set_by_key, subtract)
WARPSAN_SET_OPERATION(set_symmetric_difference_by_key, set_by_key, symmetric_subtract)
#undef WARPSAN_SET_OPERATION

// An intersection copies from the first input only, so the values that stand in for the second's are never read.
template <class First, class Second, class Values, class KeysOut, class ValuesOut, class Compare>
thrust::pair<KeysOut, ValuesOut> set_intersection_by_key(Call& call, First first1, First last1, Second first2,
                                                         Second last2, Values values, KeysOut keys_result,
                                                         ValuesOut values_result, Compare compare) {
  return checked::set_by_key(call, SetOperation::intersect, first1, last1, first2, last2, values, values, keys_result,
                             values_result, compare);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(set_union)
WARPSAN_THRUST_ALGORITHM(set_intersection)
WARPSAN_THRUST_ALGORITHM(set_difference)
WARPSAN_THRUST_ALGORITHM(set_symmetric_difference)
WARPSAN_THRUST_ALGORITHM(set_union_by_key)
WARPSAN_THRUST_ALGORITHM(set_intersection_by_key)
WARPSAN_THRUST_ALGORITHM(set_difference_by_key)
WARPSAN_THRUST_ALGORITHM(set_symmetric_difference_by_key)
THRUST_NAMESPACE_END

// Programs rely on what the real header brings with it.
#include <thrust/extrema.h>
#include <thrust/memory.h>
