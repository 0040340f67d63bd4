// What the modelled device says of itself: an sm_90 part with few multiprocessors.
#include <fmt/core.h>

#include <cstdlib>
#include <cstring>
#include <type_traits>

#include "emu/api/call.h"
#include "emu/api/devices.h"

namespace warpsan::api {
namespace {

// Names each property that is not zero, with its attribute and value, so that the two ways of asking agree.
template <class Visit>
void for_each_property(cudaDeviceProp& properties, int device, Visit visit) {
  visit(cudaDevAttrMaxThreadsPerBlock, properties.maxThreadsPerBlock, emu::kMaxThreadsPerBlock);
  visit(cudaDevAttrMaxBlockDimX, properties.maxThreadsDim[0], emu::kMaxThreadsPerBlock);
  visit(cudaDevAttrMaxBlockDimY, properties.maxThreadsDim[1], emu::kMaxThreadsPerBlock);
  visit(cudaDevAttrMaxBlockDimZ, properties.maxThreadsDim[2], kMaxBlockDepth);
  visit(cudaDevAttrMaxGridDimX, properties.maxGridSize[0], kMaxGridWidth);
  visit(cudaDevAttrMaxGridDimY, properties.maxGridSize[1], kMaxGridHeight);
  visit(cudaDevAttrMaxGridDimZ, properties.maxGridSize[2], kMaxGridHeight);
  visit(cudaDevAttrWarpSize, properties.warpSize, kWarpSize);
  visit(cudaDevAttrMultiProcessorCount, properties.multiProcessorCount, emu::kMultiprocessors);
  visit(cudaDevAttrMaxThreadsPerMultiProcessor, properties.maxThreadsPerMultiProcessor, emu::kThreadsPerMultiprocessor);
  visit(cudaDevAttrMaxBlocksPerMultiprocessor, properties.maxBlocksPerMultiProcessor, emu::kBlocksPerMultiprocessor);
  visit(cudaDevAttrMaxSharedMemoryPerBlock, properties.sharedMemPerBlock, kDefaultSharedBytesPerBlock);
  visit(cudaDevAttrMaxSharedMemoryPerBlockOptin, properties.sharedMemPerBlockOptin, emu::kMaxSharedBytesPerBlock);
  visit(cudaDevAttrMaxSharedMemoryPerMultiprocessor, properties.sharedMemPerMultiprocessor,
        kSharedBytesPerMultiprocessor);
  visit(cudaDevAttrReservedSharedMemoryPerBlock, properties.reservedSharedMemPerBlock, kReservedSharedBytesPerBlock);
  visit(cudaDevAttrTotalConstantMemory, properties.totalConstMem, 65536);
  visit(cudaDevAttrMaxRegistersPerBlock, properties.regsPerBlock, 65536);
  visit(cudaDevAttrMaxRegistersPerMultiprocessor, properties.regsPerMultiprocessor, 65536);
  visit(cudaDevAttrComputeCapabilityMajor, properties.major, 9);
  visit(cudaDevAttrComputeCapabilityMinor, properties.minor, 0);
  visit(cudaDevAttrClockRate, properties.clockRate, 1980000);
  visit(cudaDevAttrMemoryClockRate, properties.memoryClockRate, 2619000);
  visit(cudaDevAttrGlobalMemoryBusWidth, properties.memoryBusWidth, 5120);
  visit(cudaDevAttrL2CacheSize, properties.l2CacheSize, 50 << 20);
  visit(cudaDevAttrMaxPersistingL2CacheSize, properties.persistingL2CacheMaxSize, 30 << 20);
  visit(cudaDevAttrMaxAccessPolicyWindowSize, properties.accessPolicyMaxWindowSize, 128 << 20);
  visit(cudaDevAttrSingleToDoublePrecisionPerfRatio, properties.singleToDoublePrecisionPerfRatio, 2);
  visit(cudaDevAttrAsyncEngineCount, properties.asyncEngineCount, 3);
  visit(cudaDevAttrPciBusId, properties.pciBusID, device + 1);
  visit(cudaDevAttrMultiGpuBoardGroupID, properties.multiGpuBoardGroupID, device);
  visit(cudaDevAttrMaxPitch, properties.memPitch, 2147483647);
  visit(cudaDevAttrTextureAlignment, properties.textureAlignment, kPitchAlignment);
  visit(cudaDevAttrSurfaceAlignment, properties.surfaceAlignment, kPitchAlignment);
  visit(cudaDevAttrTexturePitchAlignment, properties.texturePitchAlignment, kTexturePitchAlignment);
  visit(cudaDevAttrMaxTexture1DWidth, properties.maxTexture1D, kMaxTextureWidth);
  visit(cudaDevAttrMaxTexture1DLinearWidth, properties.maxTexture1DLinear, kMaxLinearTextureWidth);
  visit(cudaDevAttrMaxTexture2DWidth, properties.maxTexture2D[0], kMaxTextureWidth);
  visit(cudaDevAttrMaxTexture2DHeight, properties.maxTexture2D[1], kMaxTextureHeight);
  visit(cudaDevAttrMaxTexture2DLinearWidth, properties.maxTexture2DLinear[0], kMaxTextureWidth);
  visit(cudaDevAttrMaxTexture2DLinearHeight, properties.maxTexture2DLinear[1], kMaxPitchedTextureHeight);
  visit(cudaDevAttrMaxTexture2DLinearPitch, properties.maxTexture2DLinear[2], 2097120);
  visit(cudaDevAttrMaxTexture3DWidth, properties.maxTexture3D[0], kMaxVolumeSide);
  visit(cudaDevAttrMaxTexture3DHeight, properties.maxTexture3D[1], kMaxVolumeSide);
  visit(cudaDevAttrMaxTexture3DDepth, properties.maxTexture3D[2], kMaxVolumeSide);
  visit(cudaDevAttrMaxTexture1DLayeredWidth, properties.maxTexture1DLayered[0], kMaxLayerSide);
  visit(cudaDevAttrMaxTexture1DLayeredLayers, properties.maxTexture1DLayered[1], kMaxLayers);
  visit(cudaDevAttrMaxTexture2DLayeredWidth, properties.maxTexture2DLayered[0], kMaxLayerSide);
  visit(cudaDevAttrMaxTexture2DLayeredHeight, properties.maxTexture2DLayered[1], kMaxLayerSide);
  visit(cudaDevAttrMaxTexture2DLayeredLayers, properties.maxTexture2DLayered[2], kMaxLayers);
  visit(cudaDevAttrMaxSurface1DWidth, properties.maxSurface1D, 32768);
  visit(cudaDevAttrMaxSurface2DWidth, properties.maxSurface2D[0], 131072);
  visit(cudaDevAttrMaxSurface2DHeight, properties.maxSurface2D[1], 65536);
  visit(cudaDevAttrMaxSurface3DWidth, properties.maxSurface3D[0], 16384);
  visit(cudaDevAttrMaxSurface3DHeight, properties.maxSurface3D[1], 16384);
  visit(cudaDevAttrMaxSurface3DDepth, properties.maxSurface3D[2], 16384);
  visit(cudaDevAttrMaxTextureCubemapWidth, properties.maxTextureCubemap, kMaxLayerSide);
  visit(cudaDevAttrMaxTextureCubemapLayeredWidth, properties.maxTextureCubemapLayered[0], kMaxLayerSide);
  visit(cudaDevAttrMaxTextureCubemapLayeredLayers, properties.maxTextureCubemapLayered[1], 2046);
  visit(cudaDevAttrNumaId, properties.deviceNumaId, -1);
  visit(cudaDevAttrHostNumaId, properties.hostNumaId, -1);
  visit(cudaDevAttrGpuOverlap, properties.deviceOverlap, 1);
  visit(cudaDevAttrCanMapHostMemory, properties.canMapHostMemory, 1);
  visit(cudaDevAttrConcurrentKernels, properties.concurrentKernels, 1);
  visit(cudaDevAttrEccEnabled, properties.ECCEnabled, 1);
  visit(cudaDevAttrUnifiedAddressing, properties.unifiedAddressing, 1);
  visit(cudaDevAttrStreamPrioritiesSupported, properties.streamPrioritiesSupported, 1);
  visit(cudaDevAttrGlobalL1CacheSupported, properties.globalL1CacheSupported, 1);
  visit(cudaDevAttrLocalL1CacheSupported, properties.localL1CacheSupported, 1);
  visit(cudaDevAttrManagedMemory, properties.managedMemory, 1);
  visit(cudaDevAttrConcurrentManagedAccess, properties.concurrentManagedAccess, 1);
  visit(cudaDevAttrComputePreemptionSupported, properties.computePreemptionSupported, 1);
  visit(cudaDevAttrCanUseHostPointerForRegisteredMem, properties.canUseHostPointerForRegisteredMem, 1);
  visit(cudaDevAttrCooperativeLaunch, properties.cooperativeLaunch, 1);
  visit(cudaDevAttrClusterLaunch, properties.clusterLaunch, 1);
  visit(cudaDevAttrHostRegisterSupported, properties.hostRegisterSupported, 1);
  visit(cudaDevAttrHostRegisterReadOnlySupported, properties.hostRegisterReadOnlySupported, 1);
  visit(cudaDevAttrMemoryPoolsSupported, properties.memoryPoolsSupported, 1);
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  const auto describe = [&] {
    valid_device(device);
    required(properties) = {};
    constexpr std::string_view kName = "warpsan emulated GPU";
    kName.copy(properties->name, kName.size());
    kName.copy(properties->uuid.bytes, sizeof(cudaUUID_t) - 1);
    properties->uuid.bytes[sizeof(cudaUUID_t) - 1] = static_cast<char>(device);
    properties->totalGlobalMem = emu::kDeviceMemoryBytes;
    for_each_property(*properties, device,
                      []<class Field>(cudaDeviceAttr, Field& field, auto value) { field = static_cast<Field>(value); });
  };
  return call(__func__, describe, AfterDeviceFailure::works);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const auto look_up = [&] {
    valid_device(device);
    require(attribute >= cudaDevAttrMaxThreadsPerBlock && attribute < cudaDevAttrMax, "there is no such attribute");
    required(value) = 0;
    cudaDeviceProp unused;
    for_each_property(unused, device, [&](cudaDeviceAttr candidate, auto&, auto found) {
      if (candidate == attribute) *value = static_cast<int>(found);
    });
  };
  return call(__func__, look_up, AfterDeviceFailure::works);
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
  return call(__func__, [&] {
    const std::string id = fmt::format("0000:{:02X}:00.0", valid_device(device) + 1);
    require(text != nullptr && length > static_cast<int>(id.size()), "the buffer is too small");
    std::memcpy(text, id.c_str(), id.size() + 1);
  });
}

// The text is [domain:]bus:device[.function], and only the bus tells the devices apart.
cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
  return call(__func__, [&] {
    std::string_view id = &required(text);
    require(id.find(':') != std::string_view::npos, "the text is not a PCI bus id");
    id = id.substr(0, id.rfind(':'));
    const std::string bus(id.substr(id.rfind(':') + 1));
    required(device) = valid_device(static_cast<int>(std::strtol(bus.c_str(), nullptr, 16)) - 1);
  });
}
}

}  // namespace warpsan::api
