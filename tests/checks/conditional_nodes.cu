// A conditional node's bodies are checked like any graph, and its condition like any memory.
#include "support.cuh"

namespace {

cudaStream_t stream;

__global__ void stop(cudaGraphConditionalHandle handle, bool by_one_thread) {
  if (!by_one_thread || threadIdx.x == 0) cudaGraphSetConditional(handle, 0);  // error: race, says: let one thread set it
}
__global__ void enable(cudaGraphConditionalHandle handle, bool does) {
  if (does) cudaGraphSetConditional(handle, 1);
}
__global__ void produce(int* data) { *data = 1; }
__global__ void consume(const int* data, int* out) { *out = *data; }  // error: race, says: add an edge
__global__ void step(int* passes, int* slots, int count, cudaGraphConditionalHandle again) {
  slots[*passes] = 1;  // error: out-of-bounds, says: replay 1 of a graph
  cudaGraphSetConditional(again, ++*passes < count);
}

struct Scene {
  explicit Scene(unsigned flags = cudaGraphCondAssignDefault) {
    cudaGraphCreate(&graph, 0);
    cudaGraphConditionalHandleCreate(&handle, graph, 1, flags);
    conditional.conditional = {handle, cudaGraphCondTypeIf, 1};
  }
  ~Scene() {
    cudaGraphExec_t executable;
    cudaGraphInstantiate(&executable, graph, 0);
    cudaGraphLaunch(executable, stream);
    cudaStreamSynchronize(stream);
  }

  cudaGraph_t add_body(cudaGraphConditionalNodeType type) {
    conditional.conditional.type = type;
    cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &conditional);
    return conditional.conditional.phGraph_out[0];
  }

  cudaGraph_t graph;
  cudaGraphConditionalHandle handle;
  cudaGraphNodeParams conditional = {cudaGraphNodeTypeConditional};
  cudaGraphNode_t node;
};

template <class... Parameters, class... Arguments>
cudaGraphNode_t add_kernel(cudaGraph_t graph, cudaGraphNode_t after, unsigned threads, void (*kernel)(Parameters...),
                           Arguments... arguments) {
  void* addresses[] = {&arguments...};
  const cudaKernelNodeParams launch = {reinterpret_cast<void*>(kernel), 1, threads, 0, addresses, nullptr};
  cudaGraphNode_t node;
  cudaGraphAddKernelNode(&node, graph, &after, after != nullptr ? 1 : 0, &launch);
  return node;
}

void many_setters(bool fixed) {
  Scene scene;
  add_kernel(scene.add_body(cudaGraphCondTypeWhile), nullptr, 64, stop, scene.handle, fixed);
}

void setter_without_an_edge(bool fixed) {
  Scene scene;
  const cudaGraphNode_t setter = add_kernel(scene.graph, nullptr, 1, enable, scene.handle, true);
  cudaGraphAddNode(&scene.node, scene.graph, &setter, nullptr, fixed ? 1 : 0,  // error: race, says: node depend on that
                   &scene.conditional);
}

void never_set(bool fixed) {
  Scene scene(0);
  const cudaGraphNode_t setter = add_kernel(scene.graph, nullptr, 1, enable, scene.handle, fixed);
  cudaGraphAddNode(&scene.node, scene.graph, &setter, nullptr, 1,  // error: uninitialized-read, says: AssignDefault
                   &scene.conditional);
}

void body_without_an_edge(bool fixed) {
  Scene scene;
  int* data = zeros<int>(2);
  const cudaGraph_t body = scene.add_body(cudaGraphCondTypeIf);
  const cudaGraphNode_t producer = add_kernel(body, nullptr, 1, produce, data);
  add_kernel(body, fixed ? producer : nullptr, 1, consume, data, data + 1);
}

// Each pass follows the last, and what depends on the node follows them all.
void one_pass_too_many(bool fixed) {
  Scene scene;
  int* passes = zeros<int>(1);
  add_kernel(scene.add_body(cudaGraphCondTypeWhile), nullptr, 1, step, passes, zeros<int>(8), fixed ? 8 : 9,
             scene.handle);
  add_kernel(scene.graph, scene.node, 1, produce, passes);
}

}  // namespace

int main(int argc, char**) {
  cudaStreamCreate(&stream);
  for (void (*scene)(bool) : {many_setters, setter_without_an_edge, never_set, body_without_an_edge, one_pass_too_many})
    scene(argc > 1);
}
