// What device code asks of the runtime through __warpsan_device_runtime(). Each request's comment names the type that
// its argument points to. The result is a cudaError_t, which also becomes the thread's last error unless it is
// cudaSuccess.
#pragma once

#include <driver_types.h>

#ifdef __CUDA__
#include <warpsan/device/common.h>
#endif

#define WARPSAN_FIND_KERNEL_SYMBOL "warpsan.find_kernel_symbol"

namespace warpsan {
namespace device_runtime {

enum class Request : unsigned {
  configure,      // Configuration, which the thread's next launch takes
  launch,         // KernelCall
  launch_packed,  // PackedCall
  copy,           // Copy
  fill,           // Fill

  create_stream,  // Handles
  destroy_stream,
  create_event,
  destroy_event,
  record_event,
  wait_for_event,

  ask_device_count,  // Question
  ask_attribute,
  ask_limit,
  ask_cache_config,
  ask_kernel_attributes,  // KernelQuestion
  ask_occupancy,

  fail,  // cudaError_t
  get_last_error,
  peek_at_last_error,
};

struct Configuration {
  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
};

// The compiler makes these; see emu/compiler/host/child_kernels.h.
struct KernelCall {
  const char* symbol;
  void** arguments;
};

struct PackedCall {
  const char* symbol;
  void* parameters;  // a block of the device's heap
};

struct Copy {
  cudaMemcpy3DParms box;
  cudaStream_t stream;
};

struct Fill {
  cudaPitchedPtr to;
  int value;
  cudaExtent extent;
  cudaStream_t stream;
};

// The runtime sets the one that it is asked to create.
struct Handles {
  cudaStream_t stream;
  cudaEvent_t event;
  unsigned flags;
};

struct Question {
  int subject, device;
  size_t answer;
};

struct KernelQuestion {
  const char* symbol;
  int block_size;
  size_t shared_bytes;
  int resident_blocks;  // these two are the answers
  cudaFuncAttributes attributes;
};

#ifdef __CUDA__
template <class Argument>
WARPSAN_DEVICE cudaError_t request(Request what, Argument&& argument) {
  return static_cast<cudaError_t>(__warpsan_device_runtime(static_cast<unsigned>(what), &argument));
}

WARPSAN_DEVICE cudaStream_t or_default(cudaStream_t stream) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  if (stream == nullptr) return cudaStreamPerThread;
#endif
  return stream;
}

WARPSAN_DEVICE void push_configuration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
#ifndef __CUDACC_RDC__
  __warpsan_unsupported("launching a kernel from device code without -rdc=true");
#endif
  request(Request::configure, Configuration{grid, block, sharedBytes, or_default(stream)});
}

// The compiler defines this. It is null unless this file's device code has taken the kernel's address.
__attribute__((device)) const char* find_symbol(const void* kernel) __asm__(WARPSAN_FIND_KERNEL_SYMBOL);

WARPSAN_DEVICE const char* symbol_of(const void* kernel) {
  const char* symbol = find_symbol(kernel);
  if (symbol == nullptr)
    __warpsan_unsupported("a kernel's address that this file's device code has not taken under -rdc=true");
  return symbol;
}
#endif

}  // namespace device_runtime
}  // namespace warpsan
