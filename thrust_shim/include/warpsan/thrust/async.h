// thrust::async: the blocking form's work and contract, queued in the stream of the event that is returned.
#pragma once

#include <thrust/system/cuda/detail/async/customization.h>
#include <thrust/system/cuda/future.h>
#include <warpsan/thrust/ranges.h>

#include <tuple>

THRUST_NAMESPACE_BEGIN
namespace checked {

// Calls `make` with what an event must keep alive: `owned`, the policy's stream if it names one, and its dependencies.
template <class Derived, class Make, class... Owned>
auto with_dependencies(cuda_cub::execution_policy<Derived>& policy, const Make& make, Owned... owned) {
  namespace system = thrust::system::cuda::detail;
  const cudaStream_t stream = cuda_cub::stream(policy);
  auto dependencies = extract_dependencies(std::move(thrust::detail::derived_cast(policy)));
  if (stream == cuda_cub::default_stream()) {
    return make(std::tuple_cat(std::make_tuple(std::move(owned)...), std::move(dependencies)));
  }
  return make(std::tuple_cat(std::make_tuple(std::move(owned)..., system::unique_stream(system::nonowning, stream)),
                             std::move(dependencies)));
}

template <class Work>
void queue(cudaStream_t stream, const char* name, const Work& work) {
  // A loan from the policy's allocator would have to outlive the call, so there is none.
  cuda_cub::tag plain;
  checked::run_in(stream, false, plain, name, work);
}

template <class Derived, class Work>
thrust::system::cuda::unique_eager_event run_async(cuda_cub::execution_policy<Derived>& policy, const char* name,
                                                   const Work& work) {
  auto event = checked::with_dependencies(
      policy, [](auto&& kept) { return thrust::system::cuda::detail::make_dependent_event(std::move(kept)); });
  checked::queue(event.stream().native_handle(), name, work);
  return event;
}

}  // namespace checked
THRUST_NAMESPACE_END

// Makes checked::name the CUDA system's async_name.
#define WARPSAN_THRUST_ASYNC_ALGORITHM(name)                                                                           \
  namespace cuda_cub {                                                                                                 \
  template <class Derived, class... Arguments>                                                                         \
  thrust::system::cuda::unique_eager_event async_##name(execution_policy<Derived>& policy, Arguments&&... arguments) { \
    return checked::run_async(policy, "async::" #name,                                                                 \
                              [&](checked::Call& call) { checked::name(call, arguments...); });                        \
  }                                                                                                                    \
  }
