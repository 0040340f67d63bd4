// Reads that overrun a local whatever their thread. One that stays within the local's last word gives its bytes.
#include <string_view>

#include "support.cuh"

__device__ unsigned low_byte(unsigned char byte, bool fixed) {
  return fixed ? byte : reinterpret_cast<const unsigned&>(byte) & 0xff;  // error: out-of-bounds, says: 3 bytes past the end
}

__device__ unsigned long long both_words(unsigned word, bool fixed) {
  return fixed ? 0 : reinterpret_cast<const unsigned long long&>(word);  // error: out-of-bounds, says: 4 bytes past the end
}

__global__ void widen(unsigned long long* out, bool fixed) {
  out[threadIdx.x] = low_byte(threadIdx.x, fixed) + both_words(threadIdx.x, fixed);
}

int main(int argc, char** argv) {
  auto* out = managed<unsigned long long>(32);
  widen<<<1, 32>>>(out, argc > 1 && std::string_view(argv[1]) == "fixed");
  cudaDeviceSynchronize();
  // A finding decides the status, so a wrong value needs one of its own.
  for (unsigned i = 0; i < 32; ++i) {
    if (out[i] != i) cudaFree(out + 1);
  }
}
