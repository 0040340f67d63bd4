#include "tools/nvcc/toolkit.h"

#include <cctype>

#include "tools/common/installation.h"
#include "tools/common/words.h"

namespace warpsan::nvcc {
namespace {

// The names of a closed-source library's headers, library files and functions all start with one of these.
bool starts_with_library(std::string_view name) {
  return starts_with_any(
      name, {"cublas", "cudnn", "cudss",  "cufft",  "cufile",    "cupti", "curand", "cusolver", "cusparse", "cutensor",
             "nccl",   "npp",   "nvblas", "nvjpeg", "nvJitLink", "nvml",  "nvrtc",  "nvshmem",  "nvtx",     "nvvm"});
}

bool continues_in_capitals(std::string_view name, std::string_view prefix) {
  return name.size() > prefix.size() && name.starts_with(prefix) &&
         std::isupper(static_cast<unsigned char>(name[prefix.size()])) != 0;
}

}  // namespace

bool is_toolkit_header_folder(const fs::path& folder) {
  const fs::path header = folder / "cuda_runtime.h";
  return is_present(header) &&
         (is_present(folder / "crt" / "host_config.h") || is_present(folder / "warpsan" / "prelude.h"));
}

bool is_toolkit_header(std::string_view name) {
  // A project's own "cuda_utils.h" that is merely misplaced must stay an ordinary compile error.
  if (starts_with_library(name)) return !contains(name, "util") && !contains(name, "helper");
  return starts_with_any(name, {"cooperative_groups/", "crt/", "cuda/", "nv/", "cuda_awbarrier", "cuda_fp", "cuda_bf",
                                "cuda_gl_", "cuda_egl_", "cuda_vdpau_", "cuda_pipeline", "cuda_device_runtime",
                                "cudaEGL", "cudaGL", "cudaVDPAU", "nvToolsExt", "sm_"}) ||
         is_one_of(name, {"mma.h", "cuComplex.h", "cuda_occupancy.h", "nvfunctional", "library_types.h", "nvcuvid.h",
                          "nvPTXCompiler.h", "nvFatbin.h", "optix.h", "NvInfer.h"});
}

bool is_toolkit_library(std::string_view name) {
  if (name.ends_with("_static")) name.remove_suffix(std::string_view("_static").size());
  return (starts_with_library(name) && !contains(name, "_")) ||
         is_one_of(name, {"cuda", "cudart", "cudadevrt", "culibos", "nvToolsExt", "nvidia-ml"});
}

bool is_device_runtime_function(std::string_view name) {
  return is_one_of(name, {"cudaMalloc", "cudaFree", "cudaDeviceSynchronize", "cudaEventRecord", "cudaEventDestroy"}) ||
         (starts_with_any(name, {"cudaMemcpy", "cudaMemset"}) && name.ends_with("Async")) ||
         starts_with_any(name, {"cudaGetDevice", "cudaDeviceGet", "cudaGetError", "cudaGetLast", "cudaPeekAt",
                                "cudaStreamCreate", "cudaStreamDestroy", "cudaStreamWait", "cudaEventCreate",
                                "cudaFuncGet", "cudaOccupancy", "cudaGraphLaunch", "cudaRuntimeGet"});
}

bool is_toolkit_name(std::string_view name) {
  // Programs name their own error checks after the API: cudaCheck, cublasErrchk, cudaSafeCall.
  for (const std::string_view habit : {"Check", "chk", "Assert", "SafeCall"}) {
    if (contains(name, habit) && !contains(name, "Checkpoint")) return false;
  }
  // The driver API is declared whole, so an unknown name of that form is the program's own mistake.
  return starts_with_library(name) || continues_in_capitals(name, "cuda") || starts_with_any(name, {"__nv_", "__cuda"});
}

}  // namespace warpsan::nvcc
