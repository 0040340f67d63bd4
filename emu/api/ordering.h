// Streams as the program sees them, and the order that the legacy default stream adds between them.
#pragma once

#include <list>
#include <map>
#include <optional>
#include <vector>

#include "emu/api/call.h"

namespace warpsan::api {

struct Capture;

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

  std::shared_ptr<Capture> capture;
  std::vector<cudaGraphNode_t> capture_frontier;  // what the next captured node will depend on
};
using Streams = Registry<cudaStream_t, Stream>;

cudaStream_t create_stream(emu::Stream::Kind kind, int priority);
Stream& stream_of(cudaStream_t handle);

// Queues `work` by the default stream's rules. If the stream is capturing, adds a node instead and returns null.
emu::OperationRef enqueue(Stream& stream, emu::Work work, std::vector<emu::OperationRef> after = {});

// What the calling thread must wait for before the device, or the stream, is idle as far as it knows.
std::vector<emu::OperationRef> work_to_await(int device);
std::vector<emu::OperationRef> work_to_await(const Stream& stream);

void synchronize_device(int device);
void synchronize_stream(const Stream& stream);

}  // namespace warpsan::api
