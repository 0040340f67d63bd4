// The accesses of a kernel's warp form. Each is checked for the whole warp if it can be:
//
//   shared memory    by the filter (shadow/shared_filter.h)
//   global memory    by deferring a read (shadow/deferred_reads.h), or else in compact lines (shadow/line.h)
//
// Lanes that these cannot clear go one by one to the word cells, and from there to the general rule.
#include "detectors/access/cells.h"
#include "detectors/shadow/line_pieces.h"
#include "detectors/shadow/line_rule.h"
#include "detectors/shadow/shadow.h"
#include "detectors/shadow/shared_filter.h"
#include "emu/core/instructions/atomics.h"
#include "emu/core/instructions/device_calls.h"
#include "emu/core/instructions/warp_moves.h"

namespace warpsan::detect {

using emu::AddressPattern;
using emu::Object;
using emu::Site;
using emu::SiteKind;
using emu::VectorWidth;
using emu::WarpAddresses;
using emu::WarpHeader;
using enum emu::VectorWidth;

namespace {

alignas(64) constexpr emu::PerLane<emu::Origin> kAllDefined{};

BlockState& state_of(const WarpHeader& warp) {
  return *static_cast<BlockState*>(static_cast<FastState*>(warp.detector_state));
}

Object& object_of(const WarpHeader& warp, Object& object, unsigned lane_id) {
  return &object == &emu::several_objects ? *warp.operands->objects[lane_id] : object;
}

// ---- Validity ----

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

// ---- Races ----

// Returns check(), which gives the lanes that it has not recorded. See race/cross_check.h.
template <class Check>
[[gnu::always_inline]] inline LaneMask cross_checked(const WarpAccess& access, Check check) {
  const MirrorLock lock;
  const LaneMask left = check();
  for (const unsigned lane_id : SetBits(kIsCheckingBuild ? access.active & ~left : 0)) {
    cross_check::after_fast_path(
        access.state.block->lanes()[access.first_thread() + lane_id], access.site, access.object,
        static_cast<std::byte*>(access.object.data()) + access.offset_of(lane_id), access.size);
  }
  return left;
}

// See shadow/line_rule.h.
struct WarpJudge {
  BlockState& state;
  bool only_reads, is_non_coherent, starts_written;

  [[nodiscard, gnu::always_inline]] Standing standing_of(const LineAccess& earlier) const {
    return detect::standing_of(state, earlier.epoch);
  }
  [[nodiscard]] Independence independence() const { return state.independence; }
  [[nodiscard]] bool only_reads_object() const { return only_reads; }
  [[nodiscard]] bool accepts(LineBytes undefined, LineBytes never) const {
    return undefined == 0 && (never == 0 || starts_written);
  }
  [[nodiscard]] bool may_be_stale(Epoch write) const { return is_non_coherent && write >= state.launch_epoch; }
};

// These two return the lanes that need word cells.
[[gnu::always_inline]] inline LaneMask read_lines(const WarpAccess& read) {
  Shadow& shadow = *shadow_of(read.object);
  const BlockState& state = read.state;
  WarpJudge judge{read.state, !state.activity->releases && !state.operation->writable.contains(read.object),
                  emu::is_non_coherent(read.site.form), shadow.counts_as_written(read.object)};
  const unsigned most_alike = judge.only_reads                                 ? 1
                              : state.independence == Independence::of_threads ? 2
                                                                               : emu::kWarpSize;
  LaneMask for_cells = 0;
  for_each_line_piece(
      {read.object.begin + read.first, read.pattern, read.active, read.size, read.epoch(), LineAccess::Role::read,
       most_alike},
      [&](const LinePiece& piece) __attribute__((always_inline)) {
        bool is_represented = false;
        if (shadow.line_at(piece.line).is_read_often()) {
          shadow.try_peek_line(piece.line, [&](LineAccesses accesses) __attribute__((always_inline)) {
            is_represented = check_read(accesses, piece.access, judge) == 0;
          });
        }
        if (!is_represented && !shadow.try_change_line(piece.line, [&](auto& line) __attribute__((always_inline)) {
              return read_line(line, piece.access, judge);
            }))
          for_cells |= piece.lanes;
      });
  return for_cells;
}

[[gnu::always_inline]] inline LaneSpans spans_of_write(const WarpAccess& write) {
  return {write.object.begin + write.first, write.pattern, write.active, write.size, write.epoch(),
          LineAccess::Role::write};
}

[[gnu::always_inline]] inline LaneMask write_lines(const WarpAccess& write) {
  Shadow& shadow = *shadow_of(write.object);
  WarpJudge judge{write.state};
  LaneMask for_cells = 0;
  for_each_line_piece(spans_of_write(write), [&](const LinePiece& piece) __attribute__((always_inline)) {
    if (!shadow.try_change_line(piece.line, [&](auto& line) __attribute__((always_inline)) {
          return write_line(line, piece.access, judge);
        }))
      for_cells |= piece.lanes;
  });
  return for_cells;
}

void compact_whole_lines(const WarpAccess& write) {
  for_each_line_piece(spans_of_write(write), [&](const LinePiece& piece) {
    if (piece.access.bytes == kWholeLine) shadow_of(write.object)->compact_line(piece.line, piece.access);
  });
}

// In shared memory the filter takes a volatile access as a plain one, unless it may be part of a release sequence.
[[gnu::always_inline]] inline bool suits_filter(const WarpAccess& access, SiteKind plain) {
  return access.site.kind == plain || (!access.state.activity->releases && (access.site.flags & Site::kPolls) == 0);
}

// These two return the lanes that are left to check.
[[gnu::always_inline]] inline LaneMask check_read(const WarpAccess& read) {
  const bool is_plain = read.site.kind == SiteKind::read;
  // The quick checks then fail too, because neither a filter nor a log has been opened for reads.
  if (read.state.warp_checks != WarpChecks::all) [[unlikely]] {
    if (read.state.warp_checks == WarpChecks::lane_by_lane) return read.active;
    if (is_plain) return 0;
  }
  return cross_checked(read, [&]() __attribute__((always_inline)) {
    if (FilteredVariable* filter = filter_of(read.object))
      return suits_filter(read, SiteKind::read) && filter->try_read(read) ? 0 : read.active;
    if (!is_plain) return read.active;
    return read_logs_of(read.state).try_defer(read) ? 0 : emu::vector_code<read_lines>(read);
  });
}

[[gnu::always_inline]] inline LaneMask check_write(const WarpAccess& write) {
  if (write.state.warp_checks == WarpChecks::lane_by_lane) return write.active;
  const bool is_plain = write.site.kind == SiteKind::write;
  FilteredVariable* filter = filter_of(write.object);
  if (filter != nullptr && is_plain && write.state.left_out) return 0;
  return cross_checked(write, [&]() __attribute__((always_inline)) {
    if (filter != nullptr)
      return suits_filter(write, SiteKind::write) && filter->try_access(write, Use::write) ? 0 : write.active;
    return is_plain ? emu::vector_code<write_lines>(write) : write.active;
  });
}

// ---- Lane by lane ----

// Word cells are mostly not in the processor's cache, and a locked instruction waits for each with nothing else in
// flight.
void prefetch_cells(const Object& object, const WarpAddresses& addresses, LaneMask lanes) {
  if (object.fast_size == 0 || object.space == Space::shared) return;
  for (const unsigned lane_id : SetBits(lanes))
    __builtin_prefetch(cell_at(object.cells, reinterpret_cast<std::uintptr_t>(addresses.of(lane_id)) - object.begin),
                       1);
}

// Checks the `unchecked` lanes, and loads for all the active ones.
[[gnu::noinline]] emu::WarpData read_by_lanes(WarpHeader& warp, const Site& site, Object& object,
                                              const WarpAddresses& from, LaneMask unchecked) {
  emu::WarpOperands& operands = *warp.operands;
  prefetch_cells(object, from, unchecked);
  for (const unsigned lane_id : SetBits(from.active)) {
    Checked checked{from.of(lane_id), 0};
    if (has_bit(unchecked, lane_id))
      checked = emu::__warpsan_read_in_warp(warp.lanes + lane_id, &site, &object_of(warp, object, lane_id),
                                            checked.address, site.size);
    emu::load_lane(operands, lane_id, checked.address, site.size);
    operands.origins[lane_id] = checked.origin;
  }
  return {operands.rows[0].data(), operands.origins.data()};
}

// Returns the lanes whose stores were made.
[[gnu::noinline]] LaneMask write_by_lanes(WarpHeader& warp, const Site& site, Object& object, const WarpAddresses& to,
                                          LaneMask unchecked, LaneMask undefined) {
  const emu::WarpOperands& operands = *warp.operands;
  prefetch_cells(object, to, unchecked);
  LaneMask made = 0;
  for (const unsigned lane_id : SetBits(to.active)) {
    void* address = to.of(lane_id);
    if (has_bit(unchecked, lane_id)) {
      const std::uint64_t bits =
          site.size > emu::kWordBytes ? emu::wide_value(operands, 0, lane_id) : operands.rows[0][lane_id];
      address =
          emu::__warpsan_write_in_warp(warp.lanes + lane_id, &site, &object_of(warp, object, lane_id), address,
                                       site.size, bits, has_bit(undefined, lane_id) ? operands.origins[lane_id] : 0);
    }
    emu::store_lane(operands, lane_id, address, site.size);
    made |= address == to.of(lane_id) ? 1U << lane_id : 0;
  }
  return made;
}

// ---- Whole accesses ----

// A `kSize` of 0 stands for any other than the five of a GPU's own instructions.
template <VectorWidth kWidth, std::size_t kSize>
[[gnu::always_inline]] inline emu::WarpData read(WarpHeader* warp, const Site* site, Object* object, std::byte* first,
                                                 const AddressPattern* pattern, LaneMask active) {
  WarpAccess access = access_of(*warp, *site, *object, first, *pattern, active, kSize != 0 ? kSize : site->size);
  const Valid valid = find_bounds(access, object->fast_size);
  const WarpAddresses from{first, *pattern, active, valid == Valid::all_lanes};
  const LaneMask unchecked = valid != Valid::not_all_active_lanes ? check_read(access) : active;
  if constexpr (kSize != 0) {
    if (unchecked == 0) [[likely]] {
      return {emu::load_for_warp<kWidth, kSize>(from, *warp->operands), kAllDefined.data()};
    }
  }
  return read_by_lanes(*warp, *site, *object, from, unchecked);
}

template <std::size_t kSize>
[[gnu::always_inline]] inline auto reader() {
  return emu::vector_code<read<sse2, kSize>, read<avx2, kSize>, read<avx512, kSize>>;
}

// Most plain reads are postponed or deferred. That takes some fifty instructions, and saving registers for the other
// cases would take as many again.
[[gnu::always_inline]] inline bool try_check_read_quickly(WarpAccess& read) {
  const AddressPattern& pattern = read.pattern;
  if (!fits(read, pattern.lowest, pattern.highest, pattern.delta_bits, read.object.fast_size)) return false;
  FilteredVariable* filter = filter_of(read.object);
  return cross_checked(read, [&]() __attribute__((always_inline)) {
           const bool is_logged = filter != nullptr ? filter->try_postpone_quickly(read)
                                                    : read_logs_of(read.state).try_defer_quickly(read);
           return is_logged ? 0 : emu::kAllLanes;
         }) == 0;
}

template <VectorWidth kWidth, std::size_t kSize>
[[gnu::always_inline]] inline emu::WarpData read_quickly(WarpHeader* warp, const Site* site, Object* object,
                                                         std::byte* first, const AddressPattern* pattern,
                                                         LaneMask active) {
  WarpAccess access = access_of(*warp, *site, *object, first, *pattern, active, kSize);
  if (!try_check_read_quickly(access)) return reader<kSize>()(warp, site, object, first, pattern, active);
  return {emu::load_for_warp<kWidth, kSize>({first, *pattern, active, true}, *warp->operands), kAllDefined.data()};
}

template <std::size_t kSize>
[[gnu::always_inline]] inline auto quick_reader() {
  return emu::vector_code<read_quickly<sse2, kSize>, read_quickly<avx2, kSize>, read_quickly<avx512, kSize>>;
}

template <VectorWidth kWidth, std::size_t kSize>
[[gnu::always_inline]] inline LaneMask write(WarpHeader* warp, const Site* site, Object* object, std::byte* first,
                                             const AddressPattern* pattern, LaneMask active, LaneMask undefined) {
  WarpAccess access = access_of(*warp, *site, *object, first, *pattern, active, kSize != 0 ? kSize : site->size);
  const bool is_simple = find_bounds(access, object->fast_write_size) != Valid::not_all_active_lanes && undefined == 0;
  const WarpAddresses to{first, *pattern, active, false};
  const LaneMask unchecked = is_simple ? check_write(access) : active;
  if constexpr (kSize != 0) {
    if (unchecked == 0) [[likely]] {
      emu::store_for_warp<kWidth, kSize>(to, *warp->operands);
      return active;
    }
  }
  const LaneMask made = write_by_lanes(*warp, *site, *object, to, unchecked, undefined);
  if (is_simple && unchecked != 0 && pattern->stride == static_cast<int>(site->size) &&
      object->space != Space::shared && site->kind == SiteKind::write &&
      access.state.warp_checks != WarpChecks::lane_by_lane)
    compact_whole_lines(access);
  return made;
}

template <std::size_t kSize>
[[gnu::always_inline]] inline auto writer() {
  return emu::vector_code<write<sse2, kSize>, write<avx2, kSize>, write<avx512, kSize>>;
}

[[gnu::always_inline]] inline Checked read_uniform(WarpHeader* warp, const Site* site, Object* object,
                                                   std::byte* address, LaneMask active) {
  WarpAccess access = access_of(*warp, *site, *object, address, emu::kUniformPattern, active, site->size);
  Checked checked{address, 0};
  const LaneMask unchecked = fits(access, 0, 0, 0, object->fast_size) ? check_read(access) : active;
  for (const unsigned lane_id : SetBits(unchecked))
    checked = emu::__warpsan_read_in_warp(warp->lanes + lane_id, site, object, address, site->size);
  return checked;
}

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
      cross_checked(access, [&] { return filter->try_access(access, Use::update) ? 0 : active; }) == 0)
    return emu::update_shared_memory(addresses, site->size, op, operands);

  prefetch_cells(*object, addresses, active);
  for (const unsigned lane_id : SetBits(active)) {
    Object& own = object_of(*warp, *object, lane_id);
    hand_over_from_filter(own, addresses.of(lane_id), site->size);
    const std::uint64_t old =
        emu::__warpsan_rt_atomic(warp->lanes + lane_id, site, &own, addresses.of(lane_id),
                                 emu::wide_value(operands, WarpOperands::kValue, lane_id),
                                 emu::wide_value(operands, WarpOperands::kExpected, lane_id), op, order);
    emu::set_wide_value(operands, WarpOperands::kValue, lane_id, old);
  }
}

}  // namespace

extern "C" emu::WarpData __warpsan_warp_read(WarpHeader* warp, const Site* site, Object* object, std::byte* first,
                                             const AddressPattern* pattern, LaneMask active) {
  const auto read_with = [&](auto function) { return function(warp, site, object, first, pattern, active); };
  return read_with(site->size == 4 ? reader<4>() : reader<0>());
}

#define WARPSAN_WARP_READ(bytes)                                                                           \
  extern "C" emu::WarpData __warpsan_warp_read_##bytes(WarpHeader* warp, const Site* site, Object* object, \
                                                       std::byte* first, const AddressPattern* pattern,    \
                                                       LaneMask active) {                                  \
    return quick_reader<bytes>()(warp, site, object, first, pattern, active);                              \
  }
WARPSAN_WARP_READ(1)
WARPSAN_WARP_READ(2)
WARPSAN_WARP_READ(4)
WARPSAN_WARP_READ(8)
WARPSAN_WARP_READ(16)
#undef WARPSAN_WARP_READ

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

extern "C" Checked __warpsan_warp_read_uniform(WarpHeader* warp, const Site* site, Object* object, std::byte* address,
                                               LaneMask active) {
  WarpAccess access = access_of(*warp, *site, *object, address, emu::kUniformPattern, active, site->size);
  if (try_check_read_quickly(access)) return {address, 0};
  return emu::vector_code<read_uniform>(warp, site, object, address, active);
}

extern "C" void __warpsan_warp_atomic(WarpHeader* warp, const Site* site, Object* object, std::byte* first,
                                      const AddressPattern* pattern, LaneMask active, AtomicOp op, Order order) {
  return emu::vector_code<update>(warp, site, object, first, pattern, active, op, order);
}

}  // namespace warpsan::detect
