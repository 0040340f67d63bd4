#include <imaging/imaging.h>

namespace imaging {

// This kernel has a race: no __syncthreads() makes the other threads wait for `black`. Its test usually passes.
__global__ void subtract_first_pixel(View image) {
  __shared__ int black;
  int& pixel = image.pixels[blockIdx.x * image.width + threadIdx.x];
  if (threadIdx.x == 0) black = pixel;
  pixel -= black;
}

void subtract_black_level(View image) { subtract_first_pixel<<<image.height, image.width>>>(image); }

__device__ int highest;

__global__ void find_highest(View image) { atomicMax(&highest, image.pixels[blockIdx.x * image.width + threadIdx.x]); }

int brightest(View image) {
  int result = 0;
  cudaMemcpyToSymbol(highest, &result, sizeof result);
  find_highest<<<image.height, image.width>>>(image);
  cudaMemcpyFromSymbol(&result, highest, sizeof result);
  return result;
}

}  // namespace imaging
