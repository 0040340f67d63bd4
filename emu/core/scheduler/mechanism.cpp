#include "emu/core/scheduler/mechanism.h"

#include <mutex>
#include <unordered_map>

#include "emu/abi/processor.h"
#include "emu/core/device/device.h"
#include "emu/core/events/observer.h"
#include "emu/support/log.h"
#include "emu/support/spin_lock.h"

namespace warpsan::emu {
namespace {

// A warp's instruction costs about as much as this many lanes' do.
constexpr std::uint64_t kFewestLanes = 4;

// Lanes in lock step hide the wrong results of many races, and never reach the code that only a stale value leads to.
// Lanes that run one at a time show both. So a kernel's first small launches run that way, which costs little.
constexpr std::uint64_t kSmallLaunchThreads = 1024;
constexpr unsigned kFirstSmallLaunches = 8;

struct SmallLaunches {
  SpinLock lock;
  std::unordered_map<const Kernel*, std::uint64_t> counts;
};

bool is_among_first_small_launches(const Launch& launch) {
  if (launch.grid.count() * launch.block.count() > kSmallLaunchThreads) return false;
  auto& small = immortal<SmallLaunches>();
  const std::scoped_lock guard(small.lock);
  return ++small.counts[launch.kernel] <= kFirstSmallLaunches;
}

bool runs_warps(const Launch& launch) {
  static const bool has_avx512 = abi::has_widest_processor();
  const KernelCode& code = launch.kernel->code;
  if (code.entry == nullptr) return true;
  if (code.warps.entry == nullptr || (code.warps.needs_avx512 && !has_avx512) || !prefers_warps()) return false;
  return settings().mechanism == Mechanism::warps ||
         (launch.block.count() >= kFewestLanes && !is_among_first_small_launches(launch));
}

const char* name_of(Scheduling scheduling) {
  switch (scheduling) {
    case Scheduling::fiber_for_each_warp: return "a warp at a time";
    case Scheduling::work_item_loop: return "in a work-item loop";
    default: return "on a fiber each";
  }
}

}  // namespace

bool prefers_warps() {
  if (!lane_observers.empty() || settings().mechanism == Mechanism::threads) return false;
  return settings().mechanism == Mechanism::warps || settings().seed == 0;
}

Scheduling choose_scheduling(const Launch& launch) {
  const Scheduling scheduling = runs_warps(launch)                     ? Scheduling::fiber_for_each_warp
                                : launch.kernel->code.frame_bytes != 0 ? Scheduling::work_item_loop
                                                                       : Scheduling::fiber_for_each_lane;
  log::debug("the threads of '{}' run {}", launch.kernel->name, name_of(scheduling));
  return scheduling;
}

}  // namespace warpsan::emu
