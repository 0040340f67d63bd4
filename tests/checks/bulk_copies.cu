// Faults around bulk copies, and what their reports say.
#include <string_view>

#include "hopper.cuh"

namespace {

constexpr int kWords = 32, kBytes = kWords * sizeof(int);

#define TILE_AND_BARRIER                          \
  alignas(128) __shared__ int tile[kWords];       \
  __shared__ Mbarrier full;                       \
  if (threadIdx.x == 0) INIT(&full, 1);           \
  __syncthreads()
#define LOAD_TILE(source) \
  ARRIVE_EXPECTING(&full, kBytes); \
  BULK_LOAD(own(tile), source, kBytes, own(&full))

__global__ void one_wait_for_two_phases(const int* in, int* out, bool fixed) {
  TILE_AND_BARRIER;
  LOAD_TILE(in);
  WAIT("", &full, 0);
  LOAD_TILE(in);
  if (fixed) WAIT("", &full, 1);
  *out = tile[0];  // error: race, says: ends with phase 1 \(parity 1\) of the mbarrier in shared variable 'full'
  WAIT("", &full, 1);
}

// The phase ends after the first copy, so the second belongs to the next.
__global__ void too_few_bytes(const int* in, int* out, bool fixed) {
  TILE_AND_BARRIER;
  ARRIVE_EXPECTING(&full, fixed ? kBytes : kBytes / 2);
  BULK_LOAD(own(tile), in, kBytes / 2, own(&full));
  BULK_LOAD(own(tile + kWords / 2), in, kBytes / 2, own(&full));
  WAIT("", &full, 0);
  *out = tile[0] + tile[kWords - 1];  // error: race, says: expect_tx leaves out
  if (fixed) return;
  ARRIVE_EXPECTING(&full, kBytes / 2);
  WAIT("", &full, 1);
}

__global__ void filled_again_too_early(const int* in, int* out, bool fixed) {
  TILE_AND_BARRIER;
  __shared__ Mbarrier empty;
  if (threadIdx.x == 0) INIT(&empty, 1);
  __syncthreads();
  if (threadIdx.x == 0) {
    LOAD_TILE(in);
    WAIT("", &full, 0);
    WAIT("", &empty, 0);
    LOAD_TILE(in);  // error: race, says: "empty" barrier
    WAIT("", &full, 1);
  } else {
    WAIT("", &full, 0);
    *out = tile[0];
    if (fixed) ARRIVE("", own(&empty));
    if (!fixed) ARRIVE(".relaxed.cta", own(&empty));
  }
}

__global__ void unpublished_mbarrier(bool fixed) {
  __shared__ Mbarrier barrier;
  if (threadIdx.x == 0) INIT(&barrier, 2);
  if (fixed) __syncthreads();
  PTX("barrier.cluster.arrive.relaxed; barrier.cluster.wait");
  ARRIVE("", own(&barrier));  // error: race, says: after mbarrier.init, pass a block barrier
}

__global__ void store_under_a_load(const int* in, bool fixed) {
  TILE_AND_BARRIER;
  tile[0] = 1;
  if (fixed) PTX("fence.proxy.async");
  LOAD_TILE(in);  // error: race, says: no fence.proxy.async lies between
  WAIT("", &full, 0);
}

// Each block loads the same tile. The last then changes it, after all but the second block's load.
__global__ __cluster_dims__(3) void changed_source(int* in, bool fixed) {
  TILE_AND_BARRIER;
  for (unsigned turn = 0; turn < 3; ++turn) {
    if (turn == blockIdx.x) {
      LOAD_TILE(in);
      if (fixed || turn != 1) WAIT("", &full, 0);
    }
    CLUSTER_SYNC();
  }
  if (blockIdx.x == 2) in[5] = 1;  // error: race, says: That barrier is another block's
  CLUSTER_SYNC();
  WAIT("", &full, 0);
}

#define WRITTEN_TILE                        \
  alignas(128) __shared__ int tile[kWords]; \
  for (int& word : tile) word = 1;          \
  PTX("fence.proxy.async")

__global__ void groups(int* out, bool fixed) {
  WRITTEN_TILE;
  BULK_STORE(out, tile, 16);
  if (fixed) PTX("cp.async.bulk.commit_group");
  PTX("cp.async.bulk.wait_group.read 0");
  tile[0] = 2;  // error: race, says: has not committed it

  BULK_STORE(out + 4, tile + 4, 16);
  PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 1");
  if (fixed) PTX("cp.async.bulk.wait_group.read 0");
  tile[4] = 2;  // error: race, says: no wait has covered it yet

  PTX("cp.async.bulk.wait_group.read 0");
  if (fixed) PTX("cp.async.bulk.wait_group 0");
  out[8] = out[4];  // error: race, says: only says that the source has been read
}

__global__ void exit_under_a_store(int* out, bool fixed) {
  WRITTEN_TILE;
  BULK_STORE(out, tile, kBytes);  // error: use-after-free, says: wait_group.read 0
  PTX("cp.async.bulk.commit_group");
  if (fixed) PTX("cp.async.bulk.wait_group.read 0");
}

// The lanes of a warp may all start the same store. Two warps may not.
__global__ void one_store_by_many(int* out) {
  alignas(128) __shared__ int tile[kWords];
  if (threadIdx.x < kWords) tile[threadIdx.x] = 1;
  PTX("fence.proxy.async");
  __syncthreads();
  BULK_STORE(out, tile, kBytes);  // error: race
  PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0");
}

__global__ void bad_operands(int* out, bool fixed) {
  WRITTEN_TILE;
  BULK_STORE(out + 16, tile, fixed ? 64 : 80);  // error: out-of-bounds, says: 16 bytes past the end
  PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0");
  BULK_STORE(out + (fixed ? 4 : 2), tile, 16);  // error: misaligned
  PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0");
}

__global__ void unwritten_source(const int* in, int* out) {
  TILE_AND_BARRIER;
  LOAD_TILE(in);
  WAIT("", &full, 0);
  *out = tile[3] + 1;  // error: uninitialized-read
}

__global__ void too_many_bytes(const int* in, bool fixed) {
  TILE_AND_BARRIER;
  ARRIVE_EXPECTING(&full, fixed ? kBytes : kBytes + 48);
  BULK_LOAD(own(tile), in, kBytes, own(&full));
  WAIT("", &full, 0);  // error: deadlock, says: still expects 48 bytes
}

}  // namespace

int main(int argc, char** argv) {
  const bool fixed = argc > 1 && std::string_view(argv[1]) == "fixed";
  int *in = zeros<int>(kWords), *out = zeros<int>(kWords);
  one_wait_for_two_phases<<<1, 1>>>(in, out, fixed);
  too_few_bytes<<<1, 1>>>(in, out, fixed);
  filled_again_too_early<<<1, 2>>>(in, out, fixed);
  unpublished_mbarrier<<<1, 2>>>(fixed);
  store_under_a_load<<<1, 1>>>(in, fixed);
  changed_source<<<3, 1>>>(zeros<int>(kWords), fixed);
  groups<<<1, 1>>>(out, fixed);
  exit_under_a_store<<<1, 1>>>(out, fixed);
  one_store_by_many<<<1, fixed ? 32 : 64>>>(out);
  bad_operands<<<1, 1>>>(out, fixed);
  unwritten_source<<<1, 1>>>(fixed ? in : unwritten<int>(kWords), out);
  too_many_bytes<<<1, 1>>>(in, fixed);
  cudaDeviceSynchronize();
}
