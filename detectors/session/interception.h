// What the interceptors share. They wrap functions of the C library: the runtime comes before it in the search order,
// so they are found first. Calls made by the runtime itself, or by its workers, are passed straight on: they must order
// nothing.
#pragma once

#include <atomic>
#include <cstdint>

#include "detectors/happens_before/host_thread.h"
#include "detectors/session/load_order.h"
#include "emu/core/streams/queue.h"

// The linker defines these for the runtime's own code.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], __etext[];

namespace warpsan::session {

inline bool is_runtime(const void* caller) { return caller >= __ehdr_start && caller < __etext; }

// The code of OpenMP's runtime, once it reports what it promises. The locks that it takes inside promise nothing.
inline constinit std::atomic<const void*> openmp_code_begin = nullptr, openmp_code_end = nullptr;

inline bool orders_host_threads(const void* caller) {
  return detect::has_second_thread() && !is_runtime(caller) &&
         (caller < openmp_code_begin || caller >= openmp_code_end);
}

// The cache is not a function's static variable, because the guard of such a variable is itself intercepted.
template <auto kWrapper>
inline constinit std::atomic<void*> next_definition_cache = nullptr;

template <auto kWrapper>
decltype(kWrapper) next_definition(const char* name) {
  std::atomic<void*>& cache = next_definition_cache<kWrapper>;
  if (cache.load(std::memory_order_relaxed) == nullptr) cache = wrapped_function(name);
  return reinterpret_cast<decltype(kWrapper)>(cache.load(std::memory_order_relaxed));
}

// Set for the main thread, and for those that the program starts.
inline constinit thread_local bool is_programs_thread = false;

// Marks the thread, for a scope, as one that only another thread can wake. A waiting kernel is deadlocked once every
// host thread is.
class Blocked {
 public:
  explicit Blocked(bool counts) : counts_(counts && is_programs_thread) {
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

}  // namespace warpsan::session

#define WARPSAN_NEXT(name) warpsan::session::next_definition<&name>(#name)

// `watched` says whether the call orders threads, and `may_block` whether it is the program that would wait in it.
#define WARPSAN_WRAP(name)                                                             \
  auto* const real = WARPSAN_NEXT(name);                                               \
  [[maybe_unused]] const void* const caller = __builtin_return_address(0);             \
  [[maybe_unused]] const bool watched = warpsan::session::orders_host_threads(caller); \
  [[maybe_unused]] const bool may_block = warpsan::detect::has_second_thread() && !warpsan::session::is_runtime(caller)
