#include "detectors/shadow/history.h"

#include <algorithm>
#include <unordered_set>

#include "detectors/race/report.h"

namespace warpsan::detect {

using emu::SiteKind;

namespace {

constexpr AccessClass kRead{SiteKind::read};
constexpr AccessClass kWrite{SiteKind::write};
constexpr AccessClass kUpdate{SiteKind::atomic_write, Scope::device};

// Up to this many stamps, a group is tidied at every access. Beyond it, only when it has doubled.
constexpr std::size_t kSmallGroup = 6;

// Whether two relaxed accesses are each within the other's scope.
bool scopes_cover(const Accessor& accessor, Scope scope, const Party& past) {
  const Scope narrower = std::min(scope, accessor.type.scope);
  if (narrower == Scope::system) return true;
  if (accessor.lane == nullptr || past.activity->kind == Activity::Kind::host) return false;
  if (narrower == Scope::device) return past.activity->stream->device == accessor.activity->stream->device;
  return narrower == Scope::block && accessor.shares_block_with(past);
}

// Whether any access that would race with `past` would also race with the accessor's, which is of the same class.
bool supersedes(const Accessor& accessor, Stamp past) {
  const Precedence precedence = accessor.precedence(past);
  if (precedence != Precedence::thread) return precedence != Precedence::none;
  if (same_thread_and_tick(past, accessor.stamp)) return true;
  if (accessor.in_call()) return Party(past).activity != accessor.activity;
  return !accessor.type.is_relaxed() || accessor.shares_block_with(Party(past));
}

template <class Stamps, class Predicate>
void erase_where(Stamps& stamps, Predicate predicate) {
  stamps.erase(std::remove_if(stamps.begin(), stamps.end(), predicate), stamps.end());
}

// Keeps the latest access of each thread, and one of each other activity that is ordered only as a whole.
template <class Stamps>
void keep_one_per_thread(Stamps& stamps, const Accessor& accessor) {
  const auto key_of = [&](Stamp stamp) {
    const Party party(stamp);
    const bool whole = party.activity != accessor.activity && !party.activity->releases && party.activity->finished;
    return whole ? fact::grid(*party.activity) : fact::thread(*party.activity, party.block, party.thread);
  };
  std::reverse(stamps.begin(), stamps.end());
  if (stamps.size() <= kSmallGroup) {
    boost::container::small_vector<std::uint64_t, kSmallGroup> seen;
    erase_where(stamps, [&](Stamp stamp) {
      const std::uint64_t key = key_of(stamp);
      if (std::find(seen.begin(), seen.end(), key) != seen.end()) return true;
      seen.push_back(key);
      return false;
    });
  } else {
    std::unordered_set<std::uint64_t> seen;
    erase_where(stamps, [&](Stamp stamp) { return !seen.insert(key_of(stamp)).second; });
  }
  std::reverse(stamps.begin(), stamps.end());
}

// If two accesses of the accessor's activity are a crowd, they stand for all of its others. The last is the accessor's.
template <class Stamps>
void keep_a_crowd(Stamps& stamps, const Accessor& accessor) {
  const auto is_ours = [&](Stamp stamp) { return Party(stamp).activity == accessor.activity; };
  const Stamp last = stamps.back();
  Stamp partner = 0, best = 0;
  for (const Stamp stamp : stamps) {
    const Stamp crowd = stamp != last && is_ours(stamp) ? crowd_of(accessor, stamp, last) : 0;
    if (crowd > best) std::tie(partner, best) = std::pair(stamp, crowd);
  }
  if (best != 0) erase_where(stamps, [&](Stamp stamp) { return stamp != partner && stamp != last && is_ours(stamp); });
}

}  // namespace

bool takes_a_ticket(const Accessor& accessor) {
  constexpr unsigned kFlags = emu::Site::kReadsToo | emu::Site::kResultDropped;
  return (accessor.site->flags & kFlags) == emu::Site::kReadsToo;
}

Stamp crowd_of(const Accessor& accessor, Stamp first, Stamp second) {
  if (accessor.lane == nullptr || accessor.activity->releases) return 0;
  const BlockWatch& watch = watch_of(*accessor.lane);
  const Stamp in_block = ((first ^ second) & watch.independent_bits) != 0 ? kBlockCrowd : 0;
  if (watch.owns(first) && watch.owns(second)) return std::min(first, second) >= watch.epoch ? in_block : 0;

  const Party one(first), other(second);
  if (one.activity != accessor.activity || other.activity != accessor.activity) return 0;
  if (accessor.in_call())
    return one.position() != other.position() && !accessor.activity->has_free_overlap ? kGridCrowd : 0;
  if (std::min(one.tick, other.tick) < watch.operation->segment->first) return 0;
  if (one.block != other.block) return kGridCrowd;
  return accessor.shares_block_with(one) && std::min(first, second) >= watch.epoch ? in_block : 0;
}

History& History::operator=(const History& other) {
  if (this == &other) return *this;
  written = other.written;
  touched = other.touched;
  groups_ = other.groups_;
  relaxed_ = other.relaxed_ != nullptr ? std::make_unique<Relaxed>(*other.relaxed_) : nullptr;
  return *this;
}

void History::clear() {
  written = touched = false;
  groups_.clear();
  relaxed_.reset();
}

History::Relaxed& History::relaxed() {
  if (relaxed_ == nullptr) relaxed_ = std::make_unique<Relaxed>();
  return *relaxed_;
}

History::Group& History::group_of(AccessClass type) {
  for (Group& group : groups_) {
    if (group.type == type) return group;
  }
  return groups_.emplace_back(Group{.type = type});
}

void History::load(Stamp write, Stamp read, Stamp second) {
  clear();
  touched = write != 0;
  written = touched && (write & kUnwritten) == 0;
  write &= ~kUnwritten;
  const AccessClass writer = (write & kVolatileWrite) != 0 ? AccessClass{SiteKind::volatile_write} : kWrite;
  if (write >= stamp_at(kFirstTick))
    group_of((write & kReadBeforeAtomics) != 0 ? kRead : writer).stamps.push_back(write & ~kFlagBits);
  if (read == 0) return;
  const Stamp flags = read & kFlagBits;
  const AccessClass reader = (read & kVolatileReads) != 0 ? AccessClass{SiteKind::volatile_read} : kRead;
  if ((flags & kTwoReads) != 0) group_of((flags & kAtomics) != 0 ? kUpdate : reader).stamps.push_back(second);
  group_of((flags & kAtomics) != 0 && flags != kReadAfterAtomic ? kUpdate : reader)
      .stamps.push_back(read & ~(kFlagBits | kVolatileReads));
}

bool History::store(const Accessor& accessor, Stamp& write, Stamp& read, Stamp& second) const {
  if (relaxed_ != nullptr) return false;
  std::span<const Stamp> writes, reads, updates;
  for (const Group& group : groups_) {
    std::span<const Stamp>* slot = group.type == kWrite    ? &writes
                                   : group.type == kRead   ? &reads
                                   : group.type == kUpdate ? &updates
                                                           : nullptr;
    if (slot == nullptr) return false;
    *slot = {group.stamps.data(), group.stamps.size()};
  }
  if (writes.size() > 1 || reads.size() + updates.size() > 2) return false;
  const Stamp last_write = !writes.empty() ? writes[0] : touched ? kInitialWrite : 0;

  Stamp first = 0, other = 0, flags = 0;
  if (!reads.empty() && !updates.empty()) {
    if (tick_of(reads[0]) < tick_of(updates[0])) return false;
    std::tie(first, other, flags) = std::tuple(reads[0], updates[0], kReadAfterAtomic);
  } else if (const auto witnesses = reads.empty() ? updates : reads; !witnesses.empty()) {
    first = std::ranges::max(witnesses);
    other = std::ranges::min(witnesses);
    if (witnesses.size() == 2) {
      flags = crowd_of(accessor, first, other);
      const Precedence needed = flags == kGridCrowd ? Precedence::activity : Precedence::block;
      if (!written || accessor.precedence(last_write) < needed) flags = 0;
      if (flags == 0 && reads.empty()) return false;
      if (flags == 0) flags = kTwoReads;
    }
    if (reads.empty()) flags |= kAtomics;
  }
  write = last_write | (touched && !written ? kUnwritten : 0);
  read = first | flags;
  if ((flags & kTwoReads) != 0) second = other;
  return true;
}

void History::access(const Accessor& accessor, std::uintptr_t address) {
  const AccessClass type = accessor.type;
  if (type.is_relaxed()) note_relaxed_access(accessor, address);
  for (Group& group : groups_) {
    if (!type.writes() && !group.type.writes()) continue;
    if (type.is_relaxed() && group.type.is_relaxed()) {
      check_relaxed_pair(group, accessor, address);
    } else {
      check(group, accessor, address);
    }
  }

  if (type == kWrite) {
    clear();
  } else if (accessor.object->space == Space::shared) {
    // What precedes a block's barrier precedes every later access to its shared memory.
    erase_where(groups_, [&](const Group& group) {
      return group.type.kind != SiteKind::async_write && group.stamps.back() < accessor.horizon;
    });
  }
  if (type.writes()) written = touched = true;
  Group& own = group_of(type);
  if (takes_a_ticket(accessor)) own = {.type = type};
  add(own, accessor);
}

void History::note_relaxed_access(const Accessor& accessor, std::uintptr_t address) {
  const bool polls = (accessor.site->flags & emu::Site::kPolls) != 0;
  if ((polls || flag() != nullptr) && !relaxed().is_flag) {
    relaxed().is_flag = true;
    note_flag(accessor, address);
  }
  if (accessor.type.writes()) {
    if (relaxed_ != nullptr) relaxed_->observers.clear();
  } else if (std::ranges::any_of(groups_,
                                 [](const Group& group) { return group.type.is_relaxed() && group.type.writes(); })) {
    std::vector<Stamp>& observers = relaxed().observers;
    if (!observers.empty() && same_thread_and_tick(observers.back(), accessor.stamp)) return;
    if (observers.size() == observers.capacity() && observers.size() > kSmallGroup) {
      keep_one_per_thread(observers, accessor);
      observers.reserve(2 * observers.size());
    }
    observers.push_back(accessor.stamp);
  }
}

// A relaxed write precedes what follows a relaxed read of its value, with no fence, as far as that location goes.
bool History::follows_an_observer(const Accessor& accessor) const {
  if (relaxed_ == nullptr) return false;
  const std::vector<Stamp>& observers = relaxed_->observers;
  return std::any_of(observers.rbegin(), observers.rend(), [&](Stamp stamp) { return accessor.follows(stamp); });
}

void History::check(Group& group, const Accessor& accessor, std::uintptr_t address) {
  if (group.type.kind == SiteKind::async_write) {
    report_race(accessor, group.stamps.back(), group.type, address);
    return;
  }
  if (group.type.is_relaxed() && group.type.writes() && follows_an_observer(accessor)) return;
  // A host thread's knowledge grows within one activity, but never shrinks, so this holds for it too.
  if (group.verified_for != accessor.activity) group.verified = 0;
  group.verified_for = accessor.activity;
  Stamp reported = 0;
  for (std::size_t i = group.verified; i < group.stamps.size(); ++i) {
    const Stamp past = group.stamps[i];
    const Precedence precedence = accessor.precedence(past);
    if (precedence == Precedence::activity && i == group.verified && accessor.object->space != Space::shared)
      ++group.verified;
    if (precedence != Precedence::none || (reported != 0 && site_id_of(past) == site_id_of(reported))) continue;
    report_race(accessor, past, group.type, address);
    reported = past;
    // A plain write clears the history, so it can afford to look at everything.
    if (accessor.type != kWrite && group.stamps.size() > kSmallGroup) return;
  }
}

void History::check_relaxed_pair(const Group& group, const Accessor& accessor, std::uintptr_t address) const {
  const bool suspicious =
      (accessor.type.is_volatile() || group.type.is_volatile()) && (relaxed_ == nullptr || !relaxed_->is_flag);
  const Scope narrower = std::min(accessor.type.scope, group.type.scope);
  if (!suspicious && narrower == Scope::system) return;
  // In a long group of device-scope atomics, each has been compared with its neighbours for being on another device.
  const bool sample = !suspicious && narrower == Scope::device;
  const std::size_t first = sample ? group.stamps.size() - std::min(group.stamps.size(), kSmallGroup) : 0;

  Stamp doubtful = 0;
  for (std::size_t i = first; i < group.stamps.size(); ++i) {
    const Stamp past = group.stamps[i];
    if (past < accessor.horizon) continue;
    const bool covered = scopes_cover(accessor, group.type.scope, Party(past));
    if ((covered && !suspicious) || accessor.follows(past)) continue;
    if (!covered || is_lock_step_race(accessor, past, group.type)) {
      report_race(accessor, past, group.type, address);
      return;
    }
    doubtful = past;
    if (accessor.object->space != Space::shared && narrower >= Scope::device) break;
  }
  if (doubtful != 0) report_volatile_conflict(accessor, doubtful, group.type, address);
}

void History::add(Group& group, const Accessor& accessor) {
  auto& stamps = group.stamps;
  if (!stamps.empty() && same_thread_and_tick(stamps.back(), accessor.stamp)) return;
  if (stamps.size() > kSmallGroup && stamps.size() < group.tidy_at) {
    stamps.push_back(accessor.stamp);
    return;
  }
  erase_where(stamps, [&](Stamp past) { return supersedes(accessor, past); });
  if (stamps.size() > 1) keep_one_per_thread(stamps, accessor);
  stamps.push_back(accessor.stamp);
  // Whether a volatile access to shared memory is an error depends on its warp, so each is kept.
  if (stamps.size() > 2 && !(accessor.type.is_volatile() && accessor.object->space == Space::shared))
    keep_a_crowd(stamps, accessor);
  group.tidy_at = 2 * stamps.size();
  group.verified = 0;
}

void History::forget_async_write() {
  erase_where(groups_, [](const Group& group) { return group.type.kind == SiteKind::async_write; });
}

}  // namespace warpsan::detect
