// The runtime API as device code calls it.
//
// As overloads of the host's functions these would make `&cudaFree` and its like ambiguous in every program. So they
// are in a namespace of their own, and a fix-it sends there each call that clang has refused. The host's functions are
// in it too, since the call may be in a macro or a function that serves both sides.
#pragma once

#include <cuda_runtime.h>

namespace warpsan {
namespace device_runtime {

template <class Answer>
WARPSAN_DEVICE cudaError_t ask(Request what, Answer* answer, int subject = 0, int device = 0) {
  Question question = {subject, device, 0};
  const cudaError_t error = request(what, question);
  if (error == cudaSuccess) *answer = static_cast<Answer>(question.answer);
  return error;
}

// Clang turns <<<...>>> into a call of this symbol, and then calls the kernel.
#ifdef __CUDA_ARCH__
WARPSAN_DEVICE unsigned configure(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream)
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    __asm__("__cudaPushCallConfiguration_ptsz");
#else
    __asm__("__cudaPushCallConfiguration");
#endif
WARPSAN_DEVICE unsigned configure(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
  push_configuration(grid, block, sharedBytes, stream);
  return 0;
}
#endif

// Errors.

using ::cudaGetErrorName, ::cudaGetErrorString, ::cudaGetLastError, ::cudaPeekAtLastError;

WARPSAN_DEVICE cudaError_t cudaGetLastError() { return request(Request::get_last_error, 0); }
WARPSAN_DEVICE cudaError_t cudaPeekAtLastError() { return request(Request::peek_at_last_error, 0); }

WARPSAN_DEVICE const char* text_of(cudaError_t error, bool wants_name) {
  switch (error) {
#define WARPSAN_ERROR(name, value, text) \
  case name: return wants_name ? #name : text;
#include <warpsan/api/errors.def>
#undef WARPSAN_ERROR
    default: return "unrecognized error code";
  }
}
WARPSAN_DEVICE const char* cudaGetErrorName(cudaError_t error) { return text_of(error, true); }
WARPSAN_DEVICE const char* cudaGetErrorString(cudaError_t error) { return text_of(error, false); }

// The device.

using ::cudaDeviceGetAttribute, ::cudaDeviceGetCacheConfig, ::cudaDeviceGetLimit, ::cudaGetDevice, ::cudaGetDeviceCount,
    ::cudaRuntimeGetVersion;

WARPSAN_DEVICE cudaError_t cudaGetDevice(int* device) {
  *device = static_cast<int>(__warpsan_register(Register::device));
  return cudaSuccess;
}
WARPSAN_DEVICE cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}
WARPSAN_DEVICE cudaError_t cudaGetDeviceCount(int* count) { return ask(Request::ask_device_count, count); }
WARPSAN_DEVICE cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return ask(Request::ask_attribute, value, attribute, device);
}
WARPSAN_DEVICE cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return ask(Request::ask_limit, value, limit);
}
WARPSAN_DEVICE cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
  return ask(Request::ask_cache_config, config);
}

// Kernels.

using ::cudaFuncGetAttributes, ::cudaOccupancyMaxActiveBlocksPerMultiprocessor,
    ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags;

template <class Kernel>
WARPSAN_DEVICE cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel* kernel) {
  KernelQuestion question = {symbol_of((const void*)kernel)};
  const cudaError_t error = request(Request::ask_kernel_attributes, question);
  if (error == cudaSuccess) *attributes = question.attributes;
  return error;
}
template <class Kernel>
WARPSAN_DEVICE cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel kernel, int blockSize,
                                                                         size_t sharedBytes) {
  KernelQuestion question = {symbol_of((const void*)kernel), blockSize, sharedBytes};
  const cudaError_t error = request(Request::ask_occupancy, question);
  if (error == cudaSuccess) *blocks = question.resident_blocks;
  return error;
}
template <class Kernel>
WARPSAN_DEVICE cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, Kernel kernel,
                                                                                  int blockSize, size_t sharedBytes,
                                                                                  unsigned /*flags*/) {
  return device_runtime::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, blockSize, sharedBytes);
}

// Streams and events.

using ::cudaEventCreateWithFlags, ::cudaEventDestroy, ::cudaEventRecord, ::cudaEventRecordWithFlags,
    ::cudaStreamCreateWithFlags, ::cudaStreamDestroy, ::cudaStreamWaitEvent;

WARPSAN_DEVICE cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  Handles handles = {nullptr, nullptr, flags};
  const cudaError_t error = request(Request::create_stream, handles);
  if (error == cudaSuccess) *stream = handles.stream;
  return error;
}
WARPSAN_DEVICE cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return request(Request::destroy_stream, Handles{stream, nullptr, 0});
}
WARPSAN_DEVICE cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  Handles handles = {nullptr, nullptr, flags};
  const cudaError_t error = request(Request::create_event, handles);
  if (error == cudaSuccess) *event = handles.event;
  return error;
}
WARPSAN_DEVICE cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return request(Request::destroy_event, Handles{nullptr, event, 0});
}
WARPSAN_DEVICE cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream = nullptr,
                                                    unsigned flags = 0) {
  return request(Request::record_event, Handles{or_default(stream), event, flags});
}
WARPSAN_DEVICE cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = nullptr) {
  return request(Request::record_event, Handles{or_default(stream), event, 0});
}
WARPSAN_DEVICE cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags = 0) {
  return request(Request::wait_for_event, Handles{or_default(stream), event, flags});
}

// Memory. It comes from the same heap as malloc's.

using ::cudaFree, ::cudaMalloc, ::cudaMemcpy2DAsync, ::cudaMemcpy3DAsync, ::cudaMemcpyAsync, ::cudaMemset2DAsync,
    ::cudaMemset3DAsync, ::cudaMemsetAsync;

template <class T>
WARPSAN_DEVICE cudaError_t cudaMalloc(T** pointer, size_t bytes) {
  *pointer = static_cast<T*>(bytes != 0 ? __warpsan_malloc(bytes) : nullptr);
  return *pointer != nullptr || bytes == 0 ? cudaSuccess : request(Request::fail, cudaErrorMemoryAllocation);
}
WARPSAN_DEVICE cudaError_t cudaFree(void* pointer) {
  __warpsan_free(pointer);
  return cudaSuccess;
}

WARPSAN_DEVICE cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream = nullptr) {
  return request(Request::copy, Copy{*copy, or_default(stream)});
}
WARPSAN_DEVICE cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                                             size_t height, cudaMemcpyKind kind, cudaStream_t stream = nullptr) {
  const cudaMemcpy3DParms box = {
      nullptr, {}, {const_cast<void*>(from), fromPitch, 0, 0}, nullptr, {}, {to, toPitch, 0, 0}, {width, height, 1},
      kind};
  return request(Request::copy, Copy{box, or_default(stream)});
}
WARPSAN_DEVICE cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                                           cudaStream_t stream = nullptr) {
  return device_runtime::cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

WARPSAN_DEVICE cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                                             cudaStream_t stream = nullptr) {
  return request(Request::fill, Fill{to, value, extent, or_default(stream)});
}
WARPSAN_DEVICE cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                                             cudaStream_t stream = nullptr) {
  return device_runtime::cudaMemset3DAsync({to, pitch, 0, 0}, value, {width, height, 1}, stream);
}
WARPSAN_DEVICE cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream = nullptr) {
  return device_runtime::cudaMemset2DAsync(to, bytes, value, bytes, 1, stream);
}

}  // namespace device_runtime
}  // namespace warpsan
