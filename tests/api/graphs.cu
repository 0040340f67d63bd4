// Graphs built by capture and node by node: what they compute, and what a capture refuses.
#include "show.h"

__global__ void scale(int* data, int factor) { *data *= factor; }
__global__ void sum(int* data) { data[2] = data[0] + data[1]; }

cudaStream_t first, second;
cudaEvent_t fork_point, join_point;
int *data, *pinned;

cudaGraph_t capture_diamond(int factor) {
  cudaGraph_t graph;
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(data, pinned, 8, cudaMemcpyHostToDevice, first);
  cudaEventRecord(fork_point, first);
  cudaStreamWaitEvent(second, fork_point);
  scale<<<1, 1, 0, first>>>(data, factor);
  scale<<<1, 1, 0, second>>>(data + 1, 100);
  cudaEventRecord(join_point, second);
  cudaStreamWaitEvent(first, join_point);
  sum<<<1, 1, 0, first>>>(data);
  cudaMemcpyAsync(pinned, data + 2, 4, cudaMemcpyDeviceToHost, first);
  SHOW(cudaStreamEndCapture(first, &graph));
  return graph;
}

void launch(const char* label, cudaGraphExec_t executable, int times = 1) {
  for (int i = 0; i < times; ++i) cudaGraphLaunch(executable, i % 2 == 0 ? first : second);
  cudaDeviceSynchronize();
  printf("%s: %d\n", label, pinned[0]);
}

void captured() {
  cudaGraph_t graph = capture_diamond(2);
  size_t nodes, edges, roots;
  cudaGraphGetNodes(graph, nullptr, &nodes);
  cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges);
  cudaGraphGetRootNodes(graph, nullptr, &roots);
  printf("%zu nodes, %zu edges, %zu roots\n", nodes, edges, roots);
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph);
  cudaGraphDestroy(graph);
  launch("three launches", executable, 3);
  cudaGraphExecUpdateResultInfo result;
  SHOW(cudaGraphExecUpdate(executable, capture_diamond(-1), &result));
  launch("updated", executable);
  cudaGraphCreate(&graph, 0);
  SHOW(cudaGraphExecUpdate(executable, graph, &result));
  printf("update result %d\n", result.result);
}

void explicit_nodes() {
  cudaGraph_t graph, clone;
  cudaGraphNode_t child, kernel, fill, copy, host, twin;
  cudaGraphCreate(&graph, 0);
  int factor = 3;
  void* arguments[] = {&data, &factor};
  cudaKernelNodeParams launch_parameters = {(void*)scale, 1, 1, 0, arguments, nullptr};
  const cudaMemsetParams fill_parameters = {data, 0, 0x0102, 2, 2, 1};
  const cudaHostNodeParams host_parameters = {[](void*) { pinned[0] += 1; }, nullptr};
  cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch_parameters);
  cudaGraphAddChildGraphNode(&child, graph, nullptr, 0, capture_diamond(1));
  cudaGraphAddMemsetNode(&fill, graph, &child, 1, &fill_parameters);
  SHOW(cudaGraphAddDependencies(graph, &fill, &kernel, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, &fill, &kernel, nullptr, 1));
  cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, pinned, data, 4, cudaMemcpyDeviceToHost);
  cudaGraphAddHostNode(&host, graph, &copy, 1, &host_parameters);
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph);
  launch("explicit", executable);
  factor = 2;
  SHOW(cudaGraphExecKernelNodeSetParams(executable, kernel, &launch_parameters));
  SHOW(cudaGraphExecKernelNodeSetParams(executable, fill, &launch_parameters));
  launch("new arguments", executable);
  cudaGraphNodeSetEnabled(executable, kernel, 0);
  launch("disabled", executable);
  cudaGraphClone(&clone, graph);
  SHOW(cudaGraphNodeFindInClone(&twin, host, clone));
  SHOW(cudaGraphDestroyNode(twin));
  cudaGraphInstantiate(&executable, clone);
  launch("clone", executable);
  cudaGraphAddDependencies(graph, &host, &child, nullptr, 1);
  SHOW(cudaGraphInstantiate(&executable, graph));
}

void allocating() {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  int* scratch;
  pinned[0] = 1;
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&scratch, 4, first);
  cudaMemcpyAsync(scratch, pinned, 4, cudaMemcpyHostToDevice, first);
  scale<<<1, 1, 0, first>>>(scratch, 5);
  cudaMemcpyAsync(pinned, scratch, 4, cudaMemcpyDeviceToHost, first);
  cudaFreeAsync(scratch, first);
  cudaStreamEndCapture(first, &graph);
  cudaGraphInstantiate(&executable, graph);
  launch("own memory", executable, 3);
}

#define IN_CAPTURE(...)                                       \
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal); \
  SHOW(__VA_ARGS__);                                          \
  SHOW(cudaStreamEndCapture(first, &graph))

void refusals() {
  cudaGraph_t graph;
  int* more;
  SHOW(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamEndCapture(first, &graph));
  IN_CAPTURE(cudaStreamSynchronize(first));
  IN_CAPTURE(cudaDeviceSynchronize());
  IN_CAPTURE(cudaMalloc(&more, 4));
  IN_CAPTURE(cudaMemsetAsync(data, 0, 4));
  cudaEventRecord(join_point, second);
  IN_CAPTURE(cudaStreamWaitEvent(first, join_point));
  IN_CAPTURE(cudaEventRecord(fork_point, first), cudaStreamWaitEvent(second, fork_point),
             cudaMemsetAsync(data, 0, 4, second));
}

int main() {
  cudaStreamCreate(&first);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreate(&fork_point);
  cudaEventCreate(&join_point);
  cudaMalloc(&data, 12);
  cudaMallocHost(&pinned, 8);
  pinned[0] = 1;
  pinned[1] = 2;
  captured();
  explicit_nodes();
  allocating();
  refusals();
}
