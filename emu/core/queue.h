// Work for the device, and the order between pieces of it. All functions here are thread-safe.
//
// An operation runs as soon as those that it follows have ended, usually before submit() returns. A kernel that waits
// for the host or for later work is set aside and resumed. So what is ordered never depends on what has already run:
// it is only what streams, `after` lists and wait() say.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "emu/core/memory.h"
#include "emu/core/program.h"

namespace warpsan::emu {

struct Dim3 {
  std::uint32_t x = 1, y = 1, z = 1;
  [[nodiscard]] std::uint64_t count() const { return std::uint64_t{x} * y * z; }
};

// The modelled device. It has few multiprocessors because programs size their grids by them, and every resident
// thread needs a stack.
constexpr int kMultiprocessors = 16;
constexpr int kThreadsPerMultiprocessor = 2048;
constexpr int kBlocksPerMultiprocessor = 32;
constexpr int kMaxThreadsPerBlock = 1024;
constexpr std::size_t kMaxSharedBytesPerBlock = 232448;

// The caller has validated the configuration.
struct Launch {
  const Kernel* kernel = nullptr;
  Dim3 grid, block;
  std::size_t dynamic_shared_bytes = 0;
  std::vector<std::byte> parameters;  // laid out as Kernel::parameter_offsets says
  bool cooperative = false;
};

// Rows of `width` bytes. The pitches of a one-row region are not read.
struct Region {
  std::byte* start = nullptr;
  std::size_t row_pitch = 0, slice_pitch = 0;
};
struct Extent {
  std::size_t width = 0, height = 1, depth = 1;
};

// The observer judges both sides, and a copy or fill that it rejects is skipped.
struct Copy {
  Region destination, source;
  Extent extent;
  std::shared_ptr<std::byte[]> staging;  // keeps a snapshot of a pageable source alive, if `source` points into one
};
struct Fill {
  Region destination;
  Extent extent;
  std::uint32_t value = 0;
  std::uint32_t value_size = 1;  // 1, 2 or 4
};
// Runs as host code that is ordered like any other operation.
struct Callback {
  std::function<void()> function;
};
// The point in a stream from which a stream-ordered allocation may be used.
struct Allocation {
  Object* object = nullptr;
};
struct Free {
  Object* object = nullptr;
};
// Does nothing: an event, or a wait for one.
struct Marker {};

using Work = std::variant<Marker, Launch, Copy, Fill, Callback, Allocation, Free>;

struct Operation;
using OperationRef = std::shared_ptr<Operation>;

// A sequence of operations, each ordered after the one before. The default stream's rules are `after` lists.
struct Stream {
  enum class Kind : std::uint8_t { legacy, per_thread, blocking, non_blocking, graph };

  // Streams are never destroyed, because reports name them.
  static Stream& create(Kind kind, int device, const Site* site = current_call_site());

  // The newest operation; null if there has been none.
  [[nodiscard]] OperationRef last() const;

  std::uint32_t id = 0;
  Kind kind = Kind::blocking;
  int device = 0;
  const Site* created_at = nullptr;
  OperationRef newest;  // guarded by the queue's lock
};

struct Operation {
  Work work;  // emptied when it ends
  const Stream* stream = nullptr;
  const char* api = "";  // the call that queued it, such as "cudaMemcpyAsync"
  const Site* site = nullptr;
  std::vector<OperationRef> after;  // emptied when it begins
  std::shared_ptr<void> watch;      // belongs to the observer
  std::uint64_t launch_number = 0;  // set as a launch begins, from 1
  std::chrono::steady_clock::time_point ended_at;
  std::atomic<bool> ended = false;
};

// Queues `work` after the stream's newest operation, after each non-null entry of `after`, and after all that the
// calling host thread has done or waited for. `api` must outlive the run.
OperationRef submit(Stream& stream, Work work, const char* api, std::vector<OperationRef> after = {},
                    const Site* site = current_call_site());

// Blocks until the operation has ended, and orders the calling host thread after it. Null is allowed.
void wait(const OperationRef& operation);

// Blocks until the operation has ended, and orders nothing.
void wait_without_ordering(const OperationRef& operation);

// Runs whatever can still run, as the program ends.
void drain();

// As wait() if the operation has ended. Otherwise returns false, and orders nothing.
bool query(const OperationRef& operation);

// The failure that has stopped a kernel, which CUDA reports from every later call until the device is reset.
enum class DeviceFailure : std::uint8_t { none, assertion, trap, stack_overflow, illegal_address };
DeviceFailure device_failure();
void clear_device_failure();

// cudaLimitStackSize and cudaLimitMallocHeapSize.
struct DeviceLimits {
  std::atomic<std::size_t> stack_bytes = 1024;
  std::atomic<std::size_t> heap_bytes = std::size_t{8} << 20;
};
DeviceLimits& device_limits();

}  // namespace warpsan::emu
