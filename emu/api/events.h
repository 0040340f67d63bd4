// An event names a point in a stream.
#pragma once

#include <vector>

#include "emu/api/call.h"

namespace warpsan::api {

struct Capture;

struct Event {
  static constexpr const char* kNoun = "event";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidResourceHandle;

  unsigned flags = 0;
  Context* context = nullptr;
  emu::OperationRef recorded;  // null until it is recorded
  unsigned early_timings = 0;  // calls of cudaEventElapsedTime since then that found it not ready

  // If it was last recorded in a capture, it stands for these nodes instead.
  std::shared_ptr<Capture> capture;
  std::vector<cudaGraphNode_t> capture_frontier;
};
using Events = Registry<cudaEvent_t, Event>;

}  // namespace warpsan::api
