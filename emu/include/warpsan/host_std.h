// Without a real libcu++, cuda::std is the host's library. Clang lets device code call its constexpr functions.
#pragma once

#include <host_defines.h>

#include <utility>

namespace cuda {
namespace std {

using namespace ::std;

// These are not constexpr before C++20.
#if __cplusplus < 202002L
template <class T, class U = T>
__host__ __device__ T exchange(T& object, U&& value) {
  T old = ::std::move(object);
  object = ::std::forward<U>(value);
  return old;
}

template <class T>
__host__ __device__ void swap(T& a, T& b) noexcept(::std::is_nothrow_move_assignable<T>::value &&
                                                   ::std::is_nothrow_move_constructible<T>::value) {
  T first = ::std::move(a);
  a = ::std::move(b);
  b = ::std::move(first);
}
#endif

}  // namespace std
}  // namespace cuda
