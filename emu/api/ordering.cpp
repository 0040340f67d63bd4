// An operation in the legacy stream follows all earlier work in the device's blocking streams, and their later work
// follows it. Each device lists its streams by when they last got work, so that a call visits only those that have
// changed since it last looked: constant time per operation, however many streams there are.
#include "emu/api/ordering.h"

#include <algorithm>

#include "emu/api/capture.h"
#include "emu/api/contexts.h"

namespace warpsan::api {
namespace {

struct DeviceStreams {
  Stream* legacy = nullptr;
  std::uint64_t tick = 0;
  std::list<Stream*> by_tick;
};

// Keeps every stream alive.
using AllStreams = std::vector<std::shared_ptr<Stream>>;

enum class Which : std::uint8_t { all, blocking };

DeviceStreams& streams_of(int device) { return global<std::array<DeviceStreams, kMaxDevices>>().at(device); }

const std::shared_ptr<Stream>& new_stream(emu::Stream::Kind kind) {
  return global<AllStreams>().emplace_back(std::make_shared<Stream>(kind, host_thread().device));
}

Stream& create_on_first_use(Stream*& stream, emu::Stream::Kind kind) {
  if (stream == nullptr) stream = new_stream(kind).get();
  return *stream;
}

void add_work_since(const DeviceStreams& device, std::uint64_t tick, Which which,
                    std::vector<emu::OperationRef>& work) {
  for (auto next = device.by_tick.rbegin(); next != device.by_tick.rend() && (*next)->tick > tick; ++next) {
    if (which == Which::all || (*next)->is_blocking()) work.push_back((*next)->queue->last());
  }
}

void mark_as_newest(DeviceStreams& device, Stream& stream) {
  stream.tick = ++device.tick;
  if (stream.place) {
    device.by_tick.splice(device.by_tick.end(), device.by_tick, *stream.place);
  } else {
    stream.place = device.by_tick.insert(device.by_tick.end(), &stream);
  }
}

}  // namespace

Stream::Stream(emu::Stream::Kind kind, int device) : queue(&emu::Stream::create(kind, device, host_thread().site)) {}

cudaStream_t create_stream(emu::Stream::Kind kind, int priority) {
  const std::shared_ptr<Stream> stream = new_stream(kind);
  stream->context = &current_context();
  stream->priority = priority;
  return global<Streams>().add(stream);
}

Stream& stream_of(cudaStream_t handle) {
  HostThread& thread = host_thread();
  if (handle == nullptr) handle = thread.per_thread_default ? cudaStreamPerThread : cudaStreamLegacy;
  if (handle == cudaStreamLegacy || handle == cudaStreamPerThread) current_context();
  if (handle == cudaStreamLegacy)
    return create_on_first_use(streams_of(thread.device).legacy, emu::Stream::Kind::legacy);
  if (handle == cudaStreamPerThread) {
    return create_on_first_use(thread.devices.at(thread.device).default_stream, emu::Stream::Kind::per_thread);
  }
  return *global<Streams>().at(handle);
}

emu::OperationRef enqueue(Stream& stream, emu::Work work, std::vector<emu::OperationRef> after) {
  if (stream.capture != nullptr) {
    capture_work(stream, std::move(work));
    return nullptr;
  }
  DeviceStreams& device = streams_of(stream.queue->device);
  if (stream.is_legacy()) {
    forbid_legacy_stream_in_capture(stream.queue->device);
    add_work_since(device, stream.tick, Which::blocking, after);
  } else if (stream.is_blocking() && device.legacy != nullptr && device.legacy->tick > stream.tick) {
    after.push_back(device.legacy->queue->last());
  }
  mark_as_newest(device, stream);
  emu::Dependencies dependencies{std::move(after)};
  if (std::holds_alternative<emu::Launch>(work)) dependencies.early = std::exchange(stream.primaries, {});
  return emu::submit(*stream.queue, std::move(work), host_thread().api, std::move(dependencies), host_thread().site);
}

void run_at_once(emu::Work work) {
  HostThread& thread = host_thread();
  if (thread.own_stream == nullptr)
    thread.own_stream = &emu::Stream::create(emu::Stream::Kind::host, thread.device, nullptr);
  wait_ignoring_failure(emu::submit(*thread.own_stream, std::move(work), thread.api, {}, thread.site));
}

std::vector<emu::OperationRef> work_to_await(int device) {
  std::vector<emu::OperationRef> work;
  add_work_since(streams_of(device), host_thread().devices.at(device).synchronized, Which::all, work);
  return work;
}

std::vector<emu::OperationRef> work_to_await(const Stream& stream) {
  forbid_wait_in_capture(stream);
  std::vector<emu::OperationRef> work = {stream.queue->last()};
  if (stream.is_legacy()) {
    const HostThread::PerDevice& known = host_thread().devices.at(stream.queue->device);
    const std::uint64_t since = std::max({stream.tick, known.synchronized, known.legacy_synchronized});
    add_work_since(streams_of(stream.queue->device), since, Which::blocking, work);
  }
  return work;
}

void synchronize_device(int device) {
  const std::uint64_t tick = streams_of(device).tick;
  // A failed kernel fails the call, but only after the host has been ordered behind all the rest.
  for (const emu::OperationRef& operation : work_to_await(device)) wait_ignoring_failure(operation);
  host_thread().devices.at(device).synchronized = tick;
  wait_for(nullptr);
}

void synchronize_stream(const Stream& stream) {
  const std::uint64_t tick = streams_of(stream.queue->device).tick;
  for (const emu::OperationRef& operation : work_to_await(stream)) wait_ignoring_failure(operation);
  if (stream.is_legacy()) host_thread().devices.at(stream.queue->device).legacy_synchronized = tick;
  wait_for(nullptr);
}

}  // namespace warpsan::api
