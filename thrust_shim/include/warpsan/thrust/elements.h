// What the type of an iterator says about its elements.
#pragma once

#include <thrust/detail/raw_pointer_cast.h>
#include <thrust/detail/raw_reference_cast.h>
#include <thrust/iterator/iterator_traits.h>
#include <thrust/type_traits/is_contiguous_iterator.h>
#include <warpsan/thrust/call.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

// Some of libcu++'s iterators are known only to its own traits.
#if THRUST_VERSION >= 300000
template <class Iterator>
using TraitsOf = ::cuda::std::iterator_traits<Iterator>;
#else
template <class Iterator>
using TraitsOf = std::iterator_traits<Iterator>;
#endif

template <class Iterator>
using ValueOf = std::remove_cv_t<typename TraitsOf<Iterator>::value_type>;

template <class Iterator>
using DifferenceOf = typename TraitsOf<Iterator>::difference_type;

template <class Iterator>
Iterator advanced(Iterator iterator, Index count) {
  return iterator + static_cast<std::ptrdiff_t>(count);
}

// A class, because a host function may not name the result of a device function.
template <class Function, class... Arguments>
struct ResultOf {
  using type = std::decay_t<decltype(std::declval<Function&>()(std::declval<Arguments>()...))>;
};

// Whether T is a device_reference or one of its kin.
template <class T, class Raw = decltype(thrust::raw_reference_cast(std::declval<T&>()))>
constexpr bool is_wrapped = std::is_reference<Raw>::value && !std::is_same<Raw, T&>::value;

// Whether T is what a zip_iterator yields.
template <class T>
constexpr bool is_zipped = false;
template <class... Members>
constexpr bool is_zipped<thrust::detail::tuple_of_iterator_references<Members...>> = true;

// Whether T is a tuple that may refer to objects in memory, as those of libcu++'s zip_iterator do too.
template <class T>
constexpr bool is_tuple_of_references = is_zipped<T>;
#if THRUST_VERSION >= 300000
template <class... Members>
constexpr bool is_tuple_of_references<::cuda::std::tuple<Members...>> =
    ((std::is_reference<Members>::value || is_wrapped<Members> || is_tuple_of_references<Members>) || ...);
#endif

// Whether T is such a tuple of libcu++'s, with a device_reference in it.
template <class T>
constexpr bool is_tuple_of_wrapped = false;
#if THRUST_VERSION >= 300000
template <class... Members>
constexpr bool is_tuple_of_wrapped<::cuda::std::tuple<Members...>> =
    ((is_wrapped<Members> || is_tuple_of_wrapped<Members>) || ...);
#endif

template <class T>
constexpr bool holds_wrapped = is_wrapped<T>;
template <class... Members>
constexpr bool holds_wrapped<thrust::detail::tuple_of_iterator_references<Members...>> =
    (holds_wrapped<std::remove_cv_t<Members>> || ...);

// How an element, held in a variable, is given to a functor.
template <class Element>
using Passed = std::conditional_t<is_zipped<std::decay_t<Element>>, Element&&, Element&>;

template <class Iterator>
constexpr bool is_contiguous = thrust::is_contiguous_iterator<Iterator>::value;

// Contiguous iterators become pointers, so that all their kinds share their kernels.
template <class Iterator>
auto unwrapped(Iterator iterator) {
  if constexpr (is_contiguous<Iterator> && !std::is_pointer<Iterator>::value) {
    return thrust::raw_pointer_cast(&*iterator);
  } else {
    return iterator;
  }
}

}  // namespace checked
THRUST_NAMESPACE_END
