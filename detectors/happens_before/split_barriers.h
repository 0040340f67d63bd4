// Happens-before through one block's mbarriers and cuda::barriers.
//
// A phase gathers what its threads did before they arrived, and a wait that succeeds acquires the phases that have
// ended. Neither an arrival nor a wait that fails acquires anything.
//
// A thread may also hand its asynchronous copies over to a phase. No thread's epoch stands for the end of such a copy.
// It has ended for an access that happens after *any* wait for that phase, so those waits are remembered, until a block
// barrier puts them before everything. A bulk copy does have an epoch of its own (async_operations.h), which its phase
// gathers as it does an arrival.
//
// The cluster's other blocks may arrive too. Their stores are ordered only if both the arrival and the wait have
// cluster scope. With any less, their accesses still count as *performed* (ThreadSync::performed): a read that has its
// value cannot see a later write. Pipelines rely on that when they hand a stage back to a producer in another block.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "detectors/happens_before/release_acquire.h"
#include "emu/core/instructions/sync_steps.h"

namespace warpsan::detect {

class CurrentAccess;

class SplitBarriers {
 public:
  using Phase = std::uint64_t;  // counts from the first step that was seen

  // In each of these, `parity` is that of the phase which is open at `address`. The lanes may be another block's.
  void arrive(emu::LaneGroup lanes, const void* address, unsigned parity, Order order, Scope scope = Scope::block);
  // For any other step, since each may be the only one of its phase.
  void note_step(const void* address, unsigned parity) { barrier_at(address, parity); }
  // Adds the queue's operations before `end` to the open phase, and returns that.
  Phase add_operation(const void* address, unsigned parity, std::uint64_t queue_key, Time end);
  // The lane has run the completion function of the phase with this parity.
  void complete(const emu::Lane& lane, const void* address, unsigned parity);
  // `copies` are all that the lane has in flight to shared memory.
  void add_copies(const emu::Lane& lane, const void* address, unsigned parity, std::vector<emu::AsyncCopy> copies);
  // Returns the copies that this is the first wait to cover.
  std::vector<emu::AsyncCopy> pass(emu::LaneGroup lanes, const void* address, unsigned parity, Order order,
                                   Scope scope = Scope::block);
  // These are for waits of any kind that a loop repeats.
  void note_failed_wait(emu::LaneGroup lanes, const emu::SyncStep& wait);
  void forget_failed_waits(emu::LaneGroup lanes);
  // The block has ended. Returns the copies that no wait has covered.
  std::vector<emu::AsyncCopy> take_abandoned_copies();
  void pass_block_barrier() {
    if (!copies_of_.empty()) forget_waits();
  }

  // Whether the access happens after a wait that covers the copy whose read or write has this epoch.
  [[nodiscard]] bool copy_has_ended(Epoch copy, const CurrentAccess& access) const;
  // Whether some arrival, in any phase, came after the access.
  [[nodiscard]] bool has_arrival_after(const EpochOwner& access) const;
  // The lane's last wait, if it failed. Otherwise null.
  [[nodiscard]] const emu::SyncStep* failed_wait_of(const emu::Lane& lane) const {
    return lane.rank < failed_waits_.size() && failed_waits_[lane.rank].site != nullptr ? &failed_waits_[lane.rank]
                                                                                        : nullptr;
  }
  // The phase that is open, given its parity, and the last that the lane has seen end.
  [[nodiscard]] Phase open_phase(const void* address, unsigned parity) { return barrier_at(address, parity).open; }
  [[nodiscard]] std::optional<Phase> last_phase_awaited(const emu::Lane& lane, const void* address) const;

  [[nodiscard]] bool has_barrier_at(std::uintptr_t address) const {
    return barriers_.contains(reinterpret_cast<const void*>(address));
  }

 private:
  struct Wait {
    Phase open;  // it covers the phases before this one
    Epoch epoch;
  };

  struct HandedCopy {
    emu::AsyncCopy copy;
    Epoch end;  // of its first Handover
  };

  struct Barrier {
    Phase open = 0;
    unsigned parity = 0;
    ThreadSync arrived, ended;                         // in the open phase, and in all before it
    VectorClock arrived_from_peers, ended_from_peers;  // only a wait with cluster scope acquires these
    std::vector<Phase> last_wait_of;                   // by rank, the phase that was open then

    // The rest is for copies.
    std::vector<HandedCopy> open_copies, ended_copies;  // that no wait here has covered yet
    std::vector<Wait> waits;                            // in order, since the last block barrier
    bool has_had_copies = false;
  };

  // A thread's copies with epochs below `end` belong to this phase.
  struct Handover {
    Epoch end;
    const Barrier* barrier;
    Phase phase;
  };

  struct ThreadCopies {
    Epoch ended_for_all;  // its copies with lower epochs were waited for before the last block barrier
    std::vector<Handover> handovers;
  };

  Barrier& barrier_at(const void* address, unsigned parity);
  void forget_waits();

  std::map<const void*, Barrier> barriers_;
  std::vector<ThreadCopies> copies_of_;      // by rank; empty until a lane hands any over
  std::vector<emu::SyncStep> failed_waits_;  // by rank
};

}  // namespace warpsan::detect
