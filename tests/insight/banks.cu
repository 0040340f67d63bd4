// One warp's request for each pattern of elements. The arguments give the elements' size, and "read" or "write".
//
// The wavefronts are those that Nsight Compute counted on an H200, for reads of 4, 8 and 16 bytes and then for writes:
// l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum and its twin for stores, divided by the number of requests.
#include <string>

// Lane l takes this element, or no part if it is negative.
#define PATTERN(index)            \
  if ((index) >= 0) {             \
    if (writes) {                 \
      elements[index] = value;    \
    } else {                      \
      value = elements[index];    \
    }                             \
  }                               \
  __syncwarp()

template <class T>
__global__ void request(bool writes) {
  __shared__ T elements[1024];
  const int l = threadIdx.x;
  T value{};
  PATTERN(l);                    // wavefronts: 1 2 4 1 2 4
  PATTERN(2 * l);                // wavefronts: 2 4 8 2 4 8
  PATTERN(3 * l);                // wavefronts: 1 2 4 1 2 4
  PATTERN(4 * l);                // wavefronts: 4 8 16 4 8 16
  PATTERN(8 * l);                // wavefronts: 8 16 32 8 16 32
  PATTERN(32 * l);               // wavefronts: 32 32 32 32 32 32
  PATTERN(0);                    // wavefronts: 1 1 2 1 2 4
  PATTERN(l / 2);                // wavefronts: 1 1 2 1 2 4
  PATTERN(l % 2);                // wavefronts: 1 1 2 1 2 4
  PATTERN(l / 4);                // wavefronts: 1 1 2 1 2 4
  PATTERN(l % 4);                // wavefronts: 1 2 4 1 2 4
  PATTERN(l / 8);                // wavefronts: 1 1 2 1 2 4
  PATTERN(l % 8);                // wavefronts: 1 2 4 1 2 4
  PATTERN(l % 16);               // wavefronts: 1 2 4 1 2 4
  PATTERN(l / 4 * 2 + l % 2);    // wavefronts: 1 1 2 1 2 4
  PATTERN(l / 2 * 32);           // wavefronts: 16 16 16 16 16 16
  PATTERN(l / 8 * 32);           // wavefronts: 4 4 4 4 4 4
  PATTERN(l / 16 * 32);          // wavefronts: 2 2 2 2 2 4
  PATTERN(l % 8 * 4 + l / 8);    // wavefronts: 1 4 16 1 4 16
  PATTERN(l < 8 ? l : -1);       // wavefronts: 1 1 1 1 1 1
  PATTERN(l < 16 ? l : -1);      // wavefronts: 1 1 2 1 1 2
  PATTERN(l % 2 ? -1 : l / 2);   // wavefronts: 1 1 2 1 2 4
  PATTERN(l % 8 ? -1 : l / 8);   // wavefronts: 1 1 2 1 2 4
}

int main(int, char** argv) {
  const int size = std::stoi(argv[1]);
  const auto kernel = size == 4 ? request<int> : size == 8 ? request<int2> : request<int4>;
  kernel<<<1, 32>>>(argv[2] == std::string("write"));
}
