// Uses the parts of <cuda/ptx>, <cuda/barrier> and cooperative groups that came with sm_90, and prints their results,
// to be compared with hopper_headers.out, which a GPU printed.
#include <cooperative_groups.h>
#include <cuda.h>

#include <cuda/barrier>
#include <cuda/ptx>
#include <utility>

#include "tiles.h"

namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;
namespace experimental = cuda::device::experimental;

using Barrier = cuda::barrier<cuda::thread_scope_block>;

constexpr int kThreads = 64, kResults = 1 << 15;

template <class Test>
__device__ void wait_until(Test test) {
  for (int tries = 0; !test(); ++tries) {
    if (tries == 1 << 20) __trap();
  }
}

struct Output {
  uint32_t* next;

  __device__ Output& operator<<(uint32_t value) {
    *next++ = value;
    return *this;
  }
  __device__ Output& operator<<(dim3 value) { return *this << value.x << value.y << value.z; }
};

// Each thread has 64 words.
__device__ Output output_of_thread(uint32_t* results) { return {results + cg::this_grid().thread_rank() * 64}; }

#define VECTOR(name) dim3(ptx::get_sreg_##name##_x(), ptx::get_sreg_##name##_y(), ptx::get_sreg_##name##_z())

__global__ void __cluster_dims__(2, 1, 2) registers(uint32_t* results) {
  output_of_thread(results) << VECTOR(tid) << VECTOR(ntid) << VECTOR(ctaid) << VECTOR(nctaid) << VECTOR(clusterid)
                            << VECTOR(nclusterid) << VECTOR(cluster_ctaid) << VECTOR(cluster_nctaid)
                            << ptx::get_sreg_cluster_ctarank() << ptx::get_sreg_cluster_nctarank()
                            << ptx::get_sreg_is_explicit_cluster() << ptx::get_sreg_laneid()
                            << ptx::get_sreg_lanemask_lt() << ptx::get_sreg_dynamic_smem_size()
                            << __popc(__ballot_sync(~0U, ptx::elect_sync(~0U)));
}

__device__ __noinline__ void synchronize_any(const cg::thread_group& group, Output& output) {
  group.sync();
  output << group.thread_rank() << group.size();
}

__global__ void __cluster_dims__(2, 1, 2) groups(uint32_t* results) {
  __shared__ uint32_t mark;
  const cg::cluster_group cluster = cg::this_cluster();
  const cg::grid_group grid = cg::this_grid();
  Output output = output_of_thread(results);
  output << cluster.thread_rank() << cluster.num_threads() << cluster.block_rank() << cluster.num_blocks()
         << cluster.block_index() << cluster.thread_index() << cluster.dim_blocks() << cluster.dim_threads()
         << grid.cluster_rank() << grid.num_clusters() << grid.cluster_index() << grid.dim_clusters();
  cg::invoke_one(cg::this_thread_block(), [&] { mark = 100 + grid.block_rank(); });
  auto token = cluster.barrier_arrive();
  const uint32_t* const next = cluster.map_shared_rank(&mark, (cluster.block_rank() + 1) % cluster.num_blocks());
  cluster.barrier_wait(std::move(token));
  output << *next << cluster.query_shared_rank(next) << ptx::getctarank(ptx::space_cluster, next);
  synchronize_any(cluster, output);
  cg::invoke_one(cluster, [&] { atomicAdd(&results[kResults - 1], 1); });
}

__global__ void phases(uint32_t* results) {
  __shared__ uint64_t barrier;
  Output output{results};
  ptx::mbarrier_init(&barrier, 4);
  const uint64_t first = ptx::mbarrier_arrive_no_complete(&barrier, 2);
  ptx::mbarrier_arrive(&barrier);
  output << ptx::mbarrier_test_wait(&barrier, first) << ptx::mbarrier_test_wait_parity(&barrier, 1);
  ptx::mbarrier_arrive(ptx::sem_relaxed, ptx::scope_cluster, ptx::space_shared, &barrier);
  output << ptx::mbarrier_try_wait(&barrier, first) << ptx::mbarrier_try_wait_parity(&barrier, 0, 100);
  const uint64_t second = ptx::mbarrier_arrive(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &barrier, 3);
  output << ptx::mbarrier_test_wait(ptx::sem_relaxed, ptx::scope_cta, &barrier, second);
  ptx::cp_async_mbarrier_arrive_noinc(&barrier);
  wait_until([&] { return ptx::mbarrier_try_wait(ptx::sem_acquire, ptx::scope_cluster, &barrier, second, 100); });
  output << ptx::mbarrier_test_wait_parity(&barrier, 0) << ptx::mbarrier_test_wait_parity(&barrier, 1);
  ptx::mbarrier_inval(&barrier);

  ptx::fence(ptx::sem_sc, ptx::scope_cluster);
  ptx::fence(ptx::sem_acq_rel, ptx::scope_gpu);
  ptx::fence(ptx::sem_acquire, ptx::scope_cta);
  ptx::fence(ptx::sem_release, ptx::scope_sys);
  ptx::fence_sync_restrict(ptx::sem_acquire, ptx::space_cluster, ptx::scope_cluster);
  ptx::fence_sync_restrict(ptx::sem_release, ptx::space_shared, ptx::scope_cluster);
  ptx::fence_proxy_async_generic_sync_restrict(ptx::sem_acquire, ptx::space_cluster, ptx::scope_cluster);
  ptx::fence_proxy_async_generic_sync_restrict(ptx::sem_release, ptx::space_shared, ptx::scope_cluster);
  ptx::fence_proxy_async(ptx::space_global);
  ptx::fence_proxy_async(ptx::space_cluster);
  ptx::fence_proxy_alias();
}

struct alignas(16) Mailbox {
  uint32_t four[4];
  double two[2];
  uint32_t copied[4], multicast[4];
  uint64_t wide_sum;
  float one;
  int32_t least;
  uint32_t count, bits, unused[2];
};

// Each of two blocks fills the other's mailbox.
__global__ void __cluster_dims__(2) messages(uint32_t* results) {
  __shared__ Mailbox mailbox;
  __shared__ alignas(16) uint32_t outgoing[4];
  __shared__ uint64_t delivered;
  const cg::cluster_group cluster = cg::this_cluster();
  const uint32_t rank = cluster.block_rank();
  mailbox = {{}, {}, {}, {}, 0xffffffff, 0, 5, 3, 0xff};
  for (int i = 0; i < 4; ++i) outgoing[i] = 10 * rank + i;
  ptx::mbarrier_init(&delivered, 2);
  ptx::mbarrier_expect_tx(ptx::sem_relaxed, ptx::scope_cta, ptx::space_shared, &delivered, 64);
  ptx::fence_mbarrier_init(ptx::sem_release, ptx::scope_cluster);
  ptx::fence_proxy_async();
  ptx::barrier_cluster_arrive(ptx::sem_release);
  ptx::barrier_cluster_wait(ptx::sem_acquire);

  Mailbox* const peer = cluster.map_shared_rank(&mailbox, rank ^ 1);
  uint64_t* const barrier = cluster.map_shared_rank(&delivered, rank ^ 1);
  ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cluster, ptx::space_cluster, barrier, 24);
  ptx::st_async(peer->four, {rank, 2U, 3U, 4U}, barrier);
  ptx::st_async(peer->two, {0.5, 1.0 + rank}, barrier);
  ptx::st_async(&peer->one, 2.5F, barrier);
  ptx::red_async(ptx::op_add, &peer->wide_sum, uint64_t{1} + rank, barrier);
  ptx::red_async(ptx::op_min, &peer->least, -int32_t(rank), barrier);
  ptx::red_async(ptx::op_inc, &peer->count, 3 + rank, barrier);
  ptx::red_async(ptx::op_xor_op, &peer->bits, 0xf0f + rank, barrier);
  ptx::cp_async_bulk(ptx::space_cluster, ptx::space_shared, peer->copied, outgoing, 16, barrier);
  if (rank == 0)
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, mailbox.multicast, results + 1024, 16, &delivered, 3);
  ptx::mbarrier_arrive(ptx::sem_release, ptx::scope_cluster, ptx::space_cluster, barrier);

  wait_until([&] { return ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cluster, &delivered, 0); });
  reinterpret_cast<Mailbox*>(results)[rank] = mailbox;
  cluster.sync();
}

// Three loads, each with a phase of its own, and then two stores of their sum.
__global__ void transactions(const __grid_constant__ CUtensorMap map, uint32_t* results) {
  __shared__ alignas(128) uint32_t tiles[3][kThreads];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ Barrier barrier;
  constexpr int kBytes = sizeof tiles[0];
  const bool leads = threadIdx.x == 0;
  if (leads) {
    init(&barrier, kThreads + 1);
    experimental::fence_proxy_async_shared_cta();
  }
  __syncthreads();

  if (leads) cuda::device::memcpy_async_tx(tiles[0], results + 1024, cuda::aligned_size_t<16>(kBytes), barrier);
  barrier.wait(leads ? cuda::device::barrier_arrive_tx(barrier, 2, kBytes) : barrier.arrive());

  if (leads) {
    cuda::device::barrier_expect_tx(barrier, kBytes);
    experimental::cp_async_bulk_global_to_shared(tiles[1], results + 2048, kBytes, barrier);
  }
  Barrier::arrival_token token = barrier.arrive(leads ? 2 : 1);
  wait_until([&] { return ptx::mbarrier_try_wait(cuda::device::barrier_native_handle(barrier), token); });

  if (leads) {
    experimental::cp_async_bulk_tensor_2d_global_to_shared(tiles[2], &map, 4, 40, barrier);
    (void)cuda::device::barrier_arrive_tx(barrier, 1, kBytes);
  }
  barrier.arrive_and_wait();

  tiles[0][threadIdx.x] += tiles[1][threadIdx.x] + tiles[2][threadIdx.x];
  experimental::fence_proxy_async_shared_cta();
  __syncthreads();
  if (leads) {
    experimental::cp_async_bulk_shared_to_global(results, tiles[0], kBytes);
    experimental::cp_async_bulk_tensor_2d_shared_to_global(&map, 8, 2, tiles[0]);
    experimental::cp_async_bulk_commit_group();
    experimental::cp_async_bulk_wait_group_read<0>();
  }
}

template <class Launch>
void print_results(const char* name, Launch launch) {
  const Buffer results(random_bytes(4 * kResults));
  launch(results.data<uint32_t>());
  std::printf("%s:", name);
  Digest().add(results.read()).print();
  std::printf("\n");
}

int main() {
  const dim3 grid(4, 2, 2), block(4, 4, 2);
  print_results("registers", [&](uint32_t* results) { registers<<<grid, block, 48>>>(results); });
  print_results("groups", [&](uint32_t* results) { groups<<<grid, block>>>(results); });
  print_results("phases", [](uint32_t* results) { phases<<<1, 1>>>(results); });
  print_results("messages", [](uint32_t* results) { messages<<<2, 1>>>(results); });
  print_results("transactions", [](uint32_t* results) {
    const cuuint64_t sizes[] = {64, 64}, strides[] = {256};
    const cuuint32_t box[] = {8, 8}, steps[] = {1, 1};
    CUtensorMap map;
    require(cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 2, results, sizes, strides, box, steps,
                                   CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                                   CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS,
            "encoding");
    transactions<<<1, kThreads>>>(map, results);
  });
}
