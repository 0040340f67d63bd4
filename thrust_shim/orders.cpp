// Computes which element goes where, from flags that device code has set.
#include <warpsan/thrust/runtime.h>

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "thrust_shim/chunks.h"

namespace warpsan::thrust_shim {

void fill_identity(Index* order, Index count) { std::iota(order, order + count, Index{0}); }

Index count_set(const bool* flags, Index count) { return std::count(flags, flags + count, true); }

Index find_flag(const bool* flags, Index count, bool value) { return std::find(flags, flags + count, value) - flags; }

Index list_flagged(const bool* flags, Index count, bool value, Index* order) {
  const Chunks chunks(count);
  std::vector<Index> starts(chunks.count() + 1);
  chunks.each([&](Chunk chunk) {
    const Index length = chunk.end - chunk.begin, set = count_set(flags + chunk.begin, length);
    starts[chunk.number + 1] = value ? set : length - set;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  chunks.each([&](Chunk chunk) {
    Index* next = order + starts[chunk.number];
    const Index* end = order + starts[chunk.number + 1];
    // Every position is written, and kept only if it is wanted, because a branch on the flag is often mispredicted.
    for (Index i = chunk.begin; next != end; ++i) {
      *next = i;
      next += flags[i] == value ? 1 : 0;
    }
  });
  return starts.back();
}

void list_run_ends(const Index* starts, Index runs, Index count, Index* order) {
  for (Index run = 0; run < runs; ++run) order[run] = (run + 1 < runs ? starts[run + 1] : count) - 1;
}

void repeat_into_tail(Index* order, Index kept, Index count) {
  for (Index i = kept; i < count; ++i) order[i] = order[i - kept];
}

Index select_from_runs(SetOperation operation, const bool* heads, Index count, Index split, Index* order) {
  Index selected = 0;
  const auto take = [&](std::span<const Index> positions) {
    for (const Index position : positions) order[selected++] = position;
  };
  std::vector<Index> firsts;
  std::vector<Index> seconds;
  for (Index k = 0; k < count;) {
    firsts.clear();
    seconds.clear();
    do {
      (order[k] < split ? firsts : seconds).push_back(order[k]);
      ++k;
    } while (k < count && !heads[k]);

    // Equivalent keys pair off from the front, as in the standard library.
    const Index pairs = std::min(firsts.size(), seconds.size());
    if (operation == SetOperation::unite || operation == SetOperation::intersect) take(std::span(firsts).first(pairs));
    if (operation != SetOperation::intersect) take(std::span(firsts).subspan(pairs));
    if (operation == SetOperation::unite || operation == SetOperation::symmetric_subtract) {
      take(std::span(seconds).subspan(pairs));
    }
  }
  return selected;
}

}  // namespace warpsan::thrust_shim
