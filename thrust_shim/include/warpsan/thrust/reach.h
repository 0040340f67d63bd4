// How far an iterator of a vector may move. A pointer says nothing of a vector, since it may as well be its pool's.
#pragma once

#include <thrust/detail/raw_pointer_cast.h>
#include <thrust/iterator/detail/normal_iterator.h>
#include <thrust/tuple.h>
#include <warpsan/thrust/call.h>

#include <initializer_list>
#include <vector>

THRUST_NAMESPACE_BEGIN
namespace checked {

using ::warpsan::Reach;

template <class Iterator, class = void>
struct Reaching {
  static Reach of(const Iterator&) { return {}; }
};

template <class Pointer>
struct Reaching<thrust::detail::normal_iterator<Pointer>> {
  static Reach of(const thrust::detail::normal_iterator<Pointer>& iterator) {
    const auto* element = thrust::raw_pointer_cast(iterator.base());
    Reach reach;
    __warpsan_container_reach(element, sizeof(*element), &reach);
    return reach;
  }
};

// A zip_iterator goes as far as all its members do.
template <class Zip>
struct Reaching<Zip, decltype(void(std::declval<Zip&>().get_iterator_tuple()))> {
  static Reach of(const Zip& zip) {
    using Members = std::decay_t<decltype(zip.get_iterator_tuple())>;
    return shared(zip.get_iterator_tuple(), std::make_index_sequence<thrust::tuple_size<Members>::value>());
  }

 private:
  template <class Members, std::size_t... Indices>
  static Reach shared(const Members& members, std::index_sequence<Indices...>) {
    Reach reach;
    // No fold expression, because g++ may be compiling this as C++14.
    static_cast<void>(std::initializer_list<int>{(narrow(reach, thrust::get<Indices>(members)), 0)...});
    return reach;
  }
  template <class Member>
  static void narrow(Reach& reach, const Member& member) {
    const Reach own = Reaching<Member>::of(member);
    if (own.lowest > reach.lowest) reach.lowest = own.lowest;
    if (own.end < reach.end) reach.end = own.end;
  }
};

// A vector that has never held an element has no storage by which to know it.
template <class Iterator>
bool has_no_storage(const Iterator&) {
  return false;
}
template <class Pointer>
bool has_no_storage(const thrust::detail::normal_iterator<Pointer>& iterator) {
  return thrust::raw_pointer_cast(iterator.base()) == nullptr;
}
#ifdef __GLIBCXX__
template <class T, class... Vector>
bool has_no_storage(const __gnu_cxx::__normal_iterator<T*, std::vector<Vector...>>& iterator) {
  return iterator.base() == nullptr;
}
#endif

// How many of the `count` elements at `first` lie within their vector. Reports the range if that is not all.
template <class Iterator>
Index admitted(Role role, const Iterator& first, Index count) {
  const Index room = checked::has_no_storage(first) ? 0 : Call::length(Reaching<Iterator>::of(first).end);
  if (count <= room) return count;
  __warpsan_call_overrun(static_cast<unsigned>(role), static_cast<long long>(count - 1), static_cast<long long>(room));
  return room;
}

}  // namespace checked
THRUST_NAMESPACE_END
