// The runtime API: streams, events, launches and occupancy.
#pragma once

#include <driver_types.h>
#include <warpsan/api/declare.h>

WARPSAN_BEGIN_C

cudaError_t cudaStreamCreate(cudaStream_t* stream);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream) WARPSAN_PER_THREAD(cudaStreamSynchronize);
cudaError_t cudaStreamQuery(cudaStream_t stream) WARPSAN_PER_THREAD(cudaStreamQuery);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags WARPSAN_DEFAULT(0))
    WARPSAN_PER_THREAD(cudaStreamWaitEvent);
cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) WARPSAN_PER_THREAD(cudaStreamGetFlags);
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) WARPSAN_PER_THREAD(cudaStreamGetPriority);
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) WARPSAN_PER_THREAD(cudaStreamGetDevice);
cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) WARPSAN_PER_THREAD(cudaStreamGetId);
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, const cudaStreamAttrValue* value)
    WARPSAN_PER_THREAD(cudaStreamSetAttribute);
cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, cudaStreamAttrValue* value)
    WARPSAN_PER_THREAD(cudaStreamGetAttribute);
cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) WARPSAN_PER_THREAD(cudaStreamCopyAttributes);
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* userData, unsigned flags)
    WARPSAN_PER_THREAD(cudaStreamAddCallback);
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* userData)
    WARPSAN_PER_THREAD(cudaLaunchHostFunc);

cudaError_t cudaEventCreate(cudaEvent_t* event);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream WARPSAN_DEFAULT(WARPSAN_NULL))
    WARPSAN_PER_THREAD(cudaEventRecord);
cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream WARPSAN_DEFAULT(WARPSAN_NULL),
                                     unsigned flags WARPSAN_DEFAULT(0)) WARPSAN_PER_THREAD(cudaEventRecordWithFlags);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventQuery(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end);

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                             cudaStream_t stream) WARPSAN_PER_THREAD(cudaLaunchKernel);
cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                                        cudaStream_t stream) WARPSAN_PER_THREAD(cudaLaunchCooperativeKernel);
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments)
    WARPSAN_PER_THREAD(cudaLaunchKernelExC);
// The compiler turns <<<...>>> into calls of these.
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes WARPSAN_DEFAULT(0),
                                     cudaStream_t stream WARPSAN_DEFAULT(WARPSAN_NULL))
    WARPSAN_PER_THREAD(__cudaPushCallConfiguration);
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, void* stream);
cudaError_t cudaLaunchKernel_ptsz(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                                  cudaStream_t stream);

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel);
cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value);
cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache config);
cudaError_t cudaFuncSetSharedMemConfig(const void* kernel, cudaSharedMemConfig config);
cudaError_t cudaFuncGetName(const char** name, const void* kernel);
cudaError_t cudaFuncGetParamInfo(const void* kernel, size_t index, size_t* offset, size_t* bytes);
cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* kernel);
cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* kernel);
cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attribute, int value, int device);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int blockSize,
                                                          size_t sharedBytes);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel, int blockSize,
                                                                   size_t sharedBytes, unsigned flags);
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* sharedBytes, const void* kernel, int blocks,
                                                      int blockSize);
cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* kernel, const cudaLaunchConfig_t* config);
cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* kernel, const cudaLaunchConfig_t* config);

WARPSAN_END_C
