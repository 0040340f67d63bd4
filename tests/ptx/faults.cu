// Inline PTX is checked like any other code, and what is not understood is refused when it is reached.
#include <string>

__global__ void past_the_end(const int* in, int* out, int index) {
  asm("ld.global.nc.s32 %0, [%1+4];" : "=r"(*out) : "l"(in + index));  // fault: out-of-bounds
}

__global__ void misaligned_vector(int* out, int index) {
  asm volatile("st.global.v2.s32 [%0], {%1, %1};" ::"l"(out + index), "r"(index));  // fault: misaligned
}

// A cache operator does not make an access atomic.
__global__ void publish(int* cell, bool fixed) {
  if (fixed) asm volatile("st.relaxed.gpu.s32 [%0], %1;" ::"l"(cell), "r"(blockIdx.x));
  if (!fixed) asm volatile("st.cg.s32 [%0], %1;" ::"l"(cell), "r"(blockIdx.x));  // fault: race
}

__global__ void narrow_scope(int* cell, bool fixed) {
  if (fixed) asm volatile("red.gpu.add.s32 [%0], 1;" ::"l"(cell));
  if (!fixed) asm volatile("red.cta.add.s32 [%0], 1;" ::"l"(cell));  // fault: race
}

__global__ void read_before_wait(const int* in, int* out, bool fixed) {
  __shared__ int tile;
  const unsigned address = __cvta_generic_to_shared(&tile);
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(address), "l"(in));
  if (fixed) asm volatile("cp.async.wait_all;" ::: "memory");
  asm volatile("ld.shared.s32 %0, [%1];" : "=r"(*out) : "r"(address));  // fault: race
}

__global__ void outside_own_mask(int* out, unsigned mask) {
  asm volatile("shfl.sync.idx.b32 %0, 7, 0, 31, %1;" : "=r"(out[threadIdx.x]) : "r"(mask));  // fault: warp-mask
}

__global__ void unknown(int which, int* out) {
  if (which == 1) asm volatile("tcgen05.wait::st.sync.aligned;");      // lacks: tcgen05
  if (which == 2) asm volatile("add.odd.s32 %0, 1, 2;" : "=r"(*out));  // lacks: .odd
  if (which == 3) asm volatile("mov.u32 %0, %%pm0;" : "=r"(*out));     // lacks: %pm0
}

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  const bool fixed = mode == "fixed";
  int *in, *out;
  cudaMalloc(&in, 4 * sizeof(int));
  cudaMalloc(&out, 4 * sizeof(int));
  cudaMemset(in, 0, 4 * sizeof(int));
  unknown<<<1, 1>>>(mode == "tcgen05" ? 1 : mode == ".odd" ? 2 : mode == "%pm0" ? 3 : 0, out);
  past_the_end<<<1, 1>>>(in, out, fixed ? 2 : 3);
  misaligned_vector<<<1, 1>>>(out, fixed ? 2 : 1);
  publish<<<2, 1>>>(out, fixed);
  narrow_scope<<<2, 1>>>(out, fixed);
  read_before_wait<<<1, 1>>>(in, out, fixed);
  outside_own_mask<<<1, 2>>>(out, fixed ? 3 : 1);
}
