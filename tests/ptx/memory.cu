// PTX that touches memory or synchronises, and state that lasts from one asm statement to the next.
#include <cstdio>

constexpr int kRows = 15;
using Results = unsigned[kRows][32];

__device__ unsigned shared_address(const void* pointer) {
  unsigned address;
  asm("{ .reg .u64 wide; cvta.to.shared.u64 wide, %1; cvt.u32.u64 %0, wide; }" : "=r"(address) : "l"(pointer));
  return address;
}

__device__ __forceinline__ unsigned add_setting_carry(unsigned x, unsigned y) {
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(x) : "r"(y));
  return x;
}

__device__ __forceinline__ unsigned add_with_carry(unsigned x, unsigned y) {
  asm volatile("addc.u32 %0, %0, %1;" : "+r"(x) : "r"(y));
  return x;
}

__global__ void run(const unsigned* in, Results& out, unsigned* counters) {
  __shared__ alignas(16) unsigned tile[128];
  __shared__ unsigned long long barrier, number;
  const unsigned t = threadIdx.x, own = shared_address(tile + 4 * t), base = shared_address(tile);
  unsigned a, b, c, d;

  if (t == 0) number = 42;

  // The odd lanes read 8 bytes and have the rest zeroed.
  asm volatile(
      "cp.async.cg.shared.global [%0], [%1], 16, %2; cp.async.commit_group; cp.async.wait_group %3; bar.sync 0;" ::"r"(
          own),
      "l"(in + 4 * t), "r"(t % 2 ? 8 : 16), "n"(0)
      : "memory");
  asm volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
               : "r"(base + 16 * (31 - t)));
  out[0][t] = a + 3 * b + 5 * c + 7 * d;
  asm volatile("ld.shared.s8 %0, [%1+-13];" : "=r"(out[1][t]) : "r"(own + 16));
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
               : "r"(own));
  out[2][t] = a + 3 * b + 5 * c + 7 * d;
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : "r"(own));
  out[3][t] = a + 3 * b;

  if (t == 0) asm volatile("mbarrier.init.shared.b64 [%0], 32;" ::"r"(shared_address(&barrier)) : "memory");
  asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
  for (unsigned phase = 0; phase < 4; ++phase) {
    if (phase % 2 == 0) asm volatile("st.shared.v2.b32 [%0], {%1, %2};" ::"r"(own), "r"(t), "r"(phase) : "memory");
    if (phase % 2 == 1) out[4][t] = tile[4 * (t ^ 1)] + 100 * tile[4 * (t ^ 2) + 1];
    asm volatile(
        "{ .reg .pred done; mbarrier.arrive.shared.b64 _, [%0];\n"
        "again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; // until all have arrived\n"
        "@!done bra again; }" ::"r"(shared_address(&barrier)),
        "r"(phase % 2)
        : "memory");
  }

  asm volatile("red.relaxed.gpu.global.max.s32 [%1], %2; atom.global.inc.u32 %0, [%1+4], 9;"
               : "=r"(a)
               : "l"(counters), "r"(t)
               : "memory");
  asm volatile("{ .reg .pred p; .reg .u32 l; mov.u32 l, %%laneid; setp.lt.u32 p, l, 5; bar.red.popc.u32 %0, 1, 32, p; }"
               : "=r"(out[5][t])::"memory");
  asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(out[6][t]) : "l"(counters + t % 2));
  asm volatile("atom.cas.b32 %0, [%1], 0, 77; fence.acq_rel.gpu; atom.exch.b32 %0, [%1], 1;"
               : "=&r"(out[7][t])
               : "l"(counters + 2 + t)
               : "memory");

  // A guarded load must not touch memory when it is off.
  asm volatile(".reg .pred in_range;");
  asm volatile("setp.lt.u32 in_range, %0, 3;" ::"r"(t));
  a = 9;
  asm volatile("@in_range ld.global.nc.L1::no_allocate.L2::128B.u32 %0, [%1];" : "+r"(a) : "l"(in + 50 * t));
  out[8][t] = a;

  a = add_setting_carry(t << 27, 0x80000000);
  b = add_with_carry(t, 10);
  out[9][t] = a + b;
  asm("{ .reg .pred p; isspacep.shared p, %1; selp.u32 %0, 1, 2, p; }" : "=r"(out[10][t]) : "l"(t % 2 ? tile : in));
  asm("{ .reg .v2 .u32 v; mov.u32 v.x, %%ntid.x; mov.u32 v.y, 1; mul.lo.u32 %0, v.x, v.y; }" : "=r"(out[11][t]));
  asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(out[12][t]) : "r"(in[t]));
  out[13][t] = *static_cast<unsigned long long*>(__cvta_shared_to_generic(shared_address(&number)));

  // A constant input has one register, which keeps what a statement assigns to it.
  const unsigned long long scratch = 0;
  asm volatile("cvt.u64.u32 %0, %1;" ::"l"(scratch), "r"(t));
  asm volatile("cvt.u32.u64 %0, %1;" : "=r"(a) : "l"(scratch));
  out[14][t] = a;
}

int main() {
  unsigned* in;
  Results* out;
  cudaMallocManaged(&in, 256 * sizeof(unsigned));
  cudaMallocManaged(&out, sizeof(Results));
  for (unsigned i = 0; i < 256; ++i) in[i] = i < 128 ? i * 2654435761U : 0;
  run<<<1, 32>>>(in, *out, in + 128);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  for (const auto& row : *out) {
    for (const unsigned value : row) printf(" %x", value);
    printf("\n");
  }
}
