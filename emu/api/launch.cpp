// Kernel launches.
#include "emu/api/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "emu/api/capture.h"
#include "emu/api/clusters.h"
#include "emu/api/devices.h"
#include "emu/api/events.h"
#include "emu/api/kernel_attributes.h"
#include "emu/api/ordering.h"
#include "emu/core/memory/host_stacks.h"

namespace warpsan::api {
namespace {

struct Configuration {
  dim3 grid, block;
  std::size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

// A launch's arguments are evaluated after its configuration is pushed, and may launch kernels themselves.
// The limit is low because a library that dlopen() loads has little room for thread-local variables.
constexpr std::size_t kMaxNestedLaunches = 8;
thread_local std::array<Configuration, kMaxNestedLaunches> configurations;
thread_local std::size_t configuration_count = 0;
thread_local bool launching_from_chevrons = false;

bool fits(const emu::Dim3& shape, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  return shape.x - 1 < x && shape.y - 1 < y && shape.z - 1 < z;
}

// Since CUDA 13 all of these are cudaErrorInvalidValue.
void validate(const emu::Launch& launch) {
  const emu::Kernel& kernel = *launch.kernel;
  const auto refuse = [&](const std::string& reason) {
    fail(cudaErrorInvalidValue, fmt::format("'{}' did not run: {}", kernel.name, reason));
  };
  const auto require_shape = [&](const char* noun, const emu::Dim3& shape, int x, int y, int z) {
    if (fits(shape, x, y, z)) return;
    refuse(fmt::format("its {} is ({},{},{}), but must be from (1,1,1) to ({},{},{})", noun, shape.x, shape.y, shape.z,
                       x, y, z));
  };
  require_shape("grid", launch.grid, kMaxGridWidth, kMaxGridHeight, kMaxGridHeight);
  require_shape("block", launch.block, emu::kMaxThreadsPerBlock, emu::kMaxThreadsPerBlock, kMaxBlockDepth);
  if (launch.block.count() > max_threads(kernel)) {
    refuse(fmt::format("its block has {} threads, but {} allows {}", launch.block.count(),
                       kernel.max_threads != 0 ? "__launch_bounds__" : "the device", max_threads(kernel)));
  }
  if (launch.dynamic_shared_bytes > max_dynamic_shared_bytes(kernel)) {
    refuse(fmt::format("it asks for {} bytes of dynamic shared memory, but its limit is {}",
                       launch.dynamic_shared_bytes, max_dynamic_shared_bytes(kernel)));
  }
}

// A program that has asked how many blocks fit is held to the answer. Any other has sized its grid for a real device.
void make_cooperative(emu::Launch& launch) {
  const std::uint64_t multiprocessors =
      kernel_settings(*launch.kernel).occupancy_was_asked ? emu::kMultiprocessors : emu::kMultiprocessorsOfH100;
  const std::uint64_t room =
      multiprocessors * resident_blocks(*launch.kernel, launch.block.count(), launch.dynamic_shared_bytes);
  if (launch.grid.count() > room) {
    fail(cudaErrorCooperativeLaunchTooLarge,
         fmt::format("'{}' did not run: it has {} blocks, but only {} fit on the device at once", launch.kernel->name,
                     launch.grid.count(), room));
  }
  launch.cooperative = true;
}

// A launch that is refused spoils the capture that it was meant for.
template <class Make>
emu::OperationRef enqueue_launch(cudaStream_t handle, Make make) {
  emu::Launch launch;
  try {
    launch = make();
    require_cluster_shape_if_demanded(launch);
  } catch (const Failure&) {
    spoil_capture_of(stream_of(handle));
    throw;
  }
  Stream& stream = stream_of(handle);
  require(stream.queue->device == host_thread().device, "the stream belongs to a device that is not the current one",
          cudaErrorInvalidResourceHandle);
  host_thread().site = emu::with_host_stack(host_thread().site);
  return enqueue(stream, std::move(launch));
}

}  // namespace

// The attributes not named here are performance hints.
void apply_attribute(const cudaLaunchAttribute& attribute, emu::Launch& launch) {
  const cudaLaunchAttributeValue& value = attribute.val;
  switch (attribute.id) {
    case cudaLaunchAttributeCooperative:
      launch.cooperative = false;
      if (value.cooperative != 0) make_cooperative(launch);
      break;
    case cudaLaunchAttributeClusterDimension:
      set_cluster_shape(launch, {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z});
      break;
    case cudaLaunchAttributeProgrammaticStreamSerialization:
      launch.programmatic = value.programmaticStreamSerializationAllowed != 0;
      break;
    case cudaLaunchAttributeProgrammaticEvent:
    case cudaLaunchAttributeLaunchCompletionEvent: unsupported("an event as an attribute of a graph's node");
    case cudaLaunchAttributeDeviceUpdatableKernelNode:
      if (value.deviceUpdatableKernelNode.deviceUpdatable != 0) unsupported("updating a graph from device code");
      break;
    default: break;
  }
}

emu::Launch make_launch(const void* stub, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes) {
  host_thread().launches_threads = grid.x != 0 && grid.y != 0 && grid.z != 0;
  // Nothing can be compiled in the middle of a launch, so whatever device code may launch is compiled now.
  for (const emu::Kernel* child : emu::deferred_child_kernels()) kernel_of(child->host_stub);
  return make_launch(kernel_of(stub), grid, block, arguments, shared_bytes);
}

emu::Launch make_launch(const emu::Kernel& kernel, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes) {
  emu::Launch launch;
  launch.kernel = &kernel;
  launch.grid = {grid.x, grid.y, grid.z};
  launch.block = {block.x, block.y, block.z};
  launch.dynamic_shared_bytes = shared_bytes;
  validate(launch);
  adopt_required_cluster_shape(launch);

  launch.parameters.resize(kernel.parameter_bytes);
  for (std::uint32_t i = 0; i < kernel.parameter_count; ++i) {
    require(arguments != nullptr && arguments[i] != nullptr, "the address of a kernel argument is null");
    std::memcpy(launch.parameters.data() + kernel.parameter_offsets[i], arguments[i], kernel.parameter_sizes[i]);
  }
  return launch;
}

extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  if (configuration_count == kMaxNestedLaunches) {
    // Only launches whose arguments threw can pile up like this, and theirs are the oldest entries.
    std::shift_left(configurations.begin(), configurations.end(), 1);
    --configuration_count;
  }
  if (stream == nullptr && host_thread().per_thread_default) stream = cudaStreamPerThread;
  configurations.at(configuration_count++) = {grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, void* stream) {
  // A kernel that is called through a plain function pointer has none. The empty grid makes its launch fail.
  const bool missing = configuration_count == 0;
  const Configuration top = missing ? Configuration{dim3(0), dim3(0)} : configurations.at(--configuration_count);
  *grid = top.grid;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = top.stream;
  launching_from_chevrons = true;
  return missing ? cudaErrorMissingConfiguration : cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  const bool chevrons = std::exchange(launching_from_chevrons, false);
  return call(chevrons ? "kernel launch" : __func__, [&] {
    if (chevrons) host_thread().result_used = false;
    enqueue_launch(stream, [&] { return make_launch(kernel, grid, block, arguments, shared_bytes); });
  });
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  return call(__func__, [&] {
    enqueue_launch(stream, [&] {
      emu::Launch launch = make_launch(kernel, grid, block, arguments, shared_bytes);
      make_cooperative(launch);
      return launch;
    });
  });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
  return call("cudaLaunchKernelEx", [&] {
    const cudaLaunchConfig_t& shape = required(config);
    require(shape.attrs != nullptr || shape.numAttrs == 0, "the attributes are null");
    std::vector<EarlyEvent> events;
    const emu::OperationRef operation = enqueue_launch(shape.stream, [&] {
      emu::Launch launch = make_launch(kernel, shape.gridDim, shape.blockDim, arguments, shape.dynamicSmemBytes);
      for (const cudaLaunchAttribute& attribute : std::span(shape.attrs, shape.numAttrs)) {
        if (const std::optional<EarlyEvent> event = early_event_of(attribute)) {
          events.push_back(*event);
          launch.signals_early = true;
        } else {
          apply_attribute(attribute, launch);
        }
      }
      return launch;
    });
    for (const EarlyEvent& event : events) record_early(event, stream_of(shape.stream), operation);
  });
}
}

}  // namespace warpsan::api
