// cuBLAS's handles, which cuBLASLt accepts too, and how its calls return a status.
#pragma once

#include <cublas_api.h>

#include "emu/libraries/common/library.h"
#include "emu/libraries/common/stream_call.h"

namespace warpsan::libraries::blas {

struct Handle {
  static constexpr const char* kNoun = "handle";
  static constexpr cudaError_t kBadHandle = kBadLibraryHandle;

  int device = api::host_thread().device;
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  const void* workspace = nullptr;
  std::size_t workspace_bytes = 0;

  // These trade precision or repeatability for speed on a GPU. Here they are only remembered.
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
  cublasEmulationStrategy_t emulation_strategy = CUBLAS_EMULATION_STRATEGY_DEFAULT;
  int sm_count_target = 0;

  // A call in this handle's stream and pointer mode.
  [[nodiscard]] StreamCall new_call() const {
    return {stream, pointer_mode == CUBLAS_POINTER_MODE_HOST ? Side::host : Side::device};
  }
};

// Fails unless the handle, of either library, is live.
Handle& handle_of(const void* handle);

// Runs `body` as the call `name`.
cublasStatus_t call(const char* name, const std::function<void()>& body);

inline void require_supported(bool condition, const char* otherwise) {
  if (!condition) refuse(CUBLAS_STATUS_NOT_SUPPORTED, otherwise);
}

}  // namespace warpsan::libraries::blas
