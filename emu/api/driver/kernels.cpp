// Launching, and asking about, the program's own kernels through the driver API. Their handles come from
// cudaGetFuncBySymbol and cudaGetKernel, since no module can be loaded.
#include <warpsan/api/occupancy.h>

#include <vector>

#include "emu/api/devices.h"
#include "emu/api/driver/forward.h"

namespace warpsan::api {
namespace {

// The address of each argument in the one buffer that `extra` describes.
std::vector<void*> unpack_arguments(CUfunction function, void** extra) {
  std::byte* buffer = nullptr;
  std::size_t bytes = 0;
  for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = static_cast<std::byte*>(extra[1]);
    } else {
      require(extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE, "there is no such launch parameter");
      bytes = required(static_cast<std::size_t*>(extra[1]));
    }
  }
  const emu::Kernel* kernel = emu::find_kernel(function);
  require(kernel != nullptr, "the function is not a kernel", cudaErrorInvalidDeviceFunction);
  std::vector<void*> addresses;
  for (std::uint32_t i = 0; i < kernel->parameter_count; ++i) {
    require(buffer != nullptr && kernel->parameter_offsets[i] + kernel->parameter_sizes[i] <= bytes,
            "the buffer is too small for the kernel's arguments");
    addresses.push_back(buffer + kernel->parameter_offsets[i]);
  }
  return addresses;
}

CUresult launch_function(const char* api, const CUlaunchConfig* config, CUfunction function, void** arguments,
                         void** extra) {
  static_assert(sizeof(CUlaunchAttribute) == sizeof(cudaLaunchAttribute));
  return through_runtime(api, Needs::initialisation, [&] {
    if (config == nullptr) return refuse("the configuration is null");
    if (arguments != nullptr && extra != nullptr) return refuse("the arguments are given in two ways");
    std::vector<void*> unpacked;
    if (extra != nullptr) {
      const cudaError_t error = call(api, [&] { unpacked = unpack_arguments(function, extra); });
      if (error != cudaSuccess) return error;
    }
    const cudaLaunchConfig_t shape = {{config->gridDimX, config->gridDimY, config->gridDimZ},
                                      {config->blockDimX, config->blockDimY, config->blockDimZ},
                                      config->sharedMemBytes,
                                      config->hStream,
                                      as_runtime<cudaLaunchAttribute*>(config->attrs),
                                      config->numAttrs};
    return cudaLaunchKernelExC(&shape, function, extra != nullptr ? unpacked.data() : arguments);
  });
}

CUresult read_function_attribute(const char* api, int* value, CUfunction_attribute attribute, const void* kernel) {
  return through_runtime(api, Needs::initialisation, [&] {
    if (value == nullptr || attribute >= CU_FUNC_ATTRIBUTE_MAX)
      return refuse("the pointer is null, or there is no such attribute");
    cudaFuncAttributes all;
    const cudaError_t error = cudaFuncGetAttributes(&all, kernel);
    if (error != cudaSuccess) return error;
    const std::array<int, CU_FUNC_ATTRIBUTE_MAX> by_attribute = {all.maxThreadsPerBlock,
                                                                 static_cast<int>(all.sharedSizeBytes),
                                                                 static_cast<int>(all.constSizeBytes),
                                                                 static_cast<int>(all.localSizeBytes),
                                                                 all.numRegs,
                                                                 all.ptxVersion,
                                                                 all.binaryVersion,
                                                                 all.cacheModeCA,
                                                                 all.maxDynamicSharedSizeBytes,
                                                                 all.preferredShmemCarveout,
                                                                 all.clusterDimMustBeSet,
                                                                 all.requiredClusterWidth,
                                                                 all.requiredClusterHeight,
                                                                 all.requiredClusterDepth,
                                                                 all.nonPortableClusterSizeAllowed,
                                                                 all.clusterSchedulingPolicyPreference};
    *value = by_attribute.at(attribute);
    return cudaSuccess;
  });
}

}  // namespace

extern "C" {

// Kernels are compiled with the program, and there is nothing to load later.
CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return driver_call(__func__, Needs::nothing, [&] { required(mode) = CU_MODULE_EAGER_LOADING; });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra) {
  return launch_function(__func__, config, function, arguments, extra);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** arguments,
                        void** extra) {
  const CUlaunchConfig config = {grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, nullptr, 0};
  return launch_function(__func__, &config, function, arguments, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                   CUstream stream, void** arguments) {
  return through_runtime(__func__, Needs::initialisation, [&] {
    return cudaLaunchCooperativeKernel(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, arguments,
                                       shared_bytes, stream);
  });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return read_function_attribute(__func__, value, attribute, function);
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device) {
  const CUresult result = driver_call(__func__, Needs::initialisation, [&] { valid_device(device); });
  return result != CUDA_SUCCESS ? result : read_function_attribute(__func__, value, attribute, kernel);
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device) {
  return through_runtime(__func__, Needs::initialisation, [&] {
    return cudaKernelSetAttributeForDevice(kernel, static_cast<cudaFuncAttribute>(attribute), value, device);
  });
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* min_grid_size, int* block_size, CUfunction function,
                                                   CUoccupancyB2DSize shared_bytes_of, size_t shared_bytes, int limit,
                                                   unsigned flags) {
  const auto needed = [&](int size) { return shared_bytes_of != nullptr ? shared_bytes_of(size) : shared_bytes; };
  return through_runtime(__func__, Needs::initialisation,
                         [&] { return best_block_size(min_grid_size, block_size, function, needed, limit, flags); });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* min_grid_size, int* block_size, CUfunction function,
                                          CUoccupancyB2DSize shared_bytes_of, size_t shared_bytes, int limit) {
  return cuOccupancyMaxPotentialBlockSizeWithFlags(min_grid_size, block_size, function, shared_bytes_of, shared_bytes,
                                                   limit, 0);
}
}

}  // namespace warpsan::api
