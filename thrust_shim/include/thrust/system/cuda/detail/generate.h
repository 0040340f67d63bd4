#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class Generator>
struct Generated {
  Generator generator;

  __device__ auto read(Index i) {
    tag(Role::function, i);
    return generator();
  }
};

template <class Out, class Size, class Generator>
Out generate_n(Call& call, Out first, Size size, Generator generator) {
  const Index count = call.open(size);
  checked::transfer(call, count, Generated<Generator>{generator}, checked::range(Role::output, first));
  return checked::advanced(first, count);
}

template <class Out, class Generator>
void generate(Call& call, Out first, Out last, Generator generator) {
  checked::generate_n(call, first, call.length(first, last), generator);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(generate)
WARPSAN_THRUST_ALGORITHM(generate_n)
THRUST_NAMESPACE_END
