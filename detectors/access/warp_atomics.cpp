// The atomics and fences of a kernel's warp form; see warps.h.
#include "detectors/access/relaxed.h"
#include "detectors/access/warps.h"
#include "detectors/shadow/quick_judge.h"
#include "emu/core/instructions/atomics.h"
#include "emu/core/instructions/device_calls.h"

namespace warpsan::detect {
namespace {

using emu::WarpOperands;

// A relaxed read-modify-write by a warp, all of it valid. The members return the lanes whose updates are left to make.
struct WarpUpdate {
  const WarpAccess& access;
  const WarpAddresses& addresses;
  AtomicOp op;
  WarpOperands& operands;

  [[gnu::always_inline]] LaneMask in_shared_memory(FilteredVariable& filter) const {
    if (!suits_filter(access) || !(filter.try_postpone(access, Use::update) || filter.try_access(access, Use::update)))
      return access.active;
    emu::update_shared_memory(addresses, access.size, op, operands);
    return 0;
  }

  [[gnu::always_inline]] LaneMask in_global_memory() const {
    if (access.site.scope != Scope::device || access.size < emu::kWordBytes) return access.active;
    const bool is_one_word = access.pattern.stride == 0 && access.size == emu::kWordBytes;
    if (access.state.activity->releases) {
      const bool can_be_joint = is_one_word && op != AtomicOp::compare_exchange;
      return can_be_joint && try_update_jointly(access, [&] { execute(access.active); }) ? 0 : access.active;
    }
    if (!observes_earlier_updates(access.site)) return dropping_results();
    if (access.size != emu::kWordBytes) return access.active;
    access.state.last_flag_read = &access.site;
    return is_one_word ? observing_one_word() : observing_words();
  }

 private:
  [[nodiscard]] Cell& cell_of(unsigned lane_id) const {
    return *cell_at(access.object.cells, access.offset_of(lane_id));
  }
  [[nodiscard]] Epoch epoch_of(unsigned lane_id) const { return access.epoch().plus_threads(lane_id); }
  void execute(LaneMask lanes) const {
    if (lanes != 0)
      emu::update_global_memory({addresses.first, access.pattern, lanes, false}, access.size, op, operands);
  }

  // Once two blocks have updated a word, its cell stands for all the others, and stays in every worker's cache.
  [[gnu::always_inline]] LaneMask dropping_results() const {
    const auto is_included = [&](const Cell& cell) __attribute__((always_inline)) {
      return reader_set_includes(cell.peek(), access.state, CellAccess::update, false);
    };
    const unsigned last_word = access.size / emu::kWordBytes - 1;
    LaneMask left = 0;
    for (const unsigned lane_id : SetBits(access.active)) {
      prefetch_for_write(addresses.of(lane_id));
      const Cell* cells = &cell_of(lane_id);
      left |= static_cast<LaneMask>(!is_included(cells[0]) || !is_included(cells[last_word])) << lane_id;
      if (access.pattern.stride == 0 && left == 0) break;
    }
    for (const unsigned lane_id : SetBits(left)) {
      const bool is_recorded = std::ranges::all_of(std::span(&cell_of(lane_id), last_word + 1), [&](Cell& cell) {
        return try_quickly(cell, second_of(access.object, cell), CellAccess::update, access.state, epoch_of(lane_id),
                           false);
      });
      left ^= static_cast<LaneMask>(is_recorded) << lane_id;
    }
    execute(access.active & ~left);
    return left;
  }

  [[gnu::always_inline]] LaneMask observing_words() const {
    for (const unsigned lane_id : SetBits(access.active)) {
      prefetch_for_write(addresses.of(lane_id));
      prefetch_for_write(&cell_of(lane_id));
    }
    // The lanes keep their order, since each replaces those before it.
    LaneMask left = access.active;
    for (; left != 0; left &= left - 1) {
      const unsigned lane_id = std::countr_zero(left);
      std::uint32_t& value = operands.rows[WarpOperands::kValue][lane_id];
      const auto perform = [&]() __attribute__((always_inline)) {
        value = op == AtomicOp::add ? emu::add_in_global_memory(addresses.of(lane_id), value)
                                    : emu::Atomic{addresses.of(lane_id), value,
                                                  operands.rows[WarpOperands::kExpected][lane_id], emu::kWordBytes, op}
                                          .execute(Space::global);
      };
      Cell& cell = cell_of(lane_id);
      if (!try_quickly(cell, second_of(access.object, cell), CellAccess::observing_update, access.state,
                       epoch_of(lane_id), false, perform))
        break;
    }
    return left;
  }

  // The last lane's update replaces the others'. What the quick judge finds to be before two lanes is before them all.
  [[gnu::always_inline]] LaneMask observing_one_word() const {
    Cell& cell = cell_of(0);
    LockedCell locked{cell.write, cell.lock(), second_of(access.object, cell)};
    if (locked.readers.is(CellState::locked)) return access.active;
    const auto try_record = [&](unsigned lane_id) {
      return try_transition(locked, CellAccess::observing_update, epoch_of(lane_id),
                            QuickJudge(access.state, epoch_of(lane_id), false));
    };
    const bool is_recorded =
        try_record(std::countr_zero(access.active)) && try_record(std::bit_width(access.active) - 1);
    if (is_recorded) execute(access.active);
    cell.unlock(locked.readers);
    return is_recorded ? 0 : access.active;
  }
};

[[gnu::noinline]] void make_lane_by_lane(WarpHeader& warp, const Site& site, Object& object,
                                         const WarpAddresses& addresses, AtomicOp op, Order order) {
  WarpOperands& operands = *warp.operands;
  prefetch_cells(object, addresses, addresses.active);
  for (const unsigned lane_id : SetBits(addresses.active)) {
    Object& own = object_of_lane(warp, object, lane_id);
    hand_over_from_filter(own, addresses.of(lane_id), site.size);
    const std::uint64_t old =
        emu::__warpsan_rt_atomic(warp.lanes + lane_id, &site, &own, addresses.of(lane_id),
                                 emu::wide_value(operands, WarpOperands::kValue, lane_id),
                                 emu::wide_value(operands, WarpOperands::kExpected, lane_id), op, order);
    emu::set_wide_value(operands, WarpOperands::kValue, lane_id, old);
  }
}

[[gnu::always_inline]] inline void make_atomic(WarpHeader* warp, const Site* site, Object* object, std::byte* first,
                                               const AddressPattern* pattern, LaneMask active, AtomicOp op,
                                               Order order) {
  WarpAccess access = access_of(*warp, *site, *object, first, *pattern, active, site->size);
  const WarpAddresses addresses{first, *pattern, active, false};
  LaneMask left = active;
  if (op > AtomicOp::store && order == Order::relaxed && site->scope != Scope::thread &&
      site->alignment >= site->size && access.state.checks_whole_warps() &&
      find_bounds(access, object->fast_write_size) != Valid::not_all_active_lanes) {
    const WarpUpdate update{access, addresses, op, *warp->operands};
    FilteredVariable* filter = filter_of(*object);
    left = cross_checked(access, [&]() __attribute__((always_inline)) {
      return filter != nullptr ? update.in_shared_memory(*filter) : update.in_global_memory();
    });
  }
  if (left != 0) make_lane_by_lane(*warp, *site, *object, {first, *pattern, left, false}, op, order);
}

}  // namespace

extern "C" void __warpsan_warp_atomic(WarpHeader* warp, const Site* site, Object* object, std::byte* first,
                                      const AddressPattern* pattern, LaneMask active, AtomicOp op, Order order) {
  return emu::vector_code<make_atomic>(warp, site, object, first, pattern, active, op, order);
}

extern "C" void __warpsan_warp_fence(WarpHeader* warp, Order order, Scope scope, LaneMask active) {
  fence_lanes(state_of(*warp), warp->index, active, order, scope);
}

}  // namespace warpsan::detect
