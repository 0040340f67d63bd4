// The C library's thread functions, wrapped to learn how host threads order each other, and when they are blocked.
#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstring>
#include <memory>
#include <mutex>
#include <new>
#include <unordered_map>

#include "detectors/session/interception.h"
#include "emu/core/scheduler/execution.h"

namespace warpsan::session {
namespace {

using namespace detect;

// Not dladdr(), which waits for a dlopen() whose constructors may be waiting for this thread.
bool is_worker_pool(const void* caller) {
  dl_find_object image{};
  return _dl_find_object(const_cast<void*>(caller), &image) == 0 &&
         std::strstr(image.dlfo_link_map->l_name, "libtbb") != nullptr;
}

// Where an object keeps its clock number `index`, if it has several.
const void* clock_in(const void* object, std::size_t index) { return static_cast<const char*>(object) + index; }

constinit SpinLock stamping_lock;  // several readers may find a lock unstamped at once

// No call makes or ends a std::mutex or a std::shared_mutex, so one may lie where another did. To tell them apart, a
// lock is *stamped* when it is first released, in a word that its initialiser clears and that glibc does not use.
class Stamp {
 public:
  explicit Stamp(pthread_rwlock_t* lock) : lock_(lock), word_(&lock->__data.__pad2) {}
  // A robust mutex does use the word, but only pthread_mutex_init() can make one.
  explicit Stamp(pthread_mutex_t* lock)
      : lock_(lock),
        word_((lock->__data.__kind & kRobustKind) != 0
                  ? nullptr
                  : reinterpret_cast<unsigned long*>(&lock->__data.__list.__next)) {}

  [[nodiscard]] bool is_set() const {
    return word_ == nullptr || std::atomic_ref(*word_).load(std::memory_order_acquire) != 0;
  }

  void set() const {
    if (is_set()) return;
    const std::scoped_lock guard(stamping_lock);
    if (is_set()) return;
    forget_published(clock_in(lock_, 0));
    forget_published(clock_in(lock_, 1));
    std::atomic_ref(*word_).store(1, std::memory_order_release);
  }

 private:
  static constexpr int kRobustKind = 16;

  const void* lock_;
  unsigned long* word_;
};

void acquire(const volatile void* object) { acquire_through(object); }
void release(const volatile void* object) { release_through(object); }

void acquire(pthread_mutex_t* mutex) {
  if (Stamp(mutex).is_set()) acquire_through(mutex);
}

void release(pthread_mutex_t* mutex) {
  Stamp(mutex).set();
  release_through(mutex);
}

// Readers follow writers, and writers follow both. Two readers are unordered.
constexpr std::size_t kWriters = 0, kReaders = 1;

bool is_held_for_writing(const pthread_rwlock_t* lock) { return lock->__data.__cur_writer != 0; }

void acquire(pthread_rwlock_t* lock) {
  if (!Stamp(lock).is_set()) return;
  acquire_through(clock_in(lock, kWriters));
  if (is_held_for_writing(lock)) acquire_through(clock_in(lock, kReaders));
}

void release(pthread_rwlock_t* lock) {
  Stamp(lock).set();
  release_through(clock_in(lock, is_held_for_writing(lock) ? kWriters : kReaders));
}

// A barrier's phases take turns with two clocks. With one, a thread that is slow to wake would acquire what another has
// done since.
struct Barriers {
  struct Count {
    std::uint64_t threads = 0, arrivals = 0;
  };
  SpinLock lock;
  std::unordered_map<const pthread_barrier_t*, Count> counts;
};

const void* arrive_at(const pthread_barrier_t* barrier) {
  auto& all = immortal<Barriers>();
  const std::scoped_lock guard(all.lock);
  Barriers::Count& count = all.counts[barrier];
  return clock_in(barrier, count.threads != 0 ? count.arrivals++ / count.threads % 2 : 0);
}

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
  is_programs_thread = true;
  forget_published(reinterpret_cast<const void*>(pthread_self()));  // an earlier thread may have had this id
  HostThread::current().acquire(request->parent);
  static thread_local const ThreadExitHandler exit_handler;
  return request->start(request->argument);
}

// A worker may start further workers.
void* run_worker(void* argument) {
  const std::unique_ptr<ThreadStart> request(static_cast<ThreadStart*>(argument));
  emu::runs_worker_pool = true;
  return request->start(request->argument);
}

[[gnu::constructor]] void prepare_interceptors() {
  is_programs_thread = true;
  // exit_silently() makes a system call where the dynamic linker cannot be asked.
  WARPSAN_NEXT(syscall);
  // A thread that the child lacks may have held it.
  pthread_atfork(nullptr, nullptr, [] { stamping_lock.unlock(); });
}

}  // namespace
}  // namespace warpsan::session

using namespace warpsan::detect;
using namespace warpsan::session;

// A call that fails, or times out, orders nothing.
#define WARPSAN_ACQUIRES(name, parameters, arguments, for_ever) \
  int name parameters {                                         \
    WARPSAN_WRAP(name);                                         \
    const Blocked blocked(may_block && (for_ever));             \
    const int result = real arguments;                          \
    if (watched && result == 0) acquire(object);                \
    return result;                                              \
  }

#define WARPSAN_LOCK(Type, lock, trylock, timedlock, clocklock)                                                     \
  WARPSAN_ACQUIRES(lock, (Type * object) noexcept, (object), true)                                                  \
  WARPSAN_ACQUIRES(trylock, (Type * object) noexcept, (object), false)                                              \
  WARPSAN_ACQUIRES(timedlock, (Type * object, const timespec* end) noexcept, (object, end), false)                  \
  WARPSAN_ACQUIRES(clocklock, (Type * object, clockid_t clock, const timespec* end) noexcept, (object, clock, end), \
                   false)

#define WARPSAN_RELEASES(name, Type) \
  int name(Type* object) noexcept {  \
    WARPSAN_WRAP(name);              \
    if (watched) release(object);    \
    return real(object);             \
  }

// The mutex is held again afterwards, even if the time has run out.
#define WARPSAN_WAITS(name, parameters, arguments, for_ever) \
  int name parameters {                                      \
    WARPSAN_WRAP(name);                                      \
    if (watched) release(object);                            \
    const Blocked blocked(may_block && (for_ever));          \
    const int result = real arguments;                       \
    if (watched) acquire(object);                            \
    return result;                                           \
  }

#define WARPSAN_INITIALISES(name, parameters, arguments) \
  int name parameters noexcept {                         \
    WARPSAN_WRAP(name);                                  \
    if (watched) forget_published(object);               \
    return real arguments;                               \
  }

#define WARPSAN_JOINS(name, parameters, arguments, for_ever)                            \
  int name parameters {                                                                 \
    WARPSAN_WRAP(name);                                                                 \
    const Blocked blocked(may_block && (for_ever));                                     \
    const int result = real arguments;                                                  \
    if (watched && result == 0) acquire_through(reinterpret_cast<const void*>(thread)); \
    return result;                                                                      \
  }

extern "C" {

WARPSAN_LOCK(pthread_mutex_t, pthread_mutex_lock, pthread_mutex_trylock, pthread_mutex_timedlock,
             pthread_mutex_clocklock)
WARPSAN_LOCK(pthread_rwlock_t, pthread_rwlock_rdlock, pthread_rwlock_tryrdlock, pthread_rwlock_timedrdlock,
             pthread_rwlock_clockrdlock)
WARPSAN_LOCK(pthread_rwlock_t, pthread_rwlock_wrlock, pthread_rwlock_trywrlock, pthread_rwlock_timedwrlock,
             pthread_rwlock_clockwrlock)
WARPSAN_ACQUIRES(pthread_spin_lock, (pthread_spinlock_t * object) noexcept, (object), true)
WARPSAN_ACQUIRES(pthread_spin_trylock, (pthread_spinlock_t * object) noexcept, (object), false)
WARPSAN_ACQUIRES(sem_wait, (sem_t * object), (object), true)
WARPSAN_ACQUIRES(sem_trywait, (sem_t * object) noexcept, (object), false)
WARPSAN_ACQUIRES(sem_timedwait, (sem_t * object, const timespec* end), (object, end), false)
WARPSAN_ACQUIRES(sem_clockwait, (sem_t * object, clockid_t clock, const timespec* end), (object, clock, end), false)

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

WARPSAN_INITIALISES(pthread_mutex_init, (pthread_mutex_t * object, const pthread_mutexattr_t* attributes),
                    (object, attributes))
WARPSAN_INITIALISES(pthread_spin_init, (pthread_spinlock_t * object, int shared), (object, shared))
WARPSAN_INITIALISES(sem_init, (sem_t * object, int shared, unsigned value), (object, shared, value))

WARPSAN_JOINS(pthread_join, (pthread_t thread, void** value), (thread, value), true)
WARPSAN_JOINS(pthread_tryjoin_np, (pthread_t thread, void** value) noexcept, (thread, value), false)
WARPSAN_JOINS(pthread_timedjoin_np, (pthread_t thread, void** value, const timespec* end), (thread, value, end), false)

int pthread_barrier_init(pthread_barrier_t* barrier, const pthread_barrierattr_t* attributes,
                         unsigned threads) noexcept {
  for (const std::size_t phase : {0, 1}) forget_published(clock_in(barrier, phase));
  auto& all = warpsan::immortal<Barriers>();
  const std::scoped_lock guard(all.lock);
  all.counts[barrier] = {.threads = threads};
  return WARPSAN_NEXT(pthread_barrier_init)(barrier, attributes, threads);
}

int pthread_barrier_wait(pthread_barrier_t* barrier) noexcept {
  WARPSAN_WRAP(pthread_barrier_wait);
  const void* phase = arrive_at(barrier);
  if (watched) release_through(phase);
  const Blocked blocked(may_block);
  const int result = real(barrier);
  if (watched) acquire_through(phase);
  return result;
}

// Futures, latches and the waits of atomics block here. Their atomics say what they order. Like the C
// library's, it reads six arguments however many were passed.
[[clang::no_sanitize("address")]] long syscall(long number, ...) noexcept {
  WARPSAN_WRAP(syscall);
  std::array<long, 6> arguments{};
  std::va_list list;
  va_start(list, number);
  for (long& argument : arguments) argument = va_arg(list, long);
  va_end(list);
  const int command = static_cast<int>(arguments[1]) & FUTEX_CMD_MASK;
  const bool waits = number == SYS_futex && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET);
  const bool has_time_limit = arguments[3] != 0;
  const Blocked blocked(may_block && waits && !has_time_limit && !is_worker_pool(caller));
  return real(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], arguments[5]);
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                   void* argument) noexcept {
  WARPSAN_WRAP(pthread_create);
  if (is_runtime(caller) || is_worker_pool(caller)) return real(thread, attributes, start, argument);
  if (warpsan::emu::runs_worker_pool) {
    auto request = std::make_unique<ThreadStart>(ThreadStart{start, argument});
    const int result = real(thread, attributes, run_worker, request.get());
    if (result == 0) request.release();  // NOLINT(bugprone-unused-return-value): the thread owns it now
    return result;
  }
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

int pthread_once(pthread_once_t* once, void (*routine)()) {
  WARPSAN_WRAP(pthread_once);
  if (!watched) return real(once, routine);
  // The routine takes no argument, and must release before any other caller is let through.
  static thread_local std::pair<pthread_once_t*, void (*)()> pending;
  pending = {once, routine};
  const int result = real(once, [] {
    const auto [flag, body] = pending;
    body();
    forget_published(flag);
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
