// A thread block cluster: blocks that start together and can reach each other's shared memory. In a launch without
// clusters, each block is one by itself.
//
// A cluster is what a worker takes, so all its blocks are on one worker at a time, and nothing here is locked. They
// run in turn. One that has exited keeps its shared memory until all have, so that a late access can be reported.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "emu/core/events/lane_group.h"
#include "emu/core/scheduler/block.h"

namespace warpsan::emu {

// The number of the block that has this rank in this cluster. Both count with x fastest.
std::uint64_t block_number_in(const Launch& launch, std::uint64_t cluster, unsigned rank);

class Cluster {
 public:
  // Makes this object cluster `number` of the launch.
  void begin(Execution& owner, std::uint64_t number);
  // Gives each block time slices for as long as they synchronise with each other or within themselves.
  Progress run_time_slice(StackPool& stacks);
  // Drops every lane where it stands.
  void abandon(StackPool& stacks);

  // By rank.
  [[nodiscard]] std::span<const std::unique_ptr<Block>> blocks() const { return {blocks_.data(), size_}; }
  [[nodiscard]] bool has_ended(const Block& block) const { return !has_bit(running_, block.rank_in_cluster); }

  // Each block's window lies at its rank, so that a shared address is an offset from here, with the bits that it has on
  // a GPU.
  [[nodiscard]] std::byte* shared_memory() const { return shared_memory_; }
  // Null if the address is in no block's share of that.
  [[nodiscard]] Block* block_at(const void* address) const {
    const std::uintptr_t offset =
        reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(shared_memory());
    return offset >> kBlockRankShift < size_ ? blocks_[offset >> kBlockRankShift].get() : nullptr;
  }

  // A lane has done what may end another's wait at a split barrier.
  void note_synchronisation() { ++synchronisations_; }
  [[nodiscard]] std::uint64_t synchronisations() const { return synchronisations_; }

  // The cluster's barrier. A phase ends when every thread has arrived or exited.
  // Returns false, having done nothing, if a lane has not waited since its last arrival.
  bool arrive(LaneGroup lanes, Order order);
  // Returns the lanes whose phase has ended.
  LaneMask try_wait(LaneGroup lanes, const Site& site);
  // The live lanes of the warp that the open phase is waiting for.
  [[nodiscard]] LaneMask absent_lanes(const Block& block, unsigned warp) const;

  Attachments attachments;  // they outlive each cluster that this object runs

 private:
  void end_block(Block& block);
  void end_phase_if_complete();

  Execution* execution_ = nullptr;
  std::vector<std::unique_ptr<Block>> blocks_;  // the first `size_` are in use
  unsigned size_ = 0;
  std::vector<std::uint16_t> order_;  // of ranks
  std::uint32_t running_ = 0;         // a mask of ranks
  GrowingPages shared_pages_;
  std::byte* shared_memory_ = nullptr;  // within those
  std::uint64_t synchronisations_ = 1;
};

}  // namespace warpsan::emu
