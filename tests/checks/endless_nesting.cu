// A graph's loop, or a chain of tail launches, that goes on until the host sets a flag.
//
//   endless_nesting loop|chain released|abandoned
#include <cstdio>
#include <string>

#include "support.cuh"

__global__ void look(const volatile int* flag, cudaGraphConditionalHandle again) {
  cudaGraphSetConditional(again, *flag == 0);
}

__global__ void look_again(const volatile int* flag) {
  if (*flag == 0) look_again<<<1, 1, 0, cudaStreamTailLaunch>>>(flag);
}

void launch_loop(const int* flag, cudaStream_t stream) {
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t executable;
  cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
  cudaGraphCreate(&graph, 0);
  cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault);
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop);
  cudaStreamBeginCaptureToGraph(stream, loop.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                cudaStreamCaptureModeGlobal);
  look<<<1, 1, 0, stream>>>(flag, loop.conditional.handle);
  cudaStreamEndCapture(stream, nullptr);
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, stream);
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
}

int main(int, char** argv) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  int* flag = managed<int>(1);
  if (std::string(argv[1]) == "loop") {
    launch_loop(flag, stream);
  } else {
    look_again<<<1, 1, 0, stream>>>(flag);
  }
  std::puts(cudaGetErrorName(cudaStreamQuery(stream)));
  if (std::string(argv[2]) == "released") *static_cast<volatile int*>(flag) = 1;
  std::puts(cudaGetErrorName(cudaStreamSynchronize(stream)));
}
