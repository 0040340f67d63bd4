// The race detector.
//
// THE RULE. Two accesses race if they share a byte, at least one writes, neither happens before the other, and they are
// not both atomic with scopes that include each other's thread. This is the data race of the PTX ISA's "Memory
// Consistency Model", in which volatile accesses are relaxed atomics. It does not matter whether the two overlapped in
// time, or whether the result was wrong.
//
// Happens-before is made of program order; block, warp, counted, split, cluster and grid barriers; release and acquire
// patterns; stream order and events; and synchronisation on the host. detectors/happens_before keeps it. Sharing a warp
// orders nothing, nor do shuffles and votes. Inside a Thrust call, the algorithm's contract takes its place
// (contracts/calls.cpp).
//
// These cases go beyond the rule:
//   - An asynchronous copy owns its destination, and reads its source, until a wait has covered it. So does a
//     matrix product with its operands.
//   - Between a store to shared memory and a bulk copy or product, there must be a proxy fence too.
//   - A non-coherent read races with every earlier write of its own launch, whatever orders the two.
//   - In pinned memory, a device's read-modify-write is not atomic against the host's.
//   - A volatile write and read of shared memory by two lanes of one warp, with no polling, are an error. Such code
//     assumes that a warp runs in lock step, which has not held since Volta.
//   - Any other unordered conflict between a volatile access and a relaxed one is a warning, unless the location is a
//     flag: a load polls it, or acquires a release through it.
//
// THE METHOD is FastTrack's (Flanagan and Freund, "FastTrack: Efficient and Precise Dynamic Race Detection", PLDI
// 2009): each location remembers the epochs of its last write and of the reads since, and each access is compared with
// them. This file is the general form of that comparison. record.cpp and the fast paths in detectors/shadow handle the
// accesses that provably race with nothing, and leave all others to it, so every race is reported from here.
// tests/reference compares them all with a detector that has a full vector clock for each thread and forgets nothing.
//
// WHAT IT MISSES
//   - Accesses that this run did not make. Another input, or another order of atomics, may take other paths.
//   - Races that this run's synchronisation hid: if two threads take a lock in one order, what the other order would
//     leave unordered is not seen. Other seeds try other orders.
//   - After a race on a location, further races with an access that was overwritten before it; see overwritten.h.
//   - Accesses and synchronisation in host code that warpsan did not compile, and races in ordinary host memory.
#pragma once

#include <cstdint>

#include "detectors/shadow/history.h"

namespace warpsan::detect {

// Reports each previous access that the current one races with, and then remembers it. `address` is the location's.
void check_and_remember(History& history, const CurrentAccess& current, std::uintptr_t address);

// The read polls the location, or has acquired a release through it.
void make_flag(History& history, const CurrentAccess& read, std::uintptr_t address);

// For a read-modify-write by either side. It must come before what the update itself acquires.
void check_update_of_pinned_memory(History& history, const CurrentAccess& update);

}  // namespace warpsan::detect
