#include "detectors/shadow/history.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "emu/support/assertion.h"

namespace warpsan::detect {

using emu::SiteKind;

namespace {

constexpr AccessClass kRead{SiteKind::read};
constexpr AccessClass kWrite{SiteKind::write};
constexpr AccessClass kUpdate{SiteKind::atomic_write, Scope::device};

// Whether any access that would race with `previous` would also race with the current one, which is of the same class.
bool supersedes(const CurrentAccess& current, Epoch previous) {
  const OrderedFor order = current.order_of(previous);
  // What comes after an asynchronous operation need not come after all that its start did.
  if (current.is_asynchronous()) return order == OrderedFor::activity || current.is_in_queue_behind(previous);
  if (order != OrderedFor::thread) return order != OrderedFor::nobody;
  if (same_thread_and_tick(previous, current.epoch)) return true;
  if (current.is_read_for_a_barrier(current.epoch)) return false;
  if (current.in_call()) return EpochOwner(previous).activity != current.activity;
  return !current.type.is_relaxed() || current.shares_block_with(EpochOwner(previous));
}

template <class Epochs, class Predicate>
void erase_where(Epochs& epochs, Predicate predicate) {
  epochs.erase(std::remove_if(epochs.begin(), epochs.end(), predicate), epochs.end());
}

// Keeps the first access of each thread, and one of each other activity that is ordered only as a whole.
template <class Epochs>
void keep_first_of_each_thread(Epochs& epochs, const CurrentAccess& current) {
  const auto key_of = [&](Epoch epoch) {
    const EpochOwner owner(epoch);
    const bool whole = owner.activity != current.activity && !owner.activity->releases && owner.activity->finished;
    if (whole) return 2 * clock_key::grid(*owner.activity);
    if (owner.is_asynchronous()) return clock_key::of(owner);
    const bool is_copy = owner.activity == current.activity && current.is_read_for_a_barrier(epoch);
    return 2 * clock_key::thread(*owner.activity, owner.block, owner.thread) + (is_copy ? 1 : 0);
  };
  if (epochs.size() <= History::kSmallGroup) {
    boost::container::small_vector<std::uint64_t, History::kSmallGroup> seen;
    erase_where(epochs, [&](Epoch epoch) {
      const std::uint64_t key = key_of(epoch);
      if (std::find(seen.begin(), seen.end(), key) != seen.end()) return true;
      seen.push_back(key);
      return false;
    });
  } else {
    std::unordered_set<std::uint64_t> seen;
    erase_where(epochs, [&](Epoch epoch) { return !seen.insert(key_of(epoch)).second; });
  }
}

template <class Epochs>
void keep_latest_of_each_thread(Epochs& epochs, const CurrentAccess& current) {
  std::reverse(epochs.begin(), epochs.end());
  keep_first_of_each_thread(epochs, current);
  std::reverse(epochs.begin(), epochs.end());
}

// If two accesses of the current activity are independent, they stand for all of its others, which are dropped. The
// last epoch is the current access's.
template <class Epochs>
void collapse_reader_set(Epochs& epochs, const CurrentAccess& current) {
  const auto is_ours = [&](Epoch epoch) { return EpochOwner(epoch).activity == current.activity; };
  const Epoch last = epochs.back();
  Epoch partner;
  ReaderSet widest = ReaderSet::none;
  for (const Epoch epoch : epochs) {
    const ReaderSet set = epoch != last && is_ours(epoch) ? reader_set_of(current, epoch, last) : ReaderSet::none;
    if (set > widest) std::tie(partner, widest) = std::pair(epoch, set);
  }
  if (partner) erase_where(epochs, [&](Epoch epoch) { return epoch != partner && epoch != last && is_ours(epoch); });
}

AccessClass class_of(LastWrite::Kind kind) {
  switch (kind) {
    case LastWrite::Kind::plain: return kWrite;
    case LastWrite::Kind::volatile_write: return {SiteKind::volatile_write};
    case LastWrite::Kind::read: return kRead;
    default: return kUpdate;
  }
}

// Two accesses are a reader set only if the write happens before every thread that they would stand for.
ReaderSet reader_set_after(const CurrentAccess* current, LastWrite write, Epoch first, Epoch second) {
  const ReaderSet set =
      current != nullptr && write.is_defined() ? reader_set_of(*current, first, second) : ReaderSet::none;
  const OrderedFor needed = set == ReaderSet::of_grid ? OrderedFor::activity : OrderedFor::block;
  return set != ReaderSet::none && current->order_of(write.epoch()) >= needed ? set : ReaderSet::none;
}

}  // namespace

bool observes_earlier_updates(const emu::Site& site) {
  constexpr unsigned kFlags = emu::Site::kReadsToo | emu::Site::kResultDropped;
  return (site.flags & kFlags) == emu::Site::kReadsToo;
}

ReaderSet reader_set_of(const CurrentAccess& current, Epoch first, Epoch second) {
  if (current.lane == nullptr || current.activity->releases) return ReaderSet::none;
  const BlockState& state = state_of(*current.lane);
  const bool are_set_of_block = std::min(first, second) >= state.barrier_epoch &&
                                are_independent(first.thread(), second.thread(), state.independence);
  const ReaderSet in_block = are_set_of_block ? ReaderSet::of_block : ReaderSet::none;
  if (state.owns(first) && state.owns(second)) return in_block;

  const EpochOwner one(first), other(second);
  if (one.activity != current.activity || other.activity != current.activity) return ReaderSet::none;
  if (current.in_call())
    return one.position() != other.position() && !current.activity->has_free_overlap ? ReaderSet::of_grid
                                                                                     : ReaderSet::none;
  if (std::min(one.tick, other.tick) < state.operation->segment->first) return ReaderSet::none;
  if (one.block != other.block) return ReaderSet::of_grid;
  return current.shares_block_with(one) ? in_block : ReaderSet::none;
}

History& History::operator=(const History& other) {
  if (this == &other) return *this;
  written = other.written;
  touched = other.touched;
  groups_ = other.groups_;
  by_site = other.by_site;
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

History::History(const LockedCell& cell) : written(cell.write.is_defined()), touched(cell.write.exists()) {
  const CellState state = cell.readers.state();
  WARPSAN_DCHECK(states::kUnpacked.contains(state));
  if (cell.write.epoch() > kInitialWrite) group_of(class_of(cell.write.kind())).epochs.push_back(cell.write.epoch());
  if (state == CellState::unread) return;
  const AccessClass latest = states::kUpdates.contains(state)         ? kUpdate
                             : states::kVolatileReads.contains(state) ? AccessClass{SiteKind::volatile_read}
                                                                      : kRead;
  if (cell.readers.has_second())
    group_of(state == CellState::read_after_update ? kUpdate : latest).epochs.push_back(cell.second);
  group_of(latest).epochs.push_back(cell.readers.latest());
}

bool History::store(const CurrentAccess* current, LockedCell& cell) const {
  using enum CellState;
  if (relaxed_ != nullptr || !by_site.empty()) return false;
  std::span<const Epoch> writes, reads, updates;
  for (const Group& group : groups_) {
    std::span<const Epoch>* slot = group.type == kWrite    ? &writes
                                   : group.type == kRead   ? &reads
                                   : group.type == kUpdate ? &updates
                                                           : nullptr;
    if (slot == nullptr) return false;
    *slot = {group.epochs.data(), group.epochs.size()};
  }
  if (writes.size() > 1 || reads.size() + updates.size() > 2) return false;
  LastWrite write = !writes.empty() ? LastWrite(writes[0]) : touched ? LastWrite(kInitialWrite) : LastWrite::never();
  if (!written) write = write.as_undefined();

  const std::span<const Epoch> readers = reads.empty() ? updates : reads;
  const auto [earlier, latest] = readers.empty() ? std::ranges::minmax_result<Epoch>{} : std::ranges::minmax(readers);
  Epoch second = earlier;
  CellState state = readers.empty() ? unread : reads.empty() ? one_update : one_read;
  if (!reads.empty() && !updates.empty()) {
    std::tie(state, second) = std::pair(read_after_update, updates[0]);
    if (second.tick() > latest.tick()) return false;
  } else if (readers.size() == 2) {
    switch (reader_set_after(current, write, latest, earlier)) {
      case ReaderSet::of_grid: state = reads.empty() ? updates_of_grid : reads_of_grid; break;
      case ReaderSet::of_block: state = reads.empty() ? updates_of_block : reads_of_block; break;
      case ReaderSet::none:
        if (reads.empty()) return false;
        state = two_reads;
    }
  }
  cell.write = write;
  cell.readers = Readers(state, latest);
  if (cell.readers.has_second()) cell.second = second;
  return true;
}

void History::remember(const CurrentAccess& current) {
  const AccessClass type = current.type;
  if (type == kWrite || type.kind == SiteKind::async_write) {
    clear();
  } else if (current.object->space == Space::shared) {
    // What happens before a block's barrier happens before every later access to its shared memory.
    erase_where(groups_, [&](const Group& group) {
      return group.type.kind != SiteKind::async_write && group.epochs.back() < current.watermark;
    });
  }
  if (type.writes()) written = touched = true;
  Group& own = group_of(type);
  if (observes_earlier_updates(*current.site)) own = {.type = type};
  if (type.is_relaxed()) note_observer(current);
  add(own, current);
}

void History::note_observer(const CurrentAccess& current) {
  if (current.type.writes()) {
    if (relaxed_ == nullptr) return;
    // If this write comes after an observer, whatever comes after it comes after all the writes so far.
    const bool stands_for_them = happens_after_an_observer(current);
    if (stands_for_them) {
      relaxed_->overtaken.clear();
    } else {
      overtake_observers(current);
    }
    relaxed_->observers.assign(stands_for_them ? 1 : 0, current.epoch);
  } else if (std::ranges::any_of(groups_,
                                 [](const Group& group) { return group.type.is_relaxed() && group.type.writes(); })) {
    std::vector<Epoch>& observers = relaxed().observers;
    if (!observers.empty() && same_thread_and_tick(observers.back(), current.epoch)) return;
    if (observers.size() == observers.capacity() && observers.size() > kSmallGroup) {
      // Whatever comes after a thread's later read comes after its first too.
      keep_first_of_each_thread(observers, current);
      observers.reserve(2 * observers.size());
    }
    observers.push_back(current.epoch);
  }
}

void History::overtake_observers(const CurrentAccess& write) {
  constexpr std::size_t kKeptSteps = 256;
  std::vector<Relaxed::Step>& steps = relaxed_->overtaken;
  const std::span<const Epoch> observers = relaxed_->observers;
  if (steps.empty() && observers.empty()) return;
  for (const Epoch observer : observers.last(std::min(observers.size(), kKeptSteps)))
    steps.push_back({observer, false, true});
  steps.push_back({write.epoch, true, observes_earlier_updates(*write.site)});
  if (steps.size() > 2 * kKeptSteps) steps.erase(steps.begin(), steps.end() - kKeptSteps);
}

bool History::happens_after_an_overtaken_observer(const CurrentAccess& current) const {
  if (relaxed_ == nullptr) return false;
  for (const Relaxed::Step& step : std::views::reverse(relaxed_->overtaken)) {
    const bool is_before = current.happens_after(step.epoch);
    if (is_before ? step.observes : step.writes) return is_before;
  }
  return false;
}

bool History::happens_after_an_observer(const CurrentAccess& current) const {
  if (relaxed_ == nullptr) return false;
  const std::vector<Epoch>& observers = relaxed_->observers;
  return std::any_of(observers.rbegin(), observers.rend(), [&](Epoch epoch) { return current.happens_after(epoch); });
}

void History::add(Group& group, const CurrentAccess& current) {
  auto& epochs = group.epochs;
  if (!epochs.empty() && same_thread_and_tick(epochs.back(), current.epoch)) return;
  if (epochs.size() > kSmallGroup && epochs.size() < group.tidy_at) {
    epochs.push_back(current.epoch);
    return;
  }
  const std::size_t size_before = epochs.size();
  erase_where(epochs, [&](Epoch previous) { return supersedes(current, previous); });
  if (epochs.size() > 1) keep_latest_of_each_thread(epochs, current);
  epochs.push_back(current.epoch);
  // Whether a volatile access to shared memory is an error depends on its warp, so each is kept.
  if (epochs.size() > 2 && !(current.type.is_volatile() && current.object->space == Space::shared))
    collapse_reader_set(epochs, current);
  // A group that had nothing to drop is unlikely to have much soon.
  group.tidy_at = (epochs.size() > size_before ? 8 : 2) * epochs.size();
  group.verified = 0;
}

void History::add_unchecked(Epoch epoch, AccessClass type) {
  if (type == kWrite || type.kind == SiteKind::async_write) clear();
  if (type.writes()) written = touched = true;
  Group& group = group_of(type);
  if (!group.epochs.empty() && same_thread_and_tick(group.epochs.back(), epoch)) return;
  group.epochs.push_back(epoch);
}

void History::forget(AccessClass type) {
  erase_where(groups_, [&](const Group& group) { return group.type == type; });
}

void History::forget_reads_below(Epoch watermark) {
  Group& reads = group_of(kRead);
  if (reads.epochs.size() > kSmallGroup && reads.epochs.front() >= watermark) return;
  erase_where(reads.epochs, [&](Epoch epoch) { return epoch < watermark; });
  reads.verified = 0;
  if (reads.epochs.empty()) forget(kRead);
}

void History::forget_async_write() {
  erase_where(groups_, [](const Group& group) { return group.type.kind == SiteKind::async_write; });
}

}  // namespace warpsan::detect
