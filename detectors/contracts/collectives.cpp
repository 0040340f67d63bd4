// TempStorage that a collective of CUB's gets before all threads are done with the one before.
//
// THE RULE. CUB's documents ask for a __syncthreads() after a block's collective, and a __syncwarp() after a warp's,
// before its TempStorage is used again. Leaving that out is a `race`, also where this version of the algorithm happens
// to get away with it, as the raking BlockScan does.
//
// THE METHOD. Each thread's return from a collective is remembered with its epoch. When a thread enters the next one on
// the same storage, the return of a few other threads from the last must happen before that.
//
// WHAT IT MISSES. The race detector sees the accesses themselves, and finds these wherever they really conflict:
//   - Storage that the user's own code reuses, or a collective whose storage starts at another address.
//   - The collectives that emu/compiler/instrument/collectives.h leaves unmarked.
#include <vector>

#include "detectors/findings/words.h"
#include "detectors/happens_before/current_access.h"
#include "emu/abi/entry_points.h"
#include "emu/core/instructions/device_calls.h"

namespace warpsan::detect {
namespace {

// A thread's last return from a collective.
struct CollectiveReturn {
  const void* storage = nullptr;
  const emu::Site* site = nullptr;
  Epoch epoch;
  Epoch block_barrier;  // the last before it
  unsigned number = 0;  // among the thread's returns since that barrier
  bool is_of_block = false;
};

// Attached to a Block, which runs one block after another.
struct CollectiveReturns {
  std::uint64_t launch = 0, block = 0;
  std::vector<CollectiveReturn> by_thread;
};

std::vector<CollectiveReturn>& returns_in(emu::Block& block) {
  auto& returns = block.attachments.get<CollectiveReturns>();
  if (returns.by_thread.empty() || returns.launch != block.execution->serial || returns.block != block.number) {
    returns.launch = block.execution->serial;
    returns.block = block.number;
    returns.by_thread.assign(block.execution->launch.block.count(), {});
  }
  return returns.by_thread;
}

void report_early_reuse(const emu::Lane& lane, const emu::Site& site, const emu::Object& storage,
                        const CollectiveReturn& other) {
  const Place place = place_of(lane, site), before = place_of(lane, *other.site);
  count_finding(
      {.kind = Kind::race, .first = place, .second = before, .variable = storage.variable}, [&](Finding& finding) {
        const Activity& activity = *state_of(lane).activity;
        const char* barrier = other.is_of_block ? "__syncthreads()" : "__syncwarp()";
        finding.message = fmt::format("data race on {} in {}: a collective reuses TempStorage too early",
                                      name_of(storage), name_of(activity));
        finding.locations = {locate(place, Role::write, "", "call by " + name_of(lane)),
                             locate(before, Role::read, "this collective may still be using it",
                                    "call by " + name_of(EpochOwner(other.epoch)))};
        add_object(finding, storage);
        add_activity(finding, activity);
        finding.why = fmt::format(
            "one thread can return from a collective while others still work in its TempStorage, so CUB "
            "requires a {} before that is used again.",
            barrier);
        finding.hint =
            fmt::format("add {} after the collective at {}, or give each collective a TempStorage of its own.", barrier,
                        line_of(before));
      });
}

}  // namespace

extern "C" void __warpsan_rt_enter_collective(emu::Lane* lane, const emu::Site* site, const void* storage) {
  const std::vector<CollectiveReturn>& returns = returns_in(*lane->block);
  const CollectiveReturn& own = returns[lane->rank];
  const BlockState& state = state_of(*lane);
  if (own.storage != storage || own.block_barrier != state.barrier_epoch ||
      state.activity->kind != Activity::Kind::launch || is_muted(*lane))
    return;
  const emu::Object& object = emu::object_at(*lane, storage);
  if (object.space != Space::shared) return;
  // A neighbour in the warp shows that no barrier has come at all, and one in the next warp that it was too narrow.
  for (const unsigned partner : {lane->rank ^ 1U, own.is_of_block ? lane->rank ^ emu::kWarpSize : lane->rank}) {
    if (partner == lane->rank || partner >= returns.size()) continue;
    const CollectiveReturn& other = returns[partner];
    if (other.storage == storage && other.block_barrier == own.block_barrier && other.number == own.number &&
        !CurrentAccess(*lane, *site, object).happens_after(other.epoch))
      return report_early_reuse(*lane, *site, object, other);
  }
}

extern "C" void __warpsan_rt_leave_collective(emu::Lane* lane, const emu::Site* site, const void* storage,
                                              bool is_of_block) {
  CollectiveReturn& own = returns_in(*lane->block)[lane->rank];
  const Epoch barrier = state_of(*lane).barrier_epoch;
  own = {storage, site, epoch_of(*lane), barrier, own.block_barrier == barrier ? own.number + 1 : 1, is_of_block};
}

}  // namespace warpsan::detect
