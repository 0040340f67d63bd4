// What the back end tells the detector about a call's ranges, beyond their accesses.
#include "thrust_shim/ranges.h"

#include <fmt/core.h>
#include <warpsan/thrust/runtime.h>

#include "detectors/contracts/containers.h"
#include "detectors/contracts/preconditions.h"
#include "detectors/contracts/ranges.h"
#include "detectors/findings/vector_names.h"
#include "emu/core/memory/modules.h"

namespace warpsan::thrust_shim {

void note_iterator(Role role, const char* iterator_type) {
  if (has_indices(iterator_type)) detect::note_indirect_range(static_cast<unsigned>(role));
}

SourcePlace place_of_call() { return {emu::current_call_site()}; }

void name_vector(const void* storage, std::size_t capacity_bytes, SourcePlace constructed_at) {
  detect::note_vector(storage, capacity_bytes, static_cast<const emu::Site*>(constructed_at.site));
}

Index checked_distance(const Algorithm& algorithm, RangeEnd first, RangeEnd last, long long distance) {
  const auto* from = const_cast<const void*>(first.element);
  const auto* to = const_cast<const void*>(last.element);
  // A vector that has never held an element has null iterators.
  const bool one_is_empty = first.is_of_vector && from != nullptr && to == nullptr;
  const bool are_apart = one_is_empty || (from != nullptr && to != nullptr &&
                                          detect::are_in_different_containers(from, to, first.is_of_vector));
  if (!are_apart && distance >= 0) return static_cast<Index>(distance);

  const char* name = algorithm.contract.algorithm;
  detect::report_broken_precondition(
      algorithm.contract,
      {.message =
           fmt::format("a range of {} {}", name,
                       are_apart ? "starts in one vector or allocation, and ends in another" : "ends before it starts"),
       .rule = fmt::format("{} requires that incrementing a range's first iterator leads to its last.", name),
       .witness = are_apart ? "" : fmt::format("last - first is {}.", distance),
       .hint = are_apart ? "take both iterators from the same vector, and take them again after it has grown."
                         : "put the first iterator before the last. To go backwards, use rbegin() and rend()."});
  return 0;
}

}  // namespace warpsan::thrust_shim
