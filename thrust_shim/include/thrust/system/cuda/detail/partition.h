#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

// The positions whose condition holds, followed in the order by the others.
template <class Condition>
Selection sides_of(Call& call, Index count, Condition condition) {
  const auto flags = checked::flags_of(call, count, condition);
  const Selection sides = select(call, count, flags);
  runtime::list_flagged(flags.data, count, false, sides.order.data + sides.count);
  if (call.has(runtime::kUnstable)) {
    runtime::shuffle_by_seed(sides.order.data, sides.count);
    runtime::shuffle_by_seed(sides.order.data + sides.count, count - sides.count);
  }
  return sides;
}

template <class Iterator, class Condition>
Iterator partition_where(Call& call, Iterator first, Iterator last, Condition condition) {
  const Index count = call.open(first, last);
  const Selection sides = checked::sides_of(call, count, condition);
  const auto moved = checked::load(call, count, Role::input, first, sides.order);
  checked::transfer(call, count, moved, checked::range(Role::input, first));
  return checked::advanced(first, sides.count);
}

template <class In, class Condition, class True, class False>
thrust::pair<True, False> partition_copy_where(Call& call, In first, In last, Condition condition, True out_true,
                                               False out_false) {
  const Index count = call.open(first, last);
  const Selection sides = checked::sides_of(call, count, condition);
  const auto input = checked::range(Role::input, first);
  // The second output's positions follow the first's, so that an element which both write is a conflict.
  checked::transfer(call, count - sides.count, input, checked::range(Role::second_output, out_false),
                    sides.order.from(sides.count), sides.count);
  return {checked::copy_selected(call, sides, input, out_true), checked::advanced(out_false, count - sides.count)};
}

template <class Iterator, class Predicate>
Iterator partition(Call& call, Iterator first, Iterator last, Predicate predicate) {
  return checked::partition_where(call, first, last, checked::tested(Role::input, first, predicate));
}

template <class Iterator, class Stencil, class Predicate>
Iterator partition(Call& call, Iterator first, Iterator last, Stencil stencil, Predicate predicate) {
  return checked::partition_where(call, first, last, checked::tested(Role::stencil, stencil, predicate));
}

template <class In, class True, class False, class Predicate>
thrust::pair<True, False> partition_copy(Call& call, In first, In last, True out_true, False out_false,
                                         Predicate predicate) {
  return checked::partition_copy_where(call, first, last, checked::tested(Role::input, first, predicate), out_true,
                                       out_false);
}

template <class In, class Stencil, class True, class False, class Predicate>
thrust::pair<True, False> partition_copy(Call& call, In first, In last, Stencil stencil, True out_true, False out_false,
                                         Predicate predicate) {
  return checked::partition_copy_where(call, first, last, checked::tested(Role::stencil, stencil, predicate), out_true,
                                       out_false);
}

// The stable forms differ only in their contracts.
template <class... Arguments>
auto stable_partition(Call& call, Arguments... arguments) -> decltype(checked::partition(call, arguments...)) {
  return checked::partition(call, arguments...);
}

template <class... Arguments>
auto stable_partition_copy(Call& call, Arguments... arguments)
    -> decltype(checked::partition_copy(call, arguments...)) {
  return checked::partition_copy(call, arguments...);
}

template <class In, class Predicate>
bool is_partitioned(Call& call, In first, In last, Predicate predicate) {
  const Index count = call.open(first, last);
  const auto flags = checked::flags_of(call, count, checked::tested(Role::input, first, predicate));
  call.await_result();
  return runtime::find_flag(flags.data, count, false) == runtime::count_set(flags.data, count);
}

template <class In, class Predicate>
In partition_point(Call& call, In first, In last, Predicate predicate) {
  const Index count = call.open(first, last);
  const auto flags = checked::flags_of(call, count, checked::tested(Role::input, first, predicate));
  call.await_result();
  runtime::check_partitioned(call.algorithm(), flags.data, count);
  return checked::advanced(first, runtime::find_flag(flags.data, count, false));
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(partition)
WARPSAN_THRUST_ALGORITHM(stable_partition)
WARPSAN_THRUST_ALGORITHM(partition_copy)
WARPSAN_THRUST_ALGORITHM(stable_partition_copy)
WARPSAN_THRUST_ALGORITHM(is_partitioned)
WARPSAN_THRUST_ALGORITHM(partition_point)
THRUST_NAMESPACE_END

// Programs rely on what the real header brings with it.
#include <thrust/find.h>
#include <thrust/memory.h>
