// expect: clean
// why: the order in which group scans pass operands, shown by an operator that does not commute.
#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>

#include <cstdio>

namespace cg = cooperative_groups;

// Concatenates hexadecimal digits: it is associative, and does not commute.
struct Append {
  __device__ unsigned long long operator()(unsigned long long a, unsigned long long b) const {
    return b == 0 ? a : b >> 60 != 0 ? b : a << (67 - __clzll(b)) / 4 * 4 | b;
  }
};

enum Call { kInclusive, kExclusive };

template <class Group>
__device__ unsigned long long apply(const Group& group, Call call, unsigned long long value) {
  if (call == kInclusive) return cg::inclusive_scan(group, value, Append());
  return cg::exclusive_scan(group, value, Append());
}

__global__ void in_a_tile(Call call, unsigned long long* out) {
  out[threadIdx.x] = apply(cg::tiled_partition<8>(cg::this_thread_block()), call, threadIdx.x + 1);
}

__global__ void in_some_lanes(Call call, unsigned long long* out) {
  const auto part = cg::binary_partition(cg::tiled_partition<32>(cg::this_thread_block()), threadIdx.x % 5 == 0);
  const unsigned long long result = apply(part, call, threadIdx.x % 5 == 0 ? part.thread_rank() + 1 : 0);
  if (threadIdx.x % 5 == 0) out[part.thread_rank()] = result;
}

__global__ void in_several_warps(Call call, unsigned long long* out) {
  const bool gives = threadIdx.x % 16 == 1;
  const auto tile = cg::tiled_partition<128>(cg::this_thread_block());
  const unsigned long long result = apply(tile, call, gives ? threadIdx.x / 16 + 1 : 0);
  if (gives) out[threadIdx.x / 16] = result;
}

int main() {
  unsigned long long* out = nullptr;
  cudaMallocManaged(&out, 8 * sizeof *out);
  const auto show = [&](const char* name, Call call, int count) {
    cudaDeviceSynchronize();
    printf("%s, %s:", name, call == kInclusive ? "inclusive" : "exclusive");
    for (int i = 0; i < count; ++i) printf(" %llx", out[i]);
    printf("\n");
  };
  for (const Call call : {kInclusive, kExclusive}) {
    in_a_tile<<<1, 8>>>(call, out);
    show("tile", call, 8);
    in_some_lanes<<<1, 32>>>(call, out);
    show("lanes", call, 7);
    in_several_warps<<<1, 128>>>(call, out);
    show("warps", call, 8);
  }
}
