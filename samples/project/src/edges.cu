#include "edges.cuh"

namespace imaging {

__device__ int pixel_at(View image, int x, int y) {
  return image.pixels[y * image.width + min(max(x, 0), image.width - 1)];
}

}  // namespace imaging
