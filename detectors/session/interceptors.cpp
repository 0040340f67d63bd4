// The C library's thread functions, wrapped to learn how host threads order each other. The runtime comes before the C
// library in the search order, so these are found first. Calls made by the runtime itself, or by its workers, are
// passed straight on: they must order nothing.
#include <cxxabi.h>
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>

#include <cerrno>
#include <cstring>
#include <new>

#include "detectors/happens_before/host_thread.h"
#include "detectors/session/load_order.h"
#include "emu/core/events/hooks.h"
#include "emu/core/streams/queue.h"

// The linker defines these for the runtime's own code.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], __etext[];

namespace warpsan::detect {
namespace {

bool is_runtime(const void* caller) { return caller >= __ehdr_start && caller < __etext; }

bool is_worker_pool(const void* caller) {
  Dl_info info{};
  return dladdr(caller, &info) != 0 && info.dli_fname != nullptr && std::strstr(info.dli_fname, "libtbb") != nullptr;
}

// The cache is not a function's static variable, because the guard of such a variable is itself intercepted.
void* next_definition(std::atomic<void*>& cache, const char* name) {
  if (cache == nullptr) cache = session::wrapped_function(name);
  return cache;
}

// Marks the thread as blocked for a scope. A waiting kernel is deadlocked once every host thread is.
class Blocked {
 public:
  explicit Blocked(bool counts) : counts_(counts) {
    if (counts_) emu::count_runnable_host_threads(-1);
  }
  ~Blocked() {
    if (counts_) emu::count_runnable_host_threads(1);
  }
  Blocked(const Blocked&) = delete;
  Blocked& operator=(const Blocked&) = delete;

 private:
  bool counts_;
};

struct ThreadStart {
  void* (*start)(void*);
  void* argument;
  WatermarkedClock parent;
};

// Also runs when the thread is cancelled or calls pthread_exit.
struct ThreadExitHandler {
  ~ThreadExitHandler() {
    release_through(reinterpret_cast<const void*>(pthread_self()));
    emu::count_runnable_host_threads(-1);
  }
};

void* run_thread(void* argument) {
  const std::unique_ptr<ThreadStart> request(static_cast<ThreadStart*>(argument));
  HostThread::current().acquire(request->parent);
  static thread_local const ThreadExitHandler exit_handler;
  return request->start(request->argument);
}

}  // namespace
}  // namespace warpsan::detect

using namespace warpsan::detect;

#define WARPSAN_WRAP(name)                                                             \
  static constinit std::atomic<void*> cache{nullptr};                                  \
  auto* const real = reinterpret_cast<decltype(&name)>(next_definition(cache, #name)); \
  [[maybe_unused]] const bool watched = has_second_thread() && !is_runtime(__builtin_return_address(0))

#define WARPSAN_ACQUIRES(name, parameters, arguments)    \
  int name parameters {                                  \
    WARPSAN_WRAP(name);                                  \
    const int result = real arguments;                   \
    if (watched && result == 0) acquire_through(object); \
    return result;                                       \
  }

#define WARPSAN_RELEASES(name, Type)      \
  int name(Type* object) noexcept {       \
    WARPSAN_WRAP(name);                   \
    if (watched) release_through(object); \
    return real(object);                  \
  }

#define WARPSAN_WAITS(name, parameters, arguments, for_ever) \
  int name parameters {                                      \
    WARPSAN_WRAP(name);                                      \
    if (watched) release_through(object);                    \
    const Blocked blocked(watched && (for_ever));            \
    const int result = real arguments;                       \
    if (watched) acquire_through(object);                    \
    return result;                                           \
  }

extern "C" {

WARPSAN_ACQUIRES(pthread_mutex_lock, (pthread_mutex_t * object) noexcept, (object))
WARPSAN_ACQUIRES(pthread_mutex_trylock, (pthread_mutex_t * object) noexcept, (object))
WARPSAN_ACQUIRES(pthread_mutex_timedlock, (pthread_mutex_t * object, const timespec* end) noexcept, (object, end))
WARPSAN_ACQUIRES(pthread_mutex_clocklock, (pthread_mutex_t * object, clockid_t clock, const timespec* end) noexcept,
                 (object, clock, end))
WARPSAN_ACQUIRES(pthread_rwlock_rdlock, (pthread_rwlock_t * object) noexcept, (object))
WARPSAN_ACQUIRES(pthread_rwlock_wrlock, (pthread_rwlock_t * object) noexcept, (object))
WARPSAN_ACQUIRES(pthread_rwlock_tryrdlock, (pthread_rwlock_t * object) noexcept, (object))
WARPSAN_ACQUIRES(pthread_rwlock_trywrlock, (pthread_rwlock_t * object) noexcept, (object))
WARPSAN_ACQUIRES(pthread_rwlock_clockrdlock, (pthread_rwlock_t * object, clockid_t clock, const timespec* end) noexcept,
                 (object, clock, end))
WARPSAN_ACQUIRES(pthread_rwlock_clockwrlock, (pthread_rwlock_t * object, clockid_t clock, const timespec* end) noexcept,
                 (object, clock, end))
WARPSAN_ACQUIRES(pthread_spin_lock, (pthread_spinlock_t * object) noexcept, (object))
WARPSAN_ACQUIRES(pthread_spin_trylock, (pthread_spinlock_t * object) noexcept, (object))
WARPSAN_ACQUIRES(sem_wait, (sem_t * object), (object))
WARPSAN_ACQUIRES(sem_trywait, (sem_t * object) noexcept, (object))
WARPSAN_ACQUIRES(sem_timedwait, (sem_t * object, const timespec* end), (object, end))

WARPSAN_RELEASES(pthread_mutex_unlock, pthread_mutex_t)
WARPSAN_RELEASES(pthread_rwlock_unlock, pthread_rwlock_t)
WARPSAN_RELEASES(pthread_spin_unlock, pthread_spinlock_t)
WARPSAN_RELEASES(sem_post, sem_t)

WARPSAN_WAITS(pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t* object), (condition, object), true)
WARPSAN_WAITS(pthread_cond_timedwait, (pthread_cond_t * condition, pthread_mutex_t* object, const timespec* end),
              (condition, object, end), false)
WARPSAN_WAITS(pthread_cond_clockwait,
              (pthread_cond_t * condition, pthread_mutex_t* object, clockid_t clock, const timespec* end),
              (condition, object, clock, end), false)
WARPSAN_WAITS(pthread_barrier_wait, (pthread_barrier_t * object) noexcept, (object), true)

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                   void* argument) noexcept {
  WARPSAN_WRAP(pthread_create);
  const void* caller = __builtin_return_address(0);
  if (is_runtime(caller) || is_worker_pool(caller)) return real(thread, attributes, start, argument);
  note_second_thread();
  auto* request = new (std::nothrow) ThreadStart{start, argument, HostThread::current().release()};
  if (request == nullptr) return EAGAIN;
  warpsan::emu::count_runnable_host_threads(1);
  const int result = real(thread, attributes, run_thread, request);
  if (result != 0) {
    warpsan::emu::count_runnable_host_threads(-1);
    delete request;
  }
  return result;
}

int pthread_join(pthread_t thread, void** value) {
  WARPSAN_WRAP(pthread_join);
  const Blocked blocked(watched);
  const int result = real(thread, value);
  if (watched && result == 0) acquire_through(reinterpret_cast<const void*>(thread));
  return result;
}

int pthread_once(pthread_once_t* once, void (*routine)()) {
  WARPSAN_WRAP(pthread_once);
  if (!watched) return real(once, routine);
  // The routine takes no argument, and must release before any other caller is let through.
  static thread_local std::pair<pthread_once_t*, void (*)()> pending;
  pending = {once, routine};
  const int result = real(once, [] {
    const auto [flag, body] = pending;
    body();
    release_through(flag);
  });
  acquire_through(once);
  return result;
}
}

// A function's static variable is initialised once, and that happens before every use.
namespace __cxxabiv1 {

extern "C" int __cxa_guard_acquire(__guard* guard) {
  WARPSAN_WRAP(__cxa_guard_acquire);
  const int result = real(guard);
  if (watched) acquire_through(guard);
  return result;
}

extern "C" void __cxa_guard_release(__guard* guard) noexcept {
  WARPSAN_WRAP(__cxa_guard_release);
  if (watched) release_through(guard);
  real(guard);
}

}  // namespace __cxxabiv1
