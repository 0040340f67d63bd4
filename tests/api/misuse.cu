// Mistakes in the use of the runtime API, each with its repair.
#include <string>

__constant__ int coefficients[4];

__global__ void nothing() {}
__global__ void fetch(cudaTextureObject_t texture, int* out) {
  *out = tex1Dfetch<int>(texture, 0);  // fault: use-after-free
}
__global__ void paint(cudaSurfaceObject_t surface, int x) {
  surf1Dwrite(1, surface, 4 * x);  // fault: out-of-bounds
}
__global__ void touch(int* scratch) {
  *scratch = 1;  // fault: use-after-free
}

void unread_errors(bool fixed) {
  nothing<<<1, 2000>>>();  // fault: api-error
  if (fixed && cudaGetLastError() != cudaErrorInvalidValue) abort();
  cudaSetDevice(50);  // fault: api-error
  if (fixed && cudaSetDevice(50) != cudaErrorInvalidDevice) abort();
  // An error that the program looks at is its own business, and reading it does not reveal those above.
  void* huge;
  if (cudaMalloc(&huge, size_t{1} << 60) == cudaSuccess) abort();
  cudaGetLastError();
}

void copies(bool fixed) {
  int host[8] = {}, *device;
  cudaMalloc(&device, sizeof host);
  cudaMemcpyToSymbol(coefficients, host, 8, fixed ? 8 : 1 << 20);                        // fault: out-of-bounds
  cudaMemset2D(device, 16, 0, 8, fixed ? 2 : 3);                                         // fault: out-of-bounds
  cudaMemcpy(host, device, 4, fixed ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice);  // fault: invalid-pointer
  if (!fixed) cudaFreeHost(device);                                                      // fault: invalid-free
  cudaFreeAsync(device, nullptr);
  if (!fixed) cudaFreeAsync(device, nullptr);  // fault: invalid-free
}

void images(bool fixed) {
  int* out;
  cudaMalloc(&out, 4);
  cudaResourceDesc linear = {cudaResourceTypeLinear};
  linear.res.linear = {nullptr, cudaCreateChannelDesc<int>(), 4};
  cudaMalloc(&linear.res.linear.devPtr, 4);
  cudaMemset(linear.res.linear.devPtr, 0, 4);
  const cudaTextureDesc sampling = {};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &linear, &sampling, nullptr);
  if (!fixed) cudaFree(linear.res.linear.devPtr);
  fetch<<<1, 1>>>(texture, out);

  cudaResourceDesc array = {cudaResourceTypeArray};
  cudaMallocArray(&array.res.array.array, &linear.res.linear.desc, 4, 0, cudaArraySurfaceLoadStore);
  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &array);
  paint<<<1, 1>>>(surface, fixed ? 3 : 4);
}

void graph_memory(bool fixed) {
  int* scratch;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&scratch, 4, cudaStreamPerThread);
  if (fixed) touch<<<1, 1, 0, cudaStreamPerThread>>>(scratch);
  cudaFreeAsync(scratch, cudaStreamPerThread);
  if (!fixed) touch<<<1, 1, 0, cudaStreamPerThread>>>(scratch);
  cudaStreamEndCapture(cudaStreamPerThread, &graph);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, nullptr);
}

// The graphs that free are made while the memory does not exist.
void freed_by_another_graph(bool fixed) {
  int* scratch;
  cudaGraph_t graphs[3];
  cudaGraphExec_t allocating, freeing[2];
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&scratch, 4, cudaStreamPerThread);
  cudaStreamEndCapture(cudaStreamPerThread, graphs);
  cudaGraphInstantiate(&allocating, graphs[0]);
  cudaGraphLaunch(allocating, nullptr);
  cudaFreeAsync(scratch, nullptr);
  cudaDeviceSynchronize();

  cudaGraphNode_t node;
  cudaGraphCreate(graphs + 1, 0);
  cudaGraphAddMemFreeNode(&node, graphs[1], nullptr, 0, scratch);  // fault: invalid-free
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  cudaFreeAsync(scratch, cudaStreamPerThread);  // fault: invalid-free
  cudaStreamEndCapture(cudaStreamPerThread, graphs + 2);
  for (int i = 0; i < 2; ++i) {
    cudaGraphInstantiate(freeing + i, graphs[i + 1]);
    if (fixed) cudaGraphLaunch(allocating, nullptr);
    cudaGraphLaunch(freeing[i], nullptr);
  }
}

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "updating a graph") {
    cudaLaunchAttribute updatable = {cudaLaunchAttributeDeviceUpdatableKernelNode};
    updatable.val.deviceUpdatableKernelNode.deviceUpdatable = 1;
    const cudaLaunchConfig_t config = {1, 1, 0, nullptr, &updatable, 1};
    cudaLaunchKernelEx(&config, nothing);  // lacks: updating a graph
  }
  for (void (*scene)(bool) : {unread_errors, copies, images, graph_memory, freed_by_another_graph})
    scene(mode == "fixed");
}
