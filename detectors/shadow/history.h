// All that is remembered about one location, in general form. cell.h says what must be remembered, and why.
#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>

#include "detectors/happens_before/current_access.h"
#include "detectors/shadow/cell.h"

namespace warpsan::detect {

class History {
 public:
  History() = default;
  History(const History& other) { *this = other; }
  History& operator=(const History& other);
  History(History&&) = default;
  History& operator=(History&&) = default;
  ~History() = default;

  void load(Stamp write, Stamp read, Stamp second);
  // Fills in a cell's three words if they can hold this history. The accessor is the one that last changed it.
  bool store(const Accessor& accessor, Stamp& write, Stamp& read, Stamp& second) const;

  // Reports what the access races with, and remembers it. `address` is this location's.
  void access(const Accessor& accessor, std::uintptr_t address);
  void forget_async_write();
  void clear();

  // What relaxed accesses have left here.
  struct Relaxed {
    Flag flag;
    std::vector<Stamp> observers;  // the reads of the latest relaxed write
    bool is_flag = false;          // polled, or used to release
  };
  Relaxed& relaxed();
  [[nodiscard]] const Flag* flag() const {
    return relaxed_ != nullptr && !relaxed_->flag.empty() ? &relaxed_->flag : nullptr;
  }

  bool written = false;
  bool touched = false;  // by any write, even of unwritten bytes

 private:
  struct Group {
    AccessClass type;
    std::uint32_t tidy_at = 0;
    // The first `verified` stamps precede all of this activity, so its other threads need not look again.
    std::uint32_t verified = 0;
    const Activity* verified_for = nullptr;
    boost::container::small_vector<Stamp, 2> stamps;
  };

  Group& group_of(AccessClass type);
  void check(Group& group, const Accessor& accessor, std::uintptr_t address);
  void check_relaxed_pair(const Group& group, const Accessor& accessor, std::uintptr_t address) const;
  [[nodiscard]] bool follows_an_observer(const Accessor& accessor) const;
  void note_relaxed_access(const Accessor& accessor, std::uintptr_t address);
  static void add(Group& group, const Accessor& accessor);

  boost::container::small_vector<Group, 2> groups_;
  std::unique_ptr<Relaxed> relaxed_;
};

// Whether the accessor and a past access by its own activity are witnesses for a crowd: kBlockCrowd, kGridCrowd or 0.
Stamp crowd_of(const Accessor& accessor, Stamp first, Stamp second);

// Whether the access observes the atomic updates before it, so that they precede what its thread does next.
bool takes_a_ticket(const Accessor& accessor);

}  // namespace warpsan::detect
