// cub::DeviceFor.
#pragma once

#include <warpsan/cub/extents.h>

#if CUB_VERSION >= 300100
#include <cuda/std/mdspan>
#endif

CUB_NAMESPACE_BEGIN
namespace warpsan_checked {

template <class Count, class Function>
void bulk(Call& call, Count size, Function function) {
  call.each(call.open(size), [=] __device__(Index i) mutable {
    checked::tag(Role::function, i);
    static_cast<void>(function(static_cast<Count>(i)));
  });
}

// The function may get a copy of the element, so that counts as read.
template <class In, class Function>
void for_each_copy_n(Call& call, In first, long long size, Function function) {
  const Index count = call.open(size);
  call.each(count, [function, elements = checked::range(Role::input, first)] __device__(Index i) mutable {
    decltype(auto) element = elements.argument(i);
    checked::tag(Role::function, i);
    static_cast<void>(function(static_cast<checked::Passed<decltype(element)>>(element)));
  });
}

template <class In, class Function>
void for_each_n(Call& call, In first, long long size, Function function) {
  checked::visit_elements(call, call.open(size), first, function);
}

template <class Extents, class Function>
void for_each_in(Call& call, const Extents& extents, Fastest fastest, Function function) {
  call.each(call.open(warpsan_checked::size_of(extents)), [=] __device__(Index i) mutable {
    warpsan_checked::at_coordinates(extents, fastest, i, [&](auto... coordinates) {
      checked::tag(Role::function, i);
      function(static_cast<typename Extents::index_type>(i), coordinates...);
    });
  });
}

template <class Mapping>
constexpr Fastest fastest_of() {
#if CUB_VERSION >= 300100
  if (std::is_same<typename Mapping::layout_type, ::cuda::std::layout_left>::value) return Fastest::first;
#endif
  return Fastest::last;
}

// Each has an overload with storage, which it does not use, and one without.
#define WARPSAN_CUB_FOR(Name, Types, parameters, names, work)                                                     \
  template <WARPSAN_CUB_LIST Types, class Function>                                                               \
  WARPSAN_CUB_FUNCTION Name(WARPSAN_CUB_STORAGE, WARPSAN_CUB_LIST parameters, Function function,                  \
                            cudaStream_t stream = nullptr) {                                                      \
    if (storage == nullptr) return Plain::Name(storage, bytes, WARPSAN_CUB_LIST names, function, stream);         \
    return Name(WARPSAN_CUB_LIST names, function, stream);                                                        \
  }                                                                                                               \
  template <WARPSAN_CUB_LIST Types, class Function>                                                               \
  WARPSAN_CUB_FUNCTION Name(WARPSAN_CUB_LIST parameters, Function function, cudaStream_t environment = nullptr) { \
    WARPSAN_CUB_CALL_IN_ENVIRONMENT(DeviceFor, Name, work, WARPSAN_CUB_LIST names, function);                     \
  }

template <class Plain>
struct CheckedDeviceFor : Plain {
  WARPSAN_CUB_FOR(Bulk, (class Count), (Count count), (count), bulk(call, count, function))
  WARPSAN_CUB_FOR(ForEachN, (class In, class Count), (In first, Count count), (first, count),
                  for_each_n(call, first, count, function))
  WARPSAN_CUB_FOR(ForEach, (class In), (In first, In last), (first, last),
                  for_each_n(call, first, call.length(first, last), function))
  WARPSAN_CUB_FOR(ForEachCopyN, (class In, class Count), (In first, Count count), (first, count),
                  for_each_copy_n(call, first, count, function))
  WARPSAN_CUB_FOR(ForEachCopy, (class In), (In first, In last), (first, last),
                  for_each_copy_n(call, first, call.length(first, last), function))
  WARPSAN_CUB_FOR(ForEachInExtents, (class Extents), (const Extents& extents), (extents),
                  for_each_in(call, extents, Fastest::last, function))
  WARPSAN_CUB_FOR(ForEachInLayout, (class Mapping), (const Mapping& mapping), (mapping),
                  for_each_in(call, mapping.extents(), fastest_of<Mapping>(), function))
};

#undef WARPSAN_CUB_FOR

}  // namespace warpsan_checked
CUB_NAMESPACE_END
