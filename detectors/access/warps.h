// What the accesses of a kernel's warp form have in common. Each is checked for the whole warp if it can be:
//
//   shared memory    by the filter (shadow/shared_filter.h)
//   global memory    by deferring a read (shadow/deferred_reads.h), or else in compact lines (shadow/line.h); an
//                    atomic goes to word cells
//
// Lanes that these cannot clear go one by one to the word cells, and from there to the general rule.
#pragma once

#include "detectors/access/cells.h"
#include "detectors/shadow/shared_filter.h"
#include "emu/core/instructions/device_calls.h"
#include "emu/core/instructions/warp_moves.h"
#include "emu/support/prefetch.h"

namespace warpsan::detect {

using emu::AddressPattern;
using emu::Object;
using emu::Site;
using emu::SiteKind;
using emu::VectorWidth;
using emu::WarpAddresses;
using emu::WarpHeader;
using enum emu::VectorWidth;

alignas(64) inline constexpr emu::PerLane<emu::Origin> kAllDefined{};

inline BlockState& state_of(const WarpHeader& warp) {
  return *static_cast<BlockState*>(static_cast<FastState*>(warp.detector_state));
}

inline Object& object_of_lane(const WarpHeader& warp, Object& object, unsigned lane_id) {
  return &object == &emu::several_objects ? *warp.operands->objects[lane_id] : object;
}

// Sets the access's bounds, if they lie in the first `limit` bytes of its object and every address is aligned.
[[gnu::always_inline]] inline bool fits(WarpAccess& access, std::int64_t lowest, std::int64_t highest,
                                        std::uint64_t delta_bits, std::size_t limit) {
  const std::size_t span = static_cast<std::uint64_t>(highest) - lowest;
  access.begin = access.first + lowest;
  access.end = access.begin + span + access.size;
  return access.begin < limit && span < limit && access.end <= limit &&
         (((access.object.begin + access.begin) | delta_bits) & (access.site.alignment - 1)) == 0;
}

enum class Valid : std::uint8_t { not_all_active_lanes, active_lanes, all_lanes };

[[gnu::always_inline]] inline Valid find_bounds(WarpAccess& access, std::size_t limit) {
  const AddressPattern& pattern = access.pattern;
  if (fits(access, pattern.lowest, pattern.highest, pattern.delta_bits, limit)) [[likely]] {
    return Valid::all_lanes;
  }
  const std::int64_t any = pattern.deltas[std::countr_zero(access.active)];
  const auto deltas = emu::in_lanes<std::int64_t>(access.active) ? emu::load_lanes(pattern.deltas) : any;
  return fits(access, __builtin_reduce_min(deltas), __builtin_reduce_max(deltas), __builtin_reduce_or(deltas ^ any),
              limit)
             ? Valid::active_lanes
             : Valid::not_all_active_lanes;
}

[[gnu::always_inline]] inline WarpAccess access_of(const WarpHeader& warp, const Site& site, const Object& object,
                                                   const std::byte* first, const AddressPattern& pattern,
                                                   LaneMask active, std::size_t size) {
  return {state_of(warp), site,   object, warp.index,
          pattern,        active, size,   reinterpret_cast<std::uintptr_t>(first) - object.begin};
}

// For lanes whose accesses a fast path has recorded. It needs a MirrorLock; see race/cross_check.h.
[[gnu::always_inline]] inline void cross_check_lanes(const WarpAccess& access, LaneMask lanes, const Site& site) {
  for (const unsigned lane_id : SetBits(kIsCheckingBuild ? lanes : 0)) {
    cross_check::after_fast_path(access.state.block->lanes()[access.first_thread() + lane_id], site, access.object,
                                 static_cast<std::byte*>(access.object.data()) + access.offset_of(lane_id),
                                 access.size);
  }
}

[[gnu::always_inline]] inline void cross_check_lanes(const WarpAccess& access, LaneMask lanes) {
  cross_check_lanes(access, lanes, access.site);
}

// Returns check(), which gives the lanes that it has not recorded.
template <class Check>
[[gnu::always_inline]] inline LaneMask cross_checked(const WarpAccess& access, Check check) {
  const MirrorLock lock;
  const LaneMask left = check();
  cross_check_lanes(access, access.active & ~left);
  return left;
}

// The filter takes a relaxed access to shared memory too, unless it polls or may start a release sequence. A location
// that has one is in a chunk that the filter has handed over.
[[gnu::always_inline]] inline bool suits_filter(const WarpAccess& access) {
  const SiteKind kind = access.site.kind;
  if (kind == SiteKind::read || kind == SiteKind::write) [[likely]] {
    return true;
  }
  return (access.site.flags & Site::kPolls) == 0 &&
         (kind == SiteKind::volatile_read || !access.state.activity->releases ||
          !access.state.may_have_released(access.warp));
}

// The processor's own prefetchers follow few streams, and stop at each page. But the warps and blocks that come next
// mostly go on along the same rows of global memory.
[[gnu::always_inline]] inline std::size_t distance_ahead(const WarpAccess& access) {
  constexpr std::size_t kWarps = 8, kCacheLines = 2;
  return std::cmp_equal(access.pattern.stride, access.size) ? kWarps * emu::kWarpSize * access.size
                                                            : kCacheLines * kCacheLineBytes;
}
[[gnu::always_inline]] inline void prefetch_data_ahead(const WarpAccess& access) {
  if (!access.pattern.is_interned) return;
  prefetch_for_read(access.object.begin + access.begin + distance_ahead(access));
  prefetch_for_read(access.object.begin + access.end - 1 + distance_ahead(access));
}

// Word cells are mostly not in the processor's cache, and a locked instruction waits for each with nothing else in
// flight.
inline void prefetch_cells(const Object& object, const WarpAddresses& addresses, LaneMask lanes) {
  if (object.fast_size == 0 || object.space == Space::shared) return;
  for (const unsigned lane_id : SetBits(lanes))
    __builtin_prefetch(cell_at(object.cells, reinterpret_cast<std::uintptr_t>(addresses.of(lane_id)) - object.begin));
}

}  // namespace warpsan::detect
