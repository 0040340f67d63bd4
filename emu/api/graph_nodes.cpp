// Adding each type of node, and getting and setting what it does.
#include "emu/api/conditionals.h"
#include "emu/api/copies.h"
#include "emu/api/graph.h"

namespace warpsan::api {
namespace {

// The arguments that every cudaGraphAdd...Node call starts with.
struct Placement {
  cudaGraphNode_t* node;
  cudaGraph_t graph;
  const cudaGraphNode_t* dependencies;
  std::size_t count;
  const cudaGraphEdgeData* edges = nullptr;
};

// These three take a function that makes the action, and its arguments.

template <class Make, class... Arguments>
cudaError_t add_node(const char* api, const Placement& place, Make make, Arguments... arguments) {
  return call(api, [&] {
    cudaGraphNode_t& result = required(place.node);
    require(place.dependencies != nullptr || place.count == 0, "the dependencies are null");
    result = graph_of(place.graph).add(make(arguments...), {place.dependencies, place.count}, place.edges).handle;
  });
}

template <class Make, class... Arguments>
cudaError_t set_node(const char* api, cudaGraphNode_t handle, Make make, Arguments... arguments) {
  return call(api, [&] {
    Node& node = node_of(handle);
    replace_action(node.action, make(arguments...));
    take_back_child(node);
  });
}

template <class Make, class... Arguments>
cudaError_t set_step(const char* api, cudaGraphExec_t executable, cudaGraphNode_t node, Make make,
                     Arguments... arguments) {
  return call(api, [&] { replace_in_executable(executable, node, make(arguments...)); });
}

Action& action_of(cudaGraphNode_t node, cudaGraphNodeType type) { return require_type(node_of(node).action, type); }

Action linear_copy_action(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return work_action(make_copy(region_of(to), region_of(from), {bytes}, kind));
}

Action to_symbol_action(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                        cudaMemcpyKind kind) {
  return work_action(copy_to_symbol(symbol, from, bytes, offset, kind));
}

Action from_symbol_action(void* to, const void* symbol, std::size_t bytes, std::size_t offset, cudaMemcpyKind kind) {
  return work_action(copy_from_symbol(to, symbol, bytes, offset, kind));
}

Action replacing_action(cudaGraphNodeParams* node) {
  require(required(node).type != cudaGraphNodeTypeMemAlloc && node->type != cudaGraphNodeTypeMemFree,
          "a node that allocates or frees cannot be changed", cudaErrorNotSupported);
  require(node->type != cudaGraphNodeTypeConditional, "a conditional node cannot be changed", cudaErrorNotSupported);
  return described_action(node);
}

}  // namespace

extern "C" {

// Nodes of any type.

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                             const cudaGraphEdgeData* edges, size_t count, cudaGraphNodeParams* described) {
  return add_node(__func__, {node, graph, dependencies, count, edges}, [&] {
    const cudaGraphNodeType type = required(described).type;
    for (std::size_t i = 0; i < count; ++i)
      require_edge(edge_at(edges, i), node_of(dependencies[i]).action.type(), type);
    return type == cudaGraphNodeTypeConditional ? conditional_action(described->conditional, graph_of(graph))
                                                : described_action(described);
  });
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* described) {
  return set_node(__func__, node, replacing_action, described);
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       cudaGraphNodeParams* described) {
  return set_step(__func__, executable, node, replacing_action, described);
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                  size_t count) {
  return add_node(__func__, {node, graph, dependencies, count}, [] { return Action{}; });
}

// Kernels.

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                   size_t count, const cudaKernelNodeParams* launch) {
  return add_node(__func__, {node, graph, dependencies, count}, kernel_action, launch);
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* launch) {
  return call(__func__, [&] {
    emu::Launch& held = launch_of(node_of(node).action);
    std::vector<void*>& addresses = node_of(node).argument_addresses;
    addresses.resize(held.kernel->parameter_count);
    for (std::size_t i = 0; i < addresses.size(); ++i)
      addresses[i] = held.parameters.data() + held.kernel->parameter_offsets[i];
    required(launch) = {const_cast<void*>(held.kernel->host_stub),
                        dim3(held.grid.x, held.grid.y, held.grid.z),
                        dim3(held.block.x, held.block.y, held.block.z),
                        static_cast<unsigned>(held.dynamic_shared_bytes),
                        addresses.data(),
                        nullptr};
  });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* launch) {
  return set_node(__func__, node, kernel_action, launch);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* launch) {
  return set_step(__func__, executable, node, kernel_action, launch);
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            cudaKernelNodeAttrValue* value) {
  return call(__func__, [&] {
    const auto& attributes = action_of(node, cudaGraphNodeTypeKernel).attributes;
    required(value) = attributes.contains(attribute) ? attributes.at(attribute) : cudaKernelNodeAttrValue{};
  });
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            const cudaKernelNodeAttrValue* value) {
  return call(__func__, [&] { set_attribute(node_of(node).action, attribute, required(value)); });
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
  return call(__func__, [&] {
    Action copy = action_of(to, cudaGraphNodeTypeKernel);
    copy.attributes.clear();
    set_attribute(copy, cudaLaunchAttributeCooperative, {});
    for (const auto& [id, value] : action_of(from, cudaGraphNodeTypeKernel).attributes) set_attribute(copy, id, value);
    node_of(to).action = std::move(copy);
  });
}

// Copies.

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                   size_t count, const cudaMemcpy3DParms* copy) {
  return add_node(__func__, {node, graph, dependencies, count}, copy_action, copy);
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                     size_t count, void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return add_node(__func__, {node, graph, dependencies, count}, linear_copy_action, to, from, bytes, kind);
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                           const cudaGraphNode_t* dependencies, size_t count, const void* symbol,
                                           const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return add_node(__func__, {node, graph, dependencies, count}, to_symbol_action, symbol, from, bytes, offset, kind);
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                             const cudaGraphNode_t* dependencies, size_t count, void* to,
                                             const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return add_node(__func__, {node, graph, dependencies, count}, from_symbol_action, to, symbol, bytes, offset, kind);
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* copy) {
  return call(__func__, [&] { required(copy) = action_of(node, cudaGraphNodeTypeMemcpy).described.memcpy.copyParams; });
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* copy) {
  return set_node(__func__, node, copy_action, copy);
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from, size_t bytes,
                                           cudaMemcpyKind kind) {
  return set_node(__func__, node, linear_copy_action, to, from, bytes, kind);
}

cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void* symbol, const void* from,
                                                 size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return set_node(__func__, node, to_symbol_action, symbol, from, bytes, offset, kind);
}

cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to, const void* symbol, size_t bytes,
                                                   size_t offset, cudaMemcpyKind kind) {
  return set_node(__func__, node, from_symbol_action, to, symbol, bytes, offset, kind);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* copy) {
  return set_step(__func__, executable, node, copy_action, copy);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node, void* to,
                                               const void* from, size_t bytes, cudaMemcpyKind kind) {
  return set_step(__func__, executable, node, linear_copy_action, to, from, bytes, kind);
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                     const void* symbol, const void* from, size_t bytes, size_t offset,
                                                     cudaMemcpyKind kind) {
  return set_step(__func__, executable, node, to_symbol_action, symbol, from, bytes, offset, kind);
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable, cudaGraphNode_t node, void* to,
                                                       const void* symbol, size_t bytes, size_t offset,
                                                       cudaMemcpyKind kind) {
  return set_step(__func__, executable, node, from_symbol_action, to, symbol, bytes, offset, kind);
}

// Fills.

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                   size_t count, const cudaMemsetParams* fill) {
  return add_node(__func__, {node, graph, dependencies, count}, fill_action, fill);
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* fill) {
  return call(__func__, [&] { required(fill) = action_of(node, cudaGraphNodeTypeMemset).described.memset; });
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* fill) {
  return set_node(__func__, node, fill_action, fill);
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* fill) {
  return set_step(__func__, executable, node, fill_action, fill);
}

// Host functions.

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                 size_t count, const cudaHostNodeParams* function) {
  return add_node(__func__, {node, graph, dependencies, count}, host_action, function);
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* function) {
  return call(__func__, [&] { required(function) = action_of(node, cudaGraphNodeTypeHost).described.host; });
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* function) {
  return set_node(__func__, node, host_action, function);
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaHostNodeParams* function) {
  return set_step(__func__, executable, node, host_action, function);
}

// Child graphs.

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                       size_t count, cudaGraph_t child) {
  return add_node(__func__, {node, graph, dependencies, count}, child_action, child);
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* child) {
  return call(__func__, [&] {
    const Action& action = action_of(node, cudaGraphNodeTypeGraph);
    cudaGraph_t& handle = node_of(node).child_handle;
    if (handle == nullptr) handle = global<Graphs>().add(action.child);
    required(child) = handle;
  });
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node, cudaGraph_t child) {
  return set_step(__func__, executable, node, child_action, child);
}

// Events.

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                        size_t count, cudaEvent_t event) {
  return add_node(__func__, {node, graph, dependencies, count}, event_action, cudaGraphNodeTypeEventRecord, event);
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return call(__func__,
              [&] { required(event) = action_of(node, cudaGraphNodeTypeEventRecord).described.eventRecord.event; });
}

cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return set_node(__func__, node, event_action, cudaGraphNodeTypeEventRecord, event);
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node, cudaEvent_t event) {
  return set_step(__func__, executable, node, event_action, cudaGraphNodeTypeEventRecord, event);
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                      size_t count, cudaEvent_t event) {
  return add_node(__func__, {node, graph, dependencies, count}, event_action, cudaGraphNodeTypeWaitEvent, event);
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return call(__func__,
              [&] { required(event) = action_of(node, cudaGraphNodeTypeWaitEvent).described.eventWait.event; });
}

cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return set_node(__func__, node, event_action, cudaGraphNodeTypeWaitEvent, event);
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node, cudaEvent_t event) {
  return set_step(__func__, executable, node, event_action, cudaGraphNodeTypeWaitEvent, event);
}

// Memory.

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                     size_t count, cudaMemAllocNodeParams* allocation) {
  return add_node(__func__, {node, graph, dependencies, count}, allocation_action, allocation);
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* allocation) {
  return call(__func__, [&] { required(allocation) = action_of(node, cudaGraphNodeTypeMemAlloc).described.alloc; });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                    size_t count, void* pointer) {
  return add_node(__func__, {node, graph, dependencies, count}, free_action, pointer);
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
  return call(__func__, [&] {
    required(static_cast<void**>(pointer)) = action_of(node, cudaGraphNodeTypeMemFree).described.free.dptr;
  });
}
}

}  // namespace warpsan::api
