#include "emu/core/streams/queue.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <thread>

#include "emu/core/events/hooks.h"
#include "emu/core/events/observer.h"
#include "emu/core/memory/arena.h"
#include "emu/core/memory/instances.h"
#include "emu/core/memory/pages.h"
#include "emu/core/scheduler/execution.h"
#include "emu/core/streams/fair_mutex.h"
#include "emu/core/streams/own_thread.h"
#include "emu/support/assertion.h"
#include "emu/support/spin_lock.h"

namespace warpsan::emu {
namespace {

using namespace std::chrono_literals;

using Clock = std::chrono::steady_clock;

// A stuck launch is a deadlock once no host thread can run. One that has just been woken does not count as runnable
// yet, so that must have lasted this long.
constexpr auto kDeadlockDelay = 300ms;
// A thread that counts as runnable may be blocked in a way that no interceptor sees, so a long wait is pointed out.
constexpr auto kLongWait = 20s;

// Whether launches that have been preempted get another time slice.
enum class Preempted : std::uint8_t { resume, leave };

struct Entry {
  OperationRef operation;
  std::unique_ptr<Execution> execution;
  std::future<void> callback;
};

struct Queue {
  SpinLock lock;  // guards `submitted`, `streams` and each stream's `newest`
  std::deque<Stream> streams;
  std::vector<OperationRef> submitted;
  std::atomic<unsigned> pauses = 0;           // see DevicePause
  std::atomic<unsigned> created_streams = 0;  // all but the default streams

  FairMutex device;                                       // held while work runs; guards the rest
  std::map<std::uint32_t, std::deque<Entry>> unfinished;  // by stream
  std::chrono::steady_clock::time_point last_progress;
  std::uint64_t launches = 0;
  bool has_background_thread = false;
};

Queue& queue() { return immortal<Queue>(); }

std::atomic<int> runnable_host_threads = 1;
std::atomic<std::uint64_t> host_thread_changes = 0;  // how often that count has changed

// A callback has a thread of its own because it may wait for the host.
std::future<void> start_callback(const OperationRef& operation) {
  const auto done = std::make_shared<std::promise<void>>();
  std::future<void> result = done->get_future();
  count_runnable_host_threads(1);
  start_own_thread([operation, done] {
    hooks::on_callback_begin(*operation);
    std::get<Callback>(operation->work).function();
    hooks::on_callback_end(*operation);
    count_runnable_host_threads(-1);
    done->set_value();
  });
  result.wait_for(50ms);
  return result;
}

template <class Visit>
void for_each_row(const Extent& extent, Visit visit) {
  for (std::size_t z = 0; z < extent.depth; ++z) {
    for (std::size_t y = 0; y < extent.height; ++y) {
      visit([&](const Region& region) { return region.row(y, z, extent.width); });
    }
  }
}

void expect_dense_use(std::span<std::byte> row) {
  if (arena::contains(reinterpret_cast<std::uintptr_t>(row.data()))) prefer_huge_pages(row.data(), row.size());
}

struct Perform {
  const Operation& operation;

  void operator()(const Copy& copy) const {
    for_each_row(copy.extent, [&](auto row) {
      const std::span<std::byte> to = row(copy.destination), from = row(copy.source);
      expect_dense_use(to);
      std::memmove(to.data(), from.data(), std::min(to.size(), from.size()));
    });
  }
  void operator()(const Fill& fill) const {
    for_each_row(fill.extent, [&](auto row) {
      const std::span<std::byte> to = row(fill.destination);
      expect_dense_use(to);
      if (fill.value_size == 1) {
        std::memset(to.data(), static_cast<int>(fill.value), to.size());
        return;
      }
      for (std::size_t at = 0; at + fill.value_size <= to.size(); at += fill.value_size) {
        std::memcpy(&to[at], &fill.value, fill.value_size);
      }
    });
  }
  void operator()(const LibraryCall& call) const {
    if (device_failure() == DeviceFailure::none) call.run(*hooks::on_library_call(operation));
  }
  void operator()(const Free& free) const { release(*free.object, operation.site); }
  void operator()(const auto& /*nothing to do*/) const {}
};

bool was_preempted(const Entry& entry) { return entry.execution != nullptr && entry.execution->was_preempted(); }

// Begins the operation if its predecessors have ended, and runs it as far as it can go.
Progress advance(Entry& entry) {
  Operation& operation = *entry.operation;
  WARPSAN_CHECK(!operation.ended);
  if (entry.execution == nullptr && !entry.callback.valid()) {
    if (!std::ranges::all_of(operation.after, [](const OperationRef& each) { return each->ended.load(); })) {
      return Progress::stuck;
    }
    if (std::holds_alternative<Launch>(operation.work)) operation.launch_number = ++queue().launches;
    if (const auto* allocation = std::get_if<Allocation>(&operation.work)) revive(*allocation->object);
    const bool wanted = hooks::on_begin(operation);
    if (wanted && std::holds_alternative<Launch>(operation.work) && device_failure() == DeviceFailure::none) {
      entry.execution = std::make_unique<Execution>(operation);
    }
    for (Observer* observer : observers) observer->on_begin(operation, entry.execution.get());
    operation.after.clear();
    if (std::holds_alternative<Callback>(operation.work)) {
      entry.callback = start_callback(entry.operation);
    } else if (wanted) {
      std::visit(Perform{operation}, operation.work);
    }
  }
  if (entry.callback.valid() && entry.callback.wait_for(100us) != std::future_status::ready) return Progress::polling;
  if (entry.execution != nullptr) {
    select_instances(operation.stream->device);
    hooks::on_resume(operation);
    if (const Progress progress = entry.execution->run(); progress != Progress::finished) return progress;
    entry.execution.reset();
  }
  for (Observer* observer : observers) observer->on_end(operation);
  hooks::on_end(operation);
  operation.work = Marker{};
  operation.ended_at = std::chrono::steady_clock::now();
  operation.ended = true;
  return Progress::finished;
}

// Gives the first operation of each stream a chance. The caller holds the device.
Progress advance_streams(Preempted preempted) {
  {
    const std::scoped_lock guard(queue().lock);
    for (OperationRef& each : queue().submitted) queue().unfinished[each->stream->id].push_back({each, nullptr, {}});
    queue().submitted.clear();
  }
  Progress best = Progress::stuck;
  for (auto& [id, entries] : queue().unfinished) {
    while (!entries.empty()) {
      const bool is_left = preempted == Preempted::leave && was_preempted(entries.front());
      const Progress progress = is_left ? Progress::polling : advance(entries.front());
      best = std::max(best, progress);
      if (progress != Progress::finished) break;
      entries.pop_front();
    }
  }
  std::erase_if(queue().unfinished, [](const auto& each) { return each.second.empty(); });
  return best;
}

void keep_device_busy();

// What a paused device does instead of resuming its suspended launches.
Progress stand_by() {
  std::this_thread::sleep_for(1ms);
  queue().last_progress = std::chrono::steady_clock::now();
  return Progress::polling;
}

// Runs all that can run, and says how the rest stands. The caller holds the device.
Progress run_device(Preempted preempted = Preempted::resume) {
  if (queue().pauses != 0 && !queue().unfinished.empty()) return stand_by();
  Progress progress = advance_streams(preempted);
  while (progress >= Progress::moved && !queue().unfinished.empty()) {
    queue().last_progress = std::chrono::steady_clock::now();
    progress = advance_streams(preempted);
  }
  if (queue().unfinished.empty()) return Progress::finished;
  if (!std::exchange(queue().has_background_thread, true)) {
    queue().last_progress = std::chrono::steady_clock::now();
    start_own_thread(keep_device_busy);
  }
  return progress;
}

// A suspended kernel may be waiting for a host that makes no further API call, so a thread keeps resuming it.
void keep_device_busy() {
  while (true) {
    std::this_thread::sleep_for(500us);
    const std::scoped_lock guard(queue().device);
    if (run_device() == Progress::finished) {
      queue().has_background_thread = false;
      return;
    }
  }
}

std::vector<const Execution*> suspended_launches() {
  std::vector<const Execution*> launches;
  for (const auto& [id, entries] : queue().unfinished) {
    if (entries.front().execution != nullptr) launches.push_back(entries.front().execution.get());
  }
  return launches;
}

// Judges one host thread's wait, while the device is stuck. The caller holds the device.
class Standstill {
 public:
  void check() {
    const Clock::time_point now = Clock::now();
    if (std::exchange(changes_seen_, host_thread_changes) != changes_seen_ || runnable_host_threads > 0)
      host_idle_since_ = now;
    const Clock::time_point stuck_since = std::max(began_, queue().last_progress);
    const std::vector<const Execution*> launches = suspended_launches();
    if (now - std::max(stuck_since, host_idle_since_) > kDeadlockDelay) hooks::on_deadlock(launches);
    if (launches.empty()) return;

    const std::chrono::duration<double> timeout(settings().timeout_seconds);
    if (timeout > 0s && now - stuck_since > timeout) hooks::on_timeout(*launches.front());
    if (now - stuck_since > kLongWait && !std::exchange(was_pointed_out_, true)) hooks::on_long_wait(*launches.front());
  }

 private:
  Clock::time_point began_ = Clock::now(), host_idle_since_ = began_;
  std::uint64_t changes_seen_ = 0;
  bool was_pointed_out_ = false;
};

void run_until_ended(const Operation& operation) {
  count_runnable_host_threads(-1);
  Standstill standstill;
  while (!operation.ended) {
    std::unique_lock guard(queue().device);
    if (operation.ended) break;
    if (run_device() != Progress::stuck) {
      standstill = {};
    } else if (!operation.ended) {
      standstill.check();
      guard.unlock();
      std::this_thread::sleep_for(1ms);
    }
  }
  count_runnable_host_threads(1);
}

bool has_preempted_launch() {
  return std::ranges::any_of(queue().unfinished, [](const auto& each) { return was_preempted(each.second.front()); });
}

}  // namespace

void count_runnable_host_threads(int change) {
  runnable_host_threads += change;
  ++host_thread_changes;
}

void lock_queue_for_fork() { queue().device.lock(); }
void unlock_queue_in_parent() { queue().device.unlock(); }

void reset_queue_in_child() {
  Queue& inherited = queue();
  for (auto& [id, entries] : inherited.unfinished) {
    for (Entry& entry : entries) entry.operation->ended = true;
  }
  // These are made afresh and not destroyed, since threads that the child lacks may have been using them.
  std::construct_at(&inherited.unfinished);
  std::construct_at(&inherited.device);
  std::construct_at(&inherited.lock);
  inherited.pauses = 0;
  inherited.has_background_thread = false;
  runnable_host_threads = 1;
  discard_device_output();
}

DevicePause::DevicePause() { ++queue().pauses; }
DevicePause::~DevicePause() { --queue().pauses; }

Stream& Stream::create(Kind kind, int device, const Site* site) {
  const std::scoped_lock guard(queue().lock);
  Stream& stream = queue().streams.emplace_back();
  stream.id = queue().streams.size();
  stream.kind = kind;
  stream.device = device;
  stream.created_at = site;
  if (kind != Kind::legacy && kind != Kind::per_thread && kind != Kind::host) ++queue().created_streams;
  return stream;
}

bool Stream::several_were_created() { return queue().created_streams > 1; }

OperationRef Stream::last() const {
  const std::scoped_lock guard(queue().lock);
  return newest;
}

OperationRef submit(Stream& stream, Work work, const char* api, std::vector<OperationRef> after, const Site* site,
                    const Replay& replay) {
  auto operation = std::make_shared<Operation>();
  operation->work = std::move(work);
  operation->stream = &stream;
  operation->api = api;
  operation->site = site;
  operation->replay = replay;
  operation->after = std::move(after);
  hooks::on_submit(*operation);
  for (Observer* observer : observers) observer->on_submit(*operation);
  {
    const std::scoped_lock guard(queue().lock);
    operation->after.push_back(std::exchange(stream.newest, operation));
    std::erase(operation->after, nullptr);
    queue().submitted.push_back(operation);
  }
  const std::scoped_lock guard(queue().device);
  run_device(Preempted::leave);
  return operation;
}

void wait(const OperationRef& operation) {
  if (operation != nullptr) {
    if (!operation->ended) run_until_ended(*operation);
    hooks::on_wait(*operation);
    for (Observer* observer : observers) observer->on_wait(*operation);
  }
  flush_device_output();
}

void wait_without_ordering(const OperationRef& operation) {
  if (operation != nullptr && !operation->ended) run_until_ended(*operation);
}

// The host has ended, so work that is still stuck now will stay so.
void drain() {
  std::unique_lock guard(queue().device, std::defer_lock);
  if (__warpsan_current_lane == nullptr) guard.lock();
  if (guard.owns_lock()) {
    Progress progress = run_device();
    while (has_preempted_launch()) progress = run_device();
    if (progress == Progress::stuck && runnable_host_threads <= 1) hooks::on_deadlock(suspended_launches());
  }
  flush_device_output();
}

bool query(const OperationRef& operation) {
  if (operation != nullptr && !operation->ended) return false;
  wait(operation);
  return true;
}

}  // namespace warpsan::emu
