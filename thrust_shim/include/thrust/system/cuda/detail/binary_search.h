#pragma once

#include <warpsan/thrust/ordering.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

enum class Search { lower, upper, presence };

// Whether `element` lies before the place that the search is for. A comparator need only accept the order of operands
// that its search uses.
template <Search kSearch, class Compare, class Element, class Value>
__device__ bool lies_before(Compare& compare, Element& element, Value& value) {
  if constexpr (kSearch == Search::upper) {
    return !compare(value, element);
  } else {
    return static_cast<bool>(compare(element, value));
  }
}

// A range to search in and the values to search for, both in scratch memory.
template <class Element, class Value, class Compare>
struct Searches {
  Scratch<Element> elements;
  Index count;
  Scratch<Value> values;
  Index value_count;
  Compare compare;

  template <Search kSearch>
  void check(Call& call) const {
    if constexpr (std::is_same<Element, Value>::value ||
                  (orders_numbers<Element, Compare> && std::is_arithmetic<Value>::value)) {
      checked::check_ordering(call, count, count, elements, compare);
    } else {
      // The comparator may have no meaning for two elements, so they are only compared with the values sought.
      const auto sought = call.scratch<Index>(runtime::kSampleSize);
      const Index sought_count = runtime::sample_positions(value_count, sought.data);
      const auto before = call.scratch<std::uint32_t>(count);
      const auto place = [=, self = *this] __device__(Index i) mutable {
#pragma nounroll
        for (Index j = 0; j < sought_count; ++j) {
          if (checked::lies_before<kSearch>(self.compare, self.elements[i], self.values[sought[j]]))
            before[i] |= 1U << j;
        }
        before[i] |= runtime::kPlaced;
      };
      call.probe([&] { call.each(count, place, runtime::kSampleSize); });
      runtime::check_searchable(call.algorithm(), checked::values_of(elements), before.data, count,
                                checked::values_of(values), sought.data, sought_count);
    }
  }

  template <Search kSearch, class Sink>
  void run(Call& call, Sink sink) const {
    call.each(value_count, [sink, self = *this] __device__(Index v) mutable {
      tag(Role::comparator, v);
      Index low = 0;
      for (Index high = self.count; low < high;) {
        const Index middle = low + (high - low) / 2;
        if (checked::lies_before<kSearch>(self.compare, self.elements[middle], self.values[v])) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      if constexpr (kSearch == Search::presence) {
        sink.write(v, v, low < self.count && !self.compare(self.values[v], self.elements[low]));
      } else {
        sink.write(v, v, static_cast<std::ptrdiff_t>(low));
      }
    });
  }

  template <Search kSearch>
  Index answer(Call& call) const {
    const auto result = call.scratch<Index>(1);
    run<kSearch>(call, result);
    call.await_result();
    return *result.data;
  }
};

template <Search kSearch, class In, class T, class Compare>
Searches<ValueOf<In>, T, Compare> open_search(Call& call, In first, In last, const T& value, Compare compare) {
  const Index count = call.open(first, last);
  const auto values = call.scratch<T>(1);
  ::new (static_cast<void*>(values.data)) T(value);
  const Searches<ValueOf<In>, T, Compare> search{checked::load(call, count, Role::input, first), count, values, 1,
                                                 compare};
  search.template check<kSearch>(call);
  return search;
}

template <Search kSearch, class In, class T, class Compare>
Index search_one(Call& call, In first, In last, const T& value, Compare compare) {
  return checked::open_search<kSearch>(call, first, last, value, compare).template answer<kSearch>(call);
}

template <Search kSearch, class In, class Values, class Out, class Compare>
Out search_many(Call& call, In first, In last, Values values_first, Values values_last, Out result, Compare compare) {
  const Index count = call.length(first, last);
  const Index value_count = call.length(values_first, values_last);
  call.open(count + value_count);
  if (value_count == 0) return result;
  const Searches<ValueOf<In>, ValueOf<Values>, Compare> searches{
      checked::load(call, count, Role::input, first), count,
      checked::load(call, value_count, Role::values, values_first), value_count, compare};
  searches.template check<kSearch>(call);
  searches.template run<kSearch>(call, checked::range(Role::output, result));
  return checked::advanced(result, value_count);
}

template <class In, class T, class Compare = thrust::less<void>>
In lower_bound(Call& call, In first, In last, T value, Compare compare = {}) {
  return checked::advanced(first, checked::search_one<Search::lower>(call, first, last, value, compare));
}

template <class In, class T, class Compare = thrust::less<void>>
In upper_bound(Call& call, In first, In last, T value, Compare compare = {}) {
  return checked::advanced(first, checked::search_one<Search::upper>(call, first, last, value, compare));
}

template <class In, class T, class Compare = thrust::less<void>>
bool binary_search(Call& call, In first, In last, T value, Compare compare = {}) {
  return checked::search_one<Search::presence>(call, first, last, value, compare) != 0;
}

template <class In, class T, class Compare = thrust::less<void>>
thrust::pair<In, In> equal_range(Call& call, In first, In last, T value, Compare compare = {}) {
  const auto search = checked::open_search<Search::lower>(call, first, last, value, compare);
  return {checked::advanced(first, search.template answer<Search::lower>(call)),
          checked::advanced(first, search.template answer<Search::upper>(call))};
}

template <class In, class Values, class Out, class Compare = thrust::less<void>>
Out lower_bound(Call& call, In first, In last, Values values_first, Values values_last, Out result,
                Compare compare = {}) {
  return checked::search_many<Search::lower>(call, first, last, values_first, values_last, result, compare);
}

template <class In, class Values, class Out, class Compare = thrust::less<void>>
Out upper_bound(Call& call, In first, In last, Values values_first, Values values_last, Out result,
                Compare compare = {}) {
  return checked::search_many<Search::upper>(call, first, last, values_first, values_last, result, compare);
}

template <class In, class Values, class Out, class Compare = thrust::less<void>>
Out binary_search(Call& call, In first, In last, Values values_first, Values values_last, Out result,
                  Compare compare = {}) {
  return checked::search_many<Search::presence>(call, first, last, values_first, values_last, result, compare);
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(lower_bound)
WARPSAN_THRUST_ALGORITHM(upper_bound)
WARPSAN_THRUST_ALGORITHM(binary_search)
WARPSAN_THRUST_ALGORITHM(equal_range)
THRUST_NAMESPACE_END

// Programs rely on what the real header brings with it.
#include <thrust/memory.h>
