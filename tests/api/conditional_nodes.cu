// Conditional graph nodes: which bodies run and how often, and what a graph that has them refuses.
#include <cuda.h>

#include "show.h"

namespace {

constexpr int kCounts = 4;
cudaStream_t stream;
int* counts;

__global__ void add_one(int* count) { ++*count; }
__global__ void set_to(cudaGraphConditionalHandle handle, unsigned value) { cudaGraphSetConditional(handle, value); }
__global__ void set_from(cudaGraphConditionalHandle handle, const int* value) {
  cudaGraphSetConditional(handle, *value);
}
__global__ void repeat_until_multiple(cudaGraphConditionalHandle handle, int* count, int factor) {
  if (++*count % factor == 0) cudaGraphSetConditional(handle, 0);
}

cudaGraph_t new_graph() {
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  return graph;
}

cudaGraphConditionalHandle new_handle(cudaGraph_t graph, unsigned value) {
  cudaGraphConditionalHandle handle;
  cudaGraphConditionalHandleCreate(&handle, graph, value, cudaGraphCondAssignDefault);
  return handle;
}

// It follows every node that the graph has so far.
struct Conditional {
  Conditional(cudaGraph_t graph, cudaGraphConditionalHandle handle, cudaGraphConditionalNodeType type,
              unsigned size = 1) {
    cudaGraphNode_t earlier[8];
    size_t count = 8;
    cudaGraphGetNodes(graph, earlier, &count);
    described.conditional.handle = handle;
    described.conditional.type = type;
    described.conditional.size = size;
    result = cudaGraphAddNode(&node, graph, count != 0 ? earlier : nullptr, nullptr, count, &described);
  }
  cudaGraph_t body(int index = 0) const { return described.conditional.phGraph_out[index]; }

  cudaGraphNodeParams described = {cudaGraphNodeTypeConditional};
  cudaGraphNode_t node = nullptr;
  cudaError_t result;
};

template <class Queue>
void capture_into(cudaGraph_t graph, Queue queue) {
  cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0, cudaStreamCaptureModeRelaxed);
  queue();
  cudaStreamEndCapture(stream, nullptr);
}

void count_in(cudaGraph_t graph, int index) {
  capture_into(graph, [&] { add_one<<<1, 1, 0, stream>>>(counts + index); });
}

cudaGraphExec_t instantiated(cudaGraph_t graph) {
  cudaGraphExec_t executable = nullptr;
  if (const cudaError_t error = cudaGraphInstantiate(&executable, graph, 0)) show("instantiating", error);
  return executable;
}

void run(const char* label, cudaGraphExec_t executable, int launches = 1) {
  cudaMemsetAsync(counts, 0, kCounts * sizeof(int), stream);
  for (int i = 0; i < launches; ++i) cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);
  print(label, counts, kCounts);
}

void branches(const char* label, cudaGraphConditionalNodeType type, unsigned size) {
  int* choice = nullptr;
  cudaMallocManaged(&choice, sizeof(int));
  cudaGraph_t graph = new_graph();
  cudaGraphConditionalHandle handle;
  cudaGraphConditionalHandleCreate(&handle, graph);
  capture_into(graph, [&] { set_from<<<1, 1, 0, stream>>>(handle, choice); });
  const Conditional conditional(graph, handle, type, size);
  for (unsigned i = 0; i < size; ++i) count_in(conditional.body(i), i);
  cudaGraphExec_t executable = instantiated(graph);
  for (const int value : {0, 1, 2, 3}) {
    *choice = value;
    std::printf("%d, ", value);
    run(label, executable);
  }
}

void loops() {
  for (const unsigned start : {0, 7}) {
    cudaGraph_t graph = new_graph();
    const cudaGraphConditionalHandle again = new_handle(graph, start);
    const Conditional loop(graph, again, cudaGraphCondTypeWhile);
    capture_into(loop.body(), [&] { repeat_until_multiple<<<1, 1, 0, stream>>>(again, counts, 5); });
    run("while, launched twice", instantiated(graph), 2);
  }
}

// Shows when the default of an inner loop's handle is assigned.
void nested_loops(bool handle_is_the_bodys) {
  cudaGraph_t graph = new_graph();
  const cudaGraphConditionalHandle outer = new_handle(graph, 1);
  const Conditional outer_loop(graph, outer, cudaGraphCondTypeWhile);
  capture_into(outer_loop.body(), [&] { repeat_until_multiple<<<1, 1, 0, stream>>>(outer, counts, 3); });
  const cudaGraphConditionalHandle inner = new_handle(handle_is_the_bodys ? outer_loop.body() : graph, 1);
  const Conditional inner_loop(outer_loop.body(), inner, cudaGraphCondTypeWhile);
  SHOW(inner_loop.result);
  if (inner_loop.result != cudaSuccess) return;
  capture_into(inner_loop.body(), [&] { repeat_until_multiple<<<1, 1, 0, stream>>>(inner, counts + 1, 4); });
  run(handle_is_the_bodys ? "nested, with the body's handle" : "nested, with the graph's handle", instantiated(graph), 2);
}

void added_during_a_capture() {
  cudaStream_t inner;
  cudaStreamCreate(&inner);
  cudaStreamCaptureStatus status;
  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph);
  const cudaGraphConditionalHandle handle = new_handle(graph, 0);
  set_to<<<1, 1, 0, stream>>>(handle, 1);
  Conditional conditional(graph, handle, cudaGraphCondTypeIf);
  SHOW(cudaStreamUpdateCaptureDependencies(stream, &conditional.node, nullptr, 1, cudaStreamSetCaptureDependencies));
  SHOW(cudaStreamBeginCaptureToGraph(inner, conditional.body(), nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
  add_one<<<1, 1, 0, inner>>>(counts);
  cudaMemcpyAsync(counts + 1, counts, sizeof(int), cudaMemcpyDeviceToDevice, inner);
  cudaMemsetAsync(counts + 2, 1, 1, inner);
  SHOW(cudaStreamEndCapture(inner, nullptr));
  add_one<<<1, 1, 0, stream>>>(counts + 1);
  SHOW(cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t executable = instantiated(graph);
  cudaGraphDestroy(graph);
  run("added during a capture", executable);
}

void updates() {
  const auto counting = [](unsigned value, int index) {
    cudaGraph_t graph = new_graph();
    const Conditional conditional(graph, new_handle(graph, value), cudaGraphCondTypeIf, 2);
    count_in(conditional.body(0), index);
    count_in(conditional.body(1), index + 1);
    return std::pair(graph, conditional.body(1));
  };
  const auto [graph, otherwise] = counting(1, 0);
  cudaGraphExec_t executable = instantiated(graph);
  run("before the update", executable);
  cudaGraphExecUpdateResultInfo info;
  SHOW(cudaGraphExecUpdate(executable, counting(0, 2).first, &info));
  run("after the update", executable);

  cudaGraphNode_t node;
  size_t one = 1;
  cudaGraphGetNodes(otherwise, &node, &one);
  void* arguments[] = {&counts};
  const cudaKernelNodeParams launch = {reinterpret_cast<void*>(add_one), 1, 1, 0, arguments, nullptr};
  SHOW(cudaGraphExecKernelNodeSetParams(executable, node, &launch));
  run("with a body's node set", executable);
}

void do_nothing(void*) {}

void refusals() {
  cudaGraph_t graph = new_graph(), other = new_graph(), clone;
  cudaGraphConditionalHandle handle;
  cudaGraphExec_t executable;
  cudaGraphNode_t node;
  SHOW(cudaGraphConditionalHandleCreate(&handle, graph, 0, 2));
  handle = new_handle(graph, 0);
  cudaGraphInstantiateParams how = {};
  SHOW(cudaGraphInstantiateWithParams(&executable, graph, &how));
  std::printf("with an unused handle: %d\n", how.result_out);
  SHOW(Conditional(graph, handle, cudaGraphCondTypeIf, 0).result);
  SHOW(Conditional(graph, handle, cudaGraphCondTypeIf, 3).result);
  SHOW(Conditional(graph, handle, cudaGraphCondTypeWhile, 2).result);
  SHOW(Conditional(graph, handle, cudaGraphCondTypeSwitch, 0).result);
  SHOW(Conditional(graph, 0, cudaGraphCondTypeIf).result);
  SHOW(Conditional(other, new_handle(new_graph(), 0), cudaGraphCondTypeIf).result);
  Conditional first(graph, handle, cudaGraphCondTypeIf);
  SHOW(first.result);
  SHOW(Conditional(graph, handle, cudaGraphCondTypeIf).result);
  cudaGraphNodeType type;
  cudaGraphNodeGetType(first.node, &type);
  std::printf("type: %d\n", type);
  SHOW(cudaGraphClone(&clone, graph));
  SHOW(cudaGraphAddChildGraphNode(&node, new_graph(), nullptr, 0, graph));
  SHOW(cudaGraphNodeSetParams(first.node, &first.described));
  SHOW(cudaGraphInstantiate(&executable, first.body(), 0));
  SHOW(cudaGraphInstantiate(&executable, graph, 0));
  run("with an empty body", executable);
  cudaGraphExec_t second;
  SHOW(cudaGraphInstantiate(&second, graph, 0));
  cudaGraphExecDestroy(executable);
  SHOW(cudaGraphInstantiate(&executable, graph, 0));
  cudaGraphExecDestroy(executable);

  const cudaHostNodeParams function = {do_nothing, nullptr};
  SHOW(cudaGraphAddHostNode(&node, first.body(), nullptr, 0, &function));
  SHOW(cudaGraphInstantiateWithParams(&executable, graph, &how));
  std::printf("with a host node in a body: %d\n", how.result_out);
  SHOW(cudaGraphDestroy(first.body()));
}

void through_the_driver() {
  CUcontext context;
  cuCtxGetCurrent(&context);
  CUgraph graph;
  cuGraphCreate(&graph, 0);
  CUgraphNodeParams loop = {CU_GRAPH_NODE_TYPE_CONDITIONAL};
  std::printf("cuGraphConditionalHandleCreate: %d\n",
              cuGraphConditionalHandleCreate(&loop.conditional.handle, graph, context, 1, CU_GRAPH_COND_ASSIGN_DEFAULT));
  loop.conditional.type = CU_GRAPH_COND_TYPE_WHILE;
  loop.conditional.size = 1;
  loop.conditional.ctx = context;
  CUgraphNode node, kernel_node, fill_node;
  std::printf("cuGraphAddNode: %d\n", cuGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
  CUgraph body = loop.conditional.phGraph_out[0];

  int factor = 6;
  void* arguments[] = {&loop.conditional.handle, &counts, &factor};
  CUgraphNodeParams kernel = {CU_GRAPH_NODE_TYPE_KERNEL};
  cudaGetFuncBySymbol(&kernel.kernel.func, reinterpret_cast<void*>(repeat_until_multiple));
  kernel.kernel.gridDimX = kernel.kernel.gridDimY = kernel.kernel.gridDimZ = 1;
  kernel.kernel.blockDimX = kernel.kernel.blockDimY = kernel.kernel.blockDimZ = 1;
  kernel.kernel.kernelParams = arguments;
  std::printf("a kernel: %d\n", cuGraphAddNode(&kernel_node, body, nullptr, nullptr, 0, &kernel));
  CUgraphNodeParams fill = {CU_GRAPH_NODE_TYPE_MEMSET};
  fill.memset = {reinterpret_cast<CUdeviceptr>(counts + 1), 0, 9, 4, 1, 1, context};
  std::printf("a fill: %d\n", cuGraphAddNode(&fill_node, body, nullptr, nullptr, 0, &fill));
  CUgraphNodeParams copy = {CU_GRAPH_NODE_TYPE_MEMCPY};
  CUDA_MEMCPY3D& box = copy.memcpy.copyParams;
  copy.memcpy.copyCtx = context;
  box.srcMemoryType = box.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  box.srcDevice = reinterpret_cast<CUdeviceptr>(counts);
  box.dstDevice = reinterpret_cast<CUdeviceptr>(counts + 2);
  box.WidthInBytes = sizeof(int);
  box.Height = box.Depth = 1;
  std::printf("a copy: %d\n", cuGraphAddNode(&node, body, &kernel_node, nullptr, 1, &copy));
  run("through the driver", instantiated(graph));
}

}  // namespace

int main() {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  cudaStreamCreate(&stream);
  cudaMalloc(&counts, kCounts * sizeof(int));
  branches("if", cudaGraphCondTypeIf, 1);
  branches("if and else", cudaGraphCondTypeIf, 2);
  branches("switch", cudaGraphCondTypeSwitch, 3);
  loops();
  nested_loops(true);
  nested_loops(false);
  added_during_a_capture();
  updates();
  through_the_driver();
  refusals();
}
