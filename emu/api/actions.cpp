#include "emu/api/actions.h"

#include "emu/api/allocation.h"
#include "emu/api/copies.h"
#include "emu/api/devices.h"
#include "emu/api/graph.h"
#include "emu/api/launch.h"

namespace warpsan::api {
namespace {

cudaMemAllocNodeParams allocation_of(const emu::Object& object) {
  cudaMemAllocNodeParams allocation{};
  allocation.poolProps.allocType = cudaMemAllocationTypePinned;
  allocation.poolProps.location = {cudaMemLocationTypeDevice, object.device};
  allocation.bytesize = object.size;
  allocation.dptr = object.data();
  return allocation;
}

void describe_work(Action& action) {
  cudaGraphNodeParams& node = action.described;
  if (const auto* launch = std::get_if<emu::Launch>(&action.work)) {
    node.type = cudaGraphNodeTypeKernel;
    if (launch->cooperative) action.attributes[cudaLaunchAttributeCooperative].cooperative = 1;
    if (launch->programmatic)
      action.attributes[cudaLaunchAttributeProgrammaticStreamSerialization].programmaticStreamSerializationAllowed = 1;
  } else if (std::holds_alternative<emu::LibraryCall>(action.work)) {
    node.type = cudaGraphNodeTypeKernel;
  } else if (const auto* copy = std::get_if<emu::Copy>(&action.work)) {
    node.type = cudaGraphNodeTypeMemcpy;
    node.memcpy.copyParams = parameters_of(*copy);
  } else if (const auto* fill = std::get_if<emu::Fill>(&action.work)) {
    node.type = cudaGraphNodeTypeMemset;
    node.memset = {fill->destination.start, fill->destination.row_pitch,           fill->value,
                   fill->value_size,        fill->extent.width / fill->value_size, fill->extent.height};
  } else if (std::holds_alternative<emu::Callback>(action.work)) {
    node.type = cudaGraphNodeTypeHost;
  } else if (const auto* allocation = std::get_if<emu::Allocation>(&action.work)) {
    node.type = cudaGraphNodeTypeMemAlloc;
    node.alloc = allocation_of(*allocation->object);
  } else if (const auto* release = std::get_if<emu::Free>(&action.work)) {
    node.type = cudaGraphNodeTypeMemFree;
    node.free = {release->object->data()};
  }
}

}  // namespace

Action work_action(emu::Work work) {
  Action action;
  action.work = std::move(work);
  describe_work(action);
  return action;
}

Action kernel_action(const cudaKernelNodeParams* launch) {
  if (required(launch).extra != nullptr) unsupported("kernel arguments passed through cudaKernelNodeParams::extra");
  return work_action(
      make_launch(launch->func, launch->gridDim, launch->blockDim, launch->kernelParams, launch->sharedMemBytes));
}

Action copy_action(const cudaMemcpy3DParms* copy) {
  Action action = work_action(make_copy(required(copy)));
  action.described.memcpy.copyParams = *copy;
  return action;
}

Action fill_action(const cudaMemsetParams* fill) {
  const unsigned size = required(fill).elementSize;
  require(size == 1 || size == 2 || size == 4, "the element size must be 1, 2 or 4");
  return work_action(
      make_fill(region_of(fill->dst, fill->pitch), {fill->width * size, fill->height}, fill->value, size));
}

Action host_action(const cudaHostNodeParams* function) {
  require(required(function).fn != nullptr, "the function is null");
  Action action = work_action(make_callback([host = *function] {
    if (emu::device_failure() == emu::DeviceFailure::none) host.fn(host.userData);
  }));
  action.described.host = *function;
  return action;
}

Action event_action(cudaGraphNodeType type, cudaEvent_t event) {
  Action action;
  action.event = global<Events>().at(event);
  action.described.type = type;
  (type == cudaGraphNodeTypeWaitEvent ? action.described.eventWait.event : action.described.eventRecord.event) = event;
  return action;
}

Action child_action(cudaGraph_t child) {
  Action action;
  action.described.type = cudaGraphNodeTypeGraph;
  action.child = clone_of(graph_of(child));
  return action;
}

Action allocation_action(cudaMemAllocNodeParams* allocation) {
  const int device = valid_device(required(allocation).poolProps.location.id);
  emu::Object& object = allocate(allocation->bytesize, Space::global, emu::Family::device, device);
  object.recurs = true;
  object.api_flags = kStreamOrdered;
  emu::set_permissions(object.begin, object.size,
                       with_access(only_for(device), {allocation->accessDescs, allocation->accessDescCount}));
  allocation->dptr = object.data();
  return work_action(emu::Allocation{&object});
}

Action free_action(void* pointer) { return work_action(emu::Free{&object_for_free_node(pointer)}); }

Action described_action(cudaGraphNodeParams* node) {
  switch (required(node).type) {
    case cudaGraphNodeTypeKernel: return kernel_action(&node->kernel);
    case cudaGraphNodeTypeMemcpy: return copy_action(&node->memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return fill_action(&node->memset);
    case cudaGraphNodeTypeHost: return host_action(&node->host);
    case cudaGraphNodeTypeGraph: return child_action(node->graph.graph);
    case cudaGraphNodeTypeEmpty: return {};
    case cudaGraphNodeTypeWaitEvent: return event_action(node->type, node->eventWait.event);
    case cudaGraphNodeTypeEventRecord: return event_action(node->type, node->eventRecord.event);
    case cudaGraphNodeTypeMemAlloc: return allocation_action(&node->alloc);
    case cudaGraphNodeTypeMemFree: return free_action(node->free.dptr);
    case cudaGraphNodeTypeExtSemaphoreSignal:
    case cudaGraphNodeTypeExtSemaphoreWait: unsupported("external semaphores");
    case cudaGraphNodeTypeConditional: break;
  }
  fail(cudaErrorInvalidValue, "the type is not a cudaGraphNodeType");
}

Action& require_type(Action& action, cudaGraphNodeType type) {
  require(action.type() == type, "the node is of another type");
  return action;
}

emu::Launch& launch_of(Action& kernel) {
  auto* launch = std::get_if<emu::Launch>(&require_type(kernel, cudaGraphNodeTypeKernel).work);
  require(launch != nullptr, "the node's kernel belongs to a library", cudaErrorInvalidDeviceFunction);
  return *launch;
}

void replace_action(Action& action, Action replacement) {
  require_type(action, replacement.type());
  for (const auto& [id, value] : action.attributes) set_attribute(replacement, id, value);
  action = std::move(replacement);
}

void set_attribute(Action& kernel, cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value) {
  apply_attribute({id, value}, launch_of(kernel));
  kernel.attributes[id] = value;
}

}  // namespace warpsan::api
