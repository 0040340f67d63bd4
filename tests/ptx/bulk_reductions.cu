// Runs each form of cp.reduce.async.bulk on every pair of edge values and prints a digest of its results, to be
// compared with bulk_reductions.out, which a GPU printed.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cuda/ptx>

#include "tiles.h"

namespace ptx = cuda::ptx;

constexpr int kElements = 32 * 32;

// Every block reduces the same operands into the result.
template <class T, class Op>
__global__ void into_global(T* result, const T* operands) {
  __shared__ alignas(16) T tile[kElements];
  for (int i = threadIdx.x; i < kElements; i += blockDim.x) tile[i] = operands[i];
  ptx::fence_proxy_async(ptx::space_shared);
  __syncthreads();
  if (threadIdx.x != 0) return;
  ptx::cp_reduce_async_bulk(ptx::space_global, ptx::space_shared, Op(), result, tile, sizeof tile);
  ptx::cp_async_bulk_commit_group();
  ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
}

// Block 1 reduces its tile into block 0's.
template <class T, class Op>
__global__ void __cluster_dims__(2) into_peer(T* result, const T* operands) {
  __shared__ alignas(16) T tile[kElements];
  __shared__ uint64_t reduced;
  for (int i = threadIdx.x; i < kElements; i += blockDim.x) tile[i] = (blockIdx.x == 0 ? result : operands)[i];
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&reduced, 1);
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &reduced, sizeof tile);
  }
  ptx::fence_proxy_async();
  ptx::barrier_cluster_arrive();
  ptx::barrier_cluster_wait();
  if (blockIdx.x == 0) {
    for (int tries = 0; !ptx::mbarrier_test_wait_parity(ptx::sem_acquire, ptx::scope_cluster, &reduced, 0); ++tries) {
      if (tries == 1 << 20) __trap();
    }
    for (int i = threadIdx.x; i < kElements; i += blockDim.x) result[i] = tile[i];
  } else if (threadIdx.x == 0) {
    ptx::cp_reduce_async_bulk(ptx::space_cluster, ptx::space_shared, Op(),
                              static_cast<T*>(__cluster_map_shared_rank(tile, 0)), tile, sizeof tile,
                              static_cast<uint64_t*>(__cluster_map_shared_rank(&reduced, 0)));
  }
  ptx::barrier_cluster_arrive();
  ptx::barrier_cluster_wait();
}

template <class T>
void print_result(void (*kernel)(T*, const T*), int blocks, int fraction_bits) {
  const Format format{8 * sizeof(T), fraction_bits};
  const Buffer result(edge_values(format, 0)), operands(edge_values(format, 1));
  kernel<<<blocks, 64>>>(result.data<T>(), operands.data<T>());
  Digest().add(result.read()).print();
}

#define GLOBAL(T, fraction_bits, op)                                \
  std::printf("\n" #T " " #op ": by one block, and by 24");         \
  print_result(into_global<T, ptx::op_##op##_t>, 1, fraction_bits); \
  print_result(into_global<T, ptx::op_##op##_t>, 24, fraction_bits)
#define EITHER(T, op)           \
  GLOBAL(T, 0, op);             \
  std::printf(", into a peer"); \
  print_result(into_peer<T, ptx::op_##op##_t>, 2, 0)

int main() {
  std::printf("bulk reductions");
  EITHER(uint32_t, add);
  EITHER(uint32_t, min);
  EITHER(uint32_t, max);
  EITHER(uint32_t, inc);
  EITHER(uint32_t, dec);
  EITHER(uint32_t, and_op);
  EITHER(uint32_t, or_op);
  EITHER(uint32_t, xor_op);
  EITHER(int32_t, add);
  EITHER(int32_t, min);
  EITHER(int32_t, max);
  EITHER(uint64_t, add);
  GLOBAL(uint64_t, 0, min);
  GLOBAL(uint64_t, 0, max);
  GLOBAL(uint64_t, 0, and_op);
  GLOBAL(uint64_t, 0, or_op);
  GLOBAL(uint64_t, 0, xor_op);
  EITHER(int64_t, add);
  GLOBAL(int64_t, 0, min);
  GLOBAL(int64_t, 0, max);
  GLOBAL(__half, 10, add);
  GLOBAL(__half, 10, min);
  GLOBAL(__half, 10, max);
  GLOBAL(__nv_bfloat16, 7, add);
  GLOBAL(__nv_bfloat16, 7, min);
  GLOBAL(__nv_bfloat16, 7, max);
  GLOBAL(float, 23, add);
  GLOBAL(double, 52, add);
  std::printf("\n");
}
