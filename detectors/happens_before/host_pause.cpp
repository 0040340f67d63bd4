#include "detectors/happens_before/host_pause.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>
#include <memory>
#include <mutex>

#include "emu/support/spin_lock.h"

namespace warpsan::detect {
namespace {

// A thread may never leave its stretch: a signal handler may have interrupted it, and be waiting for the device.
constexpr std::chrono::seconds kLongestWaitForUsers(1);

long membarrier(int command) { return syscall(SYS_membarrier, command, 0, 0); }

bool can_fence_other_threads() {
  const long commands = membarrier(MEMBARRIER_CMD_QUERY);
  return commands > 0 && (commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0;
}

bool fence_other_threads() {
  return membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) == 0 &&
         membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) == 0;
}

struct alignas(64) TickUser {
  std::atomic<bool> is_active = false;
  const bool is_fenced_by_pauses = can_fence_other_threads();
};

struct TickUsers {
  SpinLock lock;  // held for the whole of a pause
  std::deque<TickUser> threads;
};

// A user sets its own flag and then reads this one, and a pause does the reverse, so at least one sees the other. That
// takes a fence on both sides. A user's own would make host accesses a fifth slower, so where Linux allows it, the
// pause makes the fence for them.
constinit std::atomic<bool> host_is_paused = false;

constinit thread_local TickUser* this_user = nullptr;
constinit thread_local unsigned nested_uses = 0;

}  // namespace

UsingTicks::UsingTicks() {
  if (nested_uses++ != 0) return;
  if (this_user != nullptr) {
    this_user->is_active.store(true, std::memory_order_relaxed);
    if (this_user->is_fenced_by_pauses) {
      std::atomic_signal_fence(std::memory_order_seq_cst);
    } else {
      std::atomic_thread_fence(std::memory_order_seq_cst);
    }
    if (!host_is_paused) return;
    this_user->is_active = false;
  }
  auto& users = immortal<TickUsers>();
  const std::scoped_lock guard(users.lock);
  if (this_user == nullptr) this_user = &users.threads.emplace_back();
  this_user->is_active = true;
}

UsingTicks::~UsingTicks() {
  if (nested_uses == 1) this_user->is_active.store(false, std::memory_order_release);
  --nested_uses;
}

bool UsingTicks::is_active() { return nested_uses != 0; }

HostPause::HostPause() {
  auto& users = immortal<TickUsers>();
  users.lock.lock();
  host_is_paused = true;
  const auto needs_fence = [](const TickUser& user) { return &user != this_user && user.is_fenced_by_pauses; };
  if (std::ranges::any_of(users.threads, needs_fence)) has_succeeded_ = fence_other_threads();
  const auto deadline = std::chrono::steady_clock::now() + kLongestWaitForUsers;
  for (const TickUser& user : users.threads) {
    for (unsigned attempts = 0; has_succeeded_ && &user != this_user && user.is_active; relax(attempts))
      has_succeeded_ = std::chrono::steady_clock::now() < deadline;
  }
  // A signal handler may have begun this operation in the middle of the thread's own access.
  if (nested_uses != 1) has_succeeded_ = false;
}

HostPause::~HostPause() {
  host_is_paused = false;
  immortal<TickUsers>().lock.unlock();
}

// The list is not destroyed, since one of those threads may have been changing it.
void forget_other_users_of_ticks() {
  std::construct_at(&immortal<TickUsers>());
  if (this_user != nullptr) this_user = &immortal<TickUsers>().threads.emplace_back();
}

}  // namespace warpsan::detect
