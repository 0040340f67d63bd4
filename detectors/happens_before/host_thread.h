// Happens-before on the host. As in ThreadSanitizer, each host thread and each synchronisation object has a vector
// clock. A thread's accesses between two of its releases are one activity.
#pragma once

#include <atomic>
#include <memory>

#include "detectors/happens_before/host_pause.h"
#include "detectors/happens_before/operation_state.h"

namespace warpsan::detect {

class HostThread {
 public:
  static HostThread& current();

  // Returns all that happens before this point. The thread's later accesses belong to a new activity.
  const WatermarkedClock& release();
  void acquire(const WatermarkedClock& other);
  void acquire(const VectorClock& other);

  // The activity that the thread's next access belongs to. The thread must have a UsingTicks from before this call
  // until it has recorded the access.
  const Activity& activity();
  [[nodiscard]] const WatermarkedClock& happened_before() const { return happened_before_; }
  [[nodiscard]] std::uint32_t id() const { return id_; }

  VectorClock released, observed;                    // as in ThreadSync, for fences
  std::pair<const void*, VectorClock> last_release;  // its later writes to that address carry it too

  std::shared_ptr<Call> call;  // the outermost Thrust call in progress
  unsigned call_depth = 0, container_depth = 0;
  bool probing = false;

 private:
  HostThread();
  void finish_acquiring();

  std::uint32_t id_;
  std::uint64_t sequence_ = 0;
  ActivityPin<> activity_;
  WatermarkedClock happened_before_;
};

// A numbered site for an access of `kind` made at, or on behalf of, the user's line `where`, which may be null.
const emu::Site& access_site(const emu::Site* where, emu::SiteKind kind, std::size_t size = 0);

// Order through a host object such as a mutex. They do nothing until the program starts a second thread.
void release_through(const volatile void* object);
void acquire_through(const volatile void* object);
void publish_through(const volatile void* object, const VectorClock& clock);
VectorClock published_through(const volatile void* object);
// For an object that starts a new life, which owes nothing to an earlier one at its address.
void forget_published(const volatile void* object);
void note_second_thread();
bool has_second_thread();
// In the child of a fork().
void forget_other_threads();

// Whether OpenMP's runtime reports its synchronisation, through its tool interface.
inline constinit std::atomic<bool> openmp_is_observed = false;

}  // namespace warpsan::detect
