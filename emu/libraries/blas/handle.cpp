// Handles, their settings, versions and statuses, for cuBLAS and cuBLASLt.
#include "emu/libraries/blas/handle.h"

#include <cublasLt.h>

#include <algorithm>
#include <array>

#include "emu/api/capture.h"
#include "emu/api/ordering.h"

namespace warpsan::libraries::blas {
namespace {

using Handles = api::Registry<const void*, Handle>;

constexpr Version kVersion{CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH};

struct StatusText {
  int status;
  const char* name;
  const char* description;
};

StatusText text_of(int status) {
#define WARPSAN_STATUS(name, description) {CUBLAS_STATUS_##name, "CUBLAS_STATUS_" #name, description}
  static constexpr auto kTexts = std::to_array<StatusText>({
      WARPSAN_STATUS(SUCCESS, "success"),
      WARPSAN_STATUS(NOT_INITIALIZED, "the library was not initialized"),
      WARPSAN_STATUS(ALLOC_FAILED, "the resource allocation failed"),
      WARPSAN_STATUS(INVALID_VALUE, "an unsupported value or parameter was passed to the function"),
      WARPSAN_STATUS(ARCH_MISMATCH, "the function requires an architectural feature absent from the device"),
      WARPSAN_STATUS(MAPPING_ERROR, "an access to GPU memory space failed"),
      WARPSAN_STATUS(EXECUTION_FAILED, "the function failed to launch on the GPU"),
      WARPSAN_STATUS(INTERNAL_ERROR, "an internal operation failed"),
      WARPSAN_STATUS(NOT_SUPPORTED, "the requested functionality is not supported"),
      WARPSAN_STATUS(LICENSE_ERROR, "the license check failed"),
  });
#undef WARPSAN_STATUS
  const auto* found = std::ranges::find(kTexts, status, &StatusText::status);
  return found != kTexts.end() ? *found : StatusText{status, "unrecognized status", "unrecognized status"};
}

template <class Opaque>
cublasStatus_t create(const char* name, Opaque** handle) {
  return call(name, [&] {
    Opaque*& result = api::required(handle);
    result = static_cast<Opaque*>(const_cast<void*>(api::global<Handles>().add(std::make_shared<Handle>())));
  });
}

// Both manuals say that this synchronises the device.
cublasStatus_t destroy(const char* name, const void* handle) {
  return call(name, [&] {
    const int device = api::global<Handles>().take(handle)->device;
    api::forbid_device_wait_in_capture(device);
    api::synchronize_device(device);
  });
}

template <class T>
cublasStatus_t get(const char* name, cublasHandle_t handle, T Handle::* setting, T* value) {
  return call(name, [&] {
    const T current = handle_of(handle).*setting;
    api::required(value) = current;
  });
}

template <class T>
cublasStatus_t set(const char* name, cublasHandle_t handle, T Handle::* setting, T value, bool is_valid) {
  return call(name, [&] {
    Handle& changed = handle_of(handle);
    api::require(is_valid, "the value is not one of this setting's");
    changed.*setting = value;
  });
}

cublasStatus_t get_property(const char* name, libraryPropertyType property, int* value) {
  return call(name, [&] { api::required(value) = property_of(kVersion, property); });
}

}  // namespace

Handle& handle_of(const void* handle) { return *api::global<Handles>().at(handle); }

cublasStatus_t call(const char* name, const std::function<void()>& body) {
  static constexpr Library kBlas{CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_INVALID_VALUE, CUBLAS_STATUS_ALLOC_FAILED,
                                 CUBLAS_STATUS_EXECUTION_FAILED, [](int status) { return text_of(status).name; }};
  return static_cast<cublasStatus_t>(run_call(kBlas, name, body));
}

extern "C" {

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) { return create("cublasCreate", handle); }
cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) { return create(__func__, handle); }
cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) { return destroy("cublasDestroy", handle); }
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) { return destroy(__func__, handle); }

// This also returns the handle to the library's own workspace.
cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  return call("cublasSetStream", [&] {
    Handle& changed = handle_of(handle);
    changed.stream = stream;
    changed.workspace = nullptr;
  });
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, size_t bytes) {
  return call("cublasSetWorkspace", [&] {
    Handle& changed = handle_of(handle);
    changed.workspace = workspace;
    changed.workspace_bytes = bytes;
  });
}

cublasStatus_t cublasGetStream_v2(cublasHandle_t handle, cudaStream_t* stream) {
  return get("cublasGetStream", handle, &Handle::stream, stream);
}

cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode) {
  return set("cublasSetPointerMode", handle, &Handle::pointer_mode, mode, mode <= CUBLAS_POINTER_MODE_DEVICE);
}
cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t* mode) {
  return get("cublasGetPointerMode", handle, &Handle::pointer_mode, mode);
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return set(__func__, handle, &Handle::math_mode, mode, /*is_valid=*/true);
}
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  return get(__func__, handle, &Handle::math_mode, mode);
}

cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
  return set(__func__, handle, &Handle::atomics_mode, mode, mode <= CUBLAS_ATOMICS_ALLOWED);
}
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode) {
  return get(__func__, handle, &Handle::atomics_mode, mode);
}

cublasStatus_t cublasSetEmulationStrategy(cublasHandle_t handle, cublasEmulationStrategy_t strategy) {
  return set(__func__, handle, &Handle::emulation_strategy, strategy, strategy <= CUBLAS_EMULATION_STRATEGY_EAGER);
}
cublasStatus_t cublasGetEmulationStrategy(cublasHandle_t handle, cublasEmulationStrategy_t* strategy) {
  return get(__func__, handle, &Handle::emulation_strategy, strategy);
}

cublasStatus_t cublasSetSmCountTarget(cublasHandle_t handle, int target) {
  return set(__func__, handle, &Handle::sm_count_target, target, target >= 0);
}
cublasStatus_t cublasGetSmCountTarget(cublasHandle_t handle, int* target) {
  return get(__func__, handle, &Handle::sm_count_target, target);
}

// The handle may be null.
cublasStatus_t cublasGetVersion_v2(cublasHandle_t /*handle*/, int* version) {
  return call("cublasGetVersion", [&] { api::required(version) = CUBLAS_VERSION; });
}
size_t cublasLtGetVersion() { return CUBLAS_VERSION; }
size_t cublasGetCudartVersion() { return CUDART_VERSION; }
size_t cublasLtGetCudartVersion() { return CUDART_VERSION; }
cublasStatus_t cublasGetProperty(libraryPropertyType property, int* value) {
  return get_property(__func__, property, value);
}
cublasStatus_t cublasLtGetProperty(libraryPropertyType property, int* value) {
  return get_property(__func__, property, value);
}

const char* cublasGetStatusName(cublasStatus_t status) { return text_of(status).name; }
const char* cublasLtGetStatusName(cublasStatus_t status) { return text_of(status).name; }
const char* cublasGetStatusString(cublasStatus_t status) { return text_of(status).description; }
const char* cublasLtGetStatusString(cublasStatus_t status) { return text_of(status).description; }
}

}  // namespace warpsan::libraries::blas
