// What a range of managed memory answers after advice and prefetches.
#include "show.h"

constexpr size_t kPage = 4096;
char* memory;

void describe(const char* label, size_t first, size_t bytes) {
  printf("%s:", label);
  for (int attribute = cudaMemRangeAttributeReadMostly; attribute <= cudaMemRangeAttributeLastPrefetchLocationId;
       ++attribute) {
    int values[3] = {9, 9, 9};
    const int count = attribute == cudaMemRangeAttributeAccessedBy ? 3 : 1;
    cudaMemRangeGetAttribute(values, 4 * count, cudaMemRangeAttribute(attribute), memory + first, bytes);
    // An id means something only for a device.
    const bool is_id = attribute == cudaMemRangeAttributePreferredLocationId ||
                       attribute == cudaMemRangeAttributeLastPrefetchLocationId;
    for (int i = 0; i < count; ++i) printf(" %d", is_id && values[i] != 0 ? -9 : values[i]);
  }
  printf("\n");
}

int main() {
  const cudaMemLocation device = {cudaMemLocationTypeDevice, 0}, host = {cudaMemLocationTypeHost, 0};
  cudaMallocManaged(&memory, 8 * kPage);
  describe("fresh", 0, 8 * kPage);
  cudaMemAdvise(memory + 10, kPage, cudaMemAdviseSetReadMostly, device);
  cudaMemAdvise(memory + 2 * kPage, kPage, cudaMemAdviseSetReadMostly, device);
  cudaMemAdvise(memory, 4 * kPage, cudaMemAdviseSetPreferredLocation, device);
  cudaMemAdvise(memory + 4 * kPage, 4 * kPage, cudaMemAdviseSetPreferredLocation, host);
  cudaMemAdvise(memory, 8 * kPage, cudaMemAdviseSetAccessedBy, device);
  cudaMemAdvise(memory, 3 * kPage, cudaMemAdviseSetAccessedBy, host);
  cudaMemPrefetchAsync(memory, 8 * kPage, device, 0);
  cudaMemPrefetchAsync(memory + 6 * kPage, 2 * kPage, host, 0);
  describe("the first three pages", 0, 3 * kPage);
  describe("the last two", 6 * kPage, 2 * kPage);
  describe("all", 0, 8 * kPage);
  cudaMemAdvise(memory + kPage, 1, cudaMemAdviseUnsetReadMostly, device);
  cudaMemAdvise(memory + kPage, 1, cudaMemAdviseUnsetPreferredLocation, device);
  cudaMemAdvise(memory + kPage, 1, cudaMemAdviseUnsetAccessedBy, device);
  describe("with a hole", 0, 3 * kPage);
  describe("after the hole", 2 * kPage, 5);

  int mostly = 9, location = 9;
  void* answers[] = {&mostly, &location};
  size_t sizes[] = {4, 4};
  cudaMemRangeAttribute asked[] = {cudaMemRangeAttributeReadMostly, cudaMemRangeAttributePreferredLocation};
  SHOW(cudaMemRangeGetAttributes(answers, sizes, asked, 2, memory, kPage));
  printf("both: %d %d\n", mostly, location);
  SHOW(cudaMemRangeGetAttribute(&mostly, 2, cudaMemRangeAttributeReadMostly, memory, kPage));
  SHOW(cudaMemRangeGetAttribute(&mostly, 4, cudaMemRangeAttributeReadMostly, &location, 4));
  SHOW(cudaMemRangeGetAttribute(&mostly, 4, cudaMemRangeAttributeReadMostly, memory, 0));
  cudaDeviceSynchronize();
  cudaFree(memory);
  cudaMallocManaged(&memory, 8 * kPage);
  describe("fresh again", 0, kPage);
}
