// What one grid keeps for the work that its threads queue: its streams and events, its tail launches, and each thread's
// last error. All functions here are thread-safe, and fail as the API's do.
#pragma once

#include <warpsan/api/device_requests.h>

#include <map>

#include "emu/api/call.h"
#include "emu/core/events/hooks.h"
#include "emu/support/spin_lock.h"

namespace warpsan::api {

// A thread of a kernel, at one of its calls.
struct DeviceCaller {
  emu::Lane& lane;
  const emu::Site& site;

  [[nodiscard]] emu::Operation& grid() const;
};

class ChildLaunches final : public emu::Spawner {
 public:
  // Makes it on first use.
  static ChildLaunches& of(emu::Operation& grid);

  // A launch's arguments are evaluated after its configuration is pushed, and may launch kernels themselves.
  void push_configuration(const DeviceCaller& caller, const device_runtime::Configuration& configuration);
  device_runtime::Configuration pop_configuration(const DeviceCaller& caller);

  void queue(const DeviceCaller& caller, cudaStream_t stream, emu::Work work, const char* api);

  cudaStream_t create_stream(const DeviceCaller& caller);
  void destroy_stream(cudaStream_t stream);
  cudaEvent_t create_event();
  void destroy_event(cudaEvent_t event);
  void record_event(const DeviceCaller& caller, cudaEvent_t event, cudaStream_t stream);
  void wait_for_event(const DeviceCaller& caller, cudaEvent_t event, cudaStream_t stream);

  void set_last_error(const DeviceCaller& caller, cudaError_t error);
  // Only the last error can tell the program of it. If the thread never reads that, it is reported.
  void note_refused_launch(const DeviceCaller& caller, Failure failure, emu::hooks::Loss loss);
  enum class Afterwards : std::uint8_t { keep, clear };
  cudaError_t read_last_error(const DeviceCaller& caller, Afterwards afterwards);

  void queue_more(emu::Operation& grid) override;

 private:
  using ThreadId = std::pair<std::uint64_t, unsigned>;  // its block's number, and its rank

  struct RefusedLaunch {
    const emu::Site* site;
    Failure failure;
    emu::hooks::Loss loss;
  };
  struct LastError {
    cudaError_t error = cudaSuccess;
    std::vector<RefusedLaunch> unread;
  };
  struct TailWork {
    emu::Work work;
    const char* api;
    const emu::Site* site;
  };

  static ThreadId id_of(const DeviceCaller& caller);
  // For these two, the caller holds the lock.
  emu::Stream& branch_for(const DeviceCaller& caller, cudaStream_t stream);
  emu::OperationRef& recorded_point(cudaEvent_t event);

  SpinLock lock_;
  std::map<ThreadId, std::vector<device_runtime::Configuration>> configurations_;
  std::map<ThreadId, LastError> last_errors_;
  std::map<ThreadId, emu::Stream*> thread_streams_;
  std::unordered_map<std::uint64_t, emu::Stream*> block_streams_;
  std::unordered_map<cudaStream_t, emu::Stream*> created_streams_;
  std::unordered_map<cudaEvent_t, emu::OperationRef> events_;
  std::vector<TailWork> tail_;
};

}  // namespace warpsan::api
