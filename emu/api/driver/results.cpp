// The driver API's results and their texts.
#include "emu/api/driver/forward.h"

namespace warpsan::api {
namespace {

// Null if there is no such result.
const char* name_of_result(int value) {
  switch (value) {
#define WARPSAN_RESULT(name, value) \
  case value: return #name;
#include <warpsan/driver/results.def>
#undef WARPSAN_RESULT
    default: return nullptr;
  }
}

CUresult answer_with_text(const char** answer, const char* text) {
  set_if_wanted(answer, text);
  return answer != nullptr && text != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

// The errors that only the runtime API has all say which argument was wrong.
CUresult driver_result_of(cudaError_t error) {
  if (error == cudaErrorInvalidDeviceFunction) return CUDA_ERROR_INVALID_HANDLE;
  return name_of_result(error) != nullptr ? static_cast<CUresult>(error) : CUDA_ERROR_INVALID_VALUE;
}

extern "C" {

CUresult cuGetErrorName(CUresult result, const char** name) { return answer_with_text(name, name_of_result(result)); }

CUresult cuGetErrorString(CUresult result, const char** text) {
  const bool known = name_of_result(result) != nullptr;
  return answer_with_text(text, known ? cudaGetErrorString(static_cast<cudaError_t>(result)) : nullptr);
}
}

}  // namespace warpsan::api
