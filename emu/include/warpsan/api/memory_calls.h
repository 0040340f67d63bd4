// The runtime API: allocation, copies, fills, arrays, textures and surfaces.
#pragma once

#include <driver_types.h>
#include <surface_types.h>
#include <texture_types.h>
#include <warpsan/api/declare.h>

WARPSAN_BEGIN_C

cudaError_t cudaMalloc(void** pointer, size_t bytes);
cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags WARPSAN_DEFAULT(cudaMemAttachGlobal));
cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height);
cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent);
cudaError_t cudaFree(void* pointer);
cudaError_t cudaMallocHost(void** pointer, size_t bytes);
cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags);
cudaError_t cudaFreeHost(void* pointer);
cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags);
cudaError_t cudaHostUnregister(void* pointer);
cudaError_t cudaHostGetDevicePointer(void** onDevice, void* onHost, unsigned flags);
cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer);
cudaError_t cudaMemGetInfo(size_t* available, size_t* total);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer);
cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol);
cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol);

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, cudaMemLocation location);
cudaError_t cudaMemRangeGetAttribute(void* data, size_t dataBytes, cudaMemRangeAttribute attribute, const void* pointer,
                                     size_t bytes);
cudaError_t cudaMemRangeGetAttributes(void** data, size_t* dataBytes, cudaMemRangeAttribute* attributes, size_t count,
                                      const void* pointer, size_t bytes);
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream WARPSAN_DEFAULT(WARPSAN_NULL))
    WARPSAN_PER_THREAD(cudaMemPrefetchAsync);
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes WARPSAN_DEFAULT(0),
                                     unsigned flags WARPSAN_DEFAULT(cudaMemAttachSingle))
    WARPSAN_PER_THREAD(cudaStreamAttachMemAsync);

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) WARPSAN_PER_THREAD(cudaMallocAsync);
cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream)
    WARPSAN_PER_THREAD(cudaMallocFromPoolAsync);
cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) WARPSAN_PER_THREAD(cudaFreeAsync);
cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties);
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool);
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytesToKeep);
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value);
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value);
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* access, size_t count);
cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool, cudaMemLocation* location);
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device);
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device);
cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool);
cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t* pool, cudaMemLocation* location, cudaMemAllocationType type);
cudaError_t cudaMemGetMemPool(cudaMemPool_t* pool, cudaMemLocation* location, cudaMemAllocationType type);
cudaError_t cudaMemSetMemPool(cudaMemLocation* location, cudaMemAllocationType type, cudaMemPool_t pool);

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) WARPSAN_PER_THREAD(cudaMemcpy);
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream WARPSAN_DEFAULT(WARPSAN_NULL)) WARPSAN_PER_THREAD(cudaMemcpyAsync);
cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                         cudaMemcpyKind kind) WARPSAN_PER_THREAD(cudaMemcpy2D);
cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream WARPSAN_DEFAULT(WARPSAN_NULL))
    WARPSAN_PER_THREAD(cudaMemcpy2DAsync);
cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) WARPSAN_PER_THREAD(cudaMemcpy3D);
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream WARPSAN_DEFAULT(WARPSAN_NULL))
    WARPSAN_PER_THREAD(cudaMemcpy3DAsync);
cudaError_t cudaMemcpyBatchAsync(void* const* to, const void* const* from, const size_t* bytes, size_t count,
                                 cudaMemcpyAttributes* attributes, size_t* firstCopies, size_t attributeCount,
                                 cudaStream_t stream) WARPSAN_PER_THREAD(cudaMemcpyBatchAsync);
cudaError_t cudaMemcpy3DBatchAsync(size_t count, cudaMemcpy3DBatchOp* copies, unsigned long long flags,
                                   cudaStream_t stream) WARPSAN_PER_THREAD(cudaMemcpy3DBatchAsync);
cudaError_t cudaMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes)
    WARPSAN_PER_THREAD(cudaMemcpyPeer);
cudaError_t cudaMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice, size_t bytes,
                                cudaStream_t stream WARPSAN_DEFAULT(WARPSAN_NULL))
    WARPSAN_PER_THREAD(cudaMemcpyPeerAsync);
cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* copy) WARPSAN_PER_THREAD(cudaMemcpy3DPeer);
cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* copy, cudaStream_t stream WARPSAN_DEFAULT(WARPSAN_NULL))
    WARPSAN_PER_THREAD(cudaMemcpy3DPeerAsync);
cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset WARPSAN_DEFAULT(0),
                               cudaMemcpyKind kind WARPSAN_DEFAULT(cudaMemcpyHostToDevice))
    WARPSAN_PER_THREAD(cudaMemcpyToSymbol);
cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset WARPSAN_DEFAULT(0),
                                 cudaMemcpyKind kind WARPSAN_DEFAULT(cudaMemcpyDeviceToHost))
    WARPSAN_PER_THREAD(cudaMemcpyFromSymbol);
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream WARPSAN_DEFAULT(WARPSAN_NULL))
    WARPSAN_PER_THREAD(cudaMemcpyToSymbolAsync);
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream WARPSAN_DEFAULT(WARPSAN_NULL))
    WARPSAN_PER_THREAD(cudaMemcpyFromSymbolAsync);

cudaError_t cudaMemset(void* to, int value, size_t bytes) WARPSAN_PER_THREAD(cudaMemset);
cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream WARPSAN_DEFAULT(WARPSAN_NULL))
    WARPSAN_PER_THREAD(cudaMemsetAsync);
cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height)
    WARPSAN_PER_THREAD(cudaMemset2D);
cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream WARPSAN_DEFAULT(WARPSAN_NULL)) WARPSAN_PER_THREAD(cudaMemset2DAsync);
cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) WARPSAN_PER_THREAD(cudaMemset3D);
cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream WARPSAN_DEFAULT(WARPSAN_NULL)) WARPSAN_PER_THREAD(cudaMemset3DAsync);

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind);
cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height WARPSAN_DEFAULT(0), unsigned flags WARPSAN_DEFAULT(0));
cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags WARPSAN_DEFAULT(0));
cudaError_t cudaFreeArray(cudaArray_t array);
cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t array);
cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array);
cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes, cudaMemcpyKind kind)
    WARPSAN_PER_THREAD(cudaMemcpyToArray);
cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes, cudaMemcpyKind kind)
    WARPSAN_PER_THREAD(cudaMemcpyFromArray);
cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                size_t height, cudaMemcpyKind kind) WARPSAN_PER_THREAD(cudaMemcpy2DToArray);
cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                     size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream WARPSAN_DEFAULT(WARPSAN_NULL))
    WARPSAN_PER_THREAD(cudaMemcpy2DToArrayAsync);
cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                  size_t height, cudaMemcpyKind kind) WARPSAN_PER_THREAD(cudaMemcpy2DFromArray);
cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                       size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream WARPSAN_DEFAULT(WARPSAN_NULL))
    WARPSAN_PER_THREAD(cudaMemcpy2DFromArrayAsync);
cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t toX, size_t toY, cudaArray_const_t from, size_t fromX,
                                     size_t fromY, size_t width, size_t height,
                                     cudaMemcpyKind kind WARPSAN_DEFAULT(cudaMemcpyDeviceToDevice))
    WARPSAN_PER_THREAD(cudaMemcpy2DArrayToArray);

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc* view);
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture);
cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t texture);
cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t texture);
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource);
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface);
cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t surface);

WARPSAN_END_C
