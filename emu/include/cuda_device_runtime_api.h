// The functions that only device code may call. <warpsan/api/device_runtime.h> has those that the host has too.
#pragma once

#include <driver_types.h>

#ifdef __CUDA__
#include <warpsan/api/device_requests.h>

// A launch in two steps, for a kernel whose parameters are not known as the program is compiled. The launch frees the
// buffer.
WARPSAN_DEVICE void* cudaGetParameterBuffer(size_t /*alignment*/, size_t bytes) { return __warpsan_malloc(bytes); }
WARPSAN_DEVICE cudaError_t cudaLaunchDevice(void* kernel, void* parameters, dim3 grid, dim3 block, unsigned sharedBytes,
                                            cudaStream_t stream) {
  using namespace warpsan::device_runtime;
  push_configuration(grid, block, sharedBytes, stream);
  const cudaError_t error = request(Request::launch_packed, PackedCall{symbol_of(kernel), parameters});
  __warpsan_free(parameters);
  return error;
}

WARPSAN_DEVICE cudaGraphExec_t cudaGetCurrentGraphExec() {
  __warpsan_unsupported("launching a graph from device code");
}
// A handle is the address of its value.
WARPSAN_DEVICE void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned value) {
  *reinterpret_cast<unsigned*>(handle) = value;
}

WARPSAN_DEVICE void cudaGridDependencySynchronize() { __warpsan_grid_dependency_wait(); }
// This only lets the next kernel start sooner. It orders nothing.
WARPSAN_DEVICE void cudaTriggerProgrammaticLaunchCompletion() {}
#endif
