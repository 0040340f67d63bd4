#include <fmt/core.h>
#include <warpsan/cub/runtime.h>

#include <algorithm>

#include "emu/core/events/hooks.h"
#include "emu/core/memory/modules.h"
#include "emu/support/strings.h"
#include "thrust_shim/precondition.h"

namespace warpsan::thrust_shim {

void note_short_storage(const Algorithm& algorithm, std::size_t given, std::size_t needed) {
  if (emu::call_result_is_used()) return;
  emu::hooks::on_unread_error(
      algorithm.contract.algorithm, "cudaErrorInvalidValue",
      fmt::format("temp_storage_bytes is {}, and these arguments need {} of temporary storage, so the call did "
                  "nothing. The same call with a null d_temp_storage gives the size.",
                  given, counted(needed, "byte")),
      emu::hooks::Loss::call, emu::current_call_site());
}

Index fit_segments(const Algorithm& algorithm, Segment* segments, Index count, Index item_count) {
  const auto limit = static_cast<long long>(item_count);
  Index total = 0;
  bool is_reported = false;
  for (Index s = 0; s < count; ++s) {
    Segment& segment = segments[s];
    if (segment.begin >= segment.end) continue;
    if ((segment.begin < 0 || segment.end > limit) && !std::exchange(is_reported, true)) {
      report_precondition(
          algorithm, segment.begin < 0 ? Role::begin_offsets : Role::end_offsets, "leads outside the items",
          "that every segment lies within the first num_items items",
          fmt::format("segment {} runs from {} up to {}, and num_items is {}.", s, segment.begin, segment.end, limit),
          "let num_items count the items between segments too. For consecutive segments, there is one offset more "
          "than there are segments.");
    }
    segment = {std::clamp(segment.begin, 0LL, limit), std::clamp(segment.end, 0LL, limit)};
    total += segment.end - segment.begin;
  }
  return total;
}

void list_segments(const Segment* segments, Index count, Index* items, Index* owners) {
  for (Index s = 0; s < count; ++s) {
    for (long long item = segments[s].begin; item < segments[s].end; ++item) {
      *items++ = item;
      *owners++ = s;
    }
  }
}

void check_row_stride(const Algorithm& algorithm, std::size_t stride_bytes, std::size_t sample_bytes) {
  if (stride_bytes % sample_bytes == 0) return;
  report_precondition(
      algorithm, Role::input, "has rows that start inside a sample",
      "that row_stride_bytes is a multiple of a sample's size",
      fmt::format("row_stride_bytes is {}, and a sample has {}.", stride_bytes, counted(sample_bytes, "byte")),
      "give the stride in bytes, not in samples.");
}

void check_equal_extents(const Algorithm& algorithm, Index dimension, Index input, Index output) {
  if (input == output) return;
  report_precondition(algorithm, Role::output, "has another shape than mdspan_in", "that both have the same extents",
                      fmt::format("in dimension {}, mdspan_in has {} and mdspan_out has {}.", dimension, input, output),
                      "copy to a submdspan of the right shape.");
}

}  // namespace warpsan::thrust_shim
