// Happens-before through one block's mbarriers and cuda::barriers.
//
// A phase gathers what its threads did before they arrived, and a wait that succeeds acquires the phases that have
// ended. Neither an arrival nor a wait that fails acquires anything.
//
// A thread may also hand its asynchronous copies over to a phase. No thread's epoch stands for the end of such a copy.
// It has ended for an access that happens after *any* wait for that phase, so those waits are remembered, until a block
// barrier puts them before everything.
#pragma once

#include <map>
#include <vector>

#include "detectors/happens_before/release_acquire.h"
#include "emu/core/scheduler/block.h"

namespace warpsan::detect {

class CurrentAccess;

class SplitBarriers {
 public:
  // In each of these, `parity` is that of the phase which is open at `address`.
  void arrive(const emu::Lane& lane, const void* address, unsigned parity, Order order);
  // The lane has run the completion function of the phase with this parity.
  void complete(const emu::Lane& lane, const void* address, unsigned parity);
  // `copies` are all that the lane has in flight to shared memory.
  void add_copies(const emu::Lane& lane, const void* address, unsigned parity, std::vector<emu::AsyncCopy> copies);
  // Returns the copies that this is the first wait to cover.
  std::vector<emu::AsyncCopy> pass(const emu::Lane& lane, const void* address, unsigned parity, Order order);
  void miss(const emu::Lane& lane, const void* address);
  // The block has ended. Returns the copies that no wait has covered.
  std::vector<emu::AsyncCopy> take_abandoned_copies();
  void pass_block_barrier() {
    if (!copies_of_.empty()) forget_waits();
  }

  // Whether the access happens after a wait that covers the copy whose read or write has this epoch.
  [[nodiscard]] bool copy_has_ended(Epoch copy, const CurrentAccess& access) const;
  // Whether some arrival, in any phase, came after the access.
  [[nodiscard]] bool has_arrival_after(const EpochOwner& access) const;
  // The barrier at which the lane's last wait failed. Null if it succeeded.
  [[nodiscard]] const void* awaited_by(const emu::Lane& lane) const {
    return lane.rank < awaited_.size() ? awaited_[lane.rank] : nullptr;
  }

  [[nodiscard]] bool has_barrier_at(std::uintptr_t address) const {
    return barriers_.contains(reinterpret_cast<const void*>(address));
  }

 private:
  using Phase = std::uint64_t;  // counts from the first step that was seen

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
    ThreadSync arrived, ended;  // in the open phase, and in all before it

    // The rest is for copies.
    std::vector<HandedCopy> open_copies, ended_copies;  // that no wait here has covered yet
    std::vector<Wait> waits;                            // in order, since the last block barrier
    std::vector<Phase> last_wait_of;                    // by rank; empty if it has never had copies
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
  std::vector<ThreadCopies> copies_of_;  // by rank; empty until a lane hands any over
  std::vector<const void*> awaited_;     // by rank
};

}  // namespace warpsan::detect
