#include "detectors/sync/waits.h"

#include <fmt/ranges.h>

#include <bit>
#include <vector>

#include "emu/core/instructions/device_calls.h"
#include "emu/core/instructions/matrix_products.h"
#include "emu/core/instructions/mbarrier.h"
#include "emu/support/strings.h"

namespace warpsan::detect {
namespace {

// "3 are still pending. It still expects 512 bytes".
std::string what_is_pending(const emu::Mbarrier& barrier) {
  std::vector<std::string> parts;
  if (barrier.pending_arrivals < 0)
    parts.push_back(counted(-barrier.pending_arrivals, "arrival") + " too many have come");
  if (barrier.pending_arrivals >= 0)
    parts.push_back(barrier.pending_arrivals == 1
                        ? "1 is still pending"
                        : fmt::format("{} are still pending", grouped(barrier.pending_arrivals)));
  if (barrier.pending_bytes > 0)
    parts.push_back(fmt::format("It still expects {}", counted(barrier.pending_bytes, "byte")));
  if (barrier.pending_bytes < 0)
    parts.push_back(
        fmt::format("It has had {} more than it was told to expect", counted(-barrier.pending_bytes, "byte")));
  return fmt::format("{}", fmt::join(parts, ". "));
}

const char* hint_for(const emu::Mbarrier& barrier) {
  if (barrier.pending_bytes != 0 && (barrier.pending_arrivals == 0 || barrier.pending_bytes > 0)) {
    return "make the bytes of expect_tx equal to those of all the copies that signal this barrier in one phase, from "
           "any block. A tensor copy counts its whole box, even where that is outside the tensor.";
  }
  if (barrier.pending_bytes < 0)
    return "copies have signalled this phase, but no thread has announced their bytes. Arrive with expect_tx in each "
           "phase.";
  if (barrier.pending_arrivals == barrier.expected_arrivals) {
    return "nobody has arrived in this phase. Wait only for a phase that gets its arrivals, and flip a thread's parity "
           "only when a phase has ended.";
  }
  return "make the barrier's count equal to the number of arrivals in each phase.";
}

Explanation explain_split_barrier(const emu::Lane& lane, const void* barrier) {
  const auto address = reinterpret_cast<std::uintptr_t>(barrier);
  const emu::Object& object = emu::object_at(const_cast<emu::Lane&>(lane), barrier);
  if (object.freed || !object.contains(address, sizeof(std::uint64_t))) return {};
  const emu::Mbarrier state = emu::Mbarrier::at(barrier);
  SplitBarriers& barriers = state_of(lane).split_barriers;
  const SplitBarriers::Phase open = barriers.open_phase(barrier, state.parity);
  Explanation result{
      fmt::format("threads wait for the barrier in {}{} to end its phase of parity {}, which is phase {}. It "
                  "expects {}, and {}.",
                  name_of_element(object, address, sizeof(std::uint64_t)), whose_shared_memory(&lane, address),
                  state.parity, open, counted(state.expected_arrivals, "arrival"), what_is_pending(state)),
      hint_for(state)};
  const bool is_untouched = state.pending_arrivals == state.expected_arrivals && state.pending_bytes == 0;
  if (is_untouched && open != 0 && barriers.last_phase_awaited(lane, barrier) != open - 1) {
    result.why += fmt::format(
        " Phase {} has ended, and this thread has not waited for it. Had the wait come before that end, it would have "
        "returned at once.",
        open - 1);
    result.hint = fmt::format(
        "if phase {} is the one that it needs, wait with parity {}: a thread flips its parity after each phase. If it "
        "needs an earlier one, others have run two phases ahead, and must wait for this thread first.",
        open - 1, state.parity ^ 1);
  }
  return result;
}

Explanation explain_cluster_barrier(const emu::Lane& lane) {
  const emu::Cluster& cluster = lane.block->cluster;
  if (has_bit(cluster.absent_lanes(*lane.block, lane.warp()), lane.lane_id()))
    return {"threads wait at the cluster's barrier, but have not arrived there.",
            "put barrier.cluster.arrive before each wait."};
  for (const auto& block : cluster.blocks()) {
    for (unsigned warp = 0; warp < block->warp_count(); ++warp) {
      if (const emu::LaneMask absent = cluster.absent_lanes(*block, warp); absent != 0) {
        return {fmt::format("the cluster's barrier needs every thread that has not exited, and {} of warp {} in {} "
                            "have not arrived.",
                            name_of_lanes(absent), warp, name_of(*block)),
                "bring all threads of all the cluster's blocks to each cluster barrier, whatever their roles."};
      }
    }
  }
  return {};
}

Explanation explain_product(const emu::Lane& lane) {
  const std::optional<unsigned> warp = emu::warp_absent_from_product(lane);
  if (!warp) return {};
  return {fmt::format("a wgmma needs all four warps of its warpgroup, and warp {} {}.", *warp,
                      *warp < lane.block->warp_count() ? "does not come to it" : "does not exist"),
          "let 128 consecutive threads, from a multiple of 128, make the same wgmma instructions."};
}

Explanation explain_counted_barrier(const emu::Lane& lane) {
  const emu::CountedBarrier& barrier = lane.block->counted_barrier_of(lane);
  if (const std::uint32_t present = barrier.gathering[lane.warp()]; present != 0) {
    return {fmt::format("a counted barrier counts whole warps, and {} of warp {} do not come to it.",
                        name_of_lanes(lane.block->warp(lane.warp()).live & ~present), lane.warp()),
            "bring every lane of the warp to the barrier."};
  }
  return {fmt::format("the barrier expects {}, and {} have arrived. Each warp counts as 32.",
                      counted(barrier.expected, "thread"), barrier.arrived),
          "make the count 32 times the number of warps that arrive with this barrier's number."};
}

Explanation explain_block_barrier(const emu::Block& block) {
  if (std::has_single_bit(block.barrier_ids())) return {};
  std::vector<int> ids;
  for (std::uint64_t rest = block.barrier_ids(); rest != 0; rest &= rest - 1) ids.push_back(std::countr_zero(rest));
  return {fmt::format("threads wait at the barriers numbered {}, and each of those waits for the whole block.",
                      fmt::join(ids, ", ")),
          "use one number, or give each barrier the count of the threads that meet there."};
}

}  // namespace

Explanation explain_failed_wait(const emu::Lane& lane) {
  const emu::SyncStep* wait = state_of(lane).split_barriers.failed_wait_of(lane);
  if (wait == nullptr) return {};
  if (wait->op == SyncOp::cluster_wait) return explain_cluster_barrier(lane);
  if (wait->op == SyncOp::product_start) return explain_product(lane);
  return explain_split_barrier(lane, wait->barrier);
}

Explanation explain_wait(const emu::Lane& lane) {
  if (lane.state == emu::LaneState::block_barrier) return explain_block_barrier(*lane.block);
  if (lane.state == emu::LaneState::counted_barrier) return explain_counted_barrier(lane);
  const bool polls = lane.state == emu::LaneState::stuck || lane.state == emu::LaneState::polling;
  return polls ? explain_failed_wait(lane) : Explanation{};
}

}  // namespace warpsan::detect
