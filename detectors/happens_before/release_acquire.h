// Happens-before through atomics and fences, as the PTX memory model defines it ("Release and Acquire Patterns").
//
// A release fence takes a snapshot of all that happens before the thread. The thread's later relaxed writes add that
// snapshot to their location's release sequence. A relaxed read picks up what the sequence holds, and a later acquire
// fence joins it into the reader's clock. A releasing or acquiring atomic does its two steps at once. Each step passes
// on only what its scope reaches, so there is one clock for each scope.
#pragma once

#include <warpsan/operations.h>

#include <algorithm>
#include <array>
#include <map>

#include "detectors/happens_before/timeline.h"

namespace warpsan::detect {

constexpr bool releases(Order order) { return order >= Order::release; }
constexpr bool acquires(Order order) { return order != Order::relaxed && order != Order::release; }

// Indexed by Scope, from block to system.
class ScopedClocks {
 public:
  VectorClock& operator[](Scope scope) { return clocks_[static_cast<unsigned>(scope) - 1]; }
  const VectorClock& operator[](Scope scope) const { return clocks_[static_cast<unsigned>(scope) - 1]; }
  [[nodiscard]] bool empty() const { return std::ranges::all_of(clocks_, &VectorClock::empty); }
  void join(const ScopedClocks& other, Scope widest = Scope::system);
  void join(const VectorClock& clock, Scope widest);
  // Everything that scopes up to `widest` hold.
  void add_to(VectorClock& clock, Scope widest) const;

 private:
  template <class ClockOf>
  void join_each(Scope widest, ClockOf clock_of);

  std::array<VectorClock, static_cast<unsigned>(Scope::system)> clocks_;
};

// What a thread's relaxed reads have picked up, and no fence has yet acquired. A spinning thread reads one release
// sequence again and again, and while its lineage stays the same each read includes the last. The latest is then
// replaced instead of joined, which keeps a contended lock from costing quadratic time.
class Observations {
 public:
  static constexpr std::uint64_t kNoLineage = 0;

  [[nodiscard]] bool empty() const { return earlier_.empty() && latest_.empty(); }
  void add(std::uint64_t lineage, const ScopedClocks& found);
  void join(const Observations& other);
  void add_to(VectorClock& clock, Scope widest) const;

 private:
  ScopedClocks earlier_, latest_;
  std::uint64_t lineage_ = kNoLineage;
};

// One thread's part in releasing and acquiring. A barrier joins all the fields of its threads, not only `acquired`.
// That is because __threadfence() is cumulative: one thread's fence before a barrier makes another's store after it a
// release, and likewise for a load before a barrier and a fence after it.
struct ThreadSync {
  VectorClock acquired;      // happens before the thread
  ScopedClocks released;     // its fences' snapshots, which its relaxed writes pass on
  Observations observed;     // waiting for a fence
  VectorClock out_of_scope;  // what wider scopes would have picked up; only used to explain a race
  // These accesses have been made by now, but nothing has made their stores visible to the thread. That is enough to
  // order reads, asynchronous operations that have ended, and an mbarrier's steps after any access to its bytes. See
  // split_barriers.h.
  VectorClock performed;

  void join(const ThreadSync& other);
  // Joins all but `acquired` and `performed`.
  void join_fence_patterns(const ThreadSync& other);
};

// The block, cluster, device and system that a thread is in. The host has only a system. A block that is a
// cluster by itself has no other: its own scope serves.
struct Membership {
  std::uint64_t block = 0, cluster = 0, device = 0;
  const Activity* activity = nullptr;
  bool runs_alone = false;  // no other launch has begun and not ended
};

// The snapshots that the release sequence at one location carries. A read-modify-write continues the sequence, and
// any other write starts a new one.
class ReleaseSequence {
 public:
  void write(const Membership& writer, const ScopedClocks& released, Scope scope, bool continues_sequence);
  [[nodiscard]] ScopedClocks read(const Membership& reader, Scope scope) const;

  [[nodiscard]] bool empty() const { return by_group_.empty(); }
  [[nodiscard]] const VectorClock& everything() const { return everything_; }
  // Changes whenever the sequence loses anything. Until then, each read of it includes all earlier reads.
  [[nodiscard]] std::uint64_t lineage() const { return lineage_; }
  // The activity that made all the releases; null if several did.
  [[nodiscard]] const Activity* only_source() const { return only_source_.get(); }

 private:
  void forget_what_has_ended(const Membership& writer);

  std::map<std::uint64_t, VectorClock> by_group_;  // by the block, cluster, device or system that may acquire it
  VectorClock everything_;
  ActivityPin<> only_source_;
  Time last_source_;  // the first time of the activity that made the last release
  std::uint64_t lineage_ = 0;
};

}  // namespace warpsan::detect
