// A warp-specialised GEMM for Hopper, with tensor copies and wgmma. Its consumers hand back the stage of the product
// that has ended.
// flags: -arch=sm_90a -lcuda
// prints: 4096 of 4096 elements are right
#include <cuda.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <cstdio>
#include <cuda/ptx>
#include <vector>

namespace ptx = cuda::ptx;

// C = A * transpose(B). Each block makes a tile of 64 rows and 16 columns, from slices that are 16 deep.
constexpr int kM = 128, kN = 32, kK = 96;
constexpr int kTileM = 64, kTileN = 16, kSliceK = 16, kSlices = kK / kSliceK, kStages = 2;
constexpr int kConsumers = 128, kThreads = kConsumers + 32;

struct Stage {
  alignas(256) __half a[kTileM][kSliceK];
  alignas(256) __half b[kTileN][kSliceK];
};

// Rows of 32 bytes, swizzled as the tensor maps do, in groups of eight that are 256 bytes apart.
__device__ uint64_t describe(const void* slice) {
  return __cvta_generic_to_shared(slice) % (1 << 18) / 16 | uint64_t{256 / 16} << 32 | uint64_t{3} << 62;
}

__device__ void start_product(float (&d)[8], const Stage& stage) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  asm volatile("wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7}, %8, %9, 1, 1, 1, 0, 0;"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]), "+f"(d[6]), "+f"(d[7])
               : "l"(describe(stage.a)), "l"(describe(stage.b))
               : "memory");
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
#endif
}

// Waits until only so many products are in flight.
template <int kPending>
__device__ void wait_for_products(float (&d)[8]) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kPending) : "memory");
  if (kPending == 0) {
    for (float& sum : d) asm volatile("" : "+f"(sum)::"memory");
  }
#endif
}

__global__ void gemm(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, float* c) {
  __shared__ Stage stages[kStages];
  __shared__ uint64_t full[kStages], empty[kStages];
  if (threadIdx.x < kStages) {
    ptx::mbarrier_init(&full[threadIdx.x], 1);
    ptx::mbarrier_init(&empty[threadIdx.x], kConsumers);
    ptx::fence_proxy_async();
  }
  __syncthreads();
  const int first_row = blockIdx.x * kTileM, first_column = blockIdx.y * kTileN;

  // The producer fills each stage as soon as the consumers have handed it back.
  if (threadIdx.x == kConsumers) {
    for (int slice = 0; slice < kSlices; ++slice) {
      const int s = slice % kStages, round = slice / kStages, k = slice * kSliceK;
      while (round > 0 && !ptx::mbarrier_try_wait_parity(&empty[s], (round - 1) % 2)) {}
      ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full[s], sizeof(Stage));
      ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, stages[s].a, &a, {k, first_row}, &full[s]);
      ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, stages[s].b, &b, {k, first_column}, &full[s]);
    }
  }
  if (threadIdx.x >= kConsumers) return;

  // The consumers are one warpgroup. They start each product before they wait for the one before it.
  float d[8] = {};
  for (int slice = 0; slice < kSlices; ++slice) {
    const int s = slice % kStages, round = slice / kStages;
    while (!ptx::mbarrier_try_wait_parity(&full[s], round % 2)) {}
    start_product(d, stages[s]);
    wait_for_products<1>(d);
    if (slice > 0) ptx::mbarrier_arrive(&empty[(slice - 1) % kStages]);
  }
  wait_for_products<0>(d);

  const int row = first_row + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4, column = first_column + threadIdx.x % 4 * 2;
  for (int i = 0; i < 8; ++i) c[(row + i / 2 % 2 * 8) * kN + column + i / 4 * 8 + i % 2] = d[i];
}

// Uploads a matrix with kK columns, and describes it in boxes of one slice.
CUtensorMap upload(const std::vector<__half>& matrix, unsigned tile_rows) {
  void* device;
  cudaMalloc(&device, matrix.size() * sizeof(__half));
  cudaMemcpy(device, matrix.data(), matrix.size() * sizeof(__half), cudaMemcpyHostToDevice);
  const cuuint64_t extents[] = {kK, matrix.size() / kK}, row_bytes[] = {kK * sizeof(__half)};
  const cuuint32_t box[] = {kSliceK, tile_rows}, steps[] = {1, 1};
  CUtensorMap map;
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, device, extents, row_bytes, box, steps,
                         CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_32B, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                         CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

int main() {
  std::vector<__half> a(kM * kK), b(kN * kK);
  for (int i = 0; i < kM * kK; ++i) a[i] = i * i / 5 % 7 - 3;
  for (int i = 0; i < kN * kK; ++i) b[i] = i * 3 / 2 % 5 - 2;
  float* c;
  cudaMallocManaged(&c, kM * kN * sizeof(float));
  gemm<<<dim3(kM / kTileM, kN / kTileN), kThreads>>>(upload(a, kTileM), upload(b, kTileN), c);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;

  int right = 0;
  for (int i = 0; i < kM * kN; ++i) {
    float sum = 0;
    for (int k = 0; k < kK; ++k) sum += float(a[i / kN * kK + k]) * float(b[i % kN * kK + k]);
    right += c[i] == sum;
  }
  std::printf("%d of %d elements are right\n", right, kM * kN);
}
