// nvcc's built-in traits for the closure types of extended lambdas.
//
// Clang lets both sides call a lambda that names no execution space, so that counts as __host__ __device__ here. So
// does a generic __device__ lambda, since there are no arguments to try it with.
#pragma once

#include <type_traits>

namespace warpsan {
namespace lambda_traits {

// Clang ends the name below with "[T = (lambda at file:line:column)]".
template <class T>
constexpr bool is_closure() {
  const char* name = __PRETTY_FUNCTION__;
  while (*name != '[') ++name;
  for (const char* expected = "[T = (lambda at "; *expected != '\0'; ++expected) {
    if (*name++ != *expected) return false;
  }
  return true;
}

template <class T>
__attribute__((host, device)) T&& any();

// A closure without captures could also be called as a function pointer. This hides that conversion.
template <class Closure>
struct CallOperatorOf : private Closure {
  using Closure::operator();
};

// Inside a host function, a call of a __device__ operator is a substitution failure.
template <class Closure, class Result, class... Parameters>
__attribute__((host)) auto host_can_call(Result (Closure::*)(Parameters...) const, int)
    -> decltype(any<CallOperatorOf<Closure>&>()(any<Parameters>()...), std::true_type());
template <class Closure, class Result, class... Parameters>
__attribute__((host)) auto host_can_call(Result (Closure::*)(Parameters...), int)
    -> decltype(any<CallOperatorOf<Closure>&>()(any<Parameters>()...), std::true_type());
template <class Member>
__attribute__((host)) std::false_type host_can_call(Member, long);

template <class T, bool = is_closure<T>(), class = void>
struct IsDeviceOnly : std::false_type {};
template <class T>
struct IsDeviceOnly<T, true, decltype(void(&T::operator()))>
    : std::integral_constant<bool, !decltype(host_can_call(&T::operator(), 0))::value> {};

template <class T>
using Bare = typename std::remove_cv<T>::type;

}  // namespace lambda_traits
}  // namespace warpsan

#define __nv_is_extended_device_lambda_closure_type(...) \
  (::warpsan::lambda_traits::IsDeviceOnly<::warpsan::lambda_traits::Bare<__VA_ARGS__>>::value)
#define __nv_is_extended_host_device_lambda_closure_type(...)                             \
  (::warpsan::lambda_traits::is_closure<::warpsan::lambda_traits::Bare<__VA_ARGS__>>() && \
   !__nv_is_extended_device_lambda_closure_type(__VA_ARGS__))
// Here a closure's return type is always known on the host.
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) \
  __nv_is_extended_device_lambda_closure_type(__VA_ARGS__)
