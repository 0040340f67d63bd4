// When memory from pools and graphs begins and ends, and what copies from pageable memory and timings leave unordered.
#include <cstdlib>

bool fixed;
cudaStream_t first, second;
constexpr size_t kLarge = size_t{1} << 30;

// A finding is kept once per pair of lines, so each scene accesses memory through a lambda of its own.
template <class Body>
__global__ void run(Body body, int* cell) {
  body(*cell);
}
#define WRITE(stream, cell) run<<<1, 1, 0, stream>>>([] __device__(int& target) { target = 2; }, cell)
#define READ(stream, cell) run<<<2, 32, 0, stream>>>([] __device__(int& source) { if (source == 9) __trap(); }, cell)

void order_second_after_first() {
  cudaEvent_t event;
  cudaEventCreate(&event);
  cudaEventRecord(event, first);
  cudaStreamWaitEvent(second, event);
}

int* pooled(size_t bytes) {
  int* data;
  cudaMallocAsync(&data, bytes, first);
  return data;
}

void a_free_overtakes_readers() {
  int* data = pooled(4);
  cudaMemsetAsync(data, 0, 4, first);
  cudaStreamSynchronize(first);
  READ(first, data);  // fault: use-after-free
  if (fixed) cudaStreamSynchronize(first);
  cudaFree(data);
}

void a_free_overtakes_a_fill() {
  int* data = pooled(64);
  cudaMemsetAsync(data + 3, 0, 1, first);  // fault: use-after-free
  fixed ? cudaFreeAsync(data, first) : cudaFree(data);
}

void a_free_orders_nothing_else() {
  int* managed;
  cudaMallocManaged(&managed, 4);
  int* unused = pooled(4);
  WRITE(first, managed);
  cudaFree(unused);
  if (fixed) cudaStreamSynchronize(first);
  *managed = 1;  // fault: race
}

void all_of_a_large_allocation_is_ordered() {
  int* data = pooled(kLarge);
  int* last = data + kLarge / sizeof(int) - 1;
  WRITE(first, data);
  if (fixed) order_second_after_first();
  WRITE(second, last);                      // fault: race
  cudaMemsetAsync(last - 9, 0, 4, second);  // fault: race
}

void a_free_follows_its_allocation() {
  int* data = pooled(1 << 20);
  if (fixed) order_second_after_first();
  cudaFreeAsync(data, second);  // fault: race
}

// This is always legal. Shadow memory for all of these would be more than any machine has.
void many_allocations() {
  int* last = nullptr;
  for (int i = 0; i < 40000; ++i) last = pooled(1 << 20);
  WRITE(first, last);
}

void a_copy_from_pageable_memory_ends_in_its_stream() {
  int *device, *earlier, value = 1;
  cudaMalloc(&device, 4);
  cudaMallocManaged(&earlier, 4);
  WRITE(nullptr, earlier);
  cudaMemcpy(device, &value, 4, cudaMemcpyHostToDevice);
  *earlier = 1;  // the copy has waited for the work before it
  if (fixed) cudaStreamSynchronize(nullptr);
  READ(first, device);  // fault: race
}

__constant__ int scale;

void so_does_a_copy_to_a_symbol() {
  int *address, value = 1;
  cudaGetSymbolAddress(reinterpret_cast<void**>(&address), scale);
  cudaMemcpyToSymbolAsync(scale, &value, 4, 0, cudaMemcpyHostToDevice, first);
  cudaStreamSynchronize(first);
  fixed ? cudaMemcpyToSymbolAsync(scale, &value, 4, 0, cudaMemcpyHostToDevice, first) : cudaMemcpyToSymbol(scale, &value, 4);
  READ(first, address);  // fault: race
}

void a_timing_orders_nothing() {
  int* managed;
  float milliseconds;
  cudaEvent_t event;
  cudaMallocManaged(&managed, 4);
  cudaEventCreate(&event);
  WRITE(first, managed);
  cudaEventRecord(event, first);
  if (fixed) cudaEventSynchronize(event);
  cudaEventElapsedTime(&milliseconds, event, event);  // fault: api-error
  while (cudaEventElapsedTime(&milliseconds, event, event) == cudaErrorNotReady) {
  }
  *managed = 1;  // fault: race
}

void a_graph_keeps_its_addresses() {
  int* data;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaMalloc(&data, 4);
  const auto capture = [&] {
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    cudaMemsetAsync(data, 0, 4, first);  // fault: use-after-free
    cudaStreamEndCapture(first, &graph);
    cudaGraphInstantiate(&executable, graph);
  };
  capture();
  cudaFree(data);
  cudaMalloc(&data, 8);
  if (fixed) capture();
  cudaGraphLaunch(executable, first);  // fault: use-after-free
}

int main(int argc, char**) {
  fixed = argc > 1;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  for (void (*scene)() : {a_free_overtakes_readers, a_free_overtakes_a_fill, a_free_orders_nothing_else,
                          all_of_a_large_allocation_is_ordered, a_copy_from_pageable_memory_ends_in_its_stream,
                          so_does_a_copy_to_a_symbol, a_timing_orders_nothing, a_graph_keeps_its_addresses,
                          a_free_follows_its_allocation, many_allocations}) {
    scene();
    cudaDeviceSynchronize();
  }
}
