#include "emu/core/streams/queue.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "emu/core/events/hooks.h"
#include "emu/core/events/nesting_hooks.h"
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
// Nested operations may follow each other until the host sets a flag. So after this long the host has its turn, and
// from then on after the shorter time.
constexpr std::chrono::milliseconds kFirstNestingQuantum = 500ms, kNestingQuantum = 20ms;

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
  std::atomic<std::uint64_t> nested_operations = 0;

  FairMutex device;                                       // held while work runs; guards the rest
  std::map<std::uint32_t, std::deque<Entry>> unfinished;  // by stream
  std::chrono::steady_clock::time_point last_progress;
  std::uint64_t launches = 0;
  bool has_background_thread = false;
  bool nesting_was_preempted = false;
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

bool is_met(const EarlyDependency& dependency) {
  const bool has_begun = dependency.kernel->launch_number != 0;
  return dependency.kernel->ended || (has_begun && dependency.kind == EarlyDependency::Kind::launch_completion);
}

bool may_begin(const Operation& operation) {
  return std::ranges::all_of(operation.after, [](const OperationRef& each) { return each->ended.load(); }) &&
         std::ranges::all_of(operation.early, is_met);
}

// A dependent launch does not follow the children of the kernel before it, so it must not continue their streams.
void take_back_branches(const Operation& operation) {
  if (const auto* launch = std::get_if<Launch>(&operation.work); launch != nullptr && launch->programmatic) return;
  for (auto& [key, branches] : operation.stream->branches) branches.taken = 0;
}

// No one launch runs for long in an endless loop of a graph, or an endless chain of children.
bool nesting_has_timed_out(const Operation& operation) {
  const std::chrono::duration<double> timeout(settings().timeout_seconds);
  return operation.parent != nullptr && timeout > 0s && Clock::now() - operation.nested_since > timeout;
}

// Ends an operation whose own work has ended, unless nested operations are left or follow. The same then goes for its
// parent.
void end_if_complete(OperationRef operation) {
  while (operation != nullptr && operation->own_work_ended && operation->unended_nested == 0) {
    if (operation->spawner != nullptr) {
      operation->spawner->queue_more(*operation);
      if (operation->unended_nested != 0) return;
      hooks::on_nested_work_end(*operation);
      operation->spawner.reset();
    }
    if (operation->parent != nullptr) {
      hooks::on_return_to_parent(*operation);
      --operation->parent->unended_nested;
    }
    operation->ended_at = Clock::now();
    operation->ended = true;
    operation = std::exchange(operation->parent, nullptr);
  }
}

// Begins the operation if its predecessors have ended, and runs its own work as far as that can go.
Progress advance(Entry& entry) {
  Operation& operation = *entry.operation;
  WARPSAN_CHECK(!operation.ended);
  if (entry.execution == nullptr && !entry.callback.valid()) {
    if (!may_begin(operation)) return Progress::stuck;
    take_back_branches(operation);
    if (const auto* composite = std::get_if<Composite>(&operation.work)) operation.spawner = composite->spawner;
    if (std::holds_alternative<Launch>(operation.work)) operation.launch_number = ++queue().launches;
    if (const auto* allocation = std::get_if<Allocation>(&operation.work)) revive(*allocation->object);
    const bool wanted = hooks::on_begin(operation);
    if (wanted && std::holds_alternative<Launch>(operation.work) && device_failure() == DeviceFailure::none) {
      entry.execution = std::make_unique<Execution>(operation);
      if (nesting_has_timed_out(operation)) hooks::on_timeout(*entry.execution);
    }
    for (Observer* observer : observers) observer->on_begin(operation, entry.execution.get());
    operation.after.clear();
    operation.early.clear();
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
  operation.own_work_ended = true;
  end_if_complete(entry.operation);
  return Progress::finished;
}

// Returns whether there were any.
bool admit_submitted_operations() {
  const std::scoped_lock guard(queue().lock);
  for (OperationRef& each : queue().submitted) queue().unfinished[each->stream->id].push_back({each, nullptr, {}});
  const bool any = !queue().submitted.empty();
  queue().submitted.clear();
  return any;
}

// Gives the first operation of each stream a chance. The caller holds the device.
Progress advance_streams(Preempted preempted) {
  admit_submitted_operations();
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
  return admit_submitted_operations() ? std::max(best, Progress::moved) : best;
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
  const std::uint64_t nested_before = queue().nested_operations;
  const auto quantum = std::exchange(queue().nesting_was_preempted, false) ? kNestingQuantum : kFirstNestingQuantum;
  std::optional<Clock::time_point> quantum_end;
  Progress progress = advance_streams(preempted);
  while (progress >= Progress::moved && !queue().unfinished.empty()) {
    queue().last_progress = std::chrono::steady_clock::now();
    if (!quantum_end && queue().nested_operations != nested_before) quantum_end = queue().last_progress + quantum;
    if (quantum_end && queue().last_progress > *quantum_end) {
      queue().nesting_was_preempted = true;
      progress = Progress::polling;
      break;
    }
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

bool has_preempted_work() {
  return queue().nesting_was_preempted ||
         std::ranges::any_of(queue().unfinished, [](const auto& each) { return was_preempted(each.second.front()); });
}

OperationRef make_operation(Stream& stream, Work work, const char* api, Dependencies dependencies, const Site* site,
                            const Replay& replay) {
  auto operation = std::make_shared<Operation>();
  operation->work = std::move(work);
  operation->stream = &stream;
  operation->api = api;
  operation->site = site;
  operation->replay = replay;
  operation->after = std::move(dependencies.after);
  operation->early = std::move(dependencies.early);
  std::erase_if(operation->early, [](const EarlyDependency& each) { return each.kernel == nullptr; });
  return operation;
}

void append_to_stream(const OperationRef& operation) {
  for (Observer* observer : observers) observer->on_submit(*operation);
  const std::scoped_lock guard(queue().lock);
  operation->after.push_back(std::exchange(operation->stream->newest, operation));
  std::erase(operation->after, nullptr);
  queue().submitted.push_back(operation);
}

// The caller holds the queue's lock.
Stream& add_stream(Stream::Kind kind, int device, const Site* site) {
  using enum Stream::Kind;
  Stream& stream = queue().streams.emplace_back();
  stream.id = queue().streams.size();
  stream.kind = kind;
  stream.device = device;
  stream.created_at = site;
  if (kind != legacy && kind != per_thread && kind != host) ++queue().created_streams;
  return stream;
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
    for (const Entry& entry : entries) {
      for (Operation* each = entry.operation.get(); each != nullptr; each = each->parent.get()) each->ended = true;
    }
  }
  // These are made afresh and not destroyed, since threads that the child lacks may have been using them.
  std::construct_at(&inherited.unfinished);
  std::construct_at(&inherited.device);
  std::construct_at(&inherited.lock);
  inherited.pauses = 0;
  inherited.has_background_thread = inherited.nesting_was_preempted = false;
  runnable_host_threads = 1;
  discard_device_output();
}

DevicePause::DevicePause() { ++queue().pauses; }
DevicePause::~DevicePause() { --queue().pauses; }

Stream& Stream::create(Kind kind, int device, const Site* site) {
  const std::scoped_lock guard(queue().lock);
  return add_stream(kind, device, site);
}

Stream& Stream::take_branch(Kind branch_kind, const Site* site) {
  const std::scoped_lock guard(queue().lock);
  Branches& alike = branches[{branch_kind, site}];
  if (alike.taken == alike.streams.size())
    alike.streams.emplace_back(&add_stream(branch_kind, device, site))->trunk = this;
  return *alike.streams[alike.taken++];
}

bool Stream::several_were_created() { return queue().created_streams > 1; }

OperationRef Stream::last() const {
  const std::scoped_lock guard(queue().lock);
  return newest;
}

OperationRef submit(Stream& stream, Work work, const char* api, Dependencies dependencies, const Site* site,
                    const Replay& replay) {
  OperationRef operation = make_operation(stream, std::move(work), api, std::move(dependencies), site, replay);
  hooks::on_submit(*operation);
  append_to_stream(operation);
  const std::scoped_lock guard(queue().device);
  run_device(Preempted::leave);
  return operation;
}

OperationRef submit_nested(const Submitter& submitter, Stream& branch, Work work, const char* api,
                           Dependencies dependencies, const Site* site, const Replay& replay) {
  Operation& parent = submitter.parent;
  WARPSAN_CHECK(parent.spawner != nullptr && branch.trunk == parent.stream);
  WARPSAN_CHECK(parent.own_work_ended == (submitter.lane == nullptr));
  OperationRef operation = make_operation(branch, std::move(work), api, std::move(dependencies), site, replay);
  operation->parent = parent.shared_from_this();
  {
    const std::scoped_lock guard(queue().lock);
    if (parent.nested_since == Clock::time_point()) parent.nested_since = Clock::now();
    operation->nested_since = parent.nested_since;
  }
  ++parent.unended_nested;
  ++queue().nested_operations;
  hooks::on_nested_submit(*operation, submitter.lane);
  append_to_stream(operation);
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
    while (has_preempted_work()) progress = run_device();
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
