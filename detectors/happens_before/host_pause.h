// Keeps host threads away from ticks and shadow memory during a collection.
//
// Whoever holds the device excludes all kernels and copies. But host threads check their own accesses at any time, so
// each marks the stretches in which it does. That costs a store to a cache line of its own.
#pragma once

namespace warpsan::detect {

// While one exists, no collection runs. The thread must not wait for the device meanwhile. They may be nested.
class UsingTicks {
 public:
  UsingTicks();
  ~UsingTicks();
  UsingTicks(const UsingTicks&) = delete;
  UsingTicks& operator=(const UsingTicks&) = delete;

  // Whether the calling thread has one.
  static bool is_active();
};

// Waits until no other thread has a UsingTicks, and then lets none make one. Only one may exist at a time.
class HostPause {
 public:
  HostPause();
  ~HostPause();
  HostPause(const HostPause&) = delete;
  HostPause& operator=(const HostPause&) = delete;

  // False if it gave up waiting.
  [[nodiscard]] bool has_succeeded() const { return has_succeeded_; }

 private:
  const UsingTicks own_;  // so that a signal handler on this thread does not wait for the pause to end
  bool has_succeeded_ = true;
};

// In the child of a fork().
void forget_other_users_of_ticks();

}  // namespace warpsan::detect
