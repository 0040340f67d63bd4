// The writes of a kernel's warp form; see warps.h.
#include "detectors/access/warp_lines.h"
#include "detectors/access/warps.h"
#include "emu/core/instructions/device_calls.h"

namespace warpsan::detect {
namespace {

// Both of these return the lanes that are left to check.
[[gnu::noinline]] LaneMask write_words_in_cells(const WarpAccess& write, LaneMask lanes) {
  const auto cells_of_lane = [&](unsigned lane_id) {
    return std::span(cell_at(write.object.cells, write.offset_of(lane_id)), write.size / emu::kWordBytes);
  };
  for (const unsigned lane_id : SetBits(lanes)) {
    prefetch_for_write(cells_of_lane(lane_id).data());
    prefetch_for_write(write.object.begin + write.offset_of(lane_id));
  }
  LaneMask left = 0;
  for (const unsigned lane_id : SetBits(lanes)) {
    const auto try_word = [&](Cell& cell) {
      return try_write(cell, write.state, write.epoch().plus_threads(lane_id), false);
    };
    if (!std::ranges::all_of(cells_of_lane(lane_id), try_word)) left |= 1U << lane_id;
  }
  return left;
}

// The write of these lanes races with nothing, and so neither does the read that they hold, if any.
[[gnu::always_inline]] inline void drop_held_read(const WarpAccess& write, LaneMask lanes) {
  HeldRead& held = write.state.held_read;
  if (kIsCheckingBuild && held.lanes != 0) cross_check_lanes(write, held.lanes & lanes, *held.site);
  held.lanes &= ~lanes;
}

template <std::size_t kSize>
[[gnu::always_inline]] inline LaneMask check_write(const WarpAccess& write) {
  if (!write.state.checks_whole_warps()) return write.active;
  const bool is_plain = write.site.kind == SiteKind::write;
  FilteredVariable* filter = filter_of(write.object);
  return cross_checked(write, [&]() __attribute__((always_inline)) {
    if (filter != nullptr)
      return suits_filter(write) &&
                     (filter->try_first_use<kSize, Use::write>(write) || filter->try_access(write, Use::write))
                 ? 0
                 : write.active;
    prefetch_data_ahead(write);
    LaneMask left = is_plain ? take_through_lines<LineWriter, kSize>(write) : write.active;
    // Consecutive elements may make their lines compact again.
    const bool suits_cells = is_plain && kSize >= emu::kWordBytes && write.site.alignment >= emu::kWordBytes &&
                             std::cmp_not_equal(write.pattern.stride, kSize);
    if (left != 0 && suits_cells) left = write_words_in_cells(write, left);
    drop_held_read(write, ~left);
    return left;
  });
}

// Returns the lanes whose stores were made.
[[gnu::noinline]] LaneMask write_by_lanes(WarpHeader& warp, const Site& site, Object& object, const WarpAddresses& to,
                                          LaneMask unchecked, LaneMask undefined) {
  const emu::WarpOperands& operands = *warp.operands;
  prefetch_cells(object, to, unchecked);
  const HeldRead held = std::exchange(state_of(warp).held_read, {});
  WARPSAN_DCHECK((held.lanes & ~unchecked) == 0);
  for (const unsigned lane_id : SetBits(held.lanes))
    emu::__warpsan_read_in_warp(warp.lanes + lane_id, held.site, &object, to.of(lane_id), site.size);
  LaneMask made = 0;
  for (const unsigned lane_id : SetBits(to.active)) {
    void* address = to.of(lane_id);
    if (has_bit(unchecked, lane_id)) {
      const std::uint64_t bits =
          site.size > emu::kWordBytes ? emu::wide_value(operands, 0, lane_id) : operands.rows[0][lane_id];
      address =
          emu::__warpsan_write_in_warp(warp.lanes + lane_id, &site, &object_of_lane(warp, object, lane_id), address,
                                       site.size, bits, has_bit(undefined, lane_id) ? operands.origins[lane_id] : 0);
    }
    emu::store_lane(operands, lane_id, address, site.size);
    made |= address == to.of(lane_id) ? 1U << lane_id : 0;
  }
  return made;
}

// A `kSize` of 0 stands for any other than the five of a GPU's own instructions.
template <VectorWidth kWidth, std::size_t kSize>
[[gnu::always_inline]] inline LaneMask write(WarpHeader* warp, const Site* site, Object* object, std::byte* first,
                                             const AddressPattern* pattern, LaneMask active, LaneMask undefined) {
  WarpAccess access = access_of(*warp, *site, *object, first, *pattern, active, kSize != 0 ? kSize : site->size);
  const bool is_simple = find_bounds(access, object->fast_write_size) != Valid::not_all_active_lanes && undefined == 0;
  const WarpAddresses to{first, *pattern, active, false};
  const LaneMask unchecked = is_simple ? check_write<kSize>(access) : active;
  if constexpr (kSize != 0) {
    if (unchecked == 0) [[likely]] {
      emu::store_for_warp<kWidth, kSize>(to, *warp->operands);
      return active;
    }
  }
  const LaneMask made = write_by_lanes(*warp, *site, *object, to, unchecked, undefined);
  if (is_simple && unchecked != 0 && pattern->stride == static_cast<int>(site->size) &&
      object->space != Space::shared && site->kind == SiteKind::write && access.state.checks_whole_warps())
    compact_whole_lines(access);
  return made;
}

template <std::size_t kSize>
[[gnu::always_inline]] inline auto writer() {
  return emu::vector_code<write<sse2, kSize>, write<avx2, kSize>, write<avx512, kSize>>;
}

}  // namespace

extern "C" LaneMask __warpsan_warp_write(WarpHeader* warp, const Site* site, Object* object, std::byte* first,
                                         const AddressPattern* pattern, LaneMask active, LaneMask undefined) {
  const auto write_with = [&](auto function) {
    return function(warp, site, object, first, pattern, active, undefined);
  };
  if (site->size == 4) return write_with(writer<4>());
  if (site->size == 16) return write_with(writer<16>());
  if (site->size == 2) return write_with(writer<2>());
  if (site->size == 8) return write_with(writer<8>());
  return write_with(site->size == 1 ? writer<1>() : writer<0>());
}

}  // namespace warpsan::detect
