#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

// Checks that an object lies within its container's size, without reading it.
struct Claim {
  template <class T>
  __device__ void operator()(T& object) const {
#ifdef __CUDA__
    __warpsan_claim(const_cast<const std::remove_cv_t<T>*>(__builtin_addressof(object)), sizeof(T));
#endif
  }
};

// The elements do not count as read: a functor may well only write them, or update shared ones atomically.
template <class In, class Size, class Function>
In for_each_n(Call& call, In first, Size size, Function function) {
  const Index count = call.open(size);
  call.each(count, [function, elements = checked::range(Role::input, first)] __device__(Index i) mutable {
    decltype(auto) element = elements.at(i, i);
    Referents<decltype(element)>::visit(element, Claim());
    tag(Role::function, i);
    function(static_cast<Passed<decltype(element)>>(element));
  });
  return checked::advanced(first, count);
}

template <class In, class Function>
In for_each(Call& call, In first, In last, Function function) {
  return checked::for_each_n(call, first, last - first, function);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(for_each)
WARPSAN_THRUST_ALGORITHM(for_each_n)
THRUST_NAMESPACE_END
