// Scenes with clusters, mbarriers, bulk copies and wgmma, for sm_90a. The first argument names the scene.
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#include <cstdint>
#include <cstdio>
#include <cuda/barrier>
#include <string>

#define SHARED(pointer) "r"(static_cast<unsigned>(__cvta_generic_to_shared(pointer)))
#define INIT(barrier, count) asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::SHARED(barrier), "r"(count))
#define ARRIVE(barrier) asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::SHARED(barrier))
#define EXPECT(barrier, bytes) \
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::SHARED(barrier), "r"(bytes))
#define WAIT(barrier, parity)                                                                                     \
  asm volatile("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra AGAIN; }" ::SHARED( \
                   barrier),                                                                                      \
               "r"(parity))
#define LOAD(to, from, bytes, barrier)                                                                            \
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::SHARED(to), \
               "l"(from), "r"(bytes), SHARED(barrier))
#define STORE(to, from, bytes) \
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(to), SHARED(from), "r"(bytes))
#define PROXY_FENCE() asm volatile("fence.proxy.async;")

// Thread 0 loads four chunks through two stages, and warp 1 adds them up.
__global__ void pipeline(const int* in, int* out, int expected_bytes) {
  __shared__ alignas(16) int ring[2][32];
  __shared__ uint64_t full[2], empty[2];
  if (threadIdx.x < 2) {
    INIT(&full[threadIdx.x], 1);  // line: init
    INIT(&empty[threadIdx.x], 32);
    PROXY_FENCE();  // line: fence
  }
  __syncthreads();  // line: initialised
  if (threadIdx.x == 0) {
    for (int chunk = 0; chunk < 4; ++chunk) {
      if (chunk >= 2) WAIT(&empty[chunk % 2], 0);                    // line: wait for room
      EXPECT(&full[chunk % 2], expected_bytes);                      // line: expect
      LOAD(ring[chunk % 2], in + 32 * chunk, 128, &full[chunk % 2]);  // line: load
    }
  } else if (threadIdx.x >= 32) {
    int sum = 0;
    for (int chunk = 0; chunk < 4; ++chunk) {
      WAIT(&full[chunk % 2], chunk / 2);         // line: wait for data
      sum += ring[chunk % 2][threadIdx.x - 32];  // line: consume
      ARRIVE(&empty[chunk % 2]);                 // line: release
    }
    out[threadIdx.x - 32] = sum;
  }
}

__global__ void __cluster_dims__(2, 1, 1) neighbours(int* out) {
  __shared__ int cells[32];
  const auto cluster = cooperative_groups::this_cluster();
  cells[threadIdx.x] = 100 * blockIdx.x + threadIdx.x;  // line: fill
  cluster.sync();                                       // line: filled
  const int* theirs = cluster.map_shared_rank(cells, cluster.block_rank() ^ 1);
  out[32 * blockIdx.x + threadIdx.x] = theirs[threadIdx.x];  // line: peek
  cluster.sync();
}

__global__ void write_back(int* out) {
  __shared__ alignas(16) int tile[32];
  __shared__ cuda::barrier<cuda::thread_scope_block> filled;
  if (threadIdx.x == 0) init(&filled, 32);  // line: init barrier
  __syncthreads();                          // line: barrier made
  __pipeline_memcpy_async(&tile[threadIdx.x], &out[64 + threadIdx.x], 4);  // line: small copy
  __pipeline_commit();                                                     // line: small commit
  __pipeline_wait_prior(0);
  PROXY_FENCE();
  filled.arrive_and_wait();
  if (threadIdx.x != 0) return;
  STORE(out, tile, 128);                             // line: store
  asm volatile("cp.async.bulk.commit_group;");       // line: commit
  asm volatile("cp.async.bulk.wait_group.read 0;");  // line: wait for reads
  asm volatile("cp.async.bulk.wait_group 0;");       // line: wait for writes
}

#define DESCRIPTOR(tile) "l"((__cvta_generic_to_shared(tile) & 0x3ffff) >> 4 | 8UL << 16 | 16UL << 32)
#define ACCUMULATORS "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
#define MULTIPLY(a, b)                                                                                 \
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %5, 1, 1, 1, 0, 0;" \
               : ACCUMULATORS                                                                          \
               : DESCRIPTOR(a), DESCRIPTOR(b))

__global__ void multiply(int* out, float first_of_b) {
  __shared__ alignas(128) __half a[64 * 16];
  __shared__ alignas(128) __half b[8 * 16];
  for (int i = threadIdx.x; i < 64 * 16; i += 128) a[i] = i == 0 ? 0 : 1;
  b[threadIdx.x] = threadIdx.x == 0 ? first_of_b : 2;
  PROXY_FENCE();
  __syncthreads();
  float d[4] = {};
  asm volatile("wgmma.fence.sync.aligned;");
  MULTIPLY(a, b);                                                    // line: multiply
  asm volatile("wgmma.commit_group.sync.aligned;");                  // line: commit products
  asm volatile("wgmma.wait_group.sync.aligned 0;" : ACCUMULATORS);  // line: wait for products
  out[threadIdx.x] = d[3];
}

int main(int, char** argv) {
  const std::string scene = argv[1];
  int *in, *out;
  cudaMallocManaged(&in, 128 * sizeof(int));
  cudaMallocManaged(&out, 128 * sizeof(int));
  for (int i = 0; i < 128; ++i) in[i] = out[i] = i;

  if (scene == "pipeline") pipeline<<<1, 64>>>(in, out, 128);
  if (scene == "starved") pipeline<<<1, 64>>>(in, out, 144);
  if (scene == "cluster") neighbours<<<4, 32>>>(out);
  if (scene == "store") write_back<<<1, 32>>>(out);
  if (scene == "product") multiply<<<1, 128>>>(out, 2);
  if (scene == "infinite") multiply<<<1, 128>>>(out, INFINITY);
  cudaDeviceSynchronize();
  std::printf("result %d\n", out[1]);
}
