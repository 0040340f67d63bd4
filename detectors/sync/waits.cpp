#include "detectors/sync/waits.h"

#include <fmt/ranges.h>

#include <bit>
#include <vector>

#include "emu/core/instructions/device_calls.h"
#include "emu/support/strings.h"

namespace warpsan::detect {
namespace {

Explanation explain_split_barrier(const emu::Lane& lane, const void* barrier) {
  const auto address = reinterpret_cast<std::uintptr_t>(barrier);
  const emu::Object& object = emu::object_at(const_cast<emu::Lane&>(lane), barrier);
  if (object.freed || !object.contains(address, sizeof(std::uint64_t))) return {};
  const std::uint64_t word = *static_cast<const std::uint64_t*>(barrier);
  const auto pending = static_cast<std::uint32_t>(word);
  const std::uint64_t expected = word << 1 >> (kExpectedArrivalsShift + 1);
  return {fmt::format(
              "threads wait for the barrier in {} to end its phase of parity {}. It expects {}, and {} still pending.",
              name_of_element(object, address, sizeof word), word >> kParityShift, counted(expected, "arrival"),
              pending == 1 ? "1 is" : fmt::format("{} are", grouped(pending))),
          pending == expected ? "nobody has arrived in this phase. Wait only for a phase that gets its arrivals, and "
                                "flip a thread's parity "
                                "only when a phase has ended."
                              : "make the barrier's count equal to the number of arrivals in each phase."};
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

Explanation explain_wait(const emu::Lane& lane) {
  if (lane.state == emu::LaneState::block_barrier) return explain_block_barrier(*lane.block);
  if (lane.state == emu::LaneState::counted_barrier) return explain_counted_barrier(lane);
  const void* barrier = state_of(lane).split_barriers.awaited_by(lane);
  const bool polls = lane.state == emu::LaneState::stuck || lane.state == emu::LaneState::polling;
  return barrier != nullptr && polls ? explain_split_barrier(lane, barrier) : Explanation{};
}

}  // namespace warpsan::detect
