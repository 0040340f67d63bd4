// The driver API's copies and fills.
#include "emu/api/copies.h"

#include "emu/api/contexts.h"
#include "emu/api/driver/forward.h"

namespace warpsan::api {
namespace {

CUresult copy_bytes(const char* api, void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, Form form,
                    CUstream stream = nullptr) {
  return driver_call(api, Needs::initialisation,
                     [&] { run_copy(make_copy(region_of(to), region_of(from), {bytes}, kind), form, stream); });
}

// One side of a copy in two or three dimensions.
struct CopySide {
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  std::size_t pitch, rows;
  cudaPos position;

  [[nodiscard]] emu::Region region() const {
    if (type == CU_MEMORYTYPE_ARRAY) unsupported("the driver API's arrays");
    require(type >= CU_MEMORYTYPE_HOST && type <= CU_MEMORYTYPE_UNIFIED, "a memory type is not set");
    emu::Region whole = region_of(type == CU_MEMORYTYPE_HOST ? host : pointer_of(device), pitch, pitch * rows);
    if (whole.start != nullptr) whole.start += position.x + (position.y * pitch) + (position.z * whole.slice_pitch);
    return whole;
  }
};

CUresult copy_box(const char* api, const CUDA_MEMCPY3D* described, Form form, CUstream stream = nullptr) {
  return driver_call(api, Needs::initialisation, [&] {
    const CUDA_MEMCPY3D& copy = required(described);
    const CopySide to = {copy.dstMemoryType, copy.dstHost,   copy.dstDevice,
                         copy.dstPitch,      copy.dstHeight, {copy.dstXInBytes, copy.dstY, copy.dstZ}};
    const CopySide from = {copy.srcMemoryType, copy.srcHost,   copy.srcDevice,
                           copy.srcPitch,      copy.srcHeight, {copy.srcXInBytes, copy.srcY, copy.srcZ}};
    run_copy(make_copy(to.region(), from.region(), {copy.WidthInBytes, copy.Height, copy.Depth}, cudaMemcpyDefault),
             form, stream);
  });
}

CUresult copy_rectangle(const char* api, const CUDA_MEMCPY2D* copy, Form form, CUstream stream = nullptr) {
  if (copy == nullptr) return copy_box(api, nullptr, form, stream);
  const CUDA_MEMCPY3D box = {.srcXInBytes = copy->srcXInBytes,
                             .srcY = copy->srcY,
                             .srcMemoryType = copy->srcMemoryType,
                             .srcHost = copy->srcHost,
                             .srcDevice = copy->srcDevice,
                             .srcPitch = copy->srcPitch,
                             .dstXInBytes = copy->dstXInBytes,
                             .dstY = copy->dstY,
                             .dstMemoryType = copy->dstMemoryType,
                             .dstHost = copy->dstHost,
                             .dstDevice = copy->dstDevice,
                             .dstPitch = copy->dstPitch,
                             .WidthInBytes = copy->WidthInBytes,
                             .Height = copy->Height,
                             .Depth = 1};
  return copy_box(api, &box, form, stream);
}

// Gives `call_runtime` the devices of two contexts.
template <class CallRuntime>
CUresult between_contexts(const char* api, CUcontext to, CUcontext from, CallRuntime call_runtime) {
  return through_runtime(api, Needs::initialisation, [&] {
    std::pair<int, int> devices;
    const cudaError_t error = call(api, [&] { devices = {context_of(to).device, context_of(from).device}; });
    return error != cudaSuccess ? error : call_runtime(devices.first, devices.second);
  });
}

// The width counts elements.
template <class Element>
CUresult fill_elements(const char* api, CUdeviceptr to, std::size_t pitch, Element value, std::size_t width,
                       std::size_t height, Form form, CUstream stream = nullptr) {
  return driver_call(api, Needs::initialisation, [&] {
    require(to % sizeof value == 0 && (height <= 1 || pitch % sizeof value == 0),
            "the address or the pitch is not a multiple of the element's size");
    require(width <= SIZE_MAX / sizeof value, "the size does not fit in 64 bits");
    run_fill(make_fill(region_of(pointer_of(to), pitch), {width * sizeof value, height}, value, sizeof value), form,
             stream);
  });
}

}  // namespace

extern "C" {

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy_bytes(__func__, pointer_of(to), pointer_of(from), bytes, cudaMemcpyDefault, Form::synchronous);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_bytes(__func__, pointer_of(to), pointer_of(from), bytes, cudaMemcpyDefault, Form::asynchronous, stream);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  return copy_bytes(__func__, pointer_of(to), from, bytes, cudaMemcpyHostToDevice, Form::synchronous);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return copy_bytes(__func__, pointer_of(to), from, bytes, cudaMemcpyHostToDevice, Form::asynchronous, stream);
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  return copy_bytes(__func__, to, pointer_of(from), bytes, cudaMemcpyDeviceToHost, Form::synchronous);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_bytes(__func__, to, pointer_of(from), bytes, cudaMemcpyDeviceToHost, Form::asynchronous, stream);
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy_bytes(__func__, pointer_of(to), pointer_of(from), bytes, cudaMemcpyDeviceToDevice, Form::synchronous);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_bytes(__func__, pointer_of(to), pointer_of(from), bytes, cudaMemcpyDeviceToDevice, Form::asynchronous,
                    stream);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* copy) { return copy_rectangle(__func__, copy, Form::synchronous); }

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) {
  return copy_rectangle(__func__, copy, Form::asynchronous, stream);
}

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* copy) { return copy_rectangle(__func__, copy, Form::synchronous); }

CUresult cuMemcpy3D(const CUDA_MEMCPY3D* copy) { return copy_box(__func__, copy, Form::synchronous); }

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream stream) {
  return copy_box(__func__, copy, Form::asynchronous, stream);
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t bytes) {
  return between_contexts(__func__, to_context, from_context, [&](int to_device, int from_device) {
    return cudaMemcpyPeer(pointer_of(to), to_device, pointer_of(from), from_device, bytes);
  });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t bytes,
                           CUstream stream) {
  return between_contexts(__func__, to_context, from_context, [&](int to_device, int from_device) {
    return cudaMemcpyPeerAsync(pointer_of(to), to_device, pointer_of(from), from_device, bytes, stream);
  });
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count) {
  return fill_elements(__func__, to, 0, value, count, 1, Form::synchronous);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  return fill_elements(__func__, to, 0, value, count, 1, Form::asynchronous, stream);
}

CUresult cuMemsetD2D8(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height) {
  return fill_elements(__func__, to, pitch, value, width, height, Form::synchronous);
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height,
                           CUstream stream) {
  return fill_elements(__func__, to, pitch, value, width, height, Form::asynchronous, stream);
}

CUresult cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count) {
  return fill_elements(__func__, to, 0, value, count, 1, Form::synchronous);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  return fill_elements(__func__, to, 0, value, count, 1, Form::asynchronous, stream);
}

CUresult cuMemsetD2D16(CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height) {
  return fill_elements(__func__, to, pitch, value, width, height, Form::synchronous);
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height,
                            CUstream stream) {
  return fill_elements(__func__, to, pitch, value, width, height, Form::asynchronous, stream);
}

CUresult cuMemsetD32(CUdeviceptr to, unsigned value, size_t count) {
  return fill_elements(__func__, to, 0, value, count, 1, Form::synchronous);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return fill_elements(__func__, to, 0, value, count, 1, Form::asynchronous, stream);
}

CUresult cuMemsetD2D32(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height) {
  return fill_elements(__func__, to, pitch, value, width, height, Form::synchronous);
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height,
                            CUstream stream) {
  return fill_elements(__func__, to, pitch, value, width, height, Form::asynchronous, stream);
}
}

}  // namespace warpsan::api
