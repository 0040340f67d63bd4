// The C++ overloads of the runtime API, and the signatures from before CUDA 13. Plain C++11.
//
// All have internal linkage, because translation units may disagree on what the default stream is.
#pragma once

#include <cuda_runtime_api.h>
#include <warpsan/api/occupancy.h>

#include <utility>

namespace warpsan {

template <class T>
void** untyped(T** pointer) {
  return static_cast<void**>(const_cast<void*>(static_cast<const volatile void*>(pointer)));
}

template <class T>
const void* symbol_address(const T& symbol) {
  return const_cast<const void*>(static_cast<const volatile void*>(__builtin_addressof(symbol)));
}

template <class T>
const void* kernel_address(T* kernel) {
  return reinterpret_cast<const void*>(kernel);
}

inline cudaMemLocation location_of(int device) {
  return {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
}

}  // namespace warpsan

template <class T>
static cudaError_t cudaMalloc(T** pointer, size_t bytes) {
  return ::cudaMalloc(warpsan::untyped(pointer), bytes);
}
template <class T>
static cudaError_t cudaMallocManaged(T** pointer, size_t bytes, unsigned flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged(warpsan::untyped(pointer), bytes, flags);
}
template <class T>
static cudaError_t cudaMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
  return ::cudaMallocPitch(warpsan::untyped(pointer), pitch, width, height);
}
template <class T>
static cudaError_t cudaHostAlloc(T** pointer, size_t bytes, unsigned flags) {
  return ::cudaHostAlloc(warpsan::untyped(pointer), bytes, flags);
}
template <class T>
static cudaError_t cudaMallocHost(T** pointer, size_t bytes, unsigned flags = 0) {
  return flags == 0 ? ::cudaMallocHost(warpsan::untyped(pointer), bytes)
                    : ::cudaHostAlloc(warpsan::untyped(pointer), bytes, flags);
}
template <class T>
static cudaError_t cudaHostGetDevicePointer(T** onDevice, void* onHost, unsigned flags) {
  return ::cudaHostGetDevicePointer(warpsan::untyped(onDevice), onHost, flags);
}
template <class T>
static cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaStream_t stream) {
  return ::cudaMallocAsync(warpsan::untyped(pointer), bytes, stream);
}
template <class T>
static cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync(warpsan::untyped(pointer), bytes, pool, stream);
}
template <class T>
static cudaError_t cudaMallocFromPoolAsync(T** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync(warpsan::untyped(pointer), bytes, pool, stream);
}
static inline cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, int device) {
  return ::cudaMemAdvise(pointer, bytes, advice, warpsan::location_of(device));
}
static inline cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device,
                                               cudaStream_t stream = nullptr) {
  return ::cudaMemPrefetchAsync(pointer, bytes, warpsan::location_of(device), 0, stream);
}

template <class T>
static cudaError_t cudaGetSymbolAddress(void** pointer, const T& symbol) {
  return ::cudaGetSymbolAddress(pointer, warpsan::symbol_address(symbol));
}
template <class T>
static cudaError_t cudaGetSymbolSize(size_t* bytes, const T& symbol) {
  return ::cudaGetSymbolSize(bytes, warpsan::symbol_address(symbol));
}
template <class T>
static cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol(warpsan::symbol_address(symbol), from, bytes, offset, kind);
}
template <class T>
static cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                                           cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                           cudaStream_t stream = nullptr) {
  return ::cudaMemcpyToSymbolAsync(warpsan::symbol_address(symbol), from, bytes, offset, kind, stream);
}
template <class T>
static cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                        cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(to, warpsan::symbol_address(symbol), bytes, offset, kind);
}
template <class T>
static cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                             cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                             cudaStream_t stream = nullptr) {
  return ::cudaMemcpyFromSymbolAsync(to, warpsan::symbol_address(symbol), bytes, offset, kind, stream);
}

template <class T, class U>
static cudaError_t cudaMemcpyBatchAsync(T* const* to, U* const* from, const size_t* bytes, size_t count,
                                        cudaMemcpyAttributes* attributes, size_t* firstCopies, size_t attributeCount,
                                        cudaStream_t stream) {
  return ::cudaMemcpyBatchAsync(reinterpret_cast<void* const*>(to), reinterpret_cast<const void* const*>(from), bytes,
                                count, attributes, firstCopies, attributeCount, stream);
}
template <class T, class U>
static cudaError_t cudaMemcpyBatchAsync(T* const* to, U* const* from, const size_t* bytes, size_t count,
                                        cudaMemcpyAttributes attributes, cudaStream_t stream) {
  size_t firstCopy = 0;
  return ::cudaMemcpyBatchAsync(to, from, bytes, count, &attributes, &firstCopy, 1, stream);
}

static inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
  return ::cudaEventCreateWithFlags(event, flags);
}

template <class T>
static cudaError_t cudaLaunchKernel(T* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes = 0,
                                    cudaStream_t stream = nullptr) {
  return ::cudaLaunchKernel(warpsan::kernel_address(kernel), grid, block, arguments, sharedBytes, stream);
}
template <class T>
static cudaError_t cudaLaunchCooperativeKernel(T* kernel, dim3 grid, dim3 block, void** arguments,
                                               size_t sharedBytes = 0, cudaStream_t stream = nullptr) {
  return ::cudaLaunchCooperativeKernel(warpsan::kernel_address(kernel), grid, block, arguments, sharedBytes, stream);
}
template <class... Parameters, class... Arguments>
static cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                                      Arguments&&... arguments) {
  const auto launch = [&](Parameters... converted) {
    void* addresses[] = {const_cast<void*>(warpsan::symbol_address(converted))..., nullptr};
    return ::cudaLaunchKernelExC(config, warpsan::kernel_address(kernel), addresses);
  };
  return launch(std::forward<Arguments>(arguments)...);
}

template <class T>
static cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, T* kernel) {
  return ::cudaFuncGetAttributes(attributes, warpsan::kernel_address(kernel));
}
template <class T>
static cudaError_t cudaFuncSetAttribute(T* kernel, cudaFuncAttribute attribute, int value) {
  return ::cudaFuncSetAttribute(warpsan::kernel_address(kernel), attribute, value);
}
template <class T>
static cudaError_t cudaFuncSetCacheConfig(T* kernel, cudaFuncCache config) {
  return ::cudaFuncSetCacheConfig(warpsan::kernel_address(kernel), config);
}
template <class T>
static cudaError_t cudaFuncSetSharedMemConfig(T* kernel, cudaSharedMemConfig config) {
  return ::cudaFuncSetSharedMemConfig(warpsan::kernel_address(kernel), config);
}
template <class T>
static cudaError_t cudaFuncGetName(const char** name, T* kernel) {
  return ::cudaFuncGetName(name, warpsan::kernel_address(kernel));
}
template <class T>
static cudaError_t cudaGetKernel(cudaKernel_t* handle, T* kernel) {
  return ::cudaGetKernel(handle, warpsan::kernel_address(kernel));
}

template <class T>
static cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, T* kernel, const cudaLaunchConfig_t* config) {
  return ::cudaOccupancyMaxActiveClusters(clusters, warpsan::kernel_address(kernel), config);
}
template <class T>
static cudaError_t cudaOccupancyMaxPotentialClusterSize(int* size, T* kernel, const cudaLaunchConfig_t* config) {
  return ::cudaOccupancyMaxPotentialClusterSize(size, warpsan::kernel_address(kernel), config);
}

template <class T>
static cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, T kernel, int blockSize,
                                                                 size_t sharedBytes) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, warpsan::kernel_address(kernel), blockSize,
                                                         sharedBytes);
}
template <class T>
static cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, T kernel, int blockSize,
                                                                          size_t sharedBytes, unsigned flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, warpsan::kernel_address(kernel), blockSize,
                                                                  sharedBytes, flags);
}
template <class T>
static cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* sharedBytes, T* kernel, int blocks,
                                                             int blockSize) {
  return ::cudaOccupancyAvailableDynamicSMemPerBlock(sharedBytes, warpsan::kernel_address(kernel), blocks, blockSize);
}

template <class SharedBytesOf, class T>
static cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int* minGridSize, int* blockSize, T kernel,
                                                                           SharedBytesOf sharedBytesOf,
                                                                           int blockSizeLimit = 0, unsigned flags = 0) {
  return warpsan::best_block_size(minGridSize, blockSize, warpsan::kernel_address(kernel), sharedBytesOf,
                                  blockSizeLimit, flags);
}
template <class SharedBytesOf, class T>
static cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* minGridSize, int* blockSize, T kernel,
                                                                  SharedBytesOf sharedBytesOf, int blockSizeLimit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(minGridSize, blockSize, kernel, sharedBytesOf,
                                                                 blockSizeLimit);
}
template <class T>
static cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int* minGridSize, int* blockSize, T kernel,
                                                               size_t sharedBytes = 0, int blockSizeLimit = 0,
                                                               unsigned flags = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
      minGridSize, blockSize, kernel, [=](int) { return sharedBytes; }, blockSizeLimit, flags);
}
template <class T>
static cudaError_t cudaOccupancyMaxPotentialBlockSize(int* minGridSize, int* blockSize, T kernel,
                                                      size_t sharedBytes = 0, int blockSizeLimit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeWithFlags(minGridSize, blockSize, kernel, sharedBytes, blockSizeLimit);
}

template <class T>
static cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                                  const cudaGraphNode_t* dependencies, size_t count, const T& symbol,
                                                  const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return ::cudaGraphAddMemcpyNodeToSymbol(node, graph, dependencies, count, warpsan::symbol_address(symbol), from,
                                          bytes, offset, kind);
}
template <class T>
static cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                                    const cudaGraphNode_t* dependencies, size_t count, void* to,
                                                    const T& symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return ::cudaGraphAddMemcpyNodeFromSymbol(node, graph, dependencies, count, to, warpsan::symbol_address(symbol),
                                            bytes, offset, kind);
}
template <class T>
static cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const T& symbol, const void* from,
                                                        size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return ::cudaGraphMemcpyNodeSetParamsToSymbol(node, warpsan::symbol_address(symbol), from, bytes, offset, kind);
}
template <class T>
static cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to, const T& symbol, size_t bytes,
                                                          size_t offset, cudaMemcpyKind kind) {
  return ::cudaGraphMemcpyNodeSetParamsFromSymbol(node, to, warpsan::symbol_address(symbol), bytes, offset, kind);
}
template <class T>
static cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                            const T& symbol, const void* from, size_t bytes,
                                                            size_t offset, cudaMemcpyKind kind) {
  return ::cudaGraphExecMemcpyNodeSetParamsToSymbol(executable, node, warpsan::symbol_address(symbol), from, bytes,
                                                    offset, kind);
}
template <class T>
static cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                              void* to, const T& symbol, size_t bytes, size_t offset,
                                                              cudaMemcpyKind kind) {
  return ::cudaGraphExecMemcpyNodeSetParamsFromSymbol(executable, node, to, warpsan::symbol_address(symbol), bytes,
                                                      offset, kind);
}
template <class T>
static cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, T* wrapped, unsigned references, unsigned flags) {
  return ::cudaUserObjectCreate(
      object, wrapped, [](void* erased) { delete static_cast<T*>(erased); }, references, flags);
}
static inline cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                           const cudaGraphNode_t* dependencies, size_t count,
                                           cudaGraphNodeParams* described) {
  return ::cudaGraphAddNode(node, graph, dependencies, nullptr, count, described);
}
static inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                               cudaGraphNode_t* /*errorNode*/, char* /*log*/, size_t /*logBytes*/) {
  return ::cudaGraphInstantiate(executable, graph, 0);
}
static inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t* errorNode,
                                              cudaGraphExecUpdateResult* result) {
  cudaGraphExecUpdateResultInfo info = {cudaGraphExecUpdateError, nullptr, nullptr};
  const cudaError_t error = ::cudaGraphExecUpdate(executable, graph, &info);
  if (errorNode != nullptr) *errorNode = info.errorNode;
  if (result != nullptr) *result = info.result;
  return error;
}
static inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                   const cudaGraphNode_t* to, size_t count) {
  return ::cudaGraphAddDependencies(graph, from, to, nullptr, count);
}
static inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                      const cudaGraphNode_t* to, size_t count) {
  return ::cudaGraphRemoveDependencies(graph, from, to, nullptr, count);
}
static inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                            size_t* count) {
  return ::cudaGraphGetEdges(graph, from, to, nullptr, count);
}
static inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count) {
  return ::cudaGraphNodeGetDependencies(node, nodes, nullptr, count);
}
static inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count) {
  return ::cudaGraphNodeGetDependentNodes(node, nodes, nullptr, count);
}
static inline cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                                   unsigned long long* id, cudaGraph_t* graph,
                                                   const cudaGraphNode_t** dependencies, size_t* dependencyCount) {
  return ::cudaStreamGetCaptureInfo(stream, status, id, graph, dependencies, nullptr, dependencyCount);
}
static inline cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* dependencies,
                                                              size_t dependencyCount, unsigned flags) {
  return ::cudaStreamUpdateCaptureDependencies(stream, dependencies, nullptr, dependencyCount, flags);
}
