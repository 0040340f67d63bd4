// The asynchronous copies of a kernel's warp form; see warps.h, and async_copies.cpp for the rules.
//
// A warp's copy is taken as a whole if its read can be deferred, in a launch that does not release. Nothing can then
// write the source in time to matter, and only the destination is left to watch, which the filter does.
#include "detectors/access/warps.h"
#include "detectors/race/record.h"
#include "detectors/shadow/deferred_reads.h"
#include "emu/core/events/hooks.h"
#include "emu/core/instructions/device_calls.h"

namespace warpsan::detect {
namespace {

struct CopySites {
  const Site &reading, &writing, &completed;
};

emu::AsyncCopyQueue& queue_of(const WarpHeader& warp, unsigned lane_id) {
  return warp.lanes->block->async_copies_of(warp.lanes[lane_id]);
}

std::vector<WarpCopy>& copies_of(const WarpHeader& warp) { return state_of(warp).shared_filter->copies_of(warp.index); }

// Whether the active lanes access whole words of the first `limit` bytes.
bool find_word_bounds(WarpAccess& access, std::size_t limit) {
  return find_bounds(access, limit) != Valid::not_all_active_lanes &&
         ((access.object.begin + access.first) | access.pattern.delta_bits | access.size) % emu::kWordBytes == 0;
}

// For lanes that each copy `size` bytes.
bool try_copy_together(WarpHeader& warp, const WarpAddresses& to, const WarpAddresses& from, std::size_t size,
                       const CopySites& sites) {
  const BlockState& state = state_of(warp);
  if (!state.checks_whole_warps() || state.activity->releases || !to.pattern.is_interned ||
      size > emu::kLongestWarpAccess)
    return false;
  const unsigned leader = std::countr_zero(to.active);
  const Object& destination = emu::object_at(warp.lanes[leader], to.of(leader));
  const Object& source = emu::object_at(warp.lanes[leader], from.of(leader));
  WarpAccess write = access_of(warp, sites.writing, destination, to.first, to.pattern, to.active, size);
  WarpAccess read = access_of(warp, sites.reading, source, from.first, from.pattern, from.active, size);
  FilteredVariable* filter = filter_of(destination);
  if (filter == nullptr || source.space == Space::shared || !find_word_bounds(write, destination.fast_write_size) ||
      !find_word_bounds(read, source.fast_size))
    return false;

  WarpCopy copy{.variable = filter,
                .epoch = write.epoch(),
                .writing = &sites.writing,
                .completed = &sites.completed,
                .pattern = &to.pattern,
                .first = static_cast<std::uint32_t>(write.first),
                .size = static_cast<std::uint32_t>(size),
                .active = to.active,
                .group = queue_of(warp, leader).committed_groups};
  for (const unsigned lane_id : SetBits(to.active)) {
    if (queue_of(warp, lane_id).committed_groups != copy.group) return false;
  }
  prefetch_data_ahead(read);
  if (cross_checked(read, [&] { return read_logs_of(state).try_defer(read) ? 0 : read.active; }) != 0 ||
      cross_checked(write, [&] { return filter->try_begin_copy(write, copy) ? 0 : write.active; }) != 0)
    return false;
  copies_of(warp).push_back(copy);
  for (const unsigned lane_id : SetBits(to.active)) std::memcpy(to.of(lane_id), from.of(lane_id), size);
  return true;
}

// One lane's part of a copy that has been handed over. Its source needs no second look.
emu::AsyncCopy part_of(const WarpCopy& copy, const WarpHeader& warp, unsigned lane_id) {
  return {.destination = static_cast<std::byte*>(copy.variable->object().data()) + copy.offset_of(lane_id),
          .bytes = copy.size,
          .writing = copy.writing,
          .completed = copy.completed,
          .group = copy.group,
          .lane = warp.lanes + lane_id};
}

// For a copy that the wait covers in the `ending` lanes. What is left of it goes to the lanes' own queues.
void end_copy(const WarpHeader& warp, const WarpCopy& copy, LaneMask ending) {
  const Object& destination = copy.variable->object();
  if (ending == copy.active && copy.variable->try_end_copy(copy)) {
    for (const unsigned lane_id : SetBits(kIsCheckingBuild ? ending : 0)) {
      cross_check_completed_write(CurrentAccess(warp.lanes[lane_id], *copy.completed, destination),
                                  destination.begin + copy.offset_of(lane_id), copy.size);
    }
    return;
  }
  copy.variable->hand_over(copy);
  for (const unsigned lane_id : SetBits(copy.active))
    queue_of(warp, lane_id).in_flight.push_back(part_of(copy, warp, lane_id));
}

// Handing over looks at the list, so each copy leaves it as soon as it has ended.
void end_covered_copies(const WarpHeader& warp, unsigned pending, LaneMask waiting) {
  std::vector<WarpCopy>& copies = copies_of(warp);
  for (auto copy = copies.begin(); copy != copies.end();) {
    LaneMask ending = 0;
    for (const unsigned lane_id : SetBits(copy->active & waiting))
      ending |= static_cast<LaneMask>(copy->group + pending < queue_of(warp, lane_id).committed_groups) << lane_id;
    if (ending == 0) {
      ++copy;
      continue;
    }
    FilteredVariable& variable = *copy->variable;
    end_copy(warp, *copy, ending);
    copy = copies.erase(copy);
    variable.shorten_log_if_long();
  }
}

}  // namespace

extern "C" void __warpsan_warp_async_copy(WarpHeader* warp, std::byte* destination,
                                          const AddressPattern* destination_pattern, std::byte* source,
                                          const AddressPattern* source_pattern, LaneMask active, const Site* reading,
                                          const Site* writing, const Site* completed) {
  const auto length_of = [&](unsigned lane_id) { return emu::wide_value(*warp->operands, 0, lane_id); };
  // A copy of no bytes does nothing.
  bool have_one_length = true;
  LaneMask copying = 0;
  for (const unsigned lane_id : SetBits(active)) {
    if (length_of(lane_id) == 0) continue;
    copying |= 1U << lane_id;
    have_one_length &= length_of(lane_id) == length_of(std::countr_zero(copying));
  }
  const WarpAddresses to{destination, *destination_pattern, copying, false},
      from{source, *source_pattern, copying, false};
  if (copying == 0 || (have_one_length && try_copy_together(*warp, to, from, length_of(std::countr_zero(copying)),
                                                            {*reading, *writing, *completed})))
    return;
  for (const unsigned lane_id : SetBits(copying))
    emu::__warpsan_rt_async_copy(warp->lanes + lane_id, reading, to.of(lane_id), from.of(lane_id), length_of(lane_id),
                                 reading, writing, completed);
}

extern "C" void __warpsan_warp_async_wait(WarpHeader* warp, const Site* site, unsigned pending, LaneMask active) {
  if (state_of(*warp).shared_filter != nullptr) end_covered_copies(*warp, pending, active);
  for (const unsigned lane_id : SetBits(active)) {
    if (!queue_of(*warp, lane_id).in_flight.empty()) emu::__warpsan_rt_async_wait(warp->lanes + lane_id, site, pending);
  }
}

}  // namespace warpsan::detect
