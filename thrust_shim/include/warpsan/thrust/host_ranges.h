// The ranges and functors of a call on the host, as its footprint sees them.
#pragma once

#include <thrust/functional.h>
#include <thrust/iterator/iterator_traits.h>
#include <warpsan/thrust/elements.h>
#include <warpsan/thrust/functors.h>
#include <warpsan/thrust/host_runtime.h>
#include <warpsan/thrust/reach.h>

THRUST_NAMESPACE_BEGIN
namespace checked::host {

using runtime::HostCall;

// Calls a function as watched code.
template <class Function, class... Arguments>
decltype(auto) call_watched(Function& function, Arguments&&... arguments) {
  __warpsan_watch_caller();
  return function(static_cast<Arguments&&>(arguments)...);
}

template <class Iterator>
decltype(auto) dereference(Iterator& iterator) {
  __warpsan_watch_caller();
  return *iterator;
}

template <class Iterator>
ValueOf<Iterator> value_at(Iterator first, Index i) {
  __warpsan_watch_caller();
  return *(first + static_cast<std::ptrdiff_t>(i));
}

template <class Work>
bool rehearse(HostCall& call, Work work) {
  return runtime::rehearse(call, runtime::Callback<>(&work));
}

// Whether an iterator is the host's, and can go to any position without passing those before it.
template <class Iterator, class = void>
constexpr bool is_traceable = false;
template <class Iterator>
constexpr bool is_traceable<Iterator, std::void_t<typename TraitsOf<Iterator>::iterator_category,
                                                  decltype(std::declval<Iterator&>() + std::ptrdiff_t{1}),
                                                  decltype(std::declval<Iterator&>() - std::declval<Iterator&>())>> =
    std::is_convertible<typename thrust::iterator_traversal<Iterator>::type,
                        thrust::random_access_traversal_tag>::value &&
    (std::is_convertible<typename thrust::iterator_system<Iterator>::type, thrust::host_system_tag>::value ||
     std::is_same<typename thrust::iterator_system<Iterator>::type, thrust::any_system_tag>::value);

// Applies `action` to each object in memory that an element refers to. An lvalue refers to itself.
template <class Element, class Action>
void for_each_referent(Element&& element, const Action& action);

template <template <class...> class Zipped, class... Members, class Action, std::size_t... kIndices>
void for_each_member(const Zipped<Members...>& zipped, const Action& action,
                     std::index_sequence<kIndices...> /*indices*/) {
  const auto visit = [&](auto index, auto* declared) {
    using Member = typename std::remove_pointer_t<decltype(declared)>::type;
    if constexpr (std::is_lvalue_reference<Member>::value || is_tuple_of_references<Member>)
      host::for_each_referent(thrust::get<decltype(index)::value>(zipped), action);
  };
  (visit(std::integral_constant<std::size_t, kIndices>(), static_cast<std::enable_if<true, Members>*>(nullptr)), ...);
}

template <template <class...> class Zipped, class... Members, class Action>
void for_each_member(const Zipped<Members...>& zipped, const Action& action) {
  host::for_each_member(zipped, action, std::index_sequence_for<Members...>());
}

template <class Element, class Action>
void for_each_referent(Element&& element, const Action& action) {
  using Plain = std::remove_cv_t<std::remove_reference_t<Element>>;
  if constexpr (is_tuple_of_references<Plain>) {
    host::for_each_member(element, action);
  } else if constexpr (std::is_lvalue_reference<Element>::value && std::is_object<Plain>::value) {
    if constexpr (!std::is_empty<Plain>::value) action(__builtin_addressof(element), sizeof(Plain));
  }
}

// How many of the first `count` elements lie within their vector. Reports the range if that is not all.
template <class Iterator>
Index within_vector(HostCall& call, Role role, const Iterator& first, Index count) {
  const Index room = checked::has_no_storage(first) ? 0 : Call::length(Reaching<Iterator>::of(first).end);
  if (count <= room) return count;
  runtime::note_overrun(call, role, static_cast<long long>(count - 1), static_cast<long long>(room));
  return room;
}

// Whether an element counts as accessed, or only what leads to it does.
enum class Depth : bool { path, element };

// Adds to the footprint the elements at offset_of(i), for each i below `count` for which that gives one.
template <class Iterator, class OffsetOf>
void trace_at(HostCall& call, Role role, const Iterator& first, Index count, Depth depth, Index first_position,
              const OffsetOf& offset_of) {
  runtime::note_host_iterator(call, role, __PRETTY_FUNCTION__);
  const Reach reach = Reaching<Iterator>::of(first);
  std::optional<std::ptrdiff_t> outside;
  host::rehearse(call, [&] {
    for (Index i = 0; i < count && !outside; ++i) {
      const std::optional<std::ptrdiff_t> offset = offset_of(i);
      if (!offset) continue;
      if (*offset < reach.lowest || *offset >= reach.end) outside = offset;
      if (outside || !runtime::read_as(call, role, first_position + i)) return;
      auto iterator = first + *offset;
      host::for_each_referent(host::dereference(iterator), [&](const volatile void* address, std::size_t bytes) {
        // Some iterators hand out a member of their own.
        const auto distance = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(&iterator);
        if (depth == Depth::element && distance >= sizeof iterator)
          runtime::add_elements(call, role, first_position + i, address, bytes, 1);
      });
      runtime::stop_reading(call);
    }
  });
  if (outside) runtime::note_overrun(call, role, *outside, *outside < reach.lowest ? reach.lowest : reach.end);
}

// Adds the first `count` elements of a range to the footprint. Returns whether they lie within their vector.
template <class Iterator>
bool trace(HostCall& call, Role role, const Iterator& first, Index count, Depth depth, Index first_position) {
  if constexpr (is_traceable<Iterator>) {
    const Index room = host::within_vector(call, role, first, count);
    if constexpr (is_contiguous<Iterator>) {
      if (room > 0 && depth == Depth::element)
        runtime::add_elements(call, role, first_position, checked::unwrapped(first), sizeof(ValueOf<Iterator>), room);
    } else if (runtime::algorithm_of(call).written_roles != 0) {
      host::trace_at(call, role, first, room, depth, first_position,
                     [](Index i) { return std::optional<std::ptrdiff_t>(i); });
    }
    return room == count;
  }
  return true;
}

// A functor whose own accesses join the footprint.
template <class Function>
struct Watched {
  mutable Function function;
  HostCall* call;  // null if the call is not checked
  Role role;
  Index first_position, end_position;
  bool counts_arguments;  // what it does through its arguments is its own access, and not the algorithm's

  template <class... Arguments>
  auto operator()(Arguments&&... arguments) const -> decltype(function(static_cast<Arguments&&>(arguments)...)) {
    const Entered entered(*this);
    if (call != nullptr && !counts_arguments) {
      const auto add = [&](const volatile void* address, std::size_t bytes) {
        runtime::add_argument(*call, address, bytes);
      };
      (host::for_each_referent(arguments, add), ...);
    }
    return host::call_watched(function, static_cast<Arguments&&>(arguments)...);
  }

 private:
  struct Entered {
    explicit Entered(const Watched& watched) : call(watched.call) {
      if (call != nullptr) runtime::enter_functor(*call, watched.role, watched.first_position, watched.end_position);
    }
    Entered(const Entered&) = delete;
    Entered& operator=(const Entered&) = delete;
    ~Entered() {
      if (call != nullptr) runtime::leave_functor(*call);
    }

    HostCall* call;
  };
};

// Function objects such as less<T> and placeholder expressions touch nothing of their own, and Thrust picks its faster
// paths by their types. The code behind a pointer to a function is not watched.
template <class Function>
constexpr bool is_worth_watching = std::is_class<Function>::value && std::is_copy_constructible<Function>::value;
template <template <class> class Template, class T>
constexpr bool is_worth_watching<Template<T>> =
    !std::is_empty<Template<T>>::value && std::is_copy_constructible<Template<T>>::value &&
    !std::is_same<Template<T>, thrust::detail::functional::actor<T>>::value;

}  // namespace checked::host
THRUST_NAMESPACE_END
