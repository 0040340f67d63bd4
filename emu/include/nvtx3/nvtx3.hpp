// NVTX's C++ interface. No profiler is attached, so ranges and marks record nothing.
#pragma once

#include <nvtx3/nvToolsExt.h>

namespace nvtx3 {
inline namespace v1 {

// Stands for each of the things that describe a range, whatever it is made from.
struct event_attributes {
  template <class... Parts>
  constexpr event_attributes(const Parts&...) {}
  template <class Description>
  static const event_attributes& get() {
    static const event_attributes instance;
    return instance;
  }
};
using argb = event_attributes;
using category = event_attributes;
using color = event_attributes;
using message = event_attributes;
using named_category = event_attributes;
using payload = event_attributes;
using registered_string = event_attributes;
using rgb = event_attributes;
template <class Domain = void>
using named_category_in = event_attributes;
template <class Domain = void>
using registered_string_in = event_attributes;

struct domain {
  struct global {};
};

template <class Domain = domain::global>
struct __attribute__((unused)) scoped_range_in {
  template <class... Parts>
  constexpr scoped_range_in(const Parts&...) {}
};
template <class Domain = domain::global>
using unique_range_in = scoped_range_in<Domain>;
using scoped_range = scoped_range_in<>;
using unique_range = scoped_range;

struct range_handle {};

template <class Domain = domain::global, class... Parts>
void mark_in(const Parts&...) {}
template <class... Parts>
void mark(const Parts&...) {}
template <class... Parts>
range_handle start_range(const Parts&...) {
  return {};
}
inline void end_range(range_handle) {}

}  // namespace v1
}  // namespace nvtx3

#define NVTX3_FUNC_RANGE()
#define NVTX3_FUNC_RANGE_IN(domain)
