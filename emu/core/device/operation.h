// The kinds of work that the device does, and the streams that hold it. emu/core/streams/queue.h runs them.
#pragma once

#include <algorithm>
#include <atomic>
#include <boost/align/aligned_allocator.hpp>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "emu/core/device/device.h"
#include "emu/core/device/library_call.h"
#include "emu/core/memory/objects.h"

namespace warpsan::emu {

struct Dim3 {
  std::uint32_t x = 1, y = 1, z = 1;
  [[nodiscard]] std::uint64_t count() const { return std::uint64_t{x} * y * z; }
  bool operator==(const Dim3&) const = default;
};

// A kernel may use a __grid_constant__ parameter where it lies, and a tensor map must be aligned there.
using ParameterBuffer = std::vector<std::byte, boost::alignment::aligned_allocator<std::byte, 128>>;

// The caller has validated the configuration.
struct Launch {
  const Kernel* kernel = nullptr;
  Dim3 grid, block;
  Dim3 cluster;  // in blocks; it divides the grid
  bool has_explicit_cluster = false;
  std::size_t dynamic_shared_bytes = 0;
  ParameterBuffer parameters;  // laid out as Kernel::parameter_offsets says
  bool cooperative = false;
  bool signals_early = false;  // an event or a graph's edge lets other work go ahead while it runs
  bool programmatic = false;   // it may start before the kernel that precedes it in its stream has ended
};

// Rows of `width` bytes. The pitches of a one-row region are not read.
struct Region {
  std::byte* start = nullptr;
  std::size_t row_pitch = 0, slice_pitch = 0;
  std::size_t reach = SIZE_MAX;  // bytes from this offset on are outside the host's object, and must not be touched

  // As much of the row as may be touched.
  [[nodiscard]] std::span<std::byte> row(std::size_t y, std::size_t z, std::size_t width) const {
    const std::size_t offset = std::min(z * slice_pitch + y * row_pitch, reach);
    return {start + offset, std::min(width, reach - offset)};
  }
};
struct Extent {
  std::size_t width = 0, height = 1, depth = 1;
};

// The detectors check both sides, and a copy or fill that they reject is skipped.
struct Copy {
  Region destination, source;
  Extent extent;
  std::shared_ptr<std::byte[]> staging;  // keeps a snapshot of a pageable source alive, if `source` points into one
  bool outlasts_its_call = false;        // although that call is a synchronous one
  bool reads_out_of_order = false;       // its read follows only what the host had done when it queued the batch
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

// What a graph does with the word of device memory that is a conditional node's condition.
struct ConditionUse {
  enum class Kind : std::uint8_t { unset, test };
  static constexpr char kAllocator[] = "cudaGraphConditionalHandleCreate";  // marks the object of every condition

  Kind kind = Kind::test;
  Object* condition = nullptr;
};

struct Operation;
using OperationRef = std::shared_ptr<Operation>;

// An operation may queue *nested* operations: a kernel's children, a conditional node's body, or the copies of a batch.
// It ends only once they all have. Whatever queues any has a Spawner.
class Spawner {
 public:
  virtual ~Spawner() = default;
  // Called, on the thread that has the device, whenever the parent's own work and all that is nested in it have ended.
  // The parent ends unless this queues more.
  virtual void queue_more(Operation& parent) = 0;
};
// Has no work of its own, only nested operations.
struct Composite {
  std::shared_ptr<Spawner> spawner;
};

using Work = std::variant<Marker, Launch, Copy, Fill, Callback, Allocation, Free, LibraryCall, ConditionUse, Composite>;

// A dependency on less than the end of a kernel. The dependent follows only what the kernel's start followed.
struct EarlyDependency {
  enum class Kind : std::uint8_t {
    launch_completion,
    programmatic,  // a dependent kernel's threads can wait for the rest, in cudaGridDependencySynchronize()
  };

  OperationRef kernel;
  Kind kind = Kind::programmatic;
};

// What an operation follows, besides the one before it in its stream. Null operations are allowed.
struct Dependencies {
  std::vector<OperationRef> after;
  std::vector<EarlyDependency> early;
};

// A sequence of operations, each ordered after the one before. The default stream's rules are `after` lists.
struct Stream {
  enum class Kind : std::uint8_t {
    legacy,
    per_thread,
    blocking,
    non_blocking,
    graph,
    host,           // for what a host thread does at once, in no stream of the program's
    early_events,   // for the events that the kernels of one stream record before their end
    copy_of_batch,  // holds one copy of each batch
    // Those of device code.
    block_default,
    thread_default,
    device_created,
    fire_and_forget,
    tail_launch,
  };

  // Streams are never destroyed, because reports name them.
  static Stream& create(Kind kind, int device, const Site* site = current_call_site());

  // Whether the program has made two streams of its own, or a graph with two branches.
  static bool several_were_created();

  // A stream for the nested operations of this stream's running operation, which has not had that one yet. Later
  // operations follow all of them, and so get the same branches again.
  Stream& take_branch(Kind branch_kind, const Site* site = nullptr);

  [[nodiscard]] bool belongs_to_device_code() const { return kind >= Kind::block_default; }

  // The newest operation; null if there has been none.
  [[nodiscard]] OperationRef last() const;

  std::uint32_t id = 0;
  Kind kind = Kind::blocking;
  int device = 0;
  const Site* created_at = nullptr;
  const Stream* trunk = nullptr;  // null unless it is a branch

  // The rest is guarded by the queue's lock.
  struct Branches {
    std::vector<Stream*> streams;
    std::size_t taken = 0;
  };
  OperationRef newest;
  std::map<std::pair<Kind, const Site*>, Branches> branches;
};

// Which launch of a graph an operation is part of.
struct Replay {
  const Site* site = nullptr;
  std::uint64_t number = 0;           // among the launches of that executable graph, from 1; 0 if it is of no graph
  std::uint64_t releases_before = 0;  // release_count() when the node was given its arguments
};

struct Operation : std::enable_shared_from_this<Operation> {
  Work work;  // emptied when its own work ends
  Stream* stream = nullptr;
  const char* api = "";  // the call that queued it, such as "cudaMemcpyAsync"
  const Site* site = nullptr;
  std::vector<OperationRef> after;  // these two are emptied when it begins
  std::vector<EarlyDependency> early;
  Replay replay;
  std::shared_ptr<void> detector_state;  // belongs to the race detector
  std::uint64_t launch_number = 0;       // set as a launch begins, from 1
  std::chrono::steady_clock::time_point ended_at;
  std::atomic<bool> ended = false;

  OperationRef parent;               // of a nested operation, until it ends
  std::shared_ptr<Spawner> spawner;  // set before the first nested operation is queued
  std::atomic<std::size_t> unended_nested = 0;
  std::chrono::steady_clock::time_point nested_since;  // when its outermost ancestor first queued an operation
  bool own_work_ended = false;
};

}  // namespace warpsan::emu
