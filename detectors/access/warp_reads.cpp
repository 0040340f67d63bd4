// The reads of a kernel's warp form; see warps.h.
#include "detectors/access/warp_lines.h"
#include "detectors/access/warps.h"
#include "emu/core/instructions/device_calls.h"

namespace warpsan::detect {
namespace {

// Returns the lanes that are left to check.
template <std::size_t kSize>
[[gnu::always_inline]] inline LaneMask check_read(const WarpAccess& read) {
  const bool is_plain = read.site.kind == SiteKind::read;
  // The quick checks then fail too, because neither a filter nor a log has been opened for reads.
  if (!read.state.checks_whole_warps()) return read.active;
  // See FastState::left_out. It is quicker to defer a read, so that the next ones need not come here.
  if (read.state.left_out && is_plain && filter_of(read.object) == nullptr) {
    cross_checked(read, [&] { return read_logs_of(read.state).try_defer(read) ? 0 : read.active; });
    return 0;
  }
  return cross_checked(read, [&]() __attribute__((always_inline)) {
    if (FilteredVariable* filter = filter_of(read.object))
      return suits_filter(read) &&
                     (filter->try_postpone(read, Use::read) || filter->try_first_use<kSize, Use::read>(read) ||
                      filter->try_access(read, Use::read))
                 ? 0
                 : read.active;
    if (!is_plain) return read.active;
    return read_logs_of(read.state).try_defer(read) ? 0 : take_through_lines<LineReader, kSize>(read);
  });
}

// Checks the `unchecked` lanes, and loads for all the active ones.
[[gnu::noinline]] emu::WarpData read_by_lanes(WarpHeader& warp, const Site& site, Object& object,
                                              const WarpAddresses& from, LaneMask unchecked) {
  emu::WarpOperands& operands = *warp.operands;
  prefetch_cells(object, from, unchecked);
  for (const unsigned lane_id : SetBits(from.active)) {
    Checked checked{from.of(lane_id), 0};
    if (has_bit(unchecked, lane_id))
      checked = emu::__warpsan_read_in_warp(warp.lanes + lane_id, &site, &object_of_lane(warp, object, lane_id),
                                            checked.address, site.size);
    emu::load_lane(operands, lane_id, checked.address, site.size);
    operands.origins[lane_id] = checked.origin;
  }
  return {operands.rows[0].data(), operands.origins.data()};
}

// A `kSize` of 0 stands for any other than the five of a GPU's own instructions.
template <VectorWidth kWidth, std::size_t kSize>
[[gnu::always_inline]] inline emu::WarpData read(WarpHeader* warp, const Site* site, Object* object, std::byte* first,
                                                 const AddressPattern* pattern, LaneMask active) {
  WarpAccess access = access_of(*warp, *site, *object, first, *pattern, active, kSize != 0 ? kSize : site->size);
  const Valid valid = find_bounds(access, object->fast_size);
  const WarpAddresses from{first, *pattern, active, valid == Valid::all_lanes};
  const LaneMask unchecked = valid != Valid::not_all_active_lanes ? check_read<kSize>(access) : active;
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
  if (filter == nullptr) prefetch_data_ahead(read);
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

[[gnu::always_inline]] inline Checked read_uniform(WarpHeader* warp, const Site* site, Object* object,
                                                   std::byte* address, LaneMask active) {
  WarpAccess access = access_of(*warp, *site, *object, address, emu::kUniformPattern, active, site->size);
  Checked checked{address, 0};
  const LaneMask unchecked = fits(access, 0, 0, 0, object->fast_size) ? check_read<0>(access) : active;
  for (const unsigned lane_id : SetBits(unchecked))
    checked = emu::__warpsan_read_in_warp(warp->lanes + lane_id, site, object, address, site->size);
  return checked;
}

// ---- Runs ----

// In reads, where their rows need no room.
constexpr std::uint32_t kLongestRun = 4096;

// Checks and logs the run that the operands ask for, or its first `most` reads. Returns how many those are, or 0 if
// the first must be made alone.
[[gnu::always_inline]] inline std::uint32_t check_run(WarpAccess& read, const emu::ReadRun& run, std::uint32_t most) {
  // Within this limit a run's length in bytes cannot overflow, and its step fits in a log.
  constexpr std::int64_t kLongestStep = INT32_MAX;
  const Repetition repetition{std::min(run.count, most), static_cast<std::int32_t>(run.step)};
  const AddressPattern& pattern = read.pattern;
  if (repetition.count < 2 || run.step > kLongestStep || run.step < -kLongestStep || !pattern.is_interned ||
      !read.state.checks_whole_warps() ||
      !fits(read, pattern.lowest + std::min<std::int64_t>(0, repetition.reach()),
            pattern.highest + std::max<std::int64_t>(0, repetition.reach()), pattern.delta_bits | run.step,
            read.object.fast_size))
    return 0;

  // The loop cannot write an object whose reads are deferred. But an atomic in it may release what it has read so far.
  FilteredVariable* filter = filter_of(read.object);
  if (run.loop_writes && (filter != nullptr || read.state.activity->releases)) return 0;
  const MirrorLock lock;
  if (filter != nullptr ? !filter->try_postpone(read, Use::read, repetition)
                        : !read_logs_of(read.state).try_defer_run(read, repetition))
    return 0;
  WarpAccess each = read;
  for (std::uint32_t i = 0; kIsCheckingBuild && i < repetition.count; ++i, each.first += run.step)
    cross_check_lanes(each, each.active);
  return repetition.count;
}

template <VectorWidth kWidth, std::size_t kSize>
[[gnu::always_inline]] inline emu::WarpData read_run(WarpHeader* warp, const Site* site, Object* object,
                                                     std::byte* first, const AddressPattern* pattern, LaneMask active) {
  constexpr std::uint32_t kRows = std::max<std::size_t>(1, kSize / emu::kWordBytes);
  emu::WarpOperands& operands = *warp->operands;
  emu::ReadRun& run = operands.run;
  const bool are_rows_in_memory = kSize == emu::kWordBytes && pattern->stride == kSize;
  WarpAccess access = access_of(*warp, *site, *object, first, *pattern, active, kSize);
  // The processor does not foresee the steps of a loop that strides over a whole grid.
  const bool is_far = run.step >= std::int64_t{emu::kPageBytes} || run.step <= -std::int64_t{emu::kPageBytes};
  run.count = check_run(access, run, are_rows_in_memory && !is_far ? kLongestRun : emu::ReadRun::kRows / kRows);
  if (run.count == 0) return quick_reader<kSize>()(warp, site, object, first, pattern, active);
  if (are_rows_in_memory && is_far) {
    for (std::uint32_t i = 0; i < run.count; ++i) {
      for (const std::size_t half : {0UL, sizeof(emu::Row) / 2}) __builtin_prefetch(first + i * run.step + half);
    }
  }
  if (are_rows_in_memory) return {reinterpret_cast<const std::uint32_t*>(first), kAllDefined.data()};

  emu::Row* rows = operands.rows_of_runs[run.slot].data();
  emu::load_run<kWidth, kSize>({first, *pattern, active, true}, run.step, run.count, rows, operands);
  run.step = kRows * sizeof(emu::Row);
  return {rows->data(), kAllDefined.data()};
}

template <std::size_t kSize>
[[gnu::always_inline]] inline auto run_reader() {
  return emu::vector_code<read_run<sse2, kSize>, read_run<avx2, kSize>, read_run<avx512, kSize>>;
}

[[gnu::always_inline]] inline Checked read_uniform_run(WarpHeader* warp, const Site* site, Object* object,
                                                       std::byte* address, LaneMask active) {
  emu::ReadRun& run = warp->operands->run;
  WarpAccess access = access_of(*warp, *site, *object, address, emu::kUniformPattern, active, site->size);
  run.count = check_run(access, run, kLongestRun);
  return run.count != 0 ? Checked{address, 0} : emu::__warpsan_warp_read_uniform(warp, site, object, address, active);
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

extern "C" Checked __warpsan_warp_read_uniform(WarpHeader* warp, const Site* site, Object* object, std::byte* address,
                                               LaneMask active) {
  WarpAccess access = access_of(*warp, *site, *object, address, emu::kUniformPattern, active, site->size);
  if (try_check_read_quickly(access)) return {address, 0};
  return emu::vector_code<read_uniform>(warp, site, object, address, active);
}

extern "C" emu::WarpData __warpsan_warp_read_run(WarpHeader* warp, const Site* site, Object* object, std::byte* first,
                                                 const AddressPattern* pattern, LaneMask active) {
  const auto read_with = [&](auto function) { return function(warp, site, object, first, pattern, active); };
  if (site->size == 4) return read_with(run_reader<4>());
  if (site->size == 16) return read_with(run_reader<16>());
  if (site->size == 2) return read_with(run_reader<2>());
  return read_with(site->size == 8 ? run_reader<8>() : run_reader<1>());
}

extern "C" Checked __warpsan_warp_read_uniform_run(WarpHeader* warp, const Site* site, Object* object,
                                                   std::byte* address, LaneMask active) {
  return emu::vector_code<read_uniform_run>(warp, site, object, address, active);
}

}  // namespace warpsan::detect
