#pragma once

#include <thrust/transform.h>
#include <warpsan/thrust/async.h>

THRUST_NAMESPACE_BEGIN
WARPSAN_THRUST_ASYNC_ALGORITHM(transform)

namespace system {
namespace cuda {
namespace detail {

// Thrust's own async::copy calls this for elements that it cannot copy as bytes.
template <class Derived, class In, class Size, class Out, class Function>
unique_eager_event async_transform_n(execution_policy<Derived>& policy, In first, Size size, Out result,
                                     Function function) {
  return checked::run_async(policy, "async::copy", [&](checked::Call& call) {
    checked::transform(call, first, first + size, result, function);
  });
}

}  // namespace detail
}  // namespace cuda
}  // namespace system
THRUST_NAMESPACE_END
