// TempStorage that a block's or a warp's collective uses again, with and without the barrier that CUB asks for.
#include <cub/block/block_shuffle.cuh>

#include "cub_support.h"

namespace {

constexpr int kThreads = 64;
// Unless a logical warp's size is a power of two, its collectives go through shared memory.
constexpr int kOddLanes = 24;

enum class Between { nothing, warp_barrier, block_barrier };

struct Items {
  int in[2], out[2];
};

#define REUSING_KERNEL(name, threads, use, ...)                                  \
  __global__ void name(int* memory, Between between) {                           \
    using Collective = cub::__VA_ARGS__;                                         \
    __shared__ Collective::TempStorage storage;                                  \
    Items x{{memory[threadIdx.x], 1}, {0, 0}};                           \
    _Pragma("nounroll") for (int round = 0; round < 2; ++round) {                \
      Collective(storage).use;                                                   \
      if (between == Between::warp_barrier) __syncwarp(~0U >> (threads < 32 ? 32 - threads : 0)); \
      if (between == Between::block_barrier) __syncthreads();                    \
    }                                                                            \
  }                                                                              \
  const Reuse name##_reuse{#name, name, threads};

struct Reuse {
  const char* name;
  void (*kernel)(int*, Between);
  int threads;
};

void PrintTo(const Reuse& reuse, std::ostream* out) { *out << reuse.name; }

REUSING_KERNEL(block_reduce, kThreads, Sum(x.in[0]), BlockReduce<int, kThreads>)
REUSING_KERNEL(block_scan, kThreads, ExclusiveSum(x.in[0], x.out[0]), BlockScan<int, kThreads>)
REUSING_KERNEL(block_load, kThreads, Load(memory, x.out), BlockLoad<int, kThreads, 2, cub::BLOCK_LOAD_TRANSPOSE>)
REUSING_KERNEL(block_store, kThreads, Store(memory + 2 * kThreads, x.in), BlockStore<int, kThreads, 2, cub::BLOCK_STORE_TRANSPOSE>)
REUSING_KERNEL(block_exchange, kThreads, StripedToBlocked(x.in, x.out), BlockExchange<int, kThreads, 2>)
REUSING_KERNEL(block_shuffle, kThreads, Offset(x.in[0], x.out[0]), BlockShuffle<int, kThreads>)
REUSING_KERNEL(block_discontinuity, kThreads, FlagHeads(x.out, x.in, thrust::not_equal_to<int>()), BlockDiscontinuity<int, kThreads>)
REUSING_KERNEL(block_difference, kThreads, SubtractLeft(x.in, x.out, thrust::minus<int>()), BlockAdjacentDifference<int, kThreads>)
REUSING_KERNEL(warp_reduce, kOddLanes, Sum(x.in[0]), WarpReduce<int, kOddLanes>)
REUSING_KERNEL(warp_scan, kOddLanes, InclusiveSum(x.in[0], x.out[0]), WarpScan<int, kOddLanes>)
REUSING_KERNEL(warp_exchange, 32, StripedToBlocked(x.in, x.out), WarpExchange<int, 2>)
REUSING_KERNEL(shuffling_reduce, 32, Sum(x.in[0]), WarpReduce<int>)
REUSING_KERNEL(direct_load, kThreads, Load(memory, x.out), BlockLoad<int, kThreads, 2>)

#undef REUSING_KERNEL

std::string races_of(const Reuse& reuse, Between between) {
  thrust::device_vector<int> memory(4 * kThreads, 1);
  return errors_of("race", [&] {
    reuse.kernel<<<1, reuse.threads>>>(thrust::raw_pointer_cast(memory.data()), between);
    cudaDeviceSynchronize();
  });
}

class Collectives : public testing::TestWithParam<Reuse> {};

TEST_P(Collectives, NeedABarrierBeforeTheirStorageIsUsedAgain) {
  const bool is_of_block = GetParam().threads == kThreads;
  EXPECT_EQ(races_of(GetParam(), is_of_block ? Between::block_barrier : Between::warp_barrier), "");
  EXPECT_TRUE(says(races_of(GetParam(), Between::nothing), is_of_block ? "add __syncthreads()" : "add __syncwarp()"));
  if (is_of_block) EXPECT_NE(races_of(GetParam(), Between::warp_barrier), "");
}

INSTANTIATE_TEST_SUITE_P(, Collectives,
                         testing::Values(block_reduce_reuse, block_scan_reuse, block_load_reuse, block_store_reuse,
                                         block_exchange_reuse, block_shuffle_reuse, block_discontinuity_reuse,
                                         block_difference_reuse, warp_reduce_reuse, warp_scan_reuse, warp_exchange_reuse),
                         testing::PrintToStringParamName());

TEST(CollectivesWithoutABarrierInside, NeedNoneAfter) {
  EXPECT_EQ(races_of(shuffling_reduce_reuse, Between::nothing), "");
  EXPECT_EQ(races_of(direct_load_reuse, Between::nothing), "");
}

}  // namespace
