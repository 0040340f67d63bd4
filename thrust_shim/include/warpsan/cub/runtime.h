// The steps of CUB's calls that depend on no user type; see <warpsan/thrust/runtime.h>.
#pragma once

#include <warpsan/thrust/runtime.h>

namespace warpsan::thrust_shim {

// Warns that a call has failed for lack of temporary storage, unless the program looks at its result.
void note_short_storage(const Algorithm& algorithm, std::size_t given, std::size_t needed);

// The items of a segment are those from `begin` up to `end`. It has none unless that is the greater.
struct Segment {
  long long begin, end;
};

// Reports segments that are not among the first `item_count` items, and cuts them to fit. Returns how many items they
// have in all.
Index fit_segments(const Algorithm& algorithm, Segment* segments, Index count, Index item_count);
// Lists the items of one segment after those of another, and for each the number of its segment.
void list_segments(const Segment* segments, Index count, Index* items, Index* owners);

// These report a broken precondition.
void check_row_stride(const Algorithm& algorithm, std::size_t stride_bytes, std::size_t sample_bytes);
void check_equal_extents(const Algorithm& algorithm, Index dimension, Index input, Index output);

}  // namespace warpsan::thrust_shim
