#include "detectors/happens_before/host_thread.h"

#include <array>
#include <map>
#include <mutex>
#include <tuple>
#include <unordered_map>

#include "emu/support/assertion.h"
#include "emu/support/spin_lock.h"

namespace warpsan::detect {
namespace {

std::atomic<bool> second_thread = false;

struct SyncObjects {
  SpinLock lock;
  std::unordered_map<const volatile void*, VectorClock> clocks;
};

struct AccessSites {
  SpinLock lock;
  std::map<std::tuple<const emu::Frame*, emu::SiteKind, std::uint32_t>, emu::Site> sites;
};

}  // namespace

HostThread::HostThread() {
  static std::atomic<std::uint32_t> count = 0;
  id_ = count++;
}

// Never freed: destructors of thread-local and static objects may still make CUDA calls.
HostThread& HostThread::current() {
  static thread_local HostThread* thread = nullptr;
  if (thread == nullptr) thread = new HostThread();
  return *thread;
}

const WatermarkedClock& HostThread::release() {
  activity_ = {};
  return happened_before_;
}

void HostThread::acquire(const WatermarkedClock& other) {
  happened_before_.join(other);
  finish_acquiring();
}

void HostThread::acquire(const VectorClock& other) {
  happened_before_.clock.join(other);
  finish_acquiring();
}

void HostThread::finish_acquiring() {
  const UsingTicks using_ticks;
  happened_before_.raise_watermark();
  drop_redundant_entries(happened_before_.clock);
  drop_redundant_entries(observed);
}

const Activity& HostThread::activity() {
  WARPSAN_CHECK(UsingTicks::is_active());
  if (activity_.get() == nullptr) {
    Activity& fresh = new_activity();
    fresh.timeline = clock_key::host_thread(id_);
    fresh.sequence = ++sequence_;
    fresh.host_thread = id_;
    fresh.finished = true;  // one thread's accesses are in order anyway
    reserve_first_ticks(fresh);
    happened_before_.clock.raise(fresh.timeline, sequence_);
    happened_before_.raise_watermark();
    activity_ = ActivityPin<>(&fresh);
  } else if (happened_before_.is_stale()) {
    happened_before_.raise_watermark();
  }
  return *activity_.get();
}

const emu::Site& access_site(const emu::Site* where, emu::SiteKind kind, std::size_t size) {
  const emu::Frame* frame = where != nullptr ? where->frame : nullptr;
  const std::uint32_t fixed_size = size <= 16 ? size : 0;
  static thread_local std::array<const emu::Site*, 16> recent{};
  const emu::Site*& cached =
      recent[(reinterpret_cast<std::uintptr_t>(frame) / 8 + static_cast<unsigned>(kind)) % recent.size()];
  if (cached != nullptr && cached->frame == frame && cached->kind == kind && cached->size == fixed_size) return *cached;

  auto& all = immortal<AccessSites>();
  {
    const std::scoped_lock guard(all.lock);
    cached =
        &all.sites.try_emplace({frame, kind, fixed_size}, emu::Site{frame, 0, fixed_size, kind, Scope::system, 0, 1})
             .first->second;
  }
  emu::shared_site_id(*cached);
  return *cached;
}

void publish_through(const volatile void* object, const VectorClock& clock) {
  if (!second_thread || clock.empty()) return;
  const UsingTicks using_ticks;
  auto& all = immortal<SyncObjects>();
  const std::scoped_lock guard(all.lock);
  VectorClock& published = all.clocks[object];
  published.join(clock);
  drop_redundant_entries(published);
}

VectorClock published_through(const volatile void* object) {
  if (!second_thread) return {};
  auto& all = immortal<SyncObjects>();
  const std::scoped_lock guard(all.lock);
  const auto found = all.clocks.find(object);
  return found != all.clocks.end() ? found->second : VectorClock();
}

void release_through(const volatile void* object) {
  if (second_thread) publish_through(object, HostThread::current().release().clock);
}

void acquire_through(const volatile void* object) {
  if (const VectorClock clock = published_through(object); !clock.empty()) HostThread::current().acquire(clock);
}

void forget_published(const volatile void* object) {
  if (!second_thread) return;
  auto& all = immortal<SyncObjects>();
  const std::scoped_lock guard(all.lock);
  all.clocks.erase(object);
}

// The table is not destroyed, since one of those threads may have been changing it.
void forget_other_threads() {
  second_thread = false;
  forget_other_users_of_ticks();
  std::construct_at(&immortal<SyncObjects>());
}

void note_second_thread() { second_thread = true; }
bool has_second_thread() { return second_thread; }

}  // namespace warpsan::detect
