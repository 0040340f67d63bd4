// libcu++'s synchronisation, asynchronous copies, matrix operations, random numbers and complex numbers.
#include <cooperative_groups.h>
#include <cuComplex.h>
#include <cuda_pipeline.h>
#include <curand_kernel.h>
#include <mma.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/cmath>
#include <cuda/functional>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/semaphore>
#include <cuda/std/array>
#include <cuda/std/atomic>
#include <cuda/std/limits>
#include <cuda/std/tuple>
#include <cuda/std/utility>

#include "record.cuh"

namespace cg = cooperative_groups;
namespace wmma = nvcuda::wmma;

constexpr int threads = 32;
constexpr auto block_scope = cuda::thread_scope_block;

__device__ cuda::std::atomic<long long> counter{5};
__device__ cuda::atomic<float, cuda::thread_scope_device> sum{0.5f};
__device__ cuda::atomic<int*> cursor;
__device__ signed char bytes[4];
__device__ int source[4 * threads];
__device__ cuda::binary_semaphore<cuda::thread_scope_device> lock{1};
__device__ int guarded, lowest;

__global__ void atomics(Row* row) {
  const int id = threadIdx.x;
  using Latch = cuda::latch<block_scope>;
  __shared__ __align__(16) char storage[sizeof(Latch)];
  Latch& finished = *reinterpret_cast<Latch*>(storage);
  if (id == 0) cursor = source, new (storage) Latch(threads);
  __syncthreads();
  counter += id, --counter, cursor.fetch_add(2), sum.fetch_sub(0.25f, cuda::memory_order_relaxed);
  cuda::atomic_ref<signed char, block_scope>(bytes[id % 4]).fetch_min(5 - id);
  __nv_atomic_fetch_min(&lowest, -id, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  lock.acquire();
  guarded += id;
  lock.release();
  finished.arrive_and_wait();
  EXACT(counter.load()), EXACT(sum.load()), EXACT(cursor.load() - source), EXACT(bytes[id % 4]), EXACT(guarded);

  EXACT(__nv_atomic_load_n(&lowest, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_BLOCK));
  EXACT(cuda::ceil_div(id, 5)), EXACT(cuda::maximum<>{}(id, 7));

  long long expected = 0;
  EXACT(counter.compare_exchange_strong(expected, 1)), EXACT(expected);

  cuda::std::array<int, 2> pair{id, cuda::std::numeric_limits<short>::max()};
  cuda::std::swap(pair[0], pair[1]);
  EXACT(cuda::std::get<1>(cuda::std::make_tuple(pair[0], pair[1])));
}

__global__ void copies(Row* row) {
  const cg::thread_block block = cg::this_thread_block();
  const int id = threadIdx.x, opposite = threads - 1 - id;
  __shared__ int tiles[2][threads];
  __shared__ cuda::barrier<block_scope> barrier;
  __shared__ cuda::pipeline_shared_state<block_scope, 2> state;
  for (int i = id; i < 4 * threads; i += threads) source[i] = i * i;
  if (id == 0) init(&barrier, threads);
  block.sync();

  for (int batch = 0; batch < 2; ++batch) {
    cuda::memcpy_async(block, tiles[0], source + batch * threads, cuda::aligned_size_t<4>(sizeof tiles[0]), barrier);
    barrier.arrive_and_wait();
    EXACT(tiles[0][opposite]);
    barrier.wait(barrier.arrive());
  }

  auto shared = cuda::make_pipeline(block, &state);
  for (int batch = 0, fetched = 0; batch < 4; ++batch) {
    for (; fetched < 4 && fetched < batch + 2; ++fetched) {
      shared.producer_acquire();
      cuda::memcpy_async(block, tiles[fetched % 2], source + fetched * threads, sizeof tiles[0], shared);
      shared.producer_commit();
    }
    shared.consumer_wait();
    EXACT(tiles[batch % 2][opposite]);
    shared.consumer_release();
  }
  block.sync();

  auto own = cuda::make_pipeline();
  for (int batch = 0; batch < 2; ++batch) {
    own.producer_acquire();
    cuda::memcpy_async(&tiles[batch][id], &source[batch + id], sizeof(int), own);
    own.producer_commit();
  }
  own.consumer_wait();
  EXACT(tiles[0][id]);
  own.consumer_release();
  cuda::pipeline_consumer_wait_prior<0>(own);
  EXACT(tiles[1][id]);

  __pipeline_memcpy_async(&tiles[0][id], &source[100 + id % 8], 4, 3);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  EXACT(tiles[0][id]);
}

template <int m, int n, int k, class Element, class Stored, class Sum>
__global__ void matrices(Row* row) {
  constexpr int stride = 32;
  __shared__ __align__(32) Stored a[stride * stride], b[stride * stride];
  __shared__ __align__(32) Sum d[m * n];
  for (int i = threadIdx.x; i < stride * stride; i += threads) a[i] = Stored(i % 7 - 3), b[i] = Stored(i % 5 - 1);
  __syncwarp();
  wmma::fragment<wmma::matrix_a, m, n, k, Element, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, m, n, k, Element, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, m, n, k, Sum> product;
  wmma::fill_fragment(product, Sum(2));
  wmma::load_matrix_sync(left, a, stride);
  wmma::load_matrix_sync(right, b, stride);
  wmma::mma_sync(product, left, right, product);
  wmma::store_matrix_sync(d, product, n, wmma::mem_row_major);
  __syncwarp();
  for (int i = threadIdx.x; i < m * n; i += threads) EXACT(d[i]);
  if (m == 16) EXACT(product.x[2]), EXACT(product.x[5]);
}

template <class State>
__global__ void random_numbers(Row* row) {
  const unsigned long long id = threadIdx.x;
  State state;
  curand_init(id * 0x123456789, id * id * id * 1001, id * id * 7, &state);
  EXACT(curand(&state)), EXACT(curand(&state)), EXACT(curand_uniform(&state)), EXACT(curand_uniform_double(&state));
  skipahead(12345ULL, &state);
  skipahead_sequence(3ULL, &state);
  EXACT(curand(&state));
  WITHIN(16, 8 + curand_normal(&state)), WITHIN(16, 8 + curand_normal(&state));
  WITHIN(16, 8 + curand_normal_double(&state)), WITHIN(16, 8 + curand_normal_double(&state));
  WITHIN(64, curand_log_normal(&state, 1.0f, 0.5f));
  EXACT(curand_poisson(&state, 10)), EXACT(curand(&state));
  if constexpr (std::is_same_v<State, curandStatePhilox4_32_10_t>) {
    EXACT(curand4(&state).z), EXACT(curand_uniform4(&state).w), EXACT(curand_uniform2_double(&state).y);
    WITHIN(16, 8 + curand_normal4(&state).z);
  }
}

__global__ void complex_numbers(Row* row) {
  const cuComplex a = make_cuComplex(threadIdx.x + 3, 2), b = make_cuComplex(3e25f, 1e25f);
  EXACT(cuCmulf(a, cuConjf(a))), WITHIN(4, cuCabsf(b)), WITHIN(8, cuCrealf(cuCdivf(a, b)));
}

int main() {
  RUN(atomics, threads);
  RUN(copies, threads);
  RUN((matrices<16, 16, 16, __half, __half, float>), threads);
  RUN((matrices<32, 8, 16, signed char, signed char, int>), threads);
  RUN((matrices<8, 32, 16, __nv_bfloat16, __nv_bfloat16, float>), threads);
  RUN((matrices<16, 16, 8, wmma::precision::tf32, float, float>), threads);
  RUN((matrices<8, 8, 4, double, double, double>), threads);
  RUN(random_numbers<curandState>, 8);
  RUN(random_numbers<curandStatePhilox4_32_10_t>, 8);
  RUN(complex_numbers, 4);
}
