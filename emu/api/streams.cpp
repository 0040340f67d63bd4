// The stream calls, and host functions in streams.
#include <algorithm>

#include "emu/api/actions.h"
#include "emu/api/capture.h"
#include "emu/api/devices.h"
#include "emu/api/ordering.h"

namespace warpsan::api {
namespace {

cudaError_t create(const char* api, cudaStream_t* stream, unsigned flags, int priority) {
  return call(api, [&] {
    cudaStream_t& result = required(stream);
    require(flags <= cudaStreamNonBlocking, "the flags are not stream flags");
    const auto kind = flags == cudaStreamNonBlocking ? emu::Stream::Kind::non_blocking : emu::Stream::Kind::blocking;
    result = create_stream(kind, std::clamp(priority, kGreatestStreamPriority, 0));
  });
}

const Stream& stream_to_await(cudaStream_t handle) {
  const Stream& stream = stream_of(handle);
  forbid_wait_in_capture(stream);
  forbid_unsafe_call_in_capture();
  return stream;
}

}  // namespace

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return create(__func__, stream, cudaStreamDefault, 0); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return create(__func__, stream, flags, 0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return create(__func__, stream, flags, priority);
}

// Does not wait: the stream's work goes on.
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call(__func__, [&] { global<Streams>().take(stream); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call(__func__, [&] { synchronize_stream(stream_to_await(stream)); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call(__func__, [&] {
    std::vector<emu::OperationRef> work = work_to_await(stream_to_await(stream));
    // An answer of "not ready" must order nothing, so the unfinished work is asked about first.
    std::ranges::partition(work, [](const emu::OperationRef& operation) { return operation && !operation->ended; });
    for (const emu::OperationRef& operation : work) require_ended(operation);
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return call(__func__,
              [&] { required(flags) = stream_of(stream).is_blocking() ? cudaStreamDefault : cudaStreamNonBlocking; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return call(__func__, [&] { required(priority) = stream_of(stream).priority; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return call(__func__, [&] { required(device) = stream_of(stream).queue->device; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return call(__func__, [&] { required(id) = stream_of(stream).queue->id; });
}

// Every stream attribute is a performance hint.
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, const cudaStreamAttrValue* value) {
  return call(__func__, [&] { stream_of(stream).attributes[attribute] = required(value); });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, cudaStreamAttrValue* value) {
  return call(__func__, [&] {
    required(value) = stream_of(stream).attributes[attribute];
    if (attribute == cudaStreamAttributePriority) value->priority = stream_of(stream).priority;
  });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  return call(__func__, [&] { stream_of(to).attributes = stream_of(from).attributes; });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* user_data, unsigned flags) {
  return call(__func__, [&] {
    require(callback != nullptr, "the callback is null");
    require(flags == 0, "the flags must be 0");
    forbid_in_capturing_stream(stream_of(stream));
    enqueue(stream_of(stream), make_callback([=] { callback(stream, error_of(emu::device_failure()), user_data); }));
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* user_data) {
  return call(__func__, [&] {
    const cudaHostNodeParams described = {function, user_data};
    Action action = host_action(&described);
    Stream& target = stream_of(stream);
    if (target.capture != nullptr) return capture_action(target, std::move(action));
    enqueue(target, std::move(action.work));
  });
}
}

}  // namespace warpsan::api
