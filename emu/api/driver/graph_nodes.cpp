// Adding nodes to a graph, where the driver API describes them otherwise than the runtime API does.
#include "emu/api/contexts.h"
#include "emu/api/driver/forward.h"

namespace warpsan::api {
namespace {

cudaKernelNodeParams runtime_form_of(const CUDA_KERNEL_NODE_PARAMS& kernel) {
  return {kernel.func != nullptr ? static_cast<void*>(kernel.func) : kernel.kern,
          {kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ},
          {kernel.blockDimX, kernel.blockDimY, kernel.blockDimZ},
          kernel.sharedMemBytes,
          kernel.kernelParams,
          kernel.extra};
}

void* start_of_side(CUmemorytype type, const void* host, CUdeviceptr device) {
  if (type == CU_MEMORYTYPE_ARRAY) unsupported("the driver API's arrays");
  require(type >= CU_MEMORYTYPE_HOST && type <= CU_MEMORYTYPE_UNIFIED, "a memory type is not set");
  return type == CU_MEMORYTYPE_HOST ? const_cast<void*>(host) : pointer_of(device);
}

cudaMemcpy3DParms runtime_form_of(const CUDA_MEMCPY3D& copy) {
  return {nullptr,
          {copy.srcXInBytes, copy.srcY, copy.srcZ},
          {start_of_side(copy.srcMemoryType, copy.srcHost, copy.srcDevice), copy.srcPitch, 0, copy.srcHeight},
          nullptr,
          {copy.dstXInBytes, copy.dstY, copy.dstZ},
          {start_of_side(copy.dstMemoryType, copy.dstHost, copy.dstDevice), copy.dstPitch, 0, copy.dstHeight},
          {copy.WidthInBytes, copy.Height, copy.Depth},
          cudaMemcpyDefault};
}

// The other types of node have the same layout in both, but for a context at the end.
cudaGraphNodeParams runtime_form_of(const CUgraphNodeParams& node) {
  auto described = std::bit_cast<cudaGraphNodeParams>(node);
  if (node.type == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP) unsupported("a graph's batches of memory operations");
  if (node.type == CU_GRAPH_NODE_TYPE_KERNEL) described.kernel = runtime_form_of(node.kernel);
  if (node.type == CU_GRAPH_NODE_TYPE_MEMCPY) described.memcpy.copyParams = runtime_form_of(node.memcpy.copyParams);
  if (node.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) unsupported("a graph's allocation through the driver API");
  return described;
}

// Gives `add` the runtime's form of the description.
template <class Description, class Add>
CUresult add_described_node(const char* api, const Description* description, Add add) {
  return through_runtime(api, Needs::initialisation, [&] {
    decltype(runtime_form_of(*description)) described{};
    const cudaError_t error = call(api, [&] { described = runtime_form_of(required(description)); });
    return error != cudaSuccess ? error : add(described);
  });
}

}  // namespace

extern "C" {

CUresult cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, const CUgraphEdgeData* edges,
                        size_t count, CUgraphNodeParams* description) {
  return add_described_node(__func__, description, [&](cudaGraphNodeParams& described) {
    const cudaError_t error =
        cudaGraphAddNode(node, graph, dependencies, as_runtime<const cudaGraphEdgeData*>(edges), count, &described);
    if (described.type == cudaGraphNodeTypeConditional)
      description->conditional.phGraph_out = described.conditional.phGraph_out;
    return error;
  });
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* kernel) {
  return add_described_node(__func__, kernel, [&](const cudaKernelNodeParams& described) {
    return cudaGraphAddKernelNode(node, graph, dependencies, count, &described);
  });
}

CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                              const CUDA_MEMCPY3D* copy, CUcontext /*context*/) {
  return add_described_node(__func__, copy, [&](const cudaMemcpy3DParms& described) {
    return cudaGraphAddMemcpyNode(node, graph, dependencies, count, &described);
  });
}

CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                              const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext /*context*/) {
  static_assert(sizeof(CUDA_MEMSET_NODE_PARAMS) == sizeof(cudaMemsetParams));
  return through_runtime(__func__, Needs::initialisation, [&] {
    return cudaGraphAddMemsetNode(node, graph, dependencies, count, as_runtime<const cudaMemsetParams*>(fill));
  });
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph, CUcontext context,
                                        unsigned default_value, unsigned flags) {
  return through_runtime(__func__, Needs::initialisation, [&] {
    int device = 0;
    if (const cudaError_t error = call("", [&] { device = context_of(context).device; })) return error;
    const int current = std::exchange(host_thread().device, device);
    const cudaError_t error =
        cudaGraphConditionalHandleCreate(as_runtime<cudaGraphConditionalHandle*>(handle), graph, default_value, flags);
    host_thread().device = current;
    return error;
  });
}
}

}  // namespace warpsan::api
