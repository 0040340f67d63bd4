// Whether the end of a range can be reached from its start.
#pragma once

#include <thrust/detail/config.h>
#include <thrust/iterator/detail/normal_iterator.h>
#include <thrust/tuple.h>
#include <warpsan/thrust/runtime.h>

#include <type_traits>
#include <utility>

THRUST_NAMESPACE_BEGIN
namespace checked {

// Overloads that take a higher Preference win.
template <int kLevel>
struct Preference : Preference<kLevel - 1> {};
template <>
struct Preference<0> {};

// Finds the pointer that moves when an iterator does, through any number of adaptors.
struct RangeEnds {
  using End = ::warpsan::thrust_shim::RangeEnd;

  template <class Iterator>
  static End of(const Iterator& iterator) {
    return find(iterator, Preference<4>());
  }

 private:
  template <class T>
  static End find(T* const& pointer, Preference<4> /*tag*/) {
    return {pointer, false};
  }
  // A device_ptr or one of its kin.
  template <class Pointer, class = typename Pointer::raw_pointer>
  static End find(const Pointer& pointer, Preference<3> /*tag*/) {
    return {pointer.get(), false};
  }
  template <class Zip>
  static auto find(const Zip& zip, Preference<2> /*tag*/) -> decltype(void(zip.get_iterator_tuple()), End()) {
    return first_of(zip.get_iterator_tuple(), Preference<1>());
  }
  template <class Adaptor>
  static auto find(const Adaptor& adaptor, Preference<1> /*tag*/) -> decltype(void(adaptor.base()), End()) {
    const End inner = of(adaptor.base());
    return {inner.element, inner.is_of_vector || is_of_vector(&adaptor)};
  }
  template <class Other>
  static End find(const Other& /*other*/, Preference<0> /*tag*/) {
    return {nullptr, false};
  }

  template <template <class...> class Tuple, class First, class... Rest>
  static End first_of(const Tuple<First, Rest...>& members, Preference<1> /*tag*/) {
    return of(thrust::get<0>(members));
  }
  template <class Empty>
  static End first_of(const Empty& /*members*/, Preference<0> /*tag*/) {
    return {nullptr, false};
  }

  template <class Pointer>
  static bool is_of_vector(const thrust::detail::normal_iterator<Pointer>* /*iterator*/) {
    return true;
  }
  static bool is_of_vector(const void* /*iterator*/) { return false; }
};

template <class Iterator>
::warpsan::thrust_shim::Index length_of_range(const ::warpsan::thrust_shim::Algorithm& algorithm, const Iterator& first,
                                              const Iterator& last) {
  return ::warpsan::thrust_shim::checked_distance(algorithm, RangeEnds::of(first), RangeEnds::of(last),
                                                  static_cast<long long>(last - first));
}

}  // namespace checked
THRUST_NAMESPACE_END
