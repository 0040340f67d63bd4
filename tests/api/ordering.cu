// What each call orders, and what it does not. Every scene races, unless the program is told to make its one repair.
#include <cstring>
#include <thread>

bool fixed;
cudaStream_t blocking, other, non_blocking;
cudaEvent_t event;
int *device, *pinned, *managed;
volatile int sink;

__global__ void set(int* cell) { *cell = 1; }

// A finding is kept once per pair of lines, so each scene writes through a lambda of its own.
template <class Body>
__global__ void run(Body body, int* cell) {
  body(*cell);
}
#define WRITE(stream, cell) run<<<1, 1, 0, stream>>>([] __device__(int& target) { target = 2; }, cell)

void legacy_stream_skips_non_blocking_ones() {
  set<<<1, 1, 0, fixed ? blocking : non_blocking>>>(device);
  WRITE(nullptr, device);  // fault: race
}

void blocking_streams_meet_only_through_the_legacy_stream() {
  set<<<1, 1, 0, blocking>>>(device);
  if (fixed) cudaEventRecord(event, cudaStreamLegacy);
  WRITE(other, device);  // fault: race
}

void per_thread_stream_is_an_ordinary_blocking_one() {
  set<<<1, 1, 0, cudaStreamPerThread>>>(device);
  WRITE(fixed ? cudaStreamLegacy : blocking, device);  // fault: race
}

void waiting_for_the_legacy_stream_covers_blocking_streams() {
  set<<<1, 1, 0, fixed ? blocking : non_blocking>>>(managed);
  cudaStreamSynchronize(nullptr);
  sink = *managed;  // fault: race
}

void a_query_orders_only_if_its_answer_is_read() {
  set<<<1, 1, 0, blocking>>>(managed);
  cudaStreamQuery(blocking);
  while (fixed && cudaStreamQuery(blocking) != cudaSuccess) {
  }
  sink = *managed;  // fault: race
}

void destroying_a_stream_does_not_wait() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  set<<<1, 1, 0, stream>>>(managed);
  cudaStreamDestroy(stream);
  if (fixed) cudaDeviceSynchronize();
  sink = *managed;  // fault: race
}

void a_copy_within_the_device_does_not_block() {
  set<<<1, 1>>>(managed);
  cudaMemcpy(fixed ? pinned : device + 1, device, sizeof(int), cudaMemcpyDefault);
  sink = *managed;  // fault: race
}

void a_fill_of_device_memory_does_not_block() {
  cudaMemset(device, 0, sizeof(int));
  if (fixed) cudaStreamSynchronize(nullptr);
  WRITE(non_blocking, device);  // fault: race
}

void an_asynchronous_copy_blocks_only_for_a_pageable_destination() {
  int pageable;
  set<<<1, 1, 0, blocking>>>(managed);
  cudaMemcpyAsync(fixed ? &pageable : pinned, device, sizeof(int), cudaMemcpyDeviceToHost, blocking);
  sink = *managed;  // fault: race
}

void a_callback_runs_in_its_stream() {
  set<<<1, 1, 0, blocking>>>(managed);
  cudaLaunchHostFunc(fixed ? blocking : other, [](void*) { *managed = 3; }, nullptr);  // fault: race
}

void another_threads_wait_is_not_ours() {
  std::thread([] { set<<<1, 1, 0, non_blocking>>>(managed); }).join();
  if (fixed) cudaDeviceSynchronize();
  sink = *managed;  // fault: race
}

void only_edges_order_a_graph() {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal);
  if (!fixed) cudaEventRecord(event, blocking);
  set<<<1, 1, 0, blocking>>>(device);
  if (fixed) cudaEventRecord(event, blocking);
  cudaStreamWaitEvent(other, event);
  WRITE(other, device);  // fault: race
  cudaEventRecord(event, other);
  cudaStreamWaitEvent(blocking, event);
  cudaStreamEndCapture(blocking, &graph);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, non_blocking);
  cudaGraphLaunch(executable, other);
}

void each_device_has_its_own_default_stream() {
  set<<<1, 1>>>(managed);
  cudaEventRecord(event);
  cudaSetDevice(1);
  if (fixed) cudaStreamWaitEvent(nullptr, event);
  WRITE(nullptr, managed);  // fault: race
  cudaDeviceSynchronize();
  cudaSetDevice(0);
}

void a_synchronous_peer_copy_follows_both_devices() {
  int* remote;
  cudaSetDevice(1);
  cudaMalloc(&remote, sizeof(int));
  WRITE(nullptr, remote);  // fault: race
  cudaSetDevice(0);
  if (fixed) cudaMemcpyPeer(device, 0, remote, 1, sizeof(int));
  if (!fixed) cudaMemcpyPeerAsync(device, 0, remote, 1, sizeof(int));
}

int main(int argc, char** argv) {
  fixed = argc > 1 && strcmp(argv[1], "fixed") == 0;
  cudaStreamCreate(&blocking);
  cudaStreamCreate(&other);
  cudaStreamCreateWithFlags(&non_blocking, cudaStreamNonBlocking);
  cudaEventCreate(&event);
  cudaMalloc(&device, 2 * sizeof(int));
  cudaMallocHost(&pinned, sizeof(int));
  cudaMallocManaged(&managed, sizeof(int));
  for (void (*scene)() :
       {legacy_stream_skips_non_blocking_ones, blocking_streams_meet_only_through_the_legacy_stream,
        per_thread_stream_is_an_ordinary_blocking_one, waiting_for_the_legacy_stream_covers_blocking_streams,
        a_query_orders_only_if_its_answer_is_read, destroying_a_stream_does_not_wait,
        a_copy_within_the_device_does_not_block, a_fill_of_device_memory_does_not_block,
        an_asynchronous_copy_blocks_only_for_a_pageable_destination, a_callback_runs_in_its_stream,
        another_threads_wait_is_not_ours, only_edges_order_a_graph, each_device_has_its_own_default_stream,
        a_synchronous_peer_copy_follows_both_devices}) {
    scene();
    cudaDeviceSynchronize();
  }
}
