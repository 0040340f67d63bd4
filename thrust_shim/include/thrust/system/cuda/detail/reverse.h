#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class Source>
struct Reversed {
  Source source;
  Index count;

  __device__ decltype(auto) read(Index i) { return source.read(count - 1 - i); }
};

template <class Iterator>
void reverse(Call& call, Iterator first, Iterator last) {
  const Index count = call.open(first, last);
  const auto copy = checked::load(call, count, Role::input, first);
  checked::transfer(call, count, Reversed<Scratch<ValueOf<Iterator>>>{copy, count}, checked::range(Role::input, first));
}

template <class In, class Out>
Out reverse_copy(Call& call, In first, In last, Out result) {
  const Index count = call.open(first, last);
  auto input = checked::range(Role::input, first);
  checked::transfer(call, count, Reversed<decltype(input)>{input, count}, checked::range(Role::output, result));
  return checked::advanced(result, count);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(reverse)
WARPSAN_THRUST_ALGORITHM(reverse_copy)
THRUST_NAMESPACE_END
