// Happens-before between OpenMP's threads, from the events of its tool interface (OpenMP 5.1, chapter 4). LLVM's
// runtime looks for ompt_start_tool() as it starts, also when it serves code that g++ compiled.
//
// A region's threads follow its start, and its end follows them. Barriers, locks, critical and ordered sections, and
// tasks with their waits and dependences order as the standard says. Handing out a loop's iterations orders nothing.
//
// WHAT IT MISSES
//   - A race between two iterations or tasks that one thread happens to run.
#include <dlfcn.h>
#include <omp-tools.h>

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "detectors/session/interception.h"
#include "emu/abi/entry_points.h"

namespace warpsan::session {
namespace {

class SharedClock {
 public:
  void release() {
    const detect::VectorClock released = detect::HostThread::current().release().clock;
    const std::scoped_lock guard(lock_);
    clock_.join(released);
    const detect::UsingTicks using_ticks;
    detect::drop_redundant_entries(clock_);
  }
  void acquire() {
    const std::scoped_lock guard(lock_);
    detect::HostThread::current().acquire(clock_);
  }

 private:
  SpinLock lock_;
  detect::VectorClock clock_;
};

// The runtime tells of a release only after it has happened. So the next owner waits here until it has been told.
class Handover {
 public:
  void enter() {
    held_.lock();
    clock_.acquire();
  }
  void leave() {
    clock_.release();
    held_.unlock();
  }

 private:
  SpinLock held_;
  SharedClock clock_;
};

struct ParallelRegion {
  SharedClock start;
  // Barriers take turns with two clocks, or a thread that is slow to leave one would acquire the arrivals at the next.
  std::array<SharedClock, 2> barriers;
  SharedClock doacross;
  Handover reduction;
};

// What the finished sibling tasks have released, by how they depend on one variable.
struct DependenceClocks {
  SharedClock readers, writers, set_members;
};

struct Dependence {
  ompt_dependence_type_t type;
  DependenceClocks* clocks;  // the parent's; null for omp_all_memory
};

struct OpenMpTask {
  std::shared_ptr<ParallelRegion> region;
  std::shared_ptr<OpenMpTask> parent;  // null for an implicit task
  unsigned barriers_passed = 0;
  std::vector<std::shared_ptr<SharedClock>> groups;  // the taskgroups that it is in, innermost last
  std::vector<Dependence> dependences;
  bool has_started = false;
  SharedClock suspension;  // of its creation, and of each point from which another thread may take it up
  SharedClock children, all_memory;
  std::map<const void*, DependenceClocks> variables;

  SharedClock& next_barrier() { return region->barriers.at(barriers_passed % 2); }
};

struct OpenMpLocks {
  SpinLock lock;
  std::map<ompt_wait_id_t, Handover> by_id;
};

// The runtime keeps a word for the tool in each region and task. It points to an owner of ours.
template <class T>
void attach(ompt_data_t* data, std::shared_ptr<T> value) {
  data->ptr = new std::shared_ptr<T>(std::move(value));
}

template <class T>
std::shared_ptr<T> attached(const ompt_data_t* data) {
  return data != nullptr && data->ptr != nullptr ? *static_cast<std::shared_ptr<T>*>(data->ptr) : nullptr;
}

template <class T>
void detach(ompt_data_t* data) {
  if (data != nullptr) delete static_cast<std::shared_ptr<T>*>(std::exchange(data->ptr, nullptr));
}

void on_parallel_begin(ompt_data_t* /*task*/, const ompt_frame_t* /*frame*/, ompt_data_t* region_data,
                       unsigned /*threads*/, int /*flags*/, const void* /*code*/) {
  const auto region = std::make_shared<ParallelRegion>();
  region->start.release();
  attach(region_data, region);
}

void on_parallel_end(ompt_data_t* region_data, ompt_data_t* /*task*/, int /*flags*/, const void* /*code*/) {
  if (const auto region = attached<ParallelRegion>(region_data)) {
    for (SharedClock& barrier : region->barriers) barrier.acquire();
  }
  detach<ParallelRegion>(region_data);
}

void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t* region_data, ompt_data_t* task_data,
                      unsigned /*threads*/, unsigned /*index*/, int /*flags*/) {
  if (endpoint == ompt_scope_end) return detach<OpenMpTask>(task_data);
  const auto task = std::make_shared<OpenMpTask>();
  task->region = attached<ParallelRegion>(region_data);
  if (task->region == nullptr) task->region = std::make_shared<ParallelRegion>();  // it is a thread's initial task
  task->region->start.acquire();
  attach(task_data, task);
}

void on_sync_region(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t* /*region*/,
                    ompt_data_t* task_data, const void* /*code*/) {
  const auto task = attached<OpenMpTask>(task_data);
  if (task == nullptr) return;
  const bool begins = endpoint == ompt_scope_begin;
  if (kind == ompt_sync_region_taskwait) {
    if (!begins) task->children.acquire();
  } else if (kind == ompt_sync_region_taskgroup && begins) {
    task->groups.push_back(std::make_shared<SharedClock>());
  } else if (kind == ompt_sync_region_taskgroup) {
    task->groups.back()->acquire();
    task->groups.pop_back();
  } else if (begins) {
    task->next_barrier().release();
  } else {
    task->next_barrier().acquire();
    ++task->barriers_passed;
  }
}

// Threads combine their results one at a time.
void on_reduction(ompt_sync_region_t /*kind*/, ompt_scope_endpoint_t endpoint, ompt_data_t* /*region*/,
                  ompt_data_t* task_data, const void* /*code*/) {
  if (const auto task = attached<OpenMpTask>(task_data))
    endpoint == ompt_scope_begin ? task->region->reduction.enter() : task->region->reduction.leave();
}

void on_task_create(ompt_data_t* parent_data, const ompt_frame_t* /*frame*/, ompt_data_t* task_data, int /*flags*/,
                    int /*has_dependences*/, const void* /*code*/) {
  const auto parent = attached<OpenMpTask>(parent_data);
  if (parent == nullptr) return;
  const auto task = std::make_shared<OpenMpTask>();
  task->region = parent->region;
  task->parent = parent;
  task->barriers_passed = parent->barriers_passed;
  if (!parent->groups.empty()) task->groups = {parent->groups.back()};
  task->suspension.release();
  attach(task_data, task);
}

void on_dependences(ompt_data_t* task_data, const ompt_dependence_t* list, int count) {
  const auto task = attached<OpenMpTask>(task_data);
  if (task == nullptr) return;
  for (const ompt_dependence_t& each : std::span(list, count)) {
    if (each.dependence_type == ompt_dependence_type_source) {
      task->region->doacross.release();
    } else if (each.dependence_type == ompt_dependence_type_sink) {
      task->region->doacross.acquire();
    } else if (task->parent != nullptr) {
      const bool is_all_memory = each.dependence_type > ompt_dependence_type_inoutset;
      task->dependences.push_back(
          {each.dependence_type, is_all_memory ? nullptr : &task->parent->variables[each.variable.ptr]});
    }
  }
}

void acquire_dependences(const OpenMpTask& task) {
  for (const auto& [type, clocks] : task.dependences) {
    (clocks != nullptr ? task.parent->all_memory : task.parent->children).acquire();
    if (clocks == nullptr) continue;
    clocks->writers.acquire();
    if (type != ompt_dependence_type_in) clocks->readers.acquire();
    if (type != ompt_dependence_type_inoutset) clocks->set_members.acquire();
  }
}

void release_finished(OpenMpTask& task) {
  task.next_barrier().release();
  task.parent->children.release();
  if (!task.groups.empty()) task.groups.front()->release();
  for (const auto& [type, clocks] : task.dependences) {
    if (clocks == nullptr) {
      task.parent->all_memory.release();
    } else if (type == ompt_dependence_type_in) {
      clocks->readers.release();
    } else {
      (type == ompt_dependence_type_inoutset ? clocks->set_members : clocks->writers).release();
    }
  }
}

void on_task_schedule(ompt_data_t* prior_data, ompt_task_status_t status, ompt_data_t* next_data) {
  if (const auto prior = attached<OpenMpTask>(prior_data); prior != nullptr && prior->parent != nullptr) {
    if (status == ompt_task_switch || status == ompt_task_yield) {
      prior->suspension.release();
    } else if (status == ompt_taskwait_complete) {
      acquire_dependences(*prior);  // a taskwait with dependences is told of as a task that never runs
    } else {
      release_finished(*prior);
    }
    const bool goes_on = status == ompt_task_switch || status == ompt_task_yield || status == ompt_task_detach ||
                         status == ompt_task_early_fulfill;
    if (!goes_on) detach<OpenMpTask>(prior_data);
  }
  if (const auto next = attached<OpenMpTask>(next_data); next != nullptr && next->parent != nullptr) {
    next->suspension.acquire();
    if (!std::exchange(next->has_started, true)) acquire_dependences(*next);
  }
}

Handover& openmp_lock(ompt_wait_id_t id) {
  auto& all = immortal<OpenMpLocks>();
  const std::scoped_lock guard(all.lock);
  return all.by_id[id];
}

void on_mutex_acquired(ompt_mutex_t /*kind*/, ompt_wait_id_t id, const void* /*code*/) { openmp_lock(id).enter(); }
void on_mutex_released(ompt_mutex_t /*kind*/, ompt_wait_id_t id, const void* /*code*/) { openmp_lock(id).leave(); }

void on_lock_init(ompt_mutex_t /*kind*/, unsigned /*hint*/, unsigned /*implementation*/, ompt_wait_id_t id,
                  const void* /*code*/) {
  auto& all = immortal<OpenMpLocks>();
  const std::scoped_lock guard(all.lock);
  all.by_id.erase(id);
}

void on_flush(ompt_data_t* /*thread*/, const void* /*code*/) { emu::__warpsan_on_host_fence(Order::seq_cst); }

int start_openmp_tool(ompt_function_lookup_t look_up, int /*device*/, ompt_data_t* /*tool*/) {
  const auto set_callback = reinterpret_cast<ompt_set_callback_t>(look_up("ompt_set_callback"));
#define WARPSAN_CALLBACK(event, Type, function) \
  set_callback(ompt_callback_##event, reinterpret_cast<ompt_callback_t>(ompt_callback_##Type##_t{function}))
  WARPSAN_CALLBACK(parallel_begin, parallel_begin, on_parallel_begin);
  WARPSAN_CALLBACK(parallel_end, parallel_end, on_parallel_end);
  WARPSAN_CALLBACK(implicit_task, implicit_task, on_implicit_task);
  WARPSAN_CALLBACK(sync_region, sync_region, on_sync_region);
  WARPSAN_CALLBACK(reduction, sync_region, on_reduction);
  WARPSAN_CALLBACK(task_create, task_create, on_task_create);
  WARPSAN_CALLBACK(dependences, dependences, on_dependences);
  WARPSAN_CALLBACK(task_schedule, task_schedule, on_task_schedule);
  WARPSAN_CALLBACK(mutex_acquired, mutex, on_mutex_acquired);
  WARPSAN_CALLBACK(mutex_released, mutex, on_mutex_released);
  WARPSAN_CALLBACK(lock_init, mutex_acquire, on_lock_init);
  WARPSAN_CALLBACK(flush, flush, on_flush);
#undef WARPSAN_CALLBACK

  dl_find_object runtime{};
  if (_dl_find_object(reinterpret_cast<void*>(look_up), &runtime) == 0) {
    openmp_code_begin = runtime.dlfo_map_start;
    openmp_code_end = runtime.dlfo_map_end;
  }
  detect::openmp_is_observed = true;
  return 1;
}

}  // namespace
}  // namespace warpsan::session

extern "C" ompt_start_tool_result_t* ompt_start_tool(unsigned /*version*/, const char* /*runtime*/) {
  static constinit ompt_start_tool_result_t tool{warpsan::session::start_openmp_tool, [](ompt_data_t* /*tool*/) {}, {}};
  return &tool;
}
