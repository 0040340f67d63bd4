// Programmatic and launch completion dependencies, as events and as a graph's edges, order none of a kernel's accesses.
#include "support.cuh"

namespace {

constexpr int kThreads = 64;
cudaStream_t first, second;

__global__ void produce(int* data) {
  data[threadIdx.x] = 1;
  __threadfence();
  cudaTriggerProgrammaticLaunchCompletion();
}

__global__ void after_an_event(const int* data, int* out, bool waits) {
  if (waits) cudaGridDependencySynchronize();
  out[threadIdx.x] = data[threadIdx.x];  // error: race, says: has not yet called cudaGridDependencySynchronize
}

__global__ void after_an_edge(const int* earlier, const int* data, int* out, bool waits) {
  const int weight = earlier[threadIdx.x];
  if (waits) cudaGridDependencySynchronize();
  out[threadIdx.x] = weight * data[threadIdx.x];  // error: race, says: an ordinary event or edge
}

__global__ void after_a_start(const int* data, int* out) {
  cudaGridDependencySynchronize();
  out[threadIdx.x] = data[threadIdx.x];  // error: race, says: is triggered while it still runs
}

__global__ void after_a_start_in_a_graph(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // error: race, says: is triggered while it still runs
}

__global__ void in_the_middle(const int* data, int* out) {
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
  out[threadIdx.x] = data[threadIdx.x];
}

// Before its wait it follows neither of the two kernels before it, though the second of them waits at once.
__global__ void third_of_a_chain(const int* firsts, int* out, bool waits) {
  if (waits) cudaGridDependencySynchronize();
  const int value = firsts[threadIdx.x];  // error: race, says: while kernel 'produce' is still running
  cudaGridDependencySynchronize();
  out[threadIdx.x] += value;
}

__global__ void third_in_a_graph(const int* firsts, int* out, bool waits) {
  if (waits) cudaGridDependencySynchronize();
  const int value = firsts[threadIdx.x];  // error: race, says: while kernel 'produce' is still running
  cudaGridDependencySynchronize();
  out[threadIdx.x] += value;
}

__global__ void wait_for_flag(volatile int* flag) {
  while (*flag == 0) {
  }
}
__global__ void set_flag(volatile int* flag) { *flag = 1; }

template <class... Parameters, class... Arguments>
void launch(cudaStream_t stream, cudaLaunchAttribute attribute, void (*kernel)(Parameters...), Arguments... arguments) {
  const cudaLaunchConfig_t config{1, kThreads, 0, stream, &attribute, 1};
  cudaLaunchKernelEx(&config, kernel, arguments...);
}

constexpr cudaLaunchAttribute kEarly = {cudaLaunchAttributeProgrammaticStreamSerialization,
                                        {.programmaticStreamSerializationAllowed = 1}};

struct Event {
  Event() { cudaEventCreateWithFlags(&handle, cudaEventDisableTiming); }
  cudaLaunchAttribute on_trigger() const {
    return {cudaLaunchAttributeProgrammaticEvent, {.programmaticEvent = {handle}}};
  }
  cudaLaunchAttribute on_start() const {
    return {cudaLaunchAttributeLaunchCompletionEvent, {.launchCompletionEvent = {handle}}};
  }
  cudaEvent_t handle;
};

template <class Queue>
void in_a_graph(Queue queue) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  queue();
  cudaStreamEndCapture(first, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  for (int i = 0; i < 2; ++i) cudaGraphLaunch(executable, first);
}

void programmatic_event(int* data, int* out, bool fixed) {
  const Event event;
  launch(first, event.on_trigger(), produce, data);
  cudaStreamWaitEvent(second, event.handle);
  launch(second, {}, after_an_event, data, out, fixed);
}

void host_after_a_trigger(int* /*data*/, int* /*out*/, bool fixed) {
  const Event event;
  int* data = managed<int>(kThreads);
  launch(first, event.on_trigger(), produce, data);
  if (fixed) cudaEventRecord(event.handle, first);
  cudaEventSynchronize(event.handle);
  data[0] = 2;  // error: race, says: is triggered while it still runs
}

void launch_completion_event(int* data, int* out, bool fixed) {
  const Event event;
  launch(first, fixed ? event.on_trigger() : event.on_start(), produce, data);
  cudaStreamWaitEvent(second, event.handle);
  launch(second, {}, after_a_start, data, out);
}

// The second kernel starts while the first still runs, and follows the work before that.
void overlapping_kernels(int* data, int* out, bool /*fixed*/) {
  const Event event;
  int* flag = zeros<int>(1);
  launch(first, {}, produce, data);
  launch(first, event.on_start(), wait_for_flag, flag);
  cudaStreamWaitEvent(second, event.handle);
  launch(second, {}, in_the_middle, data, out);
  set_flag<<<1, 1, 0, second>>>(flag);
}

void captured_launch(int* data, int* out, bool fixed) {
  int* earlier = zeros<int>(kThreads);
  in_a_graph([&] {
    launch(first, {}, produce, earlier);
    launch(first, {}, produce, data);
    launch(first, kEarly, after_an_edge, earlier, data, out, fixed);
    launch(first, {}, produce, data);
  });
}

void captured_event(int* data, int* out, bool fixed) {
  const Event event, joined;
  in_a_graph([&] {
    launch(first, event.on_start(), produce, data);
    if (fixed) cudaEventRecord(event.handle, first);
    cudaStreamWaitEvent(second, event.handle);
    launch(second, {}, after_a_start_in_a_graph, data, out);
    cudaEventRecord(joined.handle, second);
    cudaStreamWaitEvent(first, joined.handle);
  });
}

void chain(int* data, int* out, bool fixed) {
  launch(first, {}, produce, data);
  launch(first, kEarly, in_the_middle, data, out);
  launch(first, kEarly, third_of_a_chain, data, out, fixed);
}

void captured_chain(int* data, int* out, bool fixed) {
  in_a_graph([&] {
    launch(first, {}, produce, data);
    launch(first, kEarly, in_the_middle, data, out);
    launch(first, kEarly, third_in_a_graph, data, out, fixed);
  });
}

}  // namespace

int main(int argc, char**) {
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  for (const auto scene : {programmatic_event, host_after_a_trigger, launch_completion_event, overlapping_kernels,
                           captured_launch, captured_event, chain, captured_chain}) {
    scene(zeros<int>(kThreads), zeros<int>(kThreads), argc > 1);
    cudaDeviceSynchronize();
  }
}
