#pragma once

#include <warpsan/thrust/copying.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class In, class Size, class Out>
Out copy_n(Call& call, In first, Size size, Out result) {
  return checked::copy_on_device(call, call.open(size), first, result);
}

template <class In, class Out>
Out copy(Call& call, In first, In last, Out result) {
  return checked::copy_n(call, first, call.length(first, last), result);
}

// Not std::distance, which does not know Thrust's iterator categories.
template <class In, class = decltype(std::declval<In&>() - std::declval<In&>())>
std::ptrdiff_t length_of(In first, In last, int /*preferred*/) {
  return checked::length_of_range(runtime::algorithm_named("copy"), first, last);
}

template <class In>
std::ptrdiff_t length_of(In first, In last, long /*fallback*/) {
  std::ptrdiff_t length = 0;
  for (; first != last; ++first) ++length;
  return length;
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(copy)
WARPSAN_THRUST_ALGORITHM(copy_n)

namespace cuda_cub {

// These are for the device too, or its side would choose the overloads above and lack the kernels that the host needs.
template <class From, class To, class In, class Out>
__host__ __device__ Out copy(cross_system<From, To> systems, In first, In last, Out result) {
  const auto on_host = [&] __host__() {
    return checked::copy_across(systems.sys1, systems.sys2, "copy", first, checked::length_of(first, last, 0), result);
  };
  WARPSAN_THRUST_HOST_ONLY("a copy between the host and the device")
}

template <class From, class To, class In, class Size, class Out>
__host__ __device__ Out copy_n(cross_system<From, To> systems, In first, Size size, Out result) {
  const auto on_host = [&]
      __host__() { return checked::copy_across(systems.sys1, systems.sys2, "copy_n", first, size, result); };
  WARPSAN_THRUST_HOST_ONLY("a copy between the host and the device")
}

}  // namespace cuda_cub
THRUST_NAMESPACE_END

// Programs rely on what the real header brings with it.
#include <thrust/detail/temporary_array.h>
#include <thrust/memory.h>
