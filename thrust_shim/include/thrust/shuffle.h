// Thrust asks no system for its shuffles, so they are added to the public header.
#pragma once

#include_next <thrust/shuffle.h>

#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA
#include <thrust/iterator/counting_iterator.h>
#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

// Thrust's own permutation for this engine, which is the same on every system.
template <class Engine>
Scratch<Index> shuffled_order(Call& call, Index count, Engine& engine) {
  const auto order = call.scratch<Index>(count);
  const thrust::counting_iterator<Index> positions(0);
  thrust::shuffle_copy(thrust::seq, positions, positions + count, order.data, engine);
  return order;
}

template <class Iterator, class Engine>
void shuffle(Call& call, Iterator first, Iterator last, Engine& engine) {
  const Index count = call.open(first, last);
  const auto moved = checked::load(call, count, Role::input, first, checked::shuffled_order(call, count, engine));
  checked::transfer(call, count, moved, checked::range(Role::input, first));
}

template <class In, class Out, class Engine>
void shuffle_copy(Call& call, In first, In last, Out result, Engine& engine) {
  const Index count = call.open(first, last);
  const auto order = checked::shuffled_order(call, count, engine);
  auto input = checked::range(Role::input, first);
  auto output = checked::range(Role::output, result);
  // An element is read for the position that it goes to, so shuffling onto the input is a conflict.
  call.each(count, [=] __device__(Index k) mutable { output.write(k, k, input.read(order[k], k)); });
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(shuffle)
WARPSAN_THRUST_ALGORITHM(shuffle_copy)
THRUST_NAMESPACE_END
#endif
