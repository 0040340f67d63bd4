// The part of the runtime API that device code may call.
#pragma once

#include <driver_types.h>

#ifdef __CUDA__
#include <warpsan/device/common.h>

// Thrust and CUB name these in their launchers, whether or not a kernel ever launches another.
WARPSAN_DEVICE void* cudaGetParameterBuffer(size_t /*alignment*/, size_t /*bytes*/) {
  __warpsan_unsupported("launching a kernel from device code");
}
WARPSAN_DEVICE cudaError_t cudaLaunchDevice(void* /*kernel*/, void* /*parameters*/, dim3 /*grid*/, dim3 /*block*/,
                                            unsigned /*sharedBytes*/, cudaStream_t) {
  __warpsan_unsupported("launching a kernel from device code");
}

WARPSAN_DEVICE cudaGraphExec_t cudaGetCurrentGraphExec() {
  __warpsan_unsupported("launching a graph from device code");
}
WARPSAN_DEVICE void cudaGraphSetConditional(cudaGraphConditionalHandle, unsigned /*value*/) {
  __warpsan_unsupported("conditional graph nodes");
}

WARPSAN_DEVICE void cudaGridDependencySynchronize() { __warpsan_grid_dependency_wait(); }
// This only lets the next kernel start sooner. It orders nothing.
WARPSAN_DEVICE void cudaTriggerProgrammaticLaunchCompletion() {}
#endif
