// Where the segments of a call begin and end. Each of these has read(s), which gives a runtime::Segment.
#pragma once

#include <warpsan/cub/call.h>

CUB_NAMESPACE_BEGIN
namespace warpsan_checked {

template <class Begins, class Ends>
struct SegmentsAtOffsets {
  Begins begins;
  Ends ends;

  __device__ runtime::Segment read(Index s) {
    return {static_cast<long long>(begins.read(s)), static_cast<long long>(ends.read(s))};
  }
};

template <class Begins, class Ends>
auto segments_at(Begins begins, Ends ends) {
  auto left = checked::range(Role::begin_offsets, begins);
  auto right = checked::range(Role::end_offsets, ends);
  return SegmentsAtOffsets<decltype(left), decltype(right)>{left, right};
}

struct SegmentsOfSize {
  long long size;

  __device__ runtime::Segment read(Index s) const {
    const long long begin = static_cast<long long>(s) * size;
    return {begin, begin + size};
  }
};

}  // namespace warpsan_checked
CUB_NAMESPACE_END
