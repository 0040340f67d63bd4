// The copies of a batch are unordered, and read their sources when their srcAccessOrder says.
#include <atomic>
#include <numeric>
#include <thread>
#include <vector>

#include "support.cuh"

namespace {

constexpr int kCount = 16;
constexpr std::size_t kBytes = kCount * sizeof(int);
constexpr auto kInOrder = cudaMemcpySrcAccessOrderStream, kAtOnce = cudaMemcpySrcAccessOrderDuringApiCall,
               kAnyTime = cudaMemcpySrcAccessOrderAny;
cudaStream_t stream;

// Macros, so that each batch is reported at the line of its scene.
#define COPY_ALL(to, from, count, order) \
  cudaMemcpyBatchAsync(to, from, std::vector<size_t>(count, kBytes).data(), count, {.srcAccessOrder = order}, stream)
#define COPY(to, from, order) COPY_ALL(std::vector<int*>{to}.data(), std::vector<const int*>{from}.data(), 1, order)

__global__ void produce(int* data) { data[threadIdx.x] = 1; }

void one_destination(bool fixed) {
  int* out = zeros<int>(2 * kCount);
  int* to[] = {out, out + (fixed ? kCount : kCount - 1)};
  const int* from[] = {zeros<int>(kCount), zeros<int>(kCount)};
  COPY_ALL(to, from, 2, kInOrder);  // error: race, says: copies of one batch run in no particular order
}

void a_chain(bool fixed) {
  int *first = zeros<int>(kCount), *second = zeros<int>(kCount);
  int* to[] = {second, zeros<int>(kCount)};
  const int* from[] = {first, second};
  COPY_ALL(to, from, fixed ? 1 : 2, kInOrder);  // error: race, says: into a later batch
  if (fixed) COPY_ALL(to + 1, from + 1, 1, kInOrder);
}

void out_of_order(bool fixed) {
  int *early = zeros<int>(kCount), *late = zeros<int>(kCount), *out = zeros<int>(kCount);
  produce<<<1, kCount, 0, stream>>>(early);
  produce<<<1, kCount, 0, stream>>>(late);
  COPY(out, early, fixed ? kInOrder : kAtOnce);  // error: race, says: reads its source at once
  COPY(out, late, fixed ? kInOrder : kAnyTime);  // error: race, says: before earlier work in its stream has ended
}

void pinned_source(bool fixed) {
  int *source = nullptr, *out = zeros<int>(kCount);
  cudaMallocHost(&source, kBytes);
  std::iota(source, source + kCount, 0);
  COPY(out, source, fixed ? kAtOnce : kInOrder);
  source[3] = 0;  // error: race, says: has not waited for it
}

void rewritten_source(bool fixed) {
  std::vector<int> staging(kCount);
  int* out = zeros<int>(2 * kCount);
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < kCount; ++i) staging[i] = round + i;  // error: race, says: cudaMemcpySrcAccessOrderDuringApiCall
    COPY(out + round * kCount, staging.data(), fixed ? kAtOnce : kInOrder);
  }
  cudaStreamSynchronize(stream);
}

void upload_local(int* out, bool fixed) {
  const int values[kCount] = {fixed};
  COPY(out, values, fixed ? kAtOnce : kInOrder);  // error: use-after-free, says: gone out of scope
}

void local_source(bool fixed) {
  upload_local(zeros<int>(kCount), fixed);
  cudaStreamSynchronize(stream);
}

void short_destination(bool fixed) {
  int *source = zeros<int>(kCount), *out = zeros<int>(fixed ? kCount : kCount - 1);
  COPY(out, source, kInOrder);  // error: out-of-bounds
}

// Only the rows of a box are its source.
void gaps_between_rows(bool fixed) {
  int rows[2][4] = {};
  cudaMemcpy3DBatchOp box = {.extent = {2 * sizeof(int), 2, 1}, .srcAccessOrder = kInOrder};
  box.src = {cudaMemcpyOperandTypePointer, {{rows, sizeof rows[0]}}};
  box.dst = {cudaMemcpyOperandTypePointer, {{zeros<int>(4)}}};
  cudaMemcpy3DBatchAsync(1, &box, 0, stream);
  rows[0][fixed ? 2 : 1] = 1;  // error: race, says: cudaMemcpy3DBatchAsync
  cudaStreamSynchronize(stream);
}

// The stream's own callbacks are ordered against the copy, however late they run.
void source_of_callbacks(bool /*fixed*/) {
  static std::atomic<bool> is_queued = false;
  int *source = new int[kCount], *out = zeros<int>(kCount), first = 0;
  const auto fill = [](void* values) {
    while (!is_queued) std::this_thread::yield();
    std::iota(static_cast<int*>(values), static_cast<int*>(values) + kCount, 7);
  };
  cudaLaunchHostFunc(stream, fill, source);
  COPY(out, source, kInOrder);
  cudaLaunchHostFunc(stream, [](void* values) { delete[] static_cast<int*>(values); }, source);
  is_queued = true;
  cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost);
  if (first != 7) std::abort();
}

}  // namespace

int main(int argc, char**) {
  cudaStreamCreate(&stream);
  for (void (*scene)(bool) : {one_destination, a_chain, out_of_order, pinned_source, rewritten_source,
                              local_source, short_destination, gaps_between_rows, source_of_callbacks}) {
    scene(argc > 1);
    cudaDeviceSynchronize();
  }
}
