// cub::DeviceTopK.
#pragma once

#include <warpsan/cub/radix_order.h>
#include <warpsan/cub/runs.h>

CUB_NAMESPACE_BEGIN
namespace warpsan_checked {

// Returns the positions of the keys that it has written, in an order that CUB does not promise.
template <class In, class Out>
checked::Selection top_keys(Call& call, Direction direction, In in, Out out, long long size, long long wanted) {
  const Index count = call.open(wanted > 0 ? size : 0);
  const auto keys = checked::load(call, count, Role::input, in);
  const checked::Selection top{warpsan_checked::radix_order(call, count, keys, direction, {}, WholeKey()),
                               Call::length(wanted < size ? wanted : size)};
  runtime::shuffle_by_seed(top.order.data, top.count);
  warpsan_checked::write_selected(call, top, keys, Role::output, out);
  return top;
}

template <class Keys, class KeysOut, class Values, class ValuesOut>
void top_pairs(Call& call, Direction direction, Keys keys, KeysOut keys_out, Values values, ValuesOut values_out,
               long long size, long long wanted) {
  const checked::Selection top = warpsan_checked::top_keys(call, direction, keys, keys_out, size, wanted);
  if (top.count > 0) checked::read_and_drop(call, Call::length(size), Role::values, values);
  warpsan_checked::write_selected(call, top, checked::range(Role::values, values), Role::second_output, values_out);
}

// In these, `stream` is an environment, which must say that the caller accepts any order.
#define WARPSAN_CUB_TOP(Keys, Pairs, direction)                                                                        \
  template <class In, class Out, class Count, class Wanted, class Environment>                                         \
  WARPSAN_CUB_FUNCTION Keys(WARPSAN_CUB_STORAGE, In in, Out out, Count count, Wanted k, Environment stream) {          \
    constexpr bool debug_synchronous = false;                                                                          \
    WARPSAN_CUB_CALL(DeviceTopK, Keys, plain, top_keys(call, Direction::direction, in, out, count, k), in, out, count, \
                     k);                                                                                               \
  }                                                                                                                    \
  template <class In, class Out, class Values, class ValuesOut, class Count, class Wanted, class Environment>          \
  WARPSAN_CUB_FUNCTION Pairs(WARPSAN_CUB_STORAGE, In in, Out out, Values values, ValuesOut values_out, Count count,    \
                             Wanted k, Environment stream) {                                                           \
    constexpr bool debug_synchronous = false;                                                                          \
    WARPSAN_CUB_CALL(DeviceTopK, Pairs, plain,                                                                         \
                     top_pairs(call, Direction::direction, in, out, values, values_out, count, k), in, out, values,    \
                     values_out, count, k);                                                                            \
  }

template <class Plain>
struct CheckedDeviceTopK : Plain {
  WARPSAN_CUB_TOP(MaxKeys, MaxPairs, descending)
  WARPSAN_CUB_TOP(MinKeys, MinPairs, ascending)
};

#undef WARPSAN_CUB_TOP

}  // namespace warpsan_checked
CUB_NAMESPACE_END
