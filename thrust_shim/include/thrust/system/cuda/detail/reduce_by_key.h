#pragma once

#include <warpsan/thrust/folding.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class Keys, class Values, class KeysOut, class ValuesOut, class Predicate, class Combine>
thrust::pair<KeysOut, ValuesOut> reduce_by_key(Call& call, Keys first, Keys last, Values values, KeysOut keys_result,
                                               ValuesOut values_result, Predicate joined, Combine combine) {
  const Index count = call.open(first, last);
  const auto keys = checked::load(call, count, Role::input, first);
  const auto heads = checked::heads_of(call, count, keys, joined);
  const auto totals = checked::inclusive_totals(call, count, checked::range(Role::values, values), heads, combine);
  const Selection starts = select(call, count, heads);
  const Selection ends{call.scratch<Index>(starts.count), starts.count};
  runtime::list_run_ends(starts.order.data, starts.count, count, ends.order.data);
  // The documentation has promised a run's first key, and a GPU gives its last.
  return {checked::copy_selected(call, runtime::coin_by_seed() ? starts : ends, keys, keys_result),
          checked::copy_selected(call, ends, totals, values_result, Role::second_output)};
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(reduce_by_key)
THRUST_NAMESPACE_END
