// expect: use-after-free
// why: a captured graph keeps the workspace's address by value. A later, larger call frees and replaces the workspace, and the replay then writes to the freed one.
// says: graph
#include <cstdio>
#include <vector>

struct Workspace {
  int* data = nullptr;
  int size = 0;
  std::vector<int*> retired;
  int* at_least(int n) {
    if (n > size) {
      cudaFree(data);
      cudaMalloc(&data, n * sizeof(int));
      size = n;
    }
    return data;
  }
} workspace;

__global__ void partials(int* scratch) { scratch[threadIdx.x] = threadIdx.x; }  // <- here
__global__ void combine(const int* scratch, int* total) { atomicAdd(total, scratch[threadIdx.x]); }  // also: use-after-free

void step(int n, int* total, cudaStream_t stream) {
  int* scratch = workspace.at_least(n);
  partials<<<1, n, 0, stream>>>(scratch);
  combine<<<1, n, 0, stream>>>(scratch, total);
}

int main() {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t decode;
  int *total, result;
  cudaStreamCreate(&stream);
  cudaMalloc(&total, sizeof(int));
  cudaMemsetAsync(total, 0, sizeof(int), stream);
  step(32, total, stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  step(32, total, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&decode, graph, 0);
  cudaGraphLaunch(decode, stream);
  step(256, total, stream);
  cudaGraphLaunch(decode, stream);
  cudaStreamSynchronize(stream);
  cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("%d\n", result);
  cudaGraphExecDestroy(decode);
  cudaGraphDestroy(graph);
  for (int* old : workspace.retired) cudaFree(old);
  cudaFree(workspace.data);
  cudaFree(total);
  cudaStreamDestroy(stream);
  return 0;
}
