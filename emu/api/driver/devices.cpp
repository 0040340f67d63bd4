// Starting the driver API, and asking about devices.
#include "emu/api/devices.h"

#include <string_view>

#include "emu/api/contexts.h"
#include "emu/api/driver/forward.h"

namespace warpsan::api {
namespace {

// Sets `*answer` to what `select` takes from the device's properties.
template <class Answer, class Select>
CUresult read_property(const char* api, CUdevice device, Answer* answer, Select select) {
  return through_runtime(api, Needs::initialisation, [&] {
    if (answer == nullptr) return refuse("a pointer argument is null");
    cudaDeviceProp properties;
    const cudaError_t error = cudaGetDeviceProperties(&properties, device);
    if (error == cudaSuccess) *answer = select(properties);
    return error;
  });
}

}  // namespace

extern "C" {

CUresult cuInit(unsigned flags) {
  return driver_call(__func__, Needs::nothing, [&] {
    require(flags == 0, "the flags must be 0");
    initialise();
  });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return driver_call(__func__, Needs::initialisation, [&] { required(device) = valid_device(ordinal); });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return through_runtime(__func__, Needs::initialisation, [&] {
    if (name == nullptr || length <= 0) return refuse("there is no room for the name");
    cudaDeviceProp properties;
    const cudaError_t error = cudaGetDeviceProperties(&properties, device);
    if (error == cudaSuccess) name[std::string_view(properties.name).copy(name, length - 1)] = '\0';
    return error;
  });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return read_property(__func__, device, uuid, [](const cudaDeviceProp& properties) { return properties.uuid; });
}

CUresult cuDeviceGetUuid_v1(CUuuid* uuid, CUdevice device) { return cuDeviceGetUuid(uuid, device); }

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return read_property(__func__, device, bytes,
                       [](const cudaDeviceProp& properties) { return properties.totalGlobalMem; });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return through_runtime(__func__, Needs::initialisation, [&] {
    const cudaError_t error = cudaDeviceGetAttribute(major, cudaDevAttrComputeCapabilityMajor, device);
    return error != cudaSuccess ? error : cudaDeviceGetAttribute(minor, cudaDevAttrComputeCapabilityMinor, device);
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return through_runtime(__func__, Needs::initialisation, [&] {
    const cudaError_t error = cudaDeviceGetAttribute(value, static_cast<cudaDeviceAttr>(attribute), device);
    // The runtime API has no virtual memory, and no name for this attribute.
    if (error == cudaSuccess && attribute == CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED) *value = 1;
    return error;
  });
}
}

}  // namespace warpsan::api
