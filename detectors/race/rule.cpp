#include "detectors/race/rule.h"

#include <algorithm>

#include "detectors/race/overwritten.h"
#include "detectors/race/report.h"

namespace warpsan::detect {
namespace {

using emu::SiteKind;

// Whether two relaxed accesses are each within the other's scope.
bool scopes_cover(const CurrentAccess& current, Scope scope, const EpochOwner& previous) {
  const Scope narrower = std::min(scope, current.type.scope);
  if (narrower == Scope::system) return true;
  if (current.lane == nullptr || previous.activity->kind == Activity::Kind::host) return false;
  if (narrower == Scope::device) return previous.activity->stream->device == current.activity->stream->device;
  if (narrower == Scope::cluster) return current.shares_cluster_with(previous);
  return narrower == Scope::block && current.shares_block_with(previous);
}

// A volatile write and a volatile read of shared memory that nothing polls. By lanes of one warp, they assume lock
// step.
bool may_assume_lock_step(const History& history, const CurrentAccess& current, AccessClass previous_type) {
  return current.object->space == Space::shared && current.type.is_volatile() && previous_type.is_volatile() &&
         current.type.writes() != previous_type.writes() && !history.is_polled();
}

// Whether a wait at a split barrier has covered the cp.async or memcpy_async whose read or write has this epoch.
bool copy_has_ended(const CurrentAccess& current, Epoch copy) {
  const BlockState* issuer =
      current.lane != nullptr ? state_of(*current.lane).peer_that_made(EpochOwner(copy)) : nullptr;
  return issuer != nullptr && issuer->split_barriers.copy_has_ended(copy, current);
}

// A copy's read has the epoch of the thread that started it. That thread need not arrive at the barrier that ends it.
bool is_read_of_an_ended_copy(const CurrentAccess& current, Epoch previous) {
  return site_of(previous).form == emu::SiteForm::async_source && copy_has_ended(current, previous);
}

// For a group whose accesses race with the current one unless they happen before it.
void check_conflicting(History& history, History::Group& group, const CurrentAccess& current, std::uintptr_t address) {
  if (group.type.kind == SiteKind::async_write) {
    const bool ended = current.object->space == Space::shared && copy_has_ended(current, group.epochs.back());
    if (!ended) report_race(current, group.epochs.back(), group.type, address);
    return;
  }
  const bool may_be_observed = group.type.is_relaxed() && group.type.writes();
  if (may_be_observed && history.happens_after_an_observer(current) &&
      !current.lacks_proxy_fence_after(group.epochs.back()))
    return;
  // A host thread's clock changes within one activity, but it only grows, so what was verified stays so.
  if (group.verified_for != current.activity) group.verified = 0;
  group.verified_for = current.activity;
  Epoch reported;
  for (std::size_t i = group.verified; i < group.epochs.size(); ++i) {
    const Epoch previous = group.epochs[i];
    const OrderedFor order = current.order_of(previous);
    if (order == OrderedFor::activity && i == group.verified && current.object->space != Space::shared)
      ++group.verified;
    if (order != OrderedFor::nobody || (reported && previous.site_id() == reported.site_id())) continue;
    if (is_read_of_an_ended_copy(current, previous)) continue;
    if (may_be_observed && !reported && history.happens_after_an_overtaken_observer(current)) return;
    if (report_race(current, previous, group.type, address)) keep_accesses_by_site(history);
    reported = previous;
    // Every later reader would scan a long group again, so one report is enough. A plain write clears the history, and
    // can afford to report them all.
    if (current.type != AccessClass{SiteKind::write} && group.epochs.size() > History::kSmallGroup) return;
  }
}

// For a group of writes, when the current access is a non-coherent read. Returns whether its own launch made one.
bool check_non_coherent(const History::Group& group, const CurrentAccess& current, std::uintptr_t address) {
  if (current.in_call() || current.object->space == Space::shared) return false;
  const auto own =
      std::ranges::find_if(group.epochs, [&](Epoch each) { return EpochOwner(each).activity == current.activity; });
  if (own != group.epochs.end()) report_race(current, *own, group.type, address);
  return own != group.epochs.end();
}

// For a group of relaxed accesses when the current one is relaxed too. They race only if a scope is too narrow, or if
// they assume lock step.
void check_relaxed(const History& history, const History::Group& group, const CurrentAccess& current,
                   std::uintptr_t address) {
  const bool lock_step = may_assume_lock_step(history, current, group.type);
  const bool suspicious = lock_step || ((current.type.is_volatile() || group.type.is_volatile()) && !history.is_flag());
  const Scope narrower = std::min(current.type.scope, group.type.scope);
  if (!suspicious && narrower == Scope::system) return;
  // Device-scope atomics race only if they come from different devices. Each was compared with the few before it, so
  // the end of a long group is enough to find that.
  const bool sample = !suspicious && narrower == Scope::device;
  const std::size_t first = sample ? group.epochs.size() - std::min(group.epochs.size(), History::kSmallGroup) : 0;

  Epoch doubtful;
  for (std::size_t i = first; i < group.epochs.size(); ++i) {
    const Epoch previous = group.epochs[i];
    if (previous < current.watermark) continue;
    const bool covered = scopes_cover(current, group.type.scope, EpochOwner(previous));
    if ((covered && !suspicious) || current.happens_after(previous)) continue;
    if (!covered ||
        (lock_step && previous.warp() == current.epoch.warp() && current.shares_block_with(EpochOwner(previous)))) {
      report_race(current, previous, group.type, address);
      return;
    }
    doubtful = previous;
    if (current.object->space != Space::shared && narrower >= Scope::device) break;
  }
  if (doubtful && !history.is_flag()) report_volatile_conflict(current, doubtful, group.type, address);
}

}  // namespace

void make_flag(History& history, const CurrentAccess& read, std::uintptr_t address) {
  if (!std::exchange(history.relaxed().is_flag, true)) note_flag(read, address);
}

void check_update_of_pinned_memory(History& history, const CurrentAccess& update) {
  History::Relaxed& relaxed = history.relaxed();
  const bool by_host = update.lane == nullptr;
  const Epoch other = by_host ? relaxed.device_update : relaxed.host_update;
  (by_host ? relaxed.host_update : relaxed.device_update) = update.epoch;
  if (other && !update.happens_after(other)) report_race(update, other, {SiteKind::atomic_write}, update.address);
}

void check_and_remember(History& history, const CurrentAccess& current, std::uintptr_t address) {
  if (current.type.is_relaxed() && (current.site->flags & emu::Site::kPolls) != 0) {
    history.relaxed().is_polled = true;
    make_flag(history, current, address);
  }
  for (History::Group& group : history.groups()) {
    if (!current.type.writes() && !group.type.writes()) continue;
    if (emu::is_non_coherent(current.site->form) && check_non_coherent(group, current, address)) continue;
    if (current.type.is_relaxed() && group.type.is_relaxed()) {
      check_relaxed(history, group, current, address);
    } else {
      check_conflicting(history, group, current, address);
    }
  }
  if (!history.by_site.empty()) check_overwritten(history, current, address);
  history.remember(current);
}

}  // namespace warpsan::detect
