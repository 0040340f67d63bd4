#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class In, class Predicate>
Selection first_of_runs(Call& call, Index count, In first, Predicate joined) {
  return select(call, count, checked::heads_of(call, count, checked::load(call, count, Role::input, first), joined));
}

template <class Iterator, class Predicate>
Iterator unique(Call& call, Iterator first, Iterator last, Predicate joined) {
  const Index count = call.open(first, last);
  return checked::keep_selected(call, count, checked::first_of_runs(call, count, first, joined), Role::input, first);
}

template <class In, class Out, class Predicate>
Out unique_copy(Call& call, In first, In last, Out result, Predicate joined) {
  const Selection selection = checked::first_of_runs(call, call.open(first, last), first, joined);
  return checked::copy_selected(call, selection, checked::range(Role::input, first), result);
}

template <class In, class Predicate>
DifferenceOf<In> unique_count(Call& call, In first, In last, Predicate joined) {
  return checked::first_of_runs(call, call.open(first, last), first, joined).count;
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(unique)
WARPSAN_THRUST_ALGORITHM(unique_copy)
WARPSAN_THRUST_ALGORITHM(unique_count)
THRUST_NAMESPACE_END

// Programs rely on what the real header brings with it.
#include <thrust/count.h>
#include <thrust/memory.h>
