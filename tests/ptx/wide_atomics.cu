// Atomics of 16 bytes, and the counts of an mbarrier.
#include <cstdint>
#include <cstdio>

struct alignas(16) Pair {
  unsigned long long low, high;
};

// Each thread adds to both halves at once, so they never differ.
__global__ void count(Pair* counter, unsigned* torn) {
  Pair seen = atomicCAS(counter, Pair{0, 0}, Pair{0, 0});
  while (true) {
    if (seen.high != 3 * seen.low) atomicAdd(torn, 1);
    const Pair old = atomicCAS(counter, seen, Pair{seen.low + 1, seen.high + 3});
    if (old.low == seen.low && old.high == seen.high) return;
    seen = old;
  }
}

__global__ void in_ptx(Pair* pair, Pair* results) {
  asm volatile(
      "{ .reg .b128 v, e, o; mov.b128 v, {%2, %3}; mov.b128 e, {%3, %2}; st.relaxed.gpu.global.b128 [%4], v;"
      "atom.global.cas.b128 o, [%4], e, e; atom.acq_rel.gpu.global.cas.b128 o, [%4], o, e; ld.acquire.gpu.global.b128 o, [%4];"
      "mov.b128 {%0, %1}, o; }"
      : "=l"(results[0].low), "=l"(results[0].high)
      : "l"(5ULL), "l"(7ULL), "l"(pair)
      : "memory");
  // A comparison fails if either half differs.
  results[1] = atomicCAS(pair, Pair{7, 6}, Pair{1, 1});
  results[2] = atomicExch(pair, Pair{8, 9});
  __shared__ Pair in_block;
  in_block = {2, 3};
  results[3] = atomicExch_block(&in_block, Pair{4, 4});
  results[4] = atomicExch_system(pair, Pair{10, 11});
  results[5] = *pair;
}

__global__ void count_phases(unsigned* seen) {
  __shared__ uint64_t barrier;
  const unsigned at = __cvta_generic_to_shared(&barrier);
  const auto has_ended = [&](unsigned parity) {
    unsigned ended;
    asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                 : "=r"(ended) : "r"(at), "r"(parity) : "memory");
    return ended;
  };
  asm volatile("mbarrier.init.shared.b64 [%0], 5;" ::"r"(at) : "memory");
  *seen++ = has_ended(1);
  asm volatile("{ .reg .b64 s; mbarrier.arrive.noComplete.shared.b64 s, [%1], 2; mbarrier.pending_count.b64 %0, s; }"
               : "=r"(*seen++) : "r"(at) : "memory");
  asm volatile("mbarrier.expect_tx.relaxed.cta.shared.b64 [%0], 70000;" ::"r"(at) : "memory");
  asm volatile("mbarrier.arrive_drop.shared.b64 _, [%0], 3;" ::"r"(at) : "memory");
  *seen++ = has_ended(0);
  asm volatile("mbarrier.complete_tx.relaxed.cta.shared.b64 [%0], 69984;" ::"r"(at) : "memory");
  *seen++ = has_ended(0);
  asm volatile("mbarrier.complete_tx.relaxed.cta.shared.b64 [%0], 16;" ::"r"(at) : "memory");
  *seen++ = has_ended(0);
  // Bytes may come before they are expected. Two arrivals are left in each phase.
  asm volatile("mbarrier.complete_tx.relaxed.cta.shared.b64 [%0], 32;" ::"r"(at) : "memory");
  asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(at) : "memory");
  *seen++ = has_ended(1);
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 32;" ::"r"(at) : "memory");
  *seen++ = has_ended(1);
}

int main() {
  Pair *pairs, host[8];
  unsigned *numbers, seen[7];
  cudaMalloc(&pairs, sizeof host);
  cudaMalloc(&numbers, sizeof seen);
  cudaMemset(pairs, 0, sizeof host);
  cudaMemset(numbers, 0, sizeof seen);
  count<<<8, 40>>>(pairs, numbers);
  in_ptx<<<1, 1>>>(pairs + 1, pairs + 2);
  cudaMemcpy(host, pairs, sizeof host, cudaMemcpyDeviceToHost);
  cudaMemcpy(seen, numbers, sizeof seen, cudaMemcpyDeviceToHost);
  for (const Pair& pair : host) std::printf("%llu %llu\n", pair.low, pair.high);
  std::printf("torn %u\n", seen[0]);

  count_phases<<<1, 1>>>(numbers);
  cudaMemcpy(seen, numbers, sizeof seen, cudaMemcpyDeviceToHost);
  for (const unsigned each : seen) std::printf("%u ", each);
  std::printf("%s\n", cudaGetErrorName(cudaGetLastError()));
}
