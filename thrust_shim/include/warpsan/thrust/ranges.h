// The user's ranges and functors as device code uses them: always under their role's tag.
//
// A source has read(i). A sink has write(i, position, value). Scratch memory is both.
#pragma once

#include <thrust/pair.h>
#include <warpsan/thrust/elements.h>
#include <warpsan/thrust/entry.h>
#include <warpsan/thrust/functors.h>
#include <warpsan/thrust/reach.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

// Applies `action` to each object in memory that an element of type Element refers to.
template <class Element, class = void>
struct Referents {
  template <class Action>
  __device__ static void visit(Element& element, Action action) {
    if constexpr (std::is_reference<Element>::value) action(element);
  }
};
template <template <class...> class Zipped, class... Members>
struct Referents<Zipped<Members...>, std::enable_if_t<is_tuple_of_references<Zipped<Members...>>>> {
  template <class Tuple, class Action>
  __device__ static void visit(Tuple& tuple, Action action) {
    visit_members(tuple, action, std::index_sequence_for<Members...>());
  }

 private:
  template <class Tuple, class Action, std::size_t... Indices>
  __device__ static void visit_members(Tuple& tuple, Action action, std::index_sequence<Indices...>) {
    (visit_member<Members, Indices>(tuple, action), ...);
  }
  template <class Member, std::size_t kIndex, class Tuple, class Action>
  __device__ static void visit_member(Tuple& tuple, Action action) {
    if constexpr (std::is_reference<Member>::value || is_tuple_of_references<Member>) {
      Referents<Member>::visit(thrust::get<kIndex>(tuple), action);
    } else if constexpr (is_wrapped<Member>) {
      action(thrust::raw_reference_cast(thrust::get<kIndex>(tuple)));
    }
  }
};

// Reads an object without using its value.
struct ReadAndDrop {
  template <class T>
  __device__ void operator()(T& object) const {
    char dropped[sizeof(T)];
    __builtin_memcpy(dropped, const_cast<const std::remove_cv_t<T>*>(__builtin_addressof(object)), sizeof(T));
  }
};

template <class Iterator>
constexpr bool points_to_numbers = false;
template <class T>
constexpr bool points_to_numbers<T*> = std::is_arithmetic<T>::value && !std::is_volatile<T>::value;

template <class Iterator>
struct Range {
  Iterator first;
  Role role;
  Reach reach;
  bool is_checked_ahead = false;

  // Checks at once the accesses that this thread is sure to make: to each element from `begin` up to `end`, at
  // consecutive positions. That is many times faster, and keeps their shadow small. It fails at anything doubtful, and
  // each access then has its own check.
  __device__ bool check_ahead(Index begin, Index end, Index position, ::warpsan::ElementAccess how) {
#ifdef __CUDA__
    constexpr Index kFewElements = 1024;
    if constexpr (points_to_numbers<Iterator>) {
      if (end - begin < kFewElements || static_cast<long long>(begin) < reach.lowest ||
          static_cast<long long>(end) > reach.end)
        return false;
      tag(role, position);
      is_checked_ahead = __warpsan_check_elements(first + begin, end - begin, sizeof *first, how);
    }
#endif
    return is_checked_ahead;
  }

  // The element, with plain references in place of Thrust's wrappers.
  __device__ decltype(auto) at(Index i, Index position) {
    tag(role, position);
    const auto offset = static_cast<std::ptrdiff_t>(i);
#ifdef __CUDA__
    if (offset < reach.lowest || offset >= reach.end)
      __warpsan_overrun(offset, offset < reach.lowest ? reach.lowest : reach.end);
#endif
    if constexpr (holds_wrapped<std::decay_t<decltype(first[offset])>>) {
      auto wrapped = first[offset];
      return thrust::raw_reference_cast(wrapped);
    } else {
      return first[offset];
    }
  }

  __device__ ValueOf<Iterator> read(Index i, Index position) {
    if constexpr (points_to_numbers<Iterator>) {
      if (is_checked_ahead) return Scratch<ValueOf<Iterator>>{const_cast<ValueOf<Iterator>*>(first)}[i];
    }
    ValueOf<Iterator> value = at(i, position);
    return value;
  }
  __device__ auto read(Index i) { return read(i, i); }

  // The element for a functor, which may keep its address or change it. It counts as read whatever the functor does.
  __device__ decltype(auto) argument(Index i) {
    decltype(auto) element = at(i, i);
    Referents<decltype(element)>::visit(element, ReadAndDrop());
    return static_cast<decltype(element)>(element);
  }

  template <class From>
  __device__ void write(Index i, Index position, From&& value) {
    if constexpr (points_to_numbers<Iterator> && std::is_arithmetic<std::decay_t<From>>::value) {
      if (is_checked_ahead) {
        Scratch<ValueOf<Iterator>>{first}[i] = value;
        return;
      }
    }
    at(i, position) = static_cast<From&&>(value);
  }
};

template <class Iterator>
auto range(Role role, Iterator first) {
  if constexpr (is_contiguous<Iterator>) {
    runtime::note_start(role, checked::unwrapped(first), sizeof(ValueOf<Iterator>));
  } else {
    runtime::note_iterator(role, __PRETTY_FUNCTION__);
  }
  return Range<decltype(checked::unwrapped(first))>{checked::unwrapped(first), role, Reaching<Iterator>::of(first)};
}

// An output whose elements are constructed, not assigned.
template <class Elements>
struct Unconstructed {
  Elements elements;

  template <class From>
  __device__ void write(Index i, Index position, From& value) {
    decltype(auto) element = elements.at(i, position);
    if constexpr (std::is_reference<decltype(element)>::value) {
      ::new (static_cast<void*>(__builtin_addressof(element))) std::decay_t<decltype(element)>(value);
    } else {
      element = value;
    }
  }
};

template <class Iterator>
auto unconstructed(Iterator first) {
  auto elements = checked::range(Role::output, first);
  if constexpr (std::is_scalar<ValueOf<Iterator>>::value) {
    return elements;
  } else {
    return Unconstructed<decltype(elements)>{elements};
  }
}

template <class Elements>
constexpr bool holds_plain_numbers = false;
template <class Iterator>
constexpr bool holds_plain_numbers<Range<Iterator>> = points_to_numbers<Iterator>;

// The element for a Function. If a copy will do, the element is read and checked once, and not again by the functor.
template <class Function, class Elements>
__device__ decltype(auto) argument_for(Elements& elements, Index i) {
  if constexpr (holds_plain_numbers<Elements> && takes_numbers_by_value<Function>) {
    return elements.read(i);
  } else {
    return elements.argument(i);
  }
}

// The source function(range[i]).
template <class Elements, class Function>
struct Mapped {
  Elements elements;
  Function function;
  Role role;

  __device__ auto read(Index i) {
    decltype(auto) element = checked::argument_for<Function>(elements, i);
    tag(role, i);
    return function(static_cast<Passed<decltype(element)>>(element));
  }
};

template <class Elements, class Function>
Mapped<Elements, Function> mapped(Elements elements, Function function, Role role = Role::function) {
  return {elements, function, role};
}

// The source function(left[i], right[i]).
template <class Left, class Right, class Function>
struct Paired {
  Left left;
  Right right;
  Function function;

  __device__ auto read(Index i) {
    decltype(auto) a = checked::argument_for<Function>(left, i);
    decltype(auto) b = checked::argument_for<Function>(right, i);
    tag(Role::function, i);
    return function(static_cast<Passed<decltype(a)>>(a), static_cast<Passed<decltype(b)>>(b));
  }
};

template <class First, class Second, class Function>
auto paired(First first, Second second, Function function) {
  auto left = checked::range(Role::input, first);
  auto right = checked::range(Role::second_input, second);
  return Paired<decltype(left), decltype(right), Function>{left, right, function};
}

// The source predicate(range[i]).
template <class Iterator, class Predicate>
auto tested(Role role, Iterator first, Predicate predicate) {
  return checked::mapped(checked::range(role, first), predicate, Role::predicate);
}

template <class T>
struct Constant {
  T value;

  __device__ const T& read(Index) const { return value; }
};

template <class T>
struct EqualTo {
  T value;

  template <class Element>
  __host__ __device__ bool operator()(const Element& element) const {
    return element == value;
  }
};

template <class T>
constexpr bool takes_numbers_by_value<EqualTo<T>> = std::is_arithmetic<T>::value;

template <class Source>
struct SourceValue {
  using type = std::decay_t<decltype(std::declval<Source&>().read(0))>;
};

// Checks ahead what a source reads from `begin` up to `end`, as far as it can. Returns whether reading it now makes no
// access that is still to be checked.
template <class Source>
__device__ bool read_ahead(Source& /*source*/, Index /*begin*/, Index /*end*/) {
  return is_scratch<Source>;
}
template <class T>
__device__ bool read_ahead(Constant<T>& /*source*/, Index /*begin*/, Index /*end*/) {
  return true;
}
template <class Iterator>
__device__ bool read_ahead(Range<Iterator>& source, Index begin, Index end) {
  return source.check_ahead(begin, end, begin, ::warpsan::ElementAccess::read);
}
template <class Elements, class Function>
__device__ bool read_ahead(Mapped<Elements, Function>& source, Index begin, Index end) {
  if constexpr (holds_plain_numbers<Elements> && takes_numbers_by_value<Function>)
    return checked::read_ahead(source.elements, begin, end) && is_standard_arithmetic<Function>;
  return false;
}
template <class Left, class Right, class Function>
__device__ bool read_ahead(Paired<Left, Right, Function>& source, Index begin, Index end) {
  if constexpr (holds_plain_numbers<Left> && holds_plain_numbers<Right> && takes_numbers_by_value<Function>) {
    return checked::read_ahead(source.left, begin, end) && checked::read_ahead(source.right, begin, end) &&
           is_standard_arithmetic<Function>;
  }
  return false;
}

// A body whose items from `first` up to `last` read a source at consecutive positions: each from start(first) up to
// start(last), or none if that is the same.
template <class Source, class Start, class Body>
struct Reading {
  Source source;
  Start start;
  Body body;

  __device__ void prepare(Index first, Index last) { checked::read_ahead(source, start(first), start(last)); }
  __device__ void operator()(Index item) { body(source, item); }
};

template <class Source, class Start, class Body>
Reading<Source, Start, Body> reading(Source source, Start start, Body body) {
  return {source, start, body};
}

struct SamePosition {
  __device__ Index operator()(Index item) const { return item; }
};

template <class Source, class Sink>
struct Transfer {
  Source source;
  Sink sink;
  Scratch<Index> order;
  Index count, first_position;

  __device__ void prepare(Index first, Index last) {
    const bool has_read_all = order.data == nullptr ? checked::read_ahead(source, first, last) : is_scratch<Source>;
    // A read that is still to come must not take an element for defined because it is about to be written.
    using ::warpsan::ElementAccess;
    if constexpr (holds_plain_numbers<Sink> && std::is_arithmetic<typename SourceValue<Source>::type>::value)
      sink.check_ahead(first, last, first_position + first,
                       has_read_all ? ElementAccess::write : ElementAccess::overwrite);
  }

  __device__ void operator()(Index k) {
    // The checks between two reads leave the processor no room to overlap their cache misses by itself.
    if constexpr (is_scratch<Source>) {
      constexpr Index kAhead = 16;
      if (order.data != nullptr && k + kAhead < count) __builtin_prefetch(source.address(order[k + kAhead]));
    }
    auto&& value = source.read(order.data != nullptr ? order[k] : k);
    sink.write(k, first_position + k, value);
  }
};

// Writes source[order[k]] to sink[k], or source[k] without an order. The sink's positions start at `first_position`.
template <class Source, class Sink>
void transfer(Call& call, Index count, Source source, Sink sink, Scratch<Index> order = {}, Index first_position = 0) {
  call.each(count, Transfer<Source, Sink>{source, sink, order, count, first_position});
}

// Writes source[i] to sink[i] where condition[i] holds, and reads the source only there.
template <class Condition, class Source, class Sink>
void transfer_if(Call& call, Index count, Condition condition, Source source, Sink sink) {
  call.each(count, [=] __device__(Index i) mutable {
    if (!condition.read(i)) return;
    auto&& value = source.read(i);
    sink.write(i, i, value);
  });
}

template <class Iterator>
Scratch<ValueOf<Iterator>> load(Call& call, Index count, Role role, Iterator first, Scratch<Index> order = {}) {
  const auto copy = call.scratch<ValueOf<Iterator>>(count);
  checked::transfer(call, count, checked::range(role, first), copy, order);
  return copy;
}

// Every position of an input counts as read, even one whose value reaches no output.
template <class Iterator>
void read_and_drop(Call& call, Index count, Role role, Iterator first) {
  call.each(count, [elements = checked::range(role, first)] __device__(Index i) mutable { elements.argument(i); });
}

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
template <class In, class Function>
void visit_elements(Call& call, Index count, In first, Function function) {
  call.each(count, [function, elements = checked::range(Role::input, first)] __device__(Index i) mutable {
    decltype(auto) element = elements.at(i, i);
    Referents<decltype(element)>::visit(element, Claim());
    tag(Role::function, i);
    function(static_cast<Passed<decltype(element)>>(element));
  });
}

// Writes an object's bytes back without using them.
struct Rewrite {
  template <class T>
  __device__ void operator()(T& object) const {
    void* bytes = const_cast<std::remove_cv_t<T>*>(__builtin_addressof(object));
    __builtin_memmove(bytes, bytes, sizeof(T));
  }
};

// An algorithm that compacts in place may write its whole range, so the part past the new end counts as written too.
template <class Iterator>
void rewrite(Call& call, Index begin, Index end, Role role, Iterator first) {
  call.each(end - begin, [begin, elements = checked::range(role, first)] __device__(Index k) mutable {
    decltype(auto) element = elements.at(begin + k, begin + k);
    Referents<decltype(element)>::visit(element, Rewrite());
  });
}

template <class Condition>
Scratch<bool> flags_of(Call& call, Index count, Condition condition) {
  const auto flags = call.scratch<bool>(count);
  const auto flag = [=] __device__(Condition & source, Index i) {
    if (source.read(i)) flags[i] = true;
  };
  call.each(count, checked::reading(condition, SamePosition(), flag));
  return flags;
}

// Marks the first key of each run of neighbours that `joined` holds for.
template <class Key, class Predicate>
Scratch<bool> heads_of(Call& call, Index count, Scratch<Key> keys, Predicate joined) {
  const auto heads = call.scratch<bool>(count);
  call.each(count, [=] __device__(Index i) mutable {
    tag(Role::comparator, i);
    if (i == 0 || !joined(keys[i - 1], keys[i])) heads[i] = true;
  });
  return heads;
}

// The positions that were chosen, in order.
struct Selection {
  Scratch<Index> order;
  Index count;
};

inline Selection select(Call& call, Index count, Scratch<bool> flags, bool wanted = true) {
  const auto order = call.scratch<Index>(count);
  call.await_result();
  return {order, runtime::list_flagged(flags.data, count, wanted, order.data)};
}

// The first position whose condition is `wanted`, or `count`. Like a GPU, it looks at them all.
template <class Condition>
Index first_where(Call& call, Index count, Condition condition, bool wanted = true) {
  const auto flags = checked::flags_of(call, count, condition);
  call.await_result();
  return runtime::find_flag(flags.data, count, wanted);
}

// Copies the selected elements of a range to `result`, and returns the end of what it wrote.
template <class Source, class Out>
Out copy_selected(Call& call, Selection selection, Source source, Out result, Role role = Role::output) {
  checked::transfer(call, selection.count, source, checked::range(role, result), selection.order);
  return checked::advanced(result, selection.count);
}

// Moves the selected elements of a range to its front. What lies behind them is unspecified, so a seed changes it.
template <class Iterator>
Iterator keep_selected(Call& call, Index count, Selection selection, Role role, Iterator first) {
  const auto kept = checked::load(call, selection.count, role, first, selection.order);
  if (__warpsan_seed() == 0 || selection.count == 0) {
    checked::transfer(call, selection.count, kept, checked::range(role, first));
  } else {
    const auto order = call.scratch<Index>(count);
    runtime::fill_identity(order.data, selection.count);
    runtime::repeat_into_tail(order.data, selection.count, count);
    checked::transfer(call, count, kept, checked::range(role, first), order);
  }
  return checked::advanced(first, selection.count);
}

}  // namespace checked
THRUST_NAMESPACE_END

// Every algorithm's header brings this one, and so the checks of its calls on the host.
#include <warpsan/thrust/host_algorithms.h>
