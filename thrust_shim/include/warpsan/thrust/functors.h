// What the type of a functor says about it.
#pragma once

#include <thrust/functional.h>
#include <warpsan/thrust/fields.h>

#include <functional>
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

// Operators that need no probe. Another library adds its own to the first of these.
template <class Combine, class Total>
constexpr bool is_lawful_for = false;
template <class Total, class Combine, class T = typename OperandOf<Combine>::type>
constexpr bool is_known_lawful =
    is_lawful_for<Combine, Total> || is_one_of<Combine, thrust::minimum<T>, thrust::maximum<T>> ||
    (std::is_arithmetic<Total>::value &&
     is_one_of<Combine, thrust::plus<T>, thrust::multiplies<T>, thrust::bit_and<T>, thrust::bit_or<T>,
               thrust::bit_xor<T>, thrust::logical_and<T>, thrust::logical_or<T>, std::plus<T>, std::multiplies<T>>);

template <class Key, class Compare>
constexpr runtime::NumberOrder number_order() {
  using Operand = typename OperandOf<Compare>::type;
  if constexpr (std::is_arithmetic<Key>::value && is_one_of<Operand, Key, void>) {
    constexpr bool ascending = is_one_of<Compare, thrust::less<Operand>, std::less<Operand>>;
    constexpr bool descending = is_one_of<Compare, thrust::greater<Operand>, std::greater<Operand>>;
    if (ascending || descending) return {scalar_of<Key>(), descending};
  }
  return {{runtime::Scalar::Kind::none, 0}, false};
}

template <class Key, class Compare>
constexpr bool orders_numbers = number_order<Key, Compare>().type.kind != runtime::Scalar::Kind::none;

}  // namespace checked
THRUST_NAMESPACE_END
