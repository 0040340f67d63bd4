// The calls of the driver API that are calls of the runtime API under another name.
#include <cuda_profiler_api.h>

#include <cstddef>

#include "emu/api/driver/forward.h"

namespace warpsan::api {

// The structures that these calls pass on by address.
static_assert(sizeof(CUmemLocation) == sizeof(cudaMemLocation) && sizeof(CUmemAccessDesc) == sizeof(cudaMemAccessDesc));
static_assert(offsetof(CUmemPoolProps, usage) == offsetof(cudaMemPoolProps, usage));
static_assert(sizeof(CUmemcpyAttributes) == sizeof(cudaMemcpyAttributes));
static_assert(sizeof(CUlaunchAttributeValue) == sizeof(cudaLaunchAttributeValue));
static_assert(sizeof(CUDA_MEMCPY3D_BATCH_OP) == sizeof(cudaMemcpy3DBatchOp));
static_assert(sizeof(CUgraphEdgeData) == sizeof(cudaGraphEdgeData));
static_assert(sizeof(CUgraphExecUpdateResultInfo) == sizeof(cudaGraphExecUpdateResultInfo));
static_assert(sizeof(CUDA_GRAPH_INSTANTIATE_PARAMS) == sizeof(cudaGraphInstantiateParams));
static_assert(sizeof(CUDA_HOST_NODE_PARAMS) == sizeof(cudaHostNodeParams));

extern "C" {
// Devices and contexts.
WARPSAN_FORWARD(cuDriverGetVersion, nothing, cudaDriverGetVersion);
WARPSAN_FORWARD(cuProfilerStart, context, cudaProfilerStart);
WARPSAN_FORWARD(cuProfilerStop, context, cudaProfilerStop);
WARPSAN_FORWARD(cuDeviceGetCount, initialisation, cudaGetDeviceCount);
WARPSAN_FORWARD(cuDeviceGetPCIBusId, initialisation, cudaDeviceGetPCIBusId);
WARPSAN_FORWARD(cuDeviceGetByPCIBusId, initialisation, cudaDeviceGetByPCIBusId);
WARPSAN_FORWARD(cuDeviceCanAccessPeer, initialisation, cudaDeviceCanAccessPeer);
WARPSAN_FORWARD(cuDeviceGetP2PAttribute, initialisation, cudaDeviceGetP2PAttribute);
WARPSAN_FORWARD(cuCtxGetDevice, context, cudaGetDevice);
WARPSAN_FORWARD(cuCtxSynchronize, context, cudaDeviceSynchronize);
WARPSAN_FORWARD(cuCtxGetFlags, context, cudaGetDeviceFlags);
WARPSAN_FORWARD(cuCtxSetFlags, context, cudaSetDeviceFlags);
WARPSAN_FORWARD(cuCtxSetLimit, context, cudaDeviceSetLimit);
WARPSAN_FORWARD(cuCtxGetLimit, context, cudaDeviceGetLimit);
WARPSAN_FORWARD(cuCtxGetCacheConfig, context, cudaDeviceGetCacheConfig);
WARPSAN_FORWARD(cuCtxSetCacheConfig, context, cudaDeviceSetCacheConfig);
WARPSAN_FORWARD(cuCtxGetSharedMemConfig, context, cudaDeviceGetSharedMemConfig);
WARPSAN_FORWARD(cuCtxSetSharedMemConfig, context, cudaDeviceSetSharedMemConfig);
WARPSAN_FORWARD(cuCtxGetStreamPriorityRange, context, cudaDeviceGetStreamPriorityRange);
WARPSAN_FORWARD(cuCtxResetPersistingL2Cache, context, cudaCtxResetPersistingL2Cache);

// Memory.
WARPSAN_FORWARD(cuMemGetInfo, context, cudaMemGetInfo);
WARPSAN_FORWARD(cuMemFree, initialisation, cudaFree);
WARPSAN_FORWARD(cuMemAllocHost, context, cudaMallocHost);
WARPSAN_FORWARD(cuMemHostAlloc, context, cudaHostAlloc);
WARPSAN_FORWARD(cuMemFreeHost, initialisation, cudaFreeHost);
WARPSAN_FORWARD(cuMemHostRegister, context, cudaHostRegister);
WARPSAN_FORWARD(cuMemHostUnregister, initialisation, cudaHostUnregister);
WARPSAN_FORWARD(cuMemHostGetDevicePointer, context, cudaHostGetDevicePointer);
WARPSAN_FORWARD(cuMemHostGetFlags, context, cudaHostGetFlags);
WARPSAN_FORWARD(cuMemAdvise, initialisation, cudaMemAdvise);
WARPSAN_FORWARD(cuMemPrefetchAsync, initialisation, cudaMemPrefetchAsync);
WARPSAN_FORWARD(cuMemRangeGetAttribute, initialisation, cudaMemRangeGetAttribute);
WARPSAN_FORWARD(cuMemRangeGetAttributes, initialisation, cudaMemRangeGetAttributes);
WARPSAN_FORWARD(cuStreamAttachMemAsync, initialisation, cudaStreamAttachMemAsync);
WARPSAN_FORWARD(cuMemcpyBatchAsync, initialisation, cudaMemcpyBatchAsync);
WARPSAN_FORWARD(cuMemcpy3DBatchAsync, initialisation, cudaMemcpy3DBatchAsync);

// Pools.
WARPSAN_FORWARD(cuMemAllocAsync, initialisation, cudaMallocAsync);
WARPSAN_FORWARD(cuMemAllocFromPoolAsync, initialisation, cudaMallocFromPoolAsync);
WARPSAN_FORWARD(cuMemFreeAsync, initialisation, cudaFreeAsync);
WARPSAN_FORWARD(cuMemPoolCreate, initialisation, cudaMemPoolCreate);
WARPSAN_FORWARD(cuMemPoolDestroy, initialisation, cudaMemPoolDestroy);
WARPSAN_FORWARD(cuMemPoolTrimTo, initialisation, cudaMemPoolTrimTo);
WARPSAN_FORWARD(cuMemPoolSetAttribute, initialisation, cudaMemPoolSetAttribute);
WARPSAN_FORWARD(cuMemPoolGetAttribute, initialisation, cudaMemPoolGetAttribute);
WARPSAN_FORWARD(cuMemPoolSetAccess, initialisation, cudaMemPoolSetAccess);
WARPSAN_FORWARD(cuMemPoolGetAccess, initialisation, cudaMemPoolGetAccess);
WARPSAN_FORWARD(cuDeviceGetDefaultMemPool, initialisation, cudaDeviceGetDefaultMemPool);
WARPSAN_FORWARD(cuDeviceGetMemPool, initialisation, cudaDeviceGetMemPool);
WARPSAN_FORWARD(cuDeviceSetMemPool, initialisation, cudaDeviceSetMemPool);
WARPSAN_FORWARD(cuMemGetDefaultMemPool, initialisation, cudaMemGetDefaultMemPool);
WARPSAN_FORWARD(cuMemGetMemPool, initialisation, cudaMemGetMemPool);
WARPSAN_FORWARD(cuMemSetMemPool, initialisation, cudaMemSetMemPool);

// Streams and events.
WARPSAN_FORWARD(cuStreamCreate, context, cudaStreamCreateWithFlags);
WARPSAN_FORWARD(cuStreamCreateWithPriority, context, cudaStreamCreateWithPriority);
WARPSAN_FORWARD(cuStreamDestroy, initialisation, cudaStreamDestroy);
WARPSAN_FORWARD(cuStreamSynchronize, initialisation, cudaStreamSynchronize);
WARPSAN_FORWARD(cuStreamQuery, initialisation, cudaStreamQuery);
WARPSAN_FORWARD(cuStreamWaitEvent, initialisation, cudaStreamWaitEvent);
WARPSAN_FORWARD(cuStreamGetFlags, initialisation, cudaStreamGetFlags);
WARPSAN_FORWARD(cuStreamGetPriority, initialisation, cudaStreamGetPriority);
WARPSAN_FORWARD(cuStreamGetId, initialisation, cudaStreamGetId);
WARPSAN_FORWARD(cuStreamGetDevice, initialisation, cudaStreamGetDevice);
WARPSAN_FORWARD(cuStreamGetAttribute, initialisation, cudaStreamGetAttribute);
WARPSAN_FORWARD(cuStreamSetAttribute, initialisation, cudaStreamSetAttribute);
WARPSAN_FORWARD(cuStreamCopyAttributes, initialisation, cudaStreamCopyAttributes);
WARPSAN_FORWARD(cuStreamAddCallback, initialisation, cudaStreamAddCallback);
WARPSAN_FORWARD(cuLaunchHostFunc, initialisation, cudaLaunchHostFunc);
WARPSAN_FORWARD(cuEventCreate, context, cudaEventCreateWithFlags);
WARPSAN_FORWARD(cuEventDestroy, initialisation, cudaEventDestroy);
WARPSAN_FORWARD(cuEventRecord, initialisation, cudaEventRecord);
WARPSAN_FORWARD(cuEventRecordWithFlags, initialisation, cudaEventRecordWithFlags);
WARPSAN_FORWARD(cuEventQuery, initialisation, cudaEventQuery);
WARPSAN_FORWARD(cuEventSynchronize, initialisation, cudaEventSynchronize);
WARPSAN_FORWARD(cuEventElapsedTime, initialisation, cudaEventElapsedTime);
WARPSAN_FORWARD(cuEventElapsedTime_v1, initialisation, cudaEventElapsedTime);

// Kernels.
WARPSAN_FORWARD(cuFuncSetAttribute, initialisation, cudaFuncSetAttribute);
WARPSAN_FORWARD(cuFuncSetCacheConfig, initialisation, cudaFuncSetCacheConfig);
WARPSAN_FORWARD(cuFuncSetSharedMemConfig, initialisation, cudaFuncSetSharedMemConfig);
WARPSAN_FORWARD(cuFuncGetName, initialisation, cudaFuncGetName);
WARPSAN_FORWARD(cuFuncGetParamInfo, initialisation, cudaFuncGetParamInfo);
WARPSAN_FORWARD(cuKernelGetFunction, initialisation, cudaGetFuncBySymbol);
WARPSAN_FORWARD(cuKernelGetName, initialisation, cudaFuncGetName);
WARPSAN_FORWARD(cuKernelGetParamInfo, initialisation, cudaFuncGetParamInfo);
WARPSAN_FORWARD(cuOccupancyMaxActiveBlocksPerMultiprocessor, initialisation,
                cudaOccupancyMaxActiveBlocksPerMultiprocessor);
WARPSAN_FORWARD(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, initialisation,
                cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags);
WARPSAN_FORWARD(cuOccupancyAvailableDynamicSMemPerBlock, initialisation, cudaOccupancyAvailableDynamicSMemPerBlock);

// Stream capture and whole graphs.
WARPSAN_FORWARD(cuStreamBeginCapture, initialisation, cudaStreamBeginCapture);
WARPSAN_FORWARD(cuStreamBeginCaptureToGraph, initialisation, cudaStreamBeginCaptureToGraph);
WARPSAN_FORWARD(cuStreamEndCapture, initialisation, cudaStreamEndCapture);
WARPSAN_FORWARD(cuStreamIsCapturing, initialisation, cudaStreamIsCapturing);
WARPSAN_FORWARD(cuStreamGetCaptureInfo, initialisation, cudaStreamGetCaptureInfo);
WARPSAN_FORWARD(cuStreamUpdateCaptureDependencies, initialisation, cudaStreamUpdateCaptureDependencies);
WARPSAN_FORWARD(cuThreadExchangeStreamCaptureMode, initialisation, cudaThreadExchangeStreamCaptureMode);
WARPSAN_FORWARD(cuGraphCreate, initialisation, cudaGraphCreate);
WARPSAN_FORWARD(cuGraphClone, initialisation, cudaGraphClone);
WARPSAN_FORWARD(cuGraphDestroy, initialisation, cudaGraphDestroy);
WARPSAN_FORWARD(cuGraphDestroyNode, initialisation, cudaGraphDestroyNode);
WARPSAN_FORWARD(cuGraphGetNodes, initialisation, cudaGraphGetNodes);
WARPSAN_FORWARD(cuGraphGetRootNodes, initialisation, cudaGraphGetRootNodes);
WARPSAN_FORWARD(cuGraphGetEdges, initialisation, cudaGraphGetEdges);
WARPSAN_FORWARD(cuGraphAddDependencies, initialisation, cudaGraphAddDependencies);
WARPSAN_FORWARD(cuGraphRemoveDependencies, initialisation, cudaGraphRemoveDependencies);
WARPSAN_FORWARD(cuGraphNodeGetType, initialisation, cudaGraphNodeGetType);
WARPSAN_FORWARD(cuGraphNodeGetDependencies, initialisation, cudaGraphNodeGetDependencies);
WARPSAN_FORWARD(cuGraphNodeGetDependentNodes, initialisation, cudaGraphNodeGetDependentNodes);
WARPSAN_FORWARD(cuGraphNodeFindInClone, initialisation, cudaGraphNodeFindInClone);
WARPSAN_FORWARD(cuGraphDebugDotPrint, initialisation, cudaGraphDebugDotPrint);
WARPSAN_FORWARD(cuGraphInstantiateWithFlags, context, cudaGraphInstantiateWithFlags);
WARPSAN_FORWARD(cuGraphInstantiateWithParams, context, cudaGraphInstantiateWithParams);
WARPSAN_FORWARD(cuGraphExecGetFlags, initialisation, cudaGraphExecGetFlags);
WARPSAN_FORWARD(cuGraphExecUpdate, initialisation, cudaGraphExecUpdate);
WARPSAN_FORWARD(cuGraphExecDestroy, initialisation, cudaGraphExecDestroy);
WARPSAN_FORWARD(cuGraphUpload, initialisation, cudaGraphUpload);
WARPSAN_FORWARD(cuGraphLaunch, initialisation, cudaGraphLaunch);
WARPSAN_FORWARD(cuGraphNodeSetEnabled, initialisation, cudaGraphNodeSetEnabled);
WARPSAN_FORWARD(cuGraphNodeGetEnabled, initialisation, cudaGraphNodeGetEnabled);
WARPSAN_FORWARD(cuDeviceGraphMemTrim, initialisation, cudaDeviceGraphMemTrim);

// A graph's nodes.
WARPSAN_FORWARD(cuGraphAddEmptyNode, initialisation, cudaGraphAddEmptyNode);
WARPSAN_FORWARD(cuGraphKernelNodeGetAttribute, initialisation, cudaGraphKernelNodeGetAttribute);
WARPSAN_FORWARD(cuGraphKernelNodeSetAttribute, initialisation, cudaGraphKernelNodeSetAttribute);
WARPSAN_FORWARD(cuGraphKernelNodeCopyAttributes, initialisation, cudaGraphKernelNodeCopyAttributes);
WARPSAN_FORWARD(cuGraphAddHostNode, initialisation, cudaGraphAddHostNode);
WARPSAN_FORWARD(cuGraphHostNodeGetParams, initialisation, cudaGraphHostNodeGetParams);
WARPSAN_FORWARD(cuGraphHostNodeSetParams, initialisation, cudaGraphHostNodeSetParams);
WARPSAN_FORWARD(cuGraphExecHostNodeSetParams, initialisation, cudaGraphExecHostNodeSetParams);
WARPSAN_FORWARD(cuGraphAddChildGraphNode, initialisation, cudaGraphAddChildGraphNode);
WARPSAN_FORWARD(cuGraphChildGraphNodeGetGraph, initialisation, cudaGraphChildGraphNodeGetGraph);
WARPSAN_FORWARD(cuGraphExecChildGraphNodeSetParams, initialisation, cudaGraphExecChildGraphNodeSetParams);
WARPSAN_FORWARD(cuGraphAddEventRecordNode, initialisation, cudaGraphAddEventRecordNode);
WARPSAN_FORWARD(cuGraphEventRecordNodeGetEvent, initialisation, cudaGraphEventRecordNodeGetEvent);
WARPSAN_FORWARD(cuGraphEventRecordNodeSetEvent, initialisation, cudaGraphEventRecordNodeSetEvent);
WARPSAN_FORWARD(cuGraphExecEventRecordNodeSetEvent, initialisation, cudaGraphExecEventRecordNodeSetEvent);
WARPSAN_FORWARD(cuGraphAddEventWaitNode, initialisation, cudaGraphAddEventWaitNode);
WARPSAN_FORWARD(cuGraphEventWaitNodeGetEvent, initialisation, cudaGraphEventWaitNodeGetEvent);
WARPSAN_FORWARD(cuGraphEventWaitNodeSetEvent, initialisation, cudaGraphEventWaitNodeSetEvent);
WARPSAN_FORWARD(cuGraphExecEventWaitNodeSetEvent, initialisation, cudaGraphExecEventWaitNodeSetEvent);
WARPSAN_FORWARD(cuGraphAddMemFreeNode, initialisation, cudaGraphAddMemFreeNode);
WARPSAN_FORWARD(cuGraphMemFreeNodeGetParams, initialisation, cudaGraphMemFreeNodeGetParams);
}

}  // namespace warpsan::api
