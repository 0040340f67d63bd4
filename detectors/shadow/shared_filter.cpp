#include "detectors/shadow/shared_filter.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "detectors/shadow/history.h"
#include "detectors/shadow/limits.h"
#include "detectors/shadow/usage_walk.h"
#include "emu/support/bits.h"

namespace warpsan::detect {
namespace {

constexpr unsigned kLeastChunkShift = 6;

// A release may pass on any one reader and not the others, and the rule for volatile accesses asks for their warps.
bool must_log_every(const emu::Site& site, const BlockState& state) {
  return state.activity->releases || site.kind == emu::SiteKind::volatile_read;
}

}  // namespace

// ---- Time ----

void SharedFilter::prepare(BlockState& state) {
  state_ = &state;
  has_warp_barriers_ = (state.activity->kernel != nullptr) &&
                       (state.activity->kernel->code.traits & emu::KernelCode::kWarpBarriers) != 0;
  variables_.clear();
  copies_ = {};
  for (emu::Object& object : state.block->shared()) object.filter = &variables_.emplace_back(*this, object);
  now_ = 0;
  warps_ = {};
}

void SharedFilter::begin_block() {
  // A copy that was abandoned, or handed over, has left its marks.
  for (FilteredVariable& variable : variables_) {
    if (!std::exchange(variable.has_had_copies_, false)) continue;
    std::ranges::replace(variable.usages_, Usage::in_flight(), Usage());
    for (std::vector<WarpCopy>& copies : copies_) copies.clear();
  }
  if (now_ > shadow_limits.filter_time / 2) {
    block_start_ = Usage::kTimeLimit;
    restart_time();
  }
  block_start_ = interval_start_ = ++now_;
  last_seen_ = state_->now;
  last_seen_barrier_ = state_->barrier_epoch;
  for (FilteredVariable& variable : variables_) variable.begin_block();
}

// Between intervals, all that a usage says is whether the granule is defined.
void SharedFilter::restart_time() {
  for (FilteredVariable& variable : variables_) {
    variable.defined_reads_.clear();
    for (Usage& usage : variable.usages_) {
      if (usage != Usage::in_flight())
        usage = usage.time() >= block_start_ ? Usage(1, Use::write, Users::one_thread, 0) : Usage();
    }
  }
  block_start_ = now_ = 1;
  warps_ = {};
}

void SharedFilter::advance() {
  last_seen_ = state_->now;
  if (std::exchange(last_seen_barrier_, state_->barrier_epoch) != state_->barrier_epoch) {
    if (now_ > shadow_limits.filter_time / 2) restart_time();
    interval_start_ = ++now_;
    for (FilteredVariable& variable : variables_) variable.begin_interval();
  } else if (now_ + 1 == shadow_limits.filter_time) {
    for (FilteredVariable& variable : variables_) variable.hand_over(~FilteredVariable::Chunks{0});
    return;
  } else {
    ++now_;
  }
  // Every use so far was made before the ticks that have passed since the last.
  if (!state_->has_passed_warp_barrier()) return;
  for (unsigned index = 0; index * emu::kWarpSize < state_->block->lanes().size(); ++index) {
    const Epoch barrier = state_->warp_barrier_epoch(index);
    if (std::exchange(warps_[index].last_seen, barrier) != barrier && barrier > state_->barrier_epoch)
      warps_[index].barrier = now_;
  }
}

FilteredVariable::FilteredVariable(SharedFilter& filter, const emu::Object& object)
    : filter_(filter),
      object_(object),
      chunk_shift_(std::max<unsigned>(kLeastChunkShift, std::bit_width(object.size / 64))),
      usages_((emu::round_up(object.size, 4) >> granule_shift_) + emu::kWarpSize) {}

void FilteredVariable::begin_block() {
  handed_over_ = defined_ = 0;
  begin_interval();
}

void FilteredVariable::begin_interval() {
  closed_to_reads_ = closed_to_updates_ = handed_over_;
  filter_.for_each_copy_into(*this, [&](const WarpCopy& copy) { note_use(copy.chunks, Use::write); });
  postponed_in_ = partly_defined_ = 0;
  has_observing_update_ = false;
  log_.clear();
  postponed_.clear();
  scattered_.clear();
  shorten_at_ = shadow_limits.short_filter_log;
}

// ---- Accesses ----

void FilteredVariable::refine(std::size_t granule) {
  const unsigned shift = std::countr_zero(granule);
  std::vector<Usage> finer(usages_.size() << (granule_shift_ - shift));
  for (std::size_t i = 0; i < finer.size(); ++i) finer[i] = usages_[i >> (granule_shift_ - shift)];
  usages_ = std::move(finer);
  granule_shift_ = shift;
}

// Null unless the access has one, all of which lies in the variable. A last row may stick out, so there are usages to
// spare.
inline const emu::Footprint* FilteredVariable::footprint_of(const emu::AddressPattern& pattern, std::size_t first,
                                                            std::size_t size) const {
  constexpr std::size_t kLargest = 16;
  const emu::InternedPattern* interned = emu::as_interned(pattern);
  if (interned == nullptr || size > kLargest || !std::has_single_bit(size)) return nullptr;
  const emu::Footprint& footprint = interned->footprint(std::countr_zero(size), granule_shift_);
  const bool is_inside = first + pattern.lowest < object_.size && first + pattern.highest + size <= object_.size;
  return footprint.row_count != 0 && is_inside ? &footprint : nullptr;
}

void FilteredVariable::find_defined_chunks(Chunks chunks) {
  const std::uint32_t earliest = Usage::first_bits_at(filter_.block_start_);
  for (Chunks unknown = chunks & ~(defined_ | partly_defined_); unknown != 0; unknown &= unknown - 1) {
    const std::size_t begin = std::size_t{1} * std::countr_zero(unknown) << chunk_shift_;
    const std::size_t end = std::min(emu::round_up(object_.size, 1U << granule_shift_), begin + (1U << chunk_shift_));
    bool are_all = true;
    for (std::size_t i = begin >> granule_shift_; i < end >> granule_shift_; ++i)
      are_all &= usages_[i].bits() >= earliest;
    (are_all ? defined_ : partly_defined_) |= unknown & -unknown;
  }
}

[[gnu::always_inline]] inline bool FilteredVariable::walk(const WarpAccess& access, Use use) {
  filter_.keep_time(access.state);
  const Chunks chunks = chunks_between(access.begin, access.end);
  if ((chunks & handed_over_) != 0) return false;
  if ((chunks & postponed_in_) != 0) apply_postponed();
  note_use(chunks, use);
  const std::size_t granule = std::size_t{1} << std::countr_zero(access.size | access.site.alignment);
  if (granule < 1U << granule_shift_) [[unlikely]] {
    refine(granule);
  }

  const emu::Footprint* footprint = footprint_of(access.pattern, access.first, access.size);
  bool adds_something = false;
  const auto walk_as = [&]<Use kUse>() __attribute__((always_inline)) {
    UsageWalk lanes(usages_.data(), granule_shift_, kUse, access.first_thread(), filter_.clock_of(access.warp));
    const bool is_safe =
        footprint != nullptr
            ? lanes.try_footprint(access.first + access.pattern.lowest, *footprint, access.active)
            : lanes.try_lanes(access.active, access.size, [&](unsigned lane_id) { return access.offset_of(lane_id); });
    adds_something = lanes.adds_something();
    return is_safe;
  };
  const bool is_safe = use == Use::read    ? walk_as.operator()<Use::read>()
                       : use == Use::write ? walk_as.operator()<Use::write>()
                                           : walk_as.operator()<Use::update>();
  if (!is_safe) return false;

  has_observing_update_ |= use == Use::update && observes_earlier_updates(access.site);
  if (adds_something || has_observing_update_ || must_log_every(access.site, access.state)) add_to(log_, access);
  shorten_log_if_long();
  return true;
}

// One that was postponed across its warp's barrier is taken as made at the start of the interval. Those come first.
inline void FilteredVariable::walk_postponed(const Logged& entry) {
  const BlockState& state = *filter_.state_;
  const emu::Site& site = *entry.site;
  const std::size_t granule = std::size_t{1} << std::countr_zero(site.size | site.alignment);
  if (granule < 1U << granule_shift_) refine(granule);
  UsageClock clock = filter_.clock_of(entry.epoch.warp());
  if (entry.epoch < state.warp_barrier_epoch(entry.epoch.warp())) {
    clock.now = clock.interval_start;
    clock.warp_barrier = 0;
  }
  const Use use = site.kind == emu::SiteKind::atomic_write ? Use::update : Use::read;
  UsageWalk lanes(usages_.data(), granule_shift_, use, entry.epoch.thread(), clock);
  const std::size_t first = static_cast<std::int32_t>(entry.first);
  const emu::Footprint* footprint = entry.pattern != nullptr ? footprint_of(*entry.pattern, first, site.size) : nullptr;
  const bool is_safe =
      footprint != nullptr
          ? lanes.try_footprint(first + entry.pattern->lowest, *footprint, entry.active)
          : lanes.try_lanes(entry.active, site.size, [&](unsigned lane_id) { return offset_of(entry, lane_id); });
  WARPSAN_CHECK(is_safe);
  has_observing_update_ |= use == Use::update && observes_earlier_updates(site);
  if (lanes.adds_something() || has_observing_update_ || must_log_every(site, state)) {
    log_.grow_if_full();
    log_.append() = entry;
  }
}

[[gnu::always_inline]] inline void FilteredVariable::walk_all_postponed() {
  for (Logged entry : postponed_) {
    const Repetition repetition = std::exchange(entry.repetition, {});
    for (std::uint32_t i = 0; i < repetition.count; ++i, entry.first += repetition.step) walk_postponed(entry);
  }
  // A kernel that reads and writes in one interval mostly goes on doing so.
  if (postponed_.size() < shadow_limits.short_filter_log) note_use(~Chunks{0}, Use::write);
  postponed_.clear();
  postponed_in_ = 0;
}

bool FilteredVariable::try_access(const WarpAccess& access, Use use) {
  return emu::vector_member<&FilteredVariable::walk>(*this, access, use);
}
void FilteredVariable::apply_postponed() { emu::vector_member<&FilteredVariable::walk_all_postponed>(*this); }

// Drops the accesses whose bytes have all been written since, and what only those used of `scattered_`.
void FilteredVariable::shorten_log() {
  std::vector<bool> is_overwritten(usages_.size());
  std::vector<Logged> kept;
  for (const Logged& entry : std::views::reverse(std::span(log_.begin(), log_.end()))) {
    bool is_needed = false;
    for (const unsigned lane_id : SetBits(entry.active)) {
      for (std::size_t i = offset_of(entry, lane_id) >> granule_shift_;
           i < (offset_of(entry, lane_id) + entry.size) >> granule_shift_; ++i) {
        is_needed |= !is_overwritten[i];
        if (entry.site->kind == emu::SiteKind::write) is_overwritten[i] = true;
      }
    }
    if (is_needed) kept.push_back(entry);
  }
  log_.truncate(std::ranges::reverse_copy(kept, log_.begin()).out);

  std::vector<emu::Row> used;
  for (AppendBuffer<Logged>* entries : {&log_, &postponed_}) {
    for (Logged& entry : *entries) {
      if (entry.pattern != nullptr) continue;
      used.push_back(scattered_[entry.first]);
      entry.first = used.size() - 1;
    }
  }
  scattered_ = std::move(used);
  shorten_at_ = std::max(shadow_limits.short_filter_log, 2 * log_.size());
  if (log_.size() > shadow_limits.longest_filter_log) hand_over(~Chunks{0});
}

// ---- Asynchronous copies ----

template <class UsageOf>
void FilteredVariable::fill_usages(const WarpCopy& copy, UsageOf usage_of) {
  for (const unsigned lane_id : SetBits(copy.active))
    std::fill_n(&usages_[copy.offset_of(lane_id) >> granule_shift_], copy.size >> granule_shift_, usage_of(lane_id));
}

bool FilteredVariable::try_begin_copy(const WarpAccess& write, WarpCopy& copy) {
  filter_.keep_time(write.state);
  copy.chunks = chunks_between(write.begin, write.end);
  if ((copy.chunks & handed_over_) != 0) return false;
  if ((copy.chunks & postponed_in_) != 0) apply_postponed();
  note_use(copy.chunks, Use::write);
  UsageWalk lanes(usages_.data(), granule_shift_, Use::write, write.first_thread(), filter_.clock_of(write.warp));
  if (!lanes.try_lanes(write.active, write.size, [&](unsigned lane_id) { return write.offset_of(lane_id); }))
    return false;
  fill_usages(copy, [](unsigned /*lane_id*/) { return Usage::in_flight(); });
  has_had_copies_ = true;
  return true;
}

bool FilteredVariable::try_end_copy(const WarpCopy& copy) {
  const BlockState& state = *filter_.state_;
  filter_.keep_time(state);
  if ((copy.chunks & handed_over_) != 0) {
    hand_over(copy);
    return false;
  }
  const unsigned first_thread = copy.epoch.thread();
  fill_usages(copy, [&](unsigned lane_id) {
    return Usage(filter_.now_, Use::write, Users::one_thread, first_thread + lane_id);
  });
  log_.grow_if_full();
  log_.append() = {state.now.plus_threads(first_thread).at_site(copy.completed->id),
                   copy.completed,
                   copy.pattern,
                   copy.first,
                   copy.active,
                   copy.size};
  return true;
}

}  // namespace warpsan::detect
