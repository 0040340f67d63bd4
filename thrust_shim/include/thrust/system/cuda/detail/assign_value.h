// What reading and writing through a device_reference come down to.
#pragma once

#include <warpsan/thrust/copying.h>

THRUST_NAMESPACE_BEGIN
namespace cuda_cub {

template <class Derived, class Destination, class Source>
__host__ __device__ void assign_value(execution_policy<Derived>& policy, Destination destination, Source source) {
  const auto on_host = [&]
      __host__(checked::Call & call) { checked::copy_on_device(call, call.open(1), source, destination); };
#ifdef __CUDA_ARCH__
  *thrust::raw_pointer_cast(destination) = *thrust::raw_pointer_cast(source);
#else
  checked::run(policy, "device_reference", on_host);
#endif
}

template <class To, class From, class Destination, class Source>
__host__ __device__ void assign_value(cross_system<To, From>& systems, Destination destination, Source source) {
  const auto on_host = [&]
      __host__() { checked::copy_across(systems.sys2, systems.sys1, "device_reference", source, 1, destination); };
#ifdef __CUDA_ARCH__
  *thrust::raw_pointer_cast(destination) = *thrust::raw_pointer_cast(source);
#else
  on_host();
#endif
}

}  // namespace cuda_cub
THRUST_NAMESPACE_END
