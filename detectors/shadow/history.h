// All that is remembered about one location, in general form: its previous accesses, grouped by class. transitions.h
// says what must be remembered and why, and race/rule.h compares the current access with it.
#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <memory>
#include <span>
#include <vector>

#include "detectors/happens_before/current_access.h"
#include "detectors/shadow/cell.h"

namespace warpsan::detect {

class History {
 public:
  // Up to this many epochs, a group is rid of redundant ones at every access. Beyond it, only when it has at least
  // doubled.
  static constexpr std::size_t kSmallGroup = 6;

  struct Group {
    AccessClass type;
    std::uint32_t tidy_at = 0;  // the size at which to look for redundant epochs again
    // The first `verified` epochs happen before all of this activity, so its other threads need not look again.
    std::uint32_t verified = 0;
    const Activity* verified_for = nullptr;
    boost::container::small_vector<Epoch, 2> epochs;
  };

  History() = default;
  History(const History& other) { *this = other; }
  History& operator=(const History& other);
  History(History&&) = default;
  History& operator=(History&&) = default;
  ~History() = default;

  // Unpacks a cell that has not spilled.
  explicit History(const LockedCell& cell);
  // Fills in the cell if it can hold this history. `current` is the access that last changed it, or null.
  bool store(const CurrentAccess* current, LockedCell& cell) const;

  [[nodiscard]] std::span<Group> groups() { return {groups_.data(), groups_.size()}; }
  // Adds the access, and drops those that it makes redundant.
  void remember(const CurrentAccess& current);
  // Adds an access that is known to race with nothing here. Only a plain or asynchronous write makes others redundant.
  void add_unchecked(Epoch epoch, AccessClass type);
  void forget(AccessClass type);
  // It may leave some in a long group.
  void forget_reads_below(Epoch watermark);
  void forget_async_write();
  void clear();

  // What relaxed accesses have left here.
  struct Relaxed {
    ReleaseSequence release_sequence;
    std::vector<Epoch> observers;  // the reads of the latest relaxed write
    // The observers of earlier writes, and the writes that have come after them, in order. Only the last few hundred
    // are kept.
    struct Step {
      Epoch epoch;
      bool writes, observes;
    };
    std::vector<Step> overtaken;
    bool is_polled = false;
    bool is_flag = false;              // a load polls it, or has acquired a release through it
    Epoch host_update, device_update;  // in pinned memory, the last read-modify-write by each
  };
  Relaxed& relaxed();
  [[nodiscard]] bool has_relaxed() const { return relaxed_ != nullptr; }
  [[nodiscard]] const ReleaseSequence* release_sequence() const {
    return relaxed_ != nullptr && !relaxed_->release_sequence.empty() ? &relaxed_->release_sequence : nullptr;
  }

  [[nodiscard]] bool is_flag() const { return relaxed_ != nullptr && relaxed_->is_flag; }
  [[nodiscard]] bool is_polled() const { return relaxed_ != nullptr && relaxed_->is_polled; }
  // Whether the access happens after some relaxed read of the latest relaxed write. By coherence it then comes after
  // that write too, with no fence, as far as this location goes.
  [[nodiscard]] bool happens_after_an_observer(const CurrentAccess& current) const;
  // The same for an observer of an earlier write, if the access also happens after every relaxed write since.
  [[nodiscard]] bool happens_after_an_overtaken_observer(const CurrentAccess& current) const;

  // The latest accesses of one site by two threads, which even a write leaves in place; see race/overwritten.h.
  struct SiteAccesses {
    const emu::Site* site;
    AccessClass type;
    std::array<Epoch, 2> epochs{};  // the later first
    std::uint64_t raced_with = 0;   // a bit for each entry of `by_site`
  };
  std::vector<SiteAccesses> by_site;  // empty unless the location has raced

  bool written = false;
  bool touched = false;  // by any write, even of unwritten bytes

 private:
  void note_observer(const CurrentAccess& current);
  void overtake_observers(const CurrentAccess& write);
  Group& group_of(AccessClass type);
  static void add(Group& group, const CurrentAccess& current);

  boost::container::small_vector<Group, 2> groups_;
  std::unique_ptr<Relaxed> relaxed_;
};

// Whom two accesses by the current activity can stand for as a reader set (transitions.h), if they are independent.
enum class ReaderSet : std::uint8_t { none, of_block, of_grid };
ReaderSet reader_set_of(const CurrentAccess& current, Epoch first, Epoch second);

// Whether the access is an atomic update whose result is used. It has then observed the updates before it, and a later
// access that happens after it cannot race with them.
bool observes_earlier_updates(const emu::Site& site);

}  // namespace warpsan::detect
