#include <cuda_runtime.h>
#include <imaging/imaging.h>

#include <stdexcept>

namespace imaging {
namespace {

void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

}  // namespace

DeviceImage::DeviceImage(int width, const std::vector<int>& pixels)
    : view_{nullptr, width, static_cast<int>(pixels.size()) / width} {
  check(cudaMalloc(&view_.pixels, pixels.size() * sizeof(int)));
  check(cudaMemcpy(view_.pixels, pixels.data(), pixels.size() * sizeof(int), cudaMemcpyHostToDevice));
}

DeviceImage::~DeviceImage() { cudaFree(view_.pixels); }

std::vector<int> DeviceImage::download() const {
  std::vector<int> pixels(view_.width * view_.height);
  check(cudaMemcpy(pixels.data(), view_.pixels, pixels.size() * sizeof(int), cudaMemcpyDeviceToHost));
  return pixels;
}

}  // namespace imaging
