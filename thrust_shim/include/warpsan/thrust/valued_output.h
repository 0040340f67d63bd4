// Thrust's sequential code puts an output into a zip_iterator, which needs a value type. libcu++'s output iterators
// have none, so they go there in a wrapper.
#pragma once

#include <thrust/detail/config.h>

#include <type_traits>

#if THRUST_VERSION >= 300100
#include <thrust/iterator/detail/any_assign.h>
#include <thrust/iterator/iterator_adaptor.h>
#endif

THRUST_NAMESPACE_BEGIN
namespace checked {

#if THRUST_VERSION >= 300100
// Only libcu++'s iterators have an iterator_concept, and a device_ptr<void> is no output.
template <class T, class = void>
constexpr bool lacks_value_type = false;
template <class T>
constexpr bool lacks_value_type<T, std::void_t<typename T::value_type, typename T::iterator_concept>> =
    std::is_void<typename T::value_type>::value;

template <class Iterator>
struct ValuedOutput
    : thrust::iterator_adaptor<ValuedOutput<Iterator>, Iterator, thrust::detail::any_assign, thrust::any_system_tag,
                               thrust::random_access_traversal_tag, decltype(*std::declval<const Iterator&>())> {
  ValuedOutput() = default;
  __host__ __device__ explicit ValuedOutput(const Iterator& iterator) : ValuedOutput::iterator_adaptor(iterator) {}

  // For the algorithm's result.
  __host__ __device__ operator Iterator() const { return this->base(); }
};
#endif

// Any other argument stays as it is.
template <class Argument>
__host__ __device__ decltype(auto) with_value_type(Argument& argument) {
#if THRUST_VERSION >= 300100
  if constexpr (lacks_value_type<std::remove_const_t<Argument>>) {
    return ValuedOutput<std::remove_const_t<Argument>>(argument);
  } else {
    return argument;
  }
#else
  return argument;
#endif
}

}  // namespace checked
THRUST_NAMESPACE_END
