#include "detectors/shadow/retirement.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <vector>

namespace warpsan::detect {
namespace {

constexpr std::uint64_t kIdleWorker = UINT64_MAX;
// With more shadows waiting, some worker has probably lost its core, and is offered this one.
constexpr std::size_t kLongBacklog = 1024;

// How many shadows had been retired when a worker was last quiescent. It can be using none of those.
struct alignas(64) SeenRetirements {
  std::atomic<std::uint64_t> count = kIdleWorker;
};

struct RetiredShadows {
  SpinLock lock;
  std::deque<std::unique_ptr<Shadow>> shadows;  // the latest, in order
  std::deque<SeenRetirements> workers;
  std::atomic<std::uint64_t> count = 0;  // in the whole run
};

std::atomic<std::uint64_t>& seen_by_this_worker() {
  static thread_local SeenRetirements* seen = nullptr;
  if (seen == nullptr) {
    auto& retired = immortal<RetiredShadows>();
    const std::scoped_lock guard(retired.lock);
    seen = &retired.workers.emplace_back();
  }
  return seen->count;
}

}  // namespace

void retire_shadow(std::unique_ptr<Shadow> shadow) {
  std::atomic<std::uint64_t>& own = seen_by_this_worker();
  auto& retired = immortal<RetiredShadows>();
  std::vector<std::unique_ptr<Shadow>> unused;  // freed after the lock is released
  std::unique_lock guard(retired.lock);
  retired.shadows.push_back(std::move(shadow));
  own = ++retired.count;

  std::uint64_t seen_by_all = retired.count;
  for (const SeenRetirements& worker : retired.workers) seen_by_all = std::min(seen_by_all, worker.count.load());
  while (retired.shadows.size() > retired.count - seen_by_all) {
    unused.push_back(std::move(retired.shadows.front()));
    retired.shadows.pop_front();
  }
  if (retired.shadows.size() <= kLongBacklog) return;
  guard.unlock();
  sched_yield();
}

void note_worker_quiescent() { seen_by_this_worker() = immortal<RetiredShadows>().count.load(); }

void note_worker_idle() { seen_by_this_worker().store(kIdleWorker, std::memory_order_release); }

void destroy_retired_shadows() {
  auto& retired = immortal<RetiredShadows>();
  if (retired.shadows.empty()) return;
  retired.shadows.clear();
  // A worker whose last block was suspended has not said that it is idle.
  for (SeenRetirements& worker : retired.workers) worker.count = kIdleWorker;
}

}  // namespace warpsan::detect
