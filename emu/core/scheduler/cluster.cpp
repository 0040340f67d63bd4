#include "emu/core/scheduler/cluster.h"

#include <algorithm>

#include "emu/core/events/cluster_hooks.h"

namespace warpsan::emu {

std::uint64_t block_number_in(const Launch& launch, std::uint64_t cluster, unsigned rank) {
  const Dim3 shape = launch.cluster, grid = launch.grid;
  if (shape.count() == 1) return cluster;
  const std::uint64_t across = grid.x / shape.x, down = grid.y / shape.y;
  const std::uint64_t x = cluster % across * shape.x + rank % shape.x;
  const std::uint64_t y = cluster / across % down * shape.y + rank / shape.x % shape.y;
  const std::uint64_t z = cluster / across / down * shape.z + rank / shape.x / shape.y;
  return (z * grid.y + y) * grid.x + x;
}

void Cluster::begin(Execution& owner, std::uint64_t number) {
  WARPSAN_CHECK(running_ == 0);  // the last cluster that this object ran has ended
  execution_ = &owner;
  size_ = owner.launch.cluster.count();
  WARPSAN_DCHECK(size_ != 0 && size_ <= kMaxBlocksPerCluster);
  if (settings().seed != 0 || order_.size() != size_)
    order_ = seeded_order(size_, settings().seed, owner.serial << 40 ^ number);
  if (owner.shared_window_bytes != 0) {
    // As on a GPU, the low bits of a generic address are its shared address. Programs make wgmma's descriptors of them.
    constexpr std::size_t kWindowBytes = std::size_t{1} << kBlockRankShift;
    shared_pages_.reserve(size_ * kWindowBytes + owner.shared_window_bytes);
    const auto first = reinterpret_cast<std::uintptr_t>(shared_pages_.data());
    shared_memory_ = shared_pages_.data() + (round_up(first, kWindowBytes) - first);
  }
  while (blocks_.size() < size_) blocks_.push_back(std::make_unique<Block>(*this, blocks_.size()));
  running_ = (1U << size_) - 1;
  for (const auto& block : blocks()) block->begin(owner, block_number_in(owner.launch, number, block->rank_in_cluster));
}

// Lanes that wait at a split barrier poll it, and so yield. A pipeline would otherwise look to the launch like a block
// that waits for others, and more and more of those would be started.
Progress Cluster::run_time_slice(StackPool& stacks) {
  constexpr unsigned kMostTurns = 256;
  Progress best = Progress::stuck;
  for (unsigned turn = 0; turn < kMostTurns; ++turn) {
    const std::uint64_t before = synchronisations_;
    for (const unsigned rank : order_) {
      if (!has_bit(running_, rank)) continue;
      const Progress progress = blocks_[rank]->run_time_slice(stacks);
      best = std::max(best, std::min(progress, Progress::moved));
      if (progress == Progress::finished) end_block(*blocks_[rank]);
      if (running_ == 0) return Progress::finished;
      if (execution_->has_failed()) return best;
    }
    if (synchronisations_ == before) break;
    best = Progress::moved;
  }
  return best;
}

void Cluster::end_block(Block& block) {
  running_ &= ~(1U << block.rank_in_cluster);
  if (running_ == 0 && !execution_->has_failed()) hooks::on_cluster_end(*this);
  execution_->end_block(block);
}

void Cluster::abandon(StackPool& stacks) {
  for (const unsigned rank : SetBits(running_)) {
    blocks_[rank]->abandon(stacks);
    end_block(*blocks_[rank]);
  }
}

bool Cluster::arrive(LaneGroup lanes, Order order) {
  Warp& warp = lanes.block().warps_[lanes.warp_index()];
  if (((warp.at_cluster_barrier | warp.past_cluster_barrier) & lanes.mask) != 0) return false;
  warp.at_cluster_barrier |= lanes.mask;
  hooks::on_cluster_barrier_reached(lanes, order);
  note_synchronisation();
  return true;
}

LaneMask Cluster::absent_lanes(const Block& block, unsigned warp) const {
  return has_ended(block) ? 0 : block.warp(warp).live & ~block.warp(warp).at_cluster_barrier;
}

// Only a wait can tell that a phase has ended, so exits need not look.
void Cluster::end_phase_if_complete() {
  for (const auto& block : blocks()) {
    for (unsigned warp = 0; warp < block->warp_count(); ++warp) {
      if (absent_lanes(*block, warp) != 0) return;
    }
  }
  hooks::on_cluster_barrier(*this);
  for (const auto& block : blocks()) {
    for (Warp& warp : std::span(block->warps_).first(block->warp_count()))
      warp.past_cluster_barrier = std::exchange(warp.at_cluster_barrier, 0);
  }
  note_synchronisation();
}

LaneMask Cluster::try_wait(LaneGroup lanes, const Site& site) {
  Warp& warp = lanes.block().warps_[lanes.warp_index()];
  if (warp.at_cluster_barrier == (warp.at_cluster_barrier | warp.live)) end_phase_if_complete();
  const LaneMask passed = warp.past_cluster_barrier & lanes.mask;
  warp.past_cluster_barrier &= ~passed;
  if (passed != 0) hooks::on_cluster_barrier_passed({lanes.warp, passed}, site);
  return passed;
}

}  // namespace warpsan::emu
