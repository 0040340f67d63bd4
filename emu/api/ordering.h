// Streams as the program sees them, and the order that the legacy default stream adds between them.
#pragma once

#include <list>
#include <map>
#include <optional>
#include <vector>

#include "emu/api/call.h"

namespace warpsan::api {

struct Capture;

// The nodes that the next captured node will depend on, and the edge from each.
struct Frontier {
  std::vector<cudaGraphNode_t> nodes;
  std::vector<cudaGraphEdgeData> edges;
};

// Lives as long as the run, like the queue behind it. Destroying a stream only withdraws its handle.
struct Stream {
  static constexpr const char* kNoun = "stream";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidResourceHandle;

  Stream(emu::Stream::Kind kind, int device);

  [[nodiscard]] bool is_legacy() const { return queue->kind == emu::Stream::Kind::legacy; }
  // Whether it and the legacy stream wait for each other.
  [[nodiscard]] bool is_blocking() const { return queue->kind != emu::Stream::Kind::non_blocking; }

  emu::Stream* queue;
  Context* context = nullptr;  // null for a default stream, which serves every context of its device
  int priority = 0;
  std::map<cudaStreamAttrID, cudaStreamAttrValue> attributes;

  std::uint64_t tick = 0;  // the device's count of operations when this stream last got one
  std::optional<std::list<Stream*>::iterator> place;

  emu::Stream* early_events = nullptr;  // made on first use
  // The kernels whose programmatic events it has waited for. Its next kernel can wait for their ends.
  std::vector<emu::EarlyDependency> primaries;

  std::shared_ptr<Capture> capture;
  Frontier capture_frontier;
};
using Streams = Registry<cudaStream_t, Stream>;

cudaStream_t create_stream(emu::Stream::Kind kind, int priority);
Stream& stream_of(cudaStream_t handle);

// Queues `work` by the default stream's rules. If the stream is capturing, adds a node instead and returns null.
emu::OperationRef enqueue(Stream& stream, emu::Work work, std::vector<emu::OperationRef> after = {});

// Does `work` now, in no stream of the program's. It follows only what the calling thread does.
void run_at_once(emu::Work work);

// What the calling thread must wait for before the device, or the stream, is idle as far as it knows.
std::vector<emu::OperationRef> work_to_await(int device);
std::vector<emu::OperationRef> work_to_await(const Stream& stream);

void synchronize_device(int device);
void synchronize_stream(const Stream& stream);

}  // namespace warpsan::api
