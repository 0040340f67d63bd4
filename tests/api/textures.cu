// Every way of addressing and filtering a texture, and surfaces.
#include "show.h"

constexpr int kSamples = 16;
enum Shape { kLinear, k1D, k2D, k3D, kLayered, kCube, kGather, kBytes };

__global__ void sample(cudaTextureObject_t texture, Shape shape, float scale, float* out) {
  const int t = threadIdx.x;
  const float x = (t * 0.875f - 5) * scale, y = (t % 5 * 1.25f - 0.75f) * scale, z = t % 3 * 0.75f;
  if (shape == kLinear) out[t] = tex1Dfetch<float>(texture, t * 8 - 8);
  if (shape == k1D) out[t] = tex1D<float>(texture, x);
  if (shape == k2D) out[t] = tex2D<float>(texture, x, y);
  if (shape == k3D) out[t] = tex3D<float>(texture, x, y, z);
  if (shape == kLayered) out[t] = tex2DLayered<float>(texture, x, y, t % 8);
  if (shape == kCube) out[t] = texCubemap<float>(texture, t % 4 * 0.7f - 1, t / 4 * 0.6f - 0.95f, t % 3 * 0.9f - 0.85f);
  if (shape == kGather) {
    const float4 four = tex2Dgather<float4>(texture, x, y);
    out[t] = t % 4 == 0 ? four.x : t % 4 == 1 ? four.y : t % 4 == 2 ? four.z : four.w;
  }
  if (shape == kBytes) {
    const float4 four = tex2D<float4>(texture, x, y);
    out[t] = four.z + four.w;
  }
}

__global__ void mirror(cudaSurfaceObject_t surface, float* out) {
  const int t = threadIdx.x;
  const float value = surf2Dread<float>(surface, t % 4 * 4, t / 4);
  __syncthreads();
  surf2Dwrite(value, surface, (3 - t % 4) * 4, t / 4);
  surf2Dwrite(-1.0f, surface, 16, 0, cudaBoundaryModeZero);
  __syncthreads();
  out[t] = surf2Dread<float>(surface, t * 4 - 8, 1, t % 2 == 0 ? cudaBoundaryModeClamp : cudaBoundaryModeZero);
}

float texels[96], *out;

template <class T>
cudaResourceDesc make_array(size_t height, size_t depth, unsigned flags = 0) {
  cudaResourceDesc resource = {};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  cudaMalloc3DArray(&resource.res.array.array, &format, make_cudaExtent(4, height, depth), flags);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(texels, 16, 4, 4);
  copy.dstArray = resource.res.array.array;
  copy.extent = make_cudaExtent(4, height != 0 ? height : 1, depth != 0 ? depth : 1);
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  return resource;
}

void run(const char* label, Shape shape, const cudaResourceDesc& resource, int mode = cudaAddressModeClamp,
         int linear = 0, int normalized = 0) {
  cudaTextureDesc sampling = {};
  for (auto& axis : sampling.addressMode) axis = cudaTextureAddressMode(mode);
  sampling.filterMode = cudaTextureFilterMode(linear);
  sampling.normalizedCoords = normalized;
  sampling.borderColor[0] = -8;
  sampling.readMode = shape == kBytes ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  cudaTextureObject_t texture;
  printf("%s, mode %d linear %d normalized %d, ", label, mode, linear, normalized);
  const cudaError_t result = cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  sample<<<1, kSamples>>>(texture, shape, normalized ? 0.25f : 1, out);
  print(cudaGetErrorName(result), out, kSamples);
  cudaDestroyTextureObject(texture);
}

int main() {
  for (int i = 0; i < 96; ++i) texels[i] = (i * 37 % 101 - 20) * 1.5f;
  cudaMalloc(&out, kSamples * sizeof(float));
  const cudaResourceDesc square = make_array<float>(4, 0, cudaArraySurfaceLoadStore);
  for (int i = 0; i < 16; ++i) run("2D", k2D, square, i / 4, i / 2 % 2, i % 2);
  run("1D", k1D, make_array<float>(0, 0), cudaAddressModeMirror, 1, 1);
  run("3D", k3D, make_array<float>(4, 2), cudaAddressModeClamp, 1);
  run("layered", kLayered, make_array<float>(4, 6, cudaArrayLayered));
  run("cube", kCube, make_array<float>(4, 6, cudaArrayCubemap), cudaAddressModeClamp, 0, 1);
  run("gather", kGather, make_array<float>(4, 0, cudaArrayTextureGather));
  run("unsigned bytes", kBytes, make_array<uchar4>(4, 0));
  run("signed bytes", kBytes, make_array<char4>(4, 0));

  cudaResourceDesc plain = {cudaResourceTypeLinear};
  cudaMalloc(&plain.res.linear.devPtr, sizeof texels);
  cudaMemcpy(plain.res.linear.devPtr, texels, sizeof texels, cudaMemcpyHostToDevice);
  plain.res.linear.desc = cudaCreateChannelDesc<float>();
  plain.res.linear.sizeInBytes = sizeof texels;
  run("linear", kLinear, plain);
  plain.resType = cudaResourceTypePitch2D;
  plain.res.pitch2D.width = plain.res.pitch2D.height = 3;
  plain.res.pitch2D.pitchInBytes = 128;
  run("pitched", k2D, plain);

  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &square);
  mirror<<<1, kSamples>>>(surface, out);
  print("surface", out, kSamples);
  cudaMemcpy2DFromArray(texels, 8, square.res.array.array, 4, 1, 8, 3, cudaMemcpyDeviceToHost);
  print("array", texels, 6);
  SHOW(cudaMemcpy2DFromArray(texels, 8, square.res.array.array, 12, 1, 8, 3, cudaMemcpyDeviceToHost));
  cudaArray_t array;
  const cudaChannelFormatDesc three = cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindUnsigned);
  SHOW(cudaMallocArray(&array, &three, 4));
  SHOW(cudaFreeArray(square.res.array.array));
}
