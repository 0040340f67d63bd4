// Every finding here is expected, so the process must end with status 0.
#include <cuda_runtime.h>
#include <warpsan/gtest.h>
#include <warpsan/pool.h>

void start_storing(int* word);

namespace {

TEST(Streams, NeedAWaitBeforeTheHostWrites) {
  int* word = nullptr;
  cudaMallocManaged(&word, sizeof(int));
  WARPSAN_EXPECT_CLEAN(start_storing(word); cudaDeviceSynchronize(); *word = 2);
  WARPSAN_EXPECT_FINDING("race", start_storing(word); *word = 2; cudaDeviceSynchronize());
}

TEST(Pool, LendsOnlyTheBlocksThatAreAcquired) {
  int* pool = nullptr;
  cudaMalloc(&pool, 1024);
  WARPSAN_POOL_RELEASE(pool, 1024);
  WARPSAN_POOL_ACQUIRE(pool, 16);
  WARPSAN_EXPECT_CLEAN(start_storing(pool + 3); cudaDeviceSynchronize());
  WARPSAN_POOL_RELEASE(pool, 16);
  WARPSAN_EXPECT_FINDING("out-of-bounds", start_storing(pool + 3); cudaDeviceSynchronize());
}

}  // namespace
