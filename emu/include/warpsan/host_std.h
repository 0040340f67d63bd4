// Without a real libcu++, cuda::std is the host's library. Clang lets device code call its constexpr functions.
#pragma once

#include <host_defines.h>

#include <utility>

namespace cuda {
namespace std {

using namespace ::std;

// This, and the assignment of a pair, are not constexpr before C++20.
#if __cplusplus < 202002L
template <class T, class U = T>
__host__ __device__ T exchange(T& object, U&& value) {
  T old = ::std::move(object);
  object = ::std::forward<U>(value);
  return old;
}

template <class First, class Second>
struct pair : ::std::pair<First, Second> {
  // Clang would make inherited constructors host functions.
  pair() = default;
  template <class A = First, class B = Second>
  constexpr pair(A&& first, B&& second)
      : ::std::pair<First, Second>(::std::forward<A>(first), ::std::forward<B>(second)) {}
  template <class A, class B>
  constexpr pair(const ::std::pair<A, B>& other) : ::std::pair<First, Second>(other) {}
  pair(const pair&) = default;
  pair(pair&&) = default;

  template <class A, class B>
  constexpr pair& operator=(const ::std::pair<A, B>& other) {
    this->first = other.first;
    this->second = other.second;
    return *this;
  }
  constexpr pair& operator=(const pair& other) {
    return operator= <First, Second>(other);
  }  // NOLINT(*-self-assignment)
};

template <class First, class Second>
pair(First, Second) -> pair<First, Second>;

template <class First, class Second>
constexpr pair<First, Second> make_pair(First first, Second second) {
  return {::std::move(first), ::std::move(second)};
}
#endif

}  // namespace std
}  // namespace cuda

#if __cplusplus < 202002L
template <class A, class B>
struct std::tuple_size<cuda::std::pair<A, B>> : tuple_size<pair<A, B>> {};
template <size_t position, class A, class B>
struct std::tuple_element<position, cuda::std::pair<A, B>> : tuple_element<position, pair<A, B>> {};
#endif
