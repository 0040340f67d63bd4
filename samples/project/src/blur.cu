#include "edges.cuh"

namespace imaging {

__global__ void blur_rows(View in, View out) {
  const int x = threadIdx.x, y = blockIdx.x;
  out.pixels[y * out.width + x] = (pixel_at(in, x - 1, y) + pixel_at(in, x, y) + pixel_at(in, x + 1, y)) / 3;
}

void blur(View in, View out) { blur_rows<<<in.height, in.width>>>(in, out); }

}  // namespace imaging
