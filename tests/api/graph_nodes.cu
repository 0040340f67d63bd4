// Asking about a graph's nodes and changing them, in the graph and in what was instantiated from it.
#include <cooperative_groups.h>

#include <cstring>
#include <fstream>
#include <string>

#include "show.h"

__device__ int table[4];
int *data, *pinned;
cudaStream_t stream;

__global__ void add(int* cell, int amount) { *cell += amount; }
__global__ void add_across_the_grid(int* cell, int amount) {
  if (blockIdx.x == 0) cell[1] = amount;
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 1) *cell += cell[1];
}
void note(void* amount) { pinned[3] += *static_cast<int*>(amount); }

cudaGraph_t new_graph() {
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  return graph;
}

cudaGraphExec_t instance_of(cudaGraph_t graph) {
  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiate(&executable, graph);
  return executable;
}

void run(const char* label, cudaGraphExec_t executable) {
  cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);
  print(label, data, 1);
}

cudaGraphNodeParams adding(void** arguments) {
  cudaGraphNodeParams node = {cudaGraphNodeTypeKernel};
  node.kernel.func = reinterpret_cast<void*>(add);
  node.kernel.gridDim = node.kernel.blockDim = dim3(1);
  node.kernel.kernelParams = arguments;
  return node;
}

void any_node() {
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t nodes[8];
  int amount = 5, count = 0;
  void* arguments[] = {&data, &amount};
  const auto append = [&](cudaGraphNodeParams* node) {
    SHOW(cudaGraphAddNode(nodes + count, graph, count != 0 ? nodes + count - 1 : nullptr, nullptr, count != 0, node));
    ++count;
  };
  cudaGraphNodeParams fill = {cudaGraphNodeTypeMemset}, kernel = adding(arguments), copy = {cudaGraphNodeTypeMemcpy};
  cudaGraphNodeParams host = {cudaGraphNodeTypeHost}, empty = {cudaGraphNodeTypeEmpty};
  cudaGraphNodeParams allocation = {cudaGraphNodeTypeMemAlloc}, release = {cudaGraphNodeTypeMemFree};
  fill.memset.dst = data;
  fill.memset.value = 100;
  fill.memset.elementSize = 4;
  fill.memset.width = fill.memset.height = 1;
  copy.memcpy.copyParams.srcPtr = make_cudaPitchedPtr(data, 4, 4, 1);
  copy.memcpy.copyParams.dstPtr = make_cudaPitchedPtr(pinned, 4, 4, 1);
  copy.memcpy.copyParams.extent = make_cudaExtent(4, 1, 1);
  copy.memcpy.copyParams.kind = cudaMemcpyDeviceToHost;
  host.host.fn = note;
  host.host.userData = &amount;
  allocation.alloc.poolProps.allocType = cudaMemAllocationTypePinned;
  allocation.alloc.poolProps.location = {cudaMemLocationTypeDevice, 0};
  allocation.alloc.bytesize = 400;
  for (cudaGraphNodeParams* node : {&fill, &kernel, &copy, &host, &empty, &allocation}) append(node);
  release.free.dptr = allocation.alloc.dptr;
  append(&release);

  cudaGraphExec_t executable = instance_of(graph);
  run("any node", executable);
  printf("on the host %d %d\n", pinned[0], pinned[3]);
  amount = 7;
  SHOW(cudaGraphExecNodeSetParams(executable, nodes[1], &kernel));
  SHOW(cudaGraphExecNodeSetParams(executable, nodes[0], &kernel));
  run("set in the instance", executable);
  fill.memset.value = 200;
  SHOW(cudaGraphNodeSetParams(nodes[0], &fill));
  SHOW(cudaGraphNodeSetParams(nodes[1], &fill));

  cudaMemsetParams got_fill;
  cudaMemcpy3DParms got_copy;
  cudaHostNodeParams got_host;
  cudaMemAllocNodeParams got_allocation;
  void* freed = nullptr;
  SHOW(cudaGraphMemsetNodeGetParams(nodes[0], &got_fill));
  SHOW(cudaGraphMemcpyNodeGetParams(nodes[2], &got_copy));
  SHOW(cudaGraphHostNodeGetParams(nodes[3], &got_host));
  SHOW(cudaGraphMemAllocNodeGetParams(nodes[5], &got_allocation));
  SHOW(cudaGraphMemFreeNodeGetParams(nodes[6], &freed));
  SHOW(cudaGraphHostNodeGetParams(nodes[0], &got_host));
  printf("fill %d %u %u %zu\n", got_fill.dst == data, got_fill.value, got_fill.elementSize, got_fill.width);
  printf("copy %d %d %zu %d\n", got_copy.srcPtr.ptr == data, got_copy.dstPtr.ptr == pinned, got_copy.extent.width,
         got_copy.kind);
  printf("host %d %d\n", got_host.fn == note, got_host.userData == &amount);
  printf("memory %zu %d %d\n", got_allocation.bytesize, got_allocation.dptr == freed, freed == release.free.dptr);
}

// The usual way to change a captured graph: get a node's parameters, edit them, and set them.
void captured_nodes() {
  cudaGraph_t graph;
  int amount = 1000;
  pinned[3] = 0;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(data, 1, 3, stream);
  cudaMemcpyAsync(pinned, data, 4, cudaMemcpyDeviceToHost, stream);
  cudaLaunchHostFunc(stream, note, &amount);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphNode_t nodes[3];
  size_t count = 3;
  cudaGraphGetNodes(graph, nodes, &count);

  cudaMemsetParams fill;
  cudaMemcpy3DParms copy;
  cudaHostNodeParams host;
  cudaGraphMemsetNodeGetParams(nodes[0], &fill);
  cudaGraphMemcpyNodeGetParams(nodes[1], &copy);
  cudaGraphHostNodeGetParams(nodes[2], &host);
  printf("captured %u %u %zu %zu; %zu %zu %zu %d; %d\n", fill.value, fill.elementSize, fill.width, fill.height,
         copy.extent.width, copy.extent.height, copy.extent.depth, copy.kind, host.fn == note);
  fill.value = 0;
  fill.dst = reinterpret_cast<char*>(data) + 1;
  copy.dstPtr.ptr = pinned + 1;
  SHOW(cudaGraphMemsetNodeSetParams(nodes[0], &fill));
  SHOW(cudaGraphMemcpyNodeSetParams(nodes[1], &copy));
  run("edited", instance_of(graph));
  printf("on the host %d %d\n", pinned[1], pinned[3]);
}

void symbols() {
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t in, out;
  pinned[0] = 11;
  pinned[1] = 22;
  SHOW(cudaGraphAddMemcpyNodeToSymbol(&in, graph, nullptr, 0, table, pinned, 8, 4, cudaMemcpyHostToDevice));
  SHOW(cudaGraphAddMemcpyNodeFromSymbol(&out, graph, &in, 1, data, table, 4, 8, cudaMemcpyDeviceToDevice));
  cudaGraphExec_t executable = instance_of(graph);
  run("symbols", executable);
  SHOW(cudaGraphExecMemcpyNodeSetParamsFromSymbol(executable, out, data, table, 4, 4, cudaMemcpyDeviceToDevice));
  run("another offset", executable);
  SHOW(cudaGraphExecMemcpyNodeSetParamsToSymbol(executable, in, table, pinned, 8, 0, cudaMemcpyHostToDevice));
  run("and for the other", executable);
  SHOW(cudaGraphMemcpyNodeSetParamsToSymbol(in, table, pinned, 4, 12, cudaMemcpyHostToDevice));
  SHOW(cudaGraphMemcpyNodeSetParamsFromSymbol(out, data, table, 4, 12, cudaMemcpyDeviceToDevice));
  run("set in the graph", instance_of(graph));
}

// Only the event orders the two graphs, so a node that kept its first event would be a race.
void events() {
  cudaEvent_t unused, event, got[2];
  cudaEventCreate(&unused);
  cudaEventCreate(&event);
  cudaStream_t other;
  cudaStreamCreate(&other);
  cudaGraph_t first = new_graph(), second = new_graph();
  cudaGraphNode_t kernel, record, wait;
  int amount = 1;
  void* arguments[] = {&data, &amount};
  cudaGraphNodeParams node = adding(arguments);
  cudaGraphAddNode(&kernel, first, nullptr, nullptr, 0, &node);
  cudaGraphAddEventRecordNode(&record, first, &kernel, 1, unused);
  cudaGraphAddEventWaitNode(&wait, second, nullptr, 0, unused);
  cudaGraphAddNode(&kernel, second, &wait, nullptr, 1, &node);
  cudaGraphExec_t recording = instance_of(first), waiting = instance_of(second);
  SHOW(cudaGraphEventRecordNodeSetEvent(record, event));
  SHOW(cudaGraphExecEventWaitNodeSetEvent(waiting, wait, event));
  cudaGraphLaunch(instance_of(first), other);
  run("events", waiting);
  SHOW(cudaGraphEventWaitNodeSetEvent(wait, event));
  SHOW(cudaGraphExecEventRecordNodeSetEvent(recording, record, event));
  cudaGraphLaunch(recording, other);
  run("events again", instance_of(second));
  SHOW(cudaGraphEventRecordNodeGetEvent(record, got));
  SHOW(cudaGraphEventWaitNodeGetEvent(wait, got + 1));
  SHOW(cudaGraphEventWaitNodeGetEvent(record, got + 1));
  printf("got %d %d\n", got[0] == event, got[1] == event);
}

void children() {
  cudaGraph_t inner = new_graph(), outer = new_graph(), embedded, clone;
  cudaGraphNode_t kernel, child, more;
  int amount = 100;
  void* arguments[] = {&data, &amount};
  cudaGraphNodeParams node = adding(arguments);
  cudaGraphAddNode(&kernel, inner, nullptr, nullptr, 0, &node);
  cudaGraphAddChildGraphNode(&child, outer, nullptr, 0, inner);
  cudaGraphExec_t executable = instance_of(outer);
  amount = 2000;
  cudaGraphNodeSetParams(kernel, &node);
  SHOW(cudaGraphExecChildGraphNodeSetParams(executable, child, inner));
  run("another child", executable);

  cudaGraphClone(&clone, outer);
  SHOW(cudaGraphChildGraphNodeGetGraph(child, &embedded));
  size_t count = 1;
  cudaGraphGetNodes(embedded, &kernel, &count);
  amount = 30000;
  SHOW(cudaGraphExecNodeSetParams(executable, kernel, &node));
  run("a child's node", executable);
  SHOW(cudaGraphAddNode(&more, embedded, &kernel, nullptr, 1, &node));
  run("a longer child", instance_of(outer));
  run("the clone's own child", instance_of(clone));
  SHOW(cudaGraphExecChildGraphNodeSetParams(executable, child, embedded));
}

void attributes() {
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t first, second;
  int amount = 3;
  void* arguments[] = {&data, &amount};
  const cudaKernelNodeParams launch = {reinterpret_cast<void*>(add_across_the_grid), 2, 1, 0, arguments, nullptr};
  cudaGraphAddKernelNode(&first, graph, nullptr, 0, &launch);
  cudaGraphAddKernelNode(&second, graph, &first, 1, &launch);
  cudaKernelNodeAttrValue value = {};
  SHOW(cudaGraphKernelNodeGetAttribute(first, cudaKernelNodeAttributeCooperative, &value));
  printf("cooperative %d\n", value.cooperative);
  value.cooperative = 1;
  SHOW(cudaGraphKernelNodeSetAttribute(first, cudaKernelNodeAttributeCooperative, &value));
  value.priority = -1;
  SHOW(cudaGraphKernelNodeSetAttribute(first, cudaKernelNodeAttributePriority, &value));
  SHOW(cudaGraphKernelNodeCopyAttributes(second, first));
  for (cudaGraphNode_t node : {first, second}) {
    cudaGraphKernelNodeGetAttribute(node, cudaKernelNodeAttributePriority, &value);
    printf("priority %d", value.priority);
    cudaGraphKernelNodeGetAttribute(node, cudaKernelNodeAttributeCooperative, &value);
    printf(", cooperative %d\n", value.cooperative);
  }
  value.cooperative = 1;
  for (cudaGraphNode_t node : {first, second}) {
    cudaGraphKernelNodeSetAttribute(node, cudaKernelNodeAttributeCooperative, &value);
    cudaGraphKernelNodeSetParams(node, &launch);
  }
  cudaGraphKernelNodeGetAttribute(first, cudaKernelNodeAttributeCooperative, &value);
  printf("still cooperative %d\n", value.cooperative);

  cudaGraphExec_t executable;
  cudaGraphInstantiateParams how = {};
  how.flags = cudaGraphInstantiateFlagUpload | cudaGraphInstantiateFlagAutoFreeOnLaunch;
  how.uploadStream = stream;
  SHOW(cudaGraphInstantiateWithParams(&executable, graph, &how));
  unsigned long long flags = 0;
  SHOW(cudaGraphExecGetFlags(executable, &flags));
  printf("result %d, flags %llu\n", how.result_out, flags);
  run("cooperative", executable);

  const std::string path = std::string(P_tmpdir) + "/graph-" + std::to_string(reinterpret_cast<size_t>(&how)) + ".dot";
  SHOW(cudaGraphDebugDotPrint(graph, path.c_str(), cudaGraphDebugDotFlagsVerbose));
  int edges = 0, kernels = 0;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    edges += line.find("->") != std::string::npos;
    kernels += line.find("19add_across_the_grid") != std::string::npos;
  }
  std::remove(path.c_str());
  printf("drawn: %d kernels, %d edge\n", kernels, edges);
  SHOW(cudaGraphDebugDotPrint(graph, "/nonexistent/graph.dot", 0));
}

int main() {
  cudaStreamCreate(&stream);
  cudaMalloc(&data, 8);
  cudaMallocHost(&pinned, 16);
  std::memset(pinned, 0, 16);
  any_node();
  captured_nodes();
  symbols();
  events();
  children();
  attributes();
}
