// An event names a point in a stream.
#pragma once

#include <optional>

#include "emu/api/ordering.h"

namespace warpsan::api {

struct Event {
  static constexpr const char* kNoun = "event";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidResourceHandle;

  void record(emu::OperationRef point);

  unsigned flags = 0;
  Context* context = nullptr;
  emu::OperationRef recorded;  // null until it is recorded
  emu::OperationRef primary;   // the kernel that triggers it, if it is a programmatic event
  unsigned early_timings = 0;  // calls of cudaEventElapsedTime since then that found it not ready

  // If it was last recorded in a capture, it stands for these nodes instead.
  std::shared_ptr<Capture> capture;
  Frontier capture_frontier;
};
using Events = Registry<cudaEvent_t, Event>;

// An event that a launch records before its kernel has ended: a programmatic or a launch completion event.
struct EarlyEvent {
  std::shared_ptr<Event> event;
  cudaGraphEdgeData edge;  // what a wait for it becomes in a capture
};

// None for an attribute of another kind. Fails if the event cannot be used so.
std::optional<EarlyEvent> early_event_of(const cudaLaunchAttribute& attribute);
// `kernel` is what enqueue() has just returned for the launch.
void record_early(const EarlyEvent& early, Stream& stream, const emu::OperationRef& kernel);

}  // namespace warpsan::api
