#pragma once

#include <thrust/allocate_unique.h>
#include <thrust/reduce.h>
#include <warpsan/thrust/async.h>

THRUST_NAMESPACE_BEGIN
WARPSAN_THRUST_ASYNC_ALGORITHM(reduce_into)

namespace cuda_cub {

template <class Derived, class In, class Sentinel, class T, class Combine>
thrust::system::cuda::unique_eager_future<T> async_reduce(execution_policy<Derived>& policy, In first, Sentinel last,
                                                          T initial, Combine combine) {
  namespace system = thrust::system::cuda::detail;
  const auto allocator = system::get_async_device_allocator(policy);
  using Pointer = typename thrust::detail::allocator_traits<decltype(allocator)>::template rebind_traits<T>::pointer;
  auto storage = thrust::uninitialized_allocate_unique_n<std::uint8_t>(allocator, sizeof(T));
  T* const result = reinterpret_cast<T*>(thrust::raw_pointer_cast(storage.get()));
  const auto locate = [result](const decltype(storage)&) { return Pointer(result); };
  auto made = checked::with_dependencies(
      policy, [&](auto&& kept) { return system::make_dependent_future<T, Pointer>(locate, std::move(kept)); },
      std::move(storage));
  checked::queue(made.future.stream().native_handle(), "async::reduce",
                 [&](checked::Call& call) { checked::reduce_into(call, first, last, result, initial, combine); });
  return std::move(made.future);
}

}  // namespace cuda_cub
THRUST_NAMESPACE_END
