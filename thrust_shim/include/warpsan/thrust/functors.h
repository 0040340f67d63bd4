// What the type of a functor says about it.
#pragma once

#include <thrust/functional.h>

#include <type_traits>

THRUST_NAMESPACE_BEGIN
namespace checked {

// The T of a function object such as less<T>.
template <class Function>
struct OperandOf {
  using type = int;
};
template <template <class> class Template, class T>
struct OperandOf<Template<T>> {
  using type = T;
};

template <class T, class... Candidates>
constexpr bool is_one_of = (std::is_same<T, Candidates>::value || ...);

template <class... Types>
using AreNumbers = std::integral_constant<bool, (std::is_arithmetic<Types>::value && ...)>;

// Only the type of a call to these is used.
template <class Result, class Class, class... Parameters>
AreNumbers<Parameters...> has_number_parameters(Result (Class::*)(Parameters...));
template <class Result, class Class, class... Parameters>
AreNumbers<Parameters...> has_number_parameters(Result (Class::*)(Parameters...) const);

template <class Function, class T = typename OperandOf<Function>::type>
constexpr bool is_standard_arithmetic = (std::is_arithmetic<T>::value || std::is_void<T>::value) &&
                                        is_one_of<Function, thrust::plus<T>, thrust::minus<T>, thrust::multiplies<T>,
                                                  thrust::divides<T>, thrust::negate<T>>;

// Whether a functor that is given a number uses only its value, and so can neither change it nor see its address.
template <class Function, class = void>
constexpr bool takes_numbers_by_value = is_standard_arithmetic<Function>;
template <class Function>
constexpr bool takes_numbers_by_value<
    Function, std::enable_if_t<decltype(checked::has_number_parameters(&Function::operator()))::value>> = true;

}  // namespace checked
THRUST_NAMESPACE_END
