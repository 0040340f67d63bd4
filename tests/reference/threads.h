// The reference detector's threads, each with a full vector clock, and the steps that order them.
#pragma once

#include <algorithm>
#include <map>

#include "tests/reference/program.h"

namespace reference {

constexpr std::array kWiderScopes = {Scope::block, Scope::cluster, Scope::device, Scope::system};

// One access of one thread: the thread's `count`th.
struct Epoch {
  unsigned thread = 0, count = 0;
};

// For each thread, how many of its accesses happen before the clock's owner.
class VectorClock {
 public:
  [[nodiscard]] bool includes(Epoch epoch) const {
    return epoch.thread < counts_.size() && counts_[epoch.thread] >= epoch.count;
  }
  Epoch advance(unsigned thread) {
    if (counts_.size() <= thread) counts_.resize(thread + 1);
    return {thread, ++counts_[thread]};
  }
  void add(Epoch epoch) {
    if (counts_.size() <= epoch.thread) counts_.resize(epoch.thread + 1);
    counts_[epoch.thread] = std::max(counts_[epoch.thread], epoch.count);
  }
  // The clock without the threads that `keeps` rejects.
  template <class Predicate>
  [[nodiscard]] VectorClock only(Predicate keeps) const {
    VectorClock part = *this;
    for (unsigned thread = 0; thread < counts_.size(); ++thread) part.counts_[thread] *= keeps(thread) ? 1 : 0;
    return part;
  }
  [[nodiscard]] Epoch latest_of(unsigned thread) const {
    return {thread, thread < counts_.size() ? counts_[thread] : 0};
  }
  void join(const VectorClock& other) {
    if (counts_.size() < other.counts_.size()) counts_.resize(other.counts_.size());
    std::ranges::transform(other.counts_, counts_, counts_.begin(), std::ranges::max);
  }

 private:
  std::vector<unsigned> counts_;
};

using ScopedClocks = std::map<Scope, VectorClock>;

inline void join(ScopedClocks& clocks, const ScopedClocks& other) {
  for (const auto& [scope, clock] : other) clocks[scope].join(clock);
}

// What stands for the thread in a Thrust call.
struct Tag {
  const Call* call = nullptr;
  unsigned role = 0, position = 0;
  unsigned serial = 0;  // unique in the program
};

// An asynchronous copy is a thread of its own, which reads once and writes once, and which a wait joins.
struct CopyInFlight {
  unsigned thread, group;

  void end_before(VectorClock& clock) const { clock.add({thread, 2}); }
};

// Both numbers are unique in the program, and 0 for the host and for its copies.
struct Place {
  unsigned block = 0, cluster = 0;
};

inline bool covers(Scope scope, Place one, Place other) {
  return scope > Scope::cluster || (scope == Scope::cluster ? one.cluster == other.cluster : one.block == other.block);
}

struct Thread {
  unsigned id = 0;  // 0 for the host
  Place place;
  unsigned warp = 0;
  bool exited = false;
  VectorClock clock;
  // These accesses have been made, but their stores need not be visible. That orders all but a thread's own writes.
  VectorClock performed;
  ScopedClocks fenced;                                                // what a relaxed write now releases
  ScopedClocks observed;                                              // what a fence would now acquire
  std::map<std::pair<unsigned, unsigned>, ScopedClocks> released_at;  // by this thread's own releasing atomics
  std::vector<CopyInFlight> copies, handed_over;                      // the second, to split barriers
  unsigned committed_groups = 0;
  Tag tag;
};

using Grid = std::map<std::pair<unsigned, unsigned>, Thread>;  // by block and thread

// A fence on one side of a barrier serves the other members' atomics on the far side.
inline void share(Thread& to, const Thread& from) {
  to.clock.join(from.clock);
  to.performed.join(from.performed);
  join(to.fenced, from.fenced);
  join(to.observed, from.observed);
}

constexpr bool acquires(Order order) { return order != Order::relaxed && order != Order::release; }
constexpr bool releases(Order order) { return order >= Order::release; }

inline void acquire(Thread& thread, const ScopedClocks& found, Order order, Scope widest) {
  for (const auto& [scope, clock] : found) {
    if (acquires(order) && scope <= widest) thread.clock.join(clock);
  }
}

inline void release(const Thread& thread, ScopedClocks& into, Order order, Scope widest) {
  for (const Scope scope : kWiderScopes) {
    if (releases(order) && scope <= widest) into[scope].join(thread.clock);
  }
}

inline void fence(Thread& thread, Order order, Scope scope) {
  acquire(thread, thread.observed, order, scope);
  release(thread, thread.fenced, order, scope);
}

}  // namespace reference
