// The kinds of work that the device does, and the streams that hold it. emu/core/streams/queue.h runs them.
#pragma once

#include <algorithm>
#include <atomic>
#include <boost/align/aligned_allocator.hpp>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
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
  bool programmatic = false;  // it may start before the kernel that precedes it in its stream has ended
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

using Work = std::variant<Marker, Launch, Copy, Fill, Callback, Allocation, Free, LibraryCall>;

struct Operation;
using OperationRef = std::shared_ptr<Operation>;

// A sequence of operations, each ordered after the one before. The default stream's rules are `after` lists.
struct Stream {
  // The last is for what a host thread does at once, in no stream of the program's.
  enum class Kind : std::uint8_t { legacy, per_thread, blocking, non_blocking, graph, host };

  // Streams are never destroyed, because reports name them.
  static Stream& create(Kind kind, int device, const Site* site = current_call_site());

  // Whether the program has made two streams of its own, or a graph with two branches.
  static bool several_were_created();

  // The newest operation; null if there has been none.
  [[nodiscard]] OperationRef last() const;

  std::uint32_t id = 0;
  Kind kind = Kind::blocking;
  int device = 0;
  const Site* created_at = nullptr;
  OperationRef newest;  // guarded by the queue's lock
};

// Which launch of a graph an operation is part of.
struct Replay {
  const Site* site = nullptr;
  std::uint64_t number = 0;           // among the launches of that executable graph, from 1; 0 if it is of no graph
  std::uint64_t releases_before = 0;  // release_count() when the node was given its arguments
};

struct Operation {
  Work work;  // emptied when it ends
  const Stream* stream = nullptr;
  const char* api = "";  // the call that queued it, such as "cudaMemcpyAsync"
  const Site* site = nullptr;
  std::vector<OperationRef> after;  // emptied when it begins
  Replay replay;
  std::shared_ptr<void> detector_state;  // belongs to the race detector
  std::uint64_t launch_number = 0;       // set as a launch begins, from 1
  std::chrono::steady_clock::time_point ended_at;
  std::atomic<bool> ended = false;
};

}  // namespace warpsan::emu
