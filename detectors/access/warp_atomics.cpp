// The atomics of a kernel's warp form; see warps.h.
#include "detectors/access/warps.h"
#include "emu/core/instructions/atomics.h"
#include "emu/core/instructions/device_calls.h"

namespace warpsan::detect {
namespace {

[[gnu::always_inline]] inline void update(WarpHeader* warp, const Site* site, Object* object, std::byte* first,
                                          const AddressPattern* pattern, LaneMask active, AtomicOp op, Order order) {
  using emu::WarpOperands;
  WarpOperands& operands = *warp->operands;
  WarpAccess access = access_of(*warp, *site, *object, first, *pattern, active, site->size);
  const WarpAddresses addresses{first, *pattern, active, false};
  FilteredVariable* filter = filter_of(*object);
  const bool is_plain_update = op > AtomicOp::store && order == Order::relaxed && site->scope != Scope::thread &&
                               access.state.warp_checks != WarpChecks::lane_by_lane;
  if (filter != nullptr && is_plain_update && suits_filter(access, SiteKind::other) &&
      find_bounds(access, object->fast_write_size) != Valid::not_all_active_lanes &&
      cross_checked(access, [&] {
        return filter->try_postpone(access, Use::update) || filter->try_access(access, Use::update) ? 0 : active;
      }) == 0)
    return emu::update_shared_memory(addresses, site->size, op, operands);

  prefetch_cells(*object, addresses, active);
  for (const unsigned lane_id : SetBits(active)) {
    Object& own = object_of_lane(*warp, *object, lane_id);
    hand_over_from_filter(own, addresses.of(lane_id), site->size);
    const std::uint64_t old =
        emu::__warpsan_rt_atomic(warp->lanes + lane_id, site, &own, addresses.of(lane_id),
                                 emu::wide_value(operands, WarpOperands::kValue, lane_id),
                                 emu::wide_value(operands, WarpOperands::kExpected, lane_id), op, order);
    emu::set_wide_value(operands, WarpOperands::kValue, lane_id, old);
  }
}

}  // namespace

extern "C" void __warpsan_warp_atomic(WarpHeader* warp, const Site* site, Object* object, std::byte* first,
                                      const AddressPattern* pattern, LaneMask active, AtomicOp op, Order order) {
  return emu::vector_code<update>(warp, site, object, first, pattern, active, op, order);
}

}  // namespace warpsan::detect
