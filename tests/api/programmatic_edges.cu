// The edges that let a kernel start before another has ended: those that a capture makes, and those that are refused.
#include <algorithm>

#include "show.h"

namespace {

cudaStream_t first, second;
int* data;

__global__ void append_digit(int* number, int digit) {
  cudaGridDependencySynchronize();
  *number = *number * 10 + digit;
  cudaTriggerProgrammaticLaunchCompletion();
}

cudaError_t launch(cudaStream_t stream, int digit, cudaLaunchAttribute attribute = {}, int* number = data) {
  const cudaLaunchConfig_t config = {1, 1, 0, stream, &attribute, 1};
  return cudaLaunchKernelEx(&config, append_digit, number, digit);
}

cudaLaunchAttribute early() {
  cudaLaunchAttribute attribute = {cudaLaunchAttributeProgrammaticStreamSerialization};
  attribute.val.programmaticStreamSerializationAllowed = 1;
  return attribute;
}

cudaLaunchAttribute on_trigger(cudaEvent_t event, int at_block_start = 0, int flags = 0) {
  cudaLaunchAttribute attribute = {cudaLaunchAttributeProgrammaticEvent};
  attribute.val.programmaticEvent = {event, flags, at_block_start};
  return attribute;
}

cudaLaunchAttribute on_start(cudaEvent_t event) {
  cudaLaunchAttribute attribute = {cudaLaunchAttributeLaunchCompletionEvent};
  attribute.val.launchCompletionEvent = {event, 0};
  return attribute;
}

cudaEvent_t new_event(unsigned flags = cudaEventDisableTiming) {
  cudaEvent_t event;
  cudaEventCreateWithFlags(&event, flags);
  return event;
}

void join(cudaStream_t waiter, cudaStream_t awaited) {
  cudaEvent_t event = new_event();
  cudaEventRecord(event, awaited);
  cudaStreamWaitEvent(waiter, event);
}

void print_edges(const char* label, cudaGraph_t graph) {
  cudaGraphNode_t nodes[8], from[8], to[8];
  cudaGraphEdgeData edges[8];
  size_t node_count = 8, count = 8;
  cudaGraphGetNodes(graph, nodes, &node_count);
  cudaGraphGetEdges(graph, from, to, edges, &count);
  std::printf("%s:", label);
  for (size_t tail = 0; tail < node_count; ++tail) {
    for (size_t head = 0; head < node_count; ++head) {
      for (size_t i = 0; i < count; ++i) {
        if (from[i] == nodes[tail] && to[i] == nodes[head])
          std::printf(" %zu>%zu (port %d, type %d)", tail, head, edges[i].from_port, edges[i].type);
      }
    }
  }
  std::printf("\n");
}

void run(cudaGraph_t graph) {
  cudaGraphExec_t executable;
  if (const cudaError_t error = cudaGraphInstantiate(&executable, graph, 0)) return show("instantiating", error);
  cudaMemsetAsync(data, 0, 2 * sizeof(int), first);
  cudaGraphLaunch(executable, first);
  cudaStreamSynchronize(first);
  print("  gives", data, 2);
}

template <class Queue>
cudaGraph_t captured(const char* label, Queue queue) {
  cudaGraph_t graph;
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  queue();
  if (const cudaError_t error = cudaStreamEndCapture(first, &graph)) {
    show(label, error);
    return nullptr;
  }
  print_edges(label, graph);
  run(graph);
  return graph;
}

void captures() {
  cudaGraph_t chain = captured("a chain", [] {
    for (const int digit : {1, 2, 3}) launch(first, digit, early());
    launch(first, 4);
  });
  captured("after a fill", [] {
    cudaMemsetAsync(data, 0, sizeof(int), first);
    launch(first, 1, early());
  });
  captured("after two kernels", [] {
    join(second, first);
    launch(first, 1);
    launch(second, 2, {}, data + 1);
    join(first, second);
    launch(first, 3, early());
  });
  captured("after a kernel and a fill", [] {
    join(second, first);
    launch(first, 1);
    cudaMemsetAsync(data + 1, 0, sizeof(int), second);
    join(first, second);
    launch(first, 3, early());
  });
  const auto through_event = [](const char* label, cudaEvent_t event, cudaLaunchAttribute attribute, int* number) {
    captured(label, [&] {
      launch(first, 1, attribute);
      cudaStreamWaitEvent(second, event);
      cudaStreamCaptureStatus status;
      const cudaGraphNode_t* nodes;
      size_t count;
      SHOW(cudaStreamGetCaptureInfo(second, &status, nullptr, nullptr, &nodes, nullptr, &count));
      launch(second, 2, {}, number);
      join(first, second);
    });
  };
  cudaEvent_t event = new_event();
  through_event("a programmatic event", event, on_trigger(event), data);
  through_event("one that blocks trigger as they start", event, on_trigger(event, 1), data);
  through_event("a launch completion event", event, on_start(event), data + 1);
  captured("a fill after a programmatic event", [&] {
    launch(first, 1, on_trigger(event));
    cudaStreamWaitEvent(second, event);
    SHOW(cudaMemsetAsync(data + 1, 0, sizeof(int), second));
    join(first, second);
  });

  cudaGraph_t clone;
  cudaGraphClone(&clone, chain);
  print_edges("a clone", clone);
  cudaGraphNode_t nodes[4], from[4], to[4];
  size_t count = 4;
  cudaGraphGetNodes(chain, nodes, &count);
  SHOW(cudaGraphGetEdges(chain, nullptr, nullptr, nullptr, &count));
  SHOW(cudaGraphGetEdges(chain, from, to, nullptr, &count));
  count = 4;
  SHOW(cudaGraphNodeGetDependencies(nodes[1], from, nullptr, &count));
  count = 4;
  SHOW(cudaGraphNodeGetDependentNodes(nodes[2], from, nullptr, &count));
}

void edges_by_hand() {
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  cudaGraphNode_t nodes[3];
  for (int digit = 1; digit <= 2; ++digit) {
    void* arguments[] = {&data, &digit};
    const cudaKernelNodeParams kernel = {reinterpret_cast<void*>(append_digit), 1, 1, 0, arguments, nullptr};
    cudaGraphAddKernelNode(&nodes[digit - 1], graph, nullptr, 0, &kernel);
  }
  cudaGraphAddEmptyNode(&nodes[2], graph, nullptr, 0);
  for (const auto& [from, to] : {std::pair(0, 1), std::pair(0, 2), std::pair(2, 1)}) {
    for (unsigned char type = 0; type < 3; ++type) {
      std::printf("%d>%d, type %d, by port:", from, to, type);
      for (unsigned char port = 0; port < 4; ++port) {
        const cudaGraphEdgeData edge = {port, 0, type};
        const cudaError_t error = cudaGraphAddDependencies(graph, &nodes[from], &nodes[to], &edge, 1);
        std::printf(" %s", cudaGetErrorName(error));
        if (error == cudaSuccess) cudaGraphRemoveDependencies(graph, &nodes[from], &nodes[to], &edge, 1);
      }
      std::printf("\n");
    }
  }
  const cudaGraphEdgeData to_a_port = {0, 1, 0};
  const cudaGraphEdgeData edge = {cudaGraphKernelNodePortProgrammatic, 0, cudaGraphDependencyTypeProgrammatic};
  SHOW(cudaGraphAddDependencies(graph, &nodes[0], &nodes[1], &to_a_port, 1));
  SHOW(cudaGraphAddDependencies(graph, &nodes[0], &nodes[1], &edge, 1));
  run(graph);
  SHOW(cudaGraphAddDependencies(graph, &nodes[0], &nodes[1], nullptr, 1));
  print_edges("by hand", graph);
  SHOW(cudaGraphRemoveDependencies(graph, &nodes[0], &nodes[1], nullptr, 1));
  print_edges("after the removal", graph);
}

void events_in_streams() {
  cudaEvent_t event = new_event(), timed = new_event(cudaEventDefault);
  cudaMemsetAsync(data, 0, 2 * sizeof(int), first);
  SHOW(launch(first, 1, on_trigger(event)));
  cudaStreamWaitEvent(second, event);
  launch(second, 2);
  SHOW(cudaEventSynchronize(event));
  cudaDeviceSynchronize();
  SHOW(launch(first, 3, on_start(event)));
  cudaStreamWaitEvent(second, event);
  launch(second, 4, {}, data + 1);
  cudaDeviceSynchronize();
  SHOW(cudaEventQuery(event));
  print("in streams", data, 2);
  SHOW(launch(first, 1, on_trigger(timed)));
  SHOW(launch(first, 1, on_start(timed)));
  SHOW(launch(first, 1, on_trigger(nullptr)));
  SHOW(launch(first, 1, on_trigger(event, 0, cudaEventRecordExternal)));
  cudaDeviceSynchronize();
}

}  // namespace

int main() {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaMalloc(&data, 2 * sizeof(int));
  captures();
  edges_by_hand();
  events_in_streams();
}
