#pragma once

#include <thrust/system/cuda/detail/unique.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class Keys, class Values, class Predicate>
thrust::pair<Keys, Values> unique_by_key(Call& call, Keys first, Keys last, Values values, Predicate joined) {
  const Index count = call.open(first, last);
  const Selection selection = checked::first_of_runs(call, count, first, joined);
  checked::read_and_drop(call, count, Role::values, values);
  const Keys keys_end = checked::keep_selected(call, count, selection, Role::input, first);
  const Values values_end = checked::keep_selected(call, count, selection, Role::values, values);
  checked::rewrite(call, selection.count, count, Role::values, values);
  return {keys_end, values_end};
}

template <class Keys, class Values, class KeysOut, class ValuesOut, class Predicate>
thrust::pair<KeysOut, ValuesOut> unique_by_key_copy(Call& call, Keys first, Keys last, Values values,
                                                    KeysOut keys_result, ValuesOut values_result, Predicate joined) {
  const Index count = call.open(first, last);
  const Selection selection = checked::first_of_runs(call, count, first, joined);
  checked::read_and_drop(call, count, Role::values, values);
  return {checked::copy_selected(call, selection, checked::range(Role::input, first), keys_result),
          checked::copy_selected(call, selection, checked::range(Role::values, values), values_result,
                                 Role::second_output)};
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(unique_by_key)
WARPSAN_THRUST_ALGORITHM(unique_by_key_copy)
THRUST_NAMESPACE_END
