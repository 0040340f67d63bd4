// Order through atomics and fences, as in the PTX memory model.
//
// A release takes a snapshot of all that precedes the thread. A later relaxed write leaves the snapshot at its
// location, a relaxed read picks up what is there, and an acquire makes it the reader's own. Each step passes on only
// what its scope reaches, so there is one clock per scope.
#pragma once

#include <warpsan/operations.h>

#include <array>
#include <map>

#include "detectors/happens_before/timeline.h"

namespace warpsan::detect {

constexpr bool releases(Order order) { return order >= Order::release; }
constexpr bool acquires(Order order) { return order != Order::relaxed && order != Order::release; }

// Indexed by Scope, from block to system.
class ScopedClocks {
 public:
  Clock& operator[](Scope scope) { return clocks_[static_cast<unsigned>(scope) - 1]; }
  const Clock& operator[](Scope scope) const { return clocks_[static_cast<unsigned>(scope) - 1]; }
  [[nodiscard]] bool empty() const { return clocks_[0].empty() && clocks_[1].empty() && clocks_[2].empty(); }
  void join(const ScopedClocks& other, Scope widest = Scope::system);
  void join(const Clock& clock, Scope widest);
  // Everything that scopes up to `widest` hold.
  void add_to(Clock& clock, Scope widest) const;

 private:
  std::array<Clock, 3> clocks_;
};

// What relaxed reads have picked up. A spinning thread reads one flag again and again, and each time what it finds
// includes what it found before, so that is replaced and not merged. Merging would make a contended lock quadratic.
class Observations {
 public:
  void add(std::uint64_t lineage, const ScopedClocks& found);
  void join(const Observations& other);
  void add_to(Clock& clock, Scope widest) const;

 private:
  ScopedClocks earlier_, latest_;
  std::uint64_t lineage_ = 0;
};

// A barrier merges these whole. __threadfence() is sequentially consistent, so a fence before a barrier serves another
// thread's store after it, and a fence after a barrier serves another thread's load before it.
struct ThreadSync {
  Clock acquired;
  ScopedClocks released;
  Observations observed;  // waiting for a fence
  Clock out_of_scope;     // was there for the taking, had the scopes been wider; only reports use it

  void join(const ThreadSync& other);
};

// The block, device and system that a thread is in. The host has only a system.
struct Membership {
  std::uint64_t block = 0, device = 0;
  const Activity* activity = nullptr;
};

// What the release sequence at one location carries.
class Flag {
 public:
  void write(const Membership& writer, const ScopedClocks& released, Scope scope, bool continues_sequence);
  [[nodiscard]] ScopedClocks read(const Membership& reader, Scope scope) const;

  [[nodiscard]] bool empty() const { return by_group_.empty(); }
  [[nodiscard]] const Clock& everything() const { return everything_; }
  // While this stays the same, the flag only gains.
  [[nodiscard]] std::uint64_t lineage() const { return lineage_; }
  // The activity that made all the releases; null if several did.
  [[nodiscard]] const Activity* only_source() const { return only_source_; }

 private:
  std::map<std::uint64_t, Clock> by_group_;
  Clock everything_;
  const Activity* only_source_ = nullptr;
  std::uint64_t lineage_ = 0;
};

}  // namespace warpsan::detect
