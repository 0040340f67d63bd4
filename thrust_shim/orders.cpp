// Computes which element goes where, from flags that device code has set.
#include <warpsan/thrust/runtime.h>

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace warpsan::thrust_shim {

void fill_identity(Index* order, Index count) { std::iota(order, order + count, Index{0}); }

Index count_set(const bool* flags, Index count) { return std::count(flags, flags + count, true); }

Index find_flag(const bool* flags, Index count, bool value) { return std::find(flags, flags + count, value) - flags; }

Index split_by_flag(const bool* flags, Index count, bool value, Index* order) {
  const Index chosen = std::count(flags, flags + count, value);
  Index front = 0;
  Index back = chosen;
  for (Index i = 0; i < count; ++i) order[flags[i] == value ? front++ : back++] = i;
  return chosen;
}

void list_run_ends(const bool* heads, Index count, Index* order) {
  for (Index i = 0; i < count; ++i) {
    if (i + 1 == count || heads[i + 1]) *order++ = i;
  }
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
