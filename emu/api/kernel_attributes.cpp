#include "emu/api/kernel_attributes.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "emu/abi/batch_protocol.h"
#include "emu/abi/processor.h"
#include "emu/api/clusters.h"
#include "emu/api/devices.h"
#include "emu/core/memory/batches.h"
#include "emu/core/scheduler/mechanism.h"
#include "emu/support/spin_lock.h"

namespace warpsan::api {
namespace {

void compile_if_deferred(const emu::Kernel& kernel) {
  if (kernel.code.exists()) return;
  const emu::Module* batch = nullptr;
  {
    // dlopen() waits for other threads' constructors, and those may call the API.
    const WithoutApiLock unlocked;
    const emu::DevicePause pause;
    batch = &emu::load_batch_of(kernel, emu::prefers_warps() ? abi::kWarpForms : abi::kThreadForms);
  }
  // Another thread may have got there first.
  if (!kernel.code.exists()) emu::register_batch(*batch, *kernel.module);
}

// Its code may not have been compiled yet.
const emu::Kernel& declared_kernel(const void* stub) {
  const emu::Kernel* kernel = emu::find_kernel(stub);
  require(kernel != nullptr, "the function is not a __global__ function", cudaErrorInvalidDeviceFunction);
  if (!emu::has_device_side(*kernel)) {
    fail(cudaErrorInvalidDeviceFunction, fmt::format("'{}' was not compiled for the device", kernel->name));
  }
  return *kernel;
}

std::size_t room_beside_static(const emu::Kernel& kernel, std::size_t total) {
  return total - std::min<std::size_t>(total, kernel.code.static_shared_bytes);
}

constexpr std::size_t kSharedGranularity = 128;

}  // namespace

KernelSettings& kernel_settings(const emu::Kernel& kernel) {
  // A launch from device code asks too, without the API's lock.
  static constinit SpinLock lock;
  const std::scoped_lock guard(lock);
  return global<std::unordered_map<const emu::Kernel*, KernelSettings>>()[&kernel];
}

const emu::Kernel& kernel_of(const void* stub) {
  const emu::Kernel& kernel = declared_kernel(stub);
  if (kernel.module->needs_avx2 && !abi::has_modern_processor()) {
    unsupported(fmt::format(
        "'{}' was built on a machine with AVX2, which this one lacks; build it here, or with WARPSAN_PROCESSOR={}",
        kernel.name, abi::kOldestProcessor));
  }
  compile_if_deferred(kernel);
  return kernel;
}

std::size_t max_threads(const emu::Kernel& kernel) {
  constexpr std::size_t kLimit = emu::kMaxThreadsPerBlock;
  return kernel.max_threads != 0 ? std::min<std::size_t>(kernel.max_threads, kLimit) : kLimit;
}

std::size_t max_dynamic_shared_bytes(const emu::Kernel& kernel) {
  return kernel_settings(kernel).max_dynamic_shared_bytes.value_or(
      room_beside_static(kernel, kDefaultSharedBytesPerBlock));
}

int resident_blocks(const emu::Kernel& kernel, std::size_t threads, std::size_t shared_bytes) {
  if (threads > max_threads(kernel) || shared_bytes > max_dynamic_shared_bytes(kernel)) return 0;
  const std::size_t shared =
      round_up(kernel.code.static_shared_bytes + shared_bytes + kReservedSharedBytesPerBlock, kSharedGranularity);
  return static_cast<int>(std::min<std::size_t>({emu::kBlocksPerMultiprocessor,
                                                 emu::kThreadsPerMultiprocessor / round_up(threads, kWarpSize),
                                                 kSharedBytesPerMultiprocessor / shared}));
}

extern "C" {

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return call(__func__, [&] {
    const emu::Kernel& found = kernel_of(kernel);
    required(attributes) = {};
    attributes->sharedSizeBytes = found.code.static_shared_bytes;
    attributes->localSizeBytes = found.code.local_bytes;
    attributes->maxThreadsPerBlock = static_cast<int>(max_threads(found));
    attributes->numRegs = 32;  // the most that never limits occupancy
    attributes->ptxVersion = static_cast<int>(found.architecture);
    attributes->binaryVersion = std::max(90, attributes->ptxVersion);
    attributes->maxDynamicSharedSizeBytes = static_cast<int>(max_dynamic_shared_bytes(found));
    attributes->preferredShmemCarveout = kernel_settings(found).carveout;
    get_cluster_attributes(found, *attributes);
  });
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return call(__func__, [&] {
    const emu::Kernel& found = kernel_of(kernel);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
      require(value >= 0 && static_cast<std::size_t>(value) <= room_beside_static(found, emu::kMaxSharedBytesPerBlock),
              "that is more shared memory than a block can have");
      kernel_settings(found).max_dynamic_shared_bytes = value;
    } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
      require(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared,
              "the carveout is not a percentage");
      kernel_settings(found).carveout = value;
    } else {
      set_cluster_attribute(found, attribute, value);
    }
  });
}

// These two are performance hints.
cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache /*config*/) {
  return call(__func__, [&] { declared_kernel(kernel); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* kernel, cudaSharedMemConfig /*config*/) {
  return call(__func__, [&] { declared_kernel(kernel); });
}

cudaError_t cudaFuncGetName(const char** name, const void* kernel) {
  return call(__func__, [&] { required(name) = declared_kernel(kernel).symbol; });
}

cudaError_t cudaFuncGetParamInfo(const void* kernel, size_t index, size_t* offset, size_t* bytes) {
  return call(__func__, [&] {
    const emu::Kernel& found = declared_kernel(kernel);
    require(index < found.parameter_count, "the kernel has no such parameter");
    required(offset) = found.parameter_offsets[index];
    set_if_wanted(bytes, found.parameter_sizes[index]);
  });
}

// Both kinds of handle are the address of the kernel's host stub, so every call that takes a kernel takes them too.
cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* kernel) {
  return call(__func__, [&] {
    declared_kernel(kernel);
    required(function) = static_cast<cudaFunction_t>(const_cast<void*>(kernel));
  });
}

cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* kernel) {
  return call(__func__, [&] {
    declared_kernel(kernel);
    required(handle) = static_cast<cudaKernel_t>(const_cast<void*>(kernel));
  });
}

// A kernel has the same attributes on every device.
cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attribute, int value, int device) {
  const cudaError_t error = call(__func__, [&] { valid_device(device); });
  return error != cudaSuccess ? error : cudaFuncSetAttribute(kernel, attribute, value);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int block_size,
                                                          size_t shared_bytes) {
  return call(__func__, [&] {
    require(block_size > 0, "the block size is not positive");
    const emu::Kernel& found = kernel_of(kernel);
    required(blocks) = resident_blocks(found, block_size, shared_bytes);
    kernel_settings(found).occupancy_was_asked = true;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel, int block_size,
                                                                   size_t shared_bytes, unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, block_size, shared_bytes);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* kernel, int blocks,
                                                      int block_size) {
  return call(__func__, [&] {
    const emu::Kernel& found = kernel_of(kernel);
    require(block_size > 0 && blocks > 0 && blocks <= resident_blocks(found, block_size, 0),
            "that many blocks never fit on a multiprocessor");
    const std::size_t share = kSharedBytesPerMultiprocessor / blocks / kSharedGranularity * kSharedGranularity;
    required(shared_bytes) =
        std::min(room_beside_static(found, share - kReservedSharedBytesPerBlock), max_dynamic_shared_bytes(found));
  });
}
}

}  // namespace warpsan::api
