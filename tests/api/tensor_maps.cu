// Which arguments cuTensorMapEncodeTiled and cuTensorMapReplaceAddress accept, to be compared with tensor_maps.out,
// which a GPU printed. tests/ptx/tensor_copies.cu uses the maps.
#include <cudaTypedefs.h>

#include "show_driver.h"

alignas(64) char places[256];

struct Arguments {
  char* address;
  CUtensorMap* map = reinterpret_cast<CUtensorMap*>(places);
  unsigned type = CU_TENSOR_MAP_DATA_TYPE_FLOAT32, rank = 3, interleave = 0, swizzle = 0, promotion = 0, fill = 0;
  cuuint64_t size[6] = {64, 16, 4, 1, 1, 1}, stride[5] = {256, 4096, 16384, 16384, 16384};
  cuuint32_t box[6] = {8, 4, 2, 1, 1, 1}, step[6] = {1, 1, 1, 1, 1, 1};
  const cuuint64_t *sizes = size, *strides = stride;
  const cuuint32_t *boxes = box, *steps = step;

  CUresult encode(PFN_cuTensorMapEncodeTiled_v12000 function = cuTensorMapEncodeTiled) const {
    return function(map, CUtensorMapDataType(type), rank, address, sizes, strides, boxes, steps,
                    CUtensorMapInterleave(interleave), CUtensorMapSwizzle(swizzle), CUtensorMapL2promotion(promotion),
                    CUtensorMapFloatOOBfill(fill));
  }
};

// Encodes a valid map with some of its arguments changed.
#define WITH(...)                         \
  do {                                    \
    struct Changed : Arguments {          \
      void change() { __VA_ARGS__; }      \
    } changed;                            \
    changed.address = tensor;             \
    changed.change();                     \
    show(#__VA_ARGS__, changed.encode()); \
  } while (false)

int main() {
  char* tensor = reinterpret_cast<char*>(1 << 20);
  WITH((void)"before cuInit");
  cuInit(0);
  WITH((void)"with no context");
  cudaMalloc(&tensor, 1 << 16);
  WITH((void)"with a context");

  WITH(map = nullptr);
  WITH(map = reinterpret_cast<CUtensorMap*>(places + 32));
  WITH(address = nullptr);
  WITH(address = places);
  WITH(address += 8);
  WITH(address += 16);
  WITH(sizes = nullptr);
  WITH(strides = nullptr);
  WITH(strides = nullptr, rank = 1);
  WITH(boxes = nullptr);
  WITH(steps = nullptr);
  WITH(rank = 0);
  WITH(rank = 1);
  WITH(rank = 5);
  WITH(rank = 6);
  WITH(type = 12);
  WITH(type = 13);
  WITH(type = 15);
  WITH(promotion = 3);
  WITH(promotion = 4);
  WITH(fill = 1);
  WITH(fill = 1, type = 3);
  WITH(fill = 2);
  WITH(size[1] = 0);
  WITH(size[1] = 1ULL << 32);
  WITH(size[1] = (1ULL << 32) + 1);
  WITH(stride[0] = 0);
  WITH(stride[0] = 16);
  WITH(stride[0] = 264);
  WITH(stride[1] = (1ULL << 40) - 16);
  WITH(stride[1] = 1ULL << 40);
  WITH(stride[2] = 1);
  WITH(box[0] = 6);
  WITH(box[0] = 256);
  WITH(box[0] = 260);
  WITH(box[1] = 0);
  WITH(box[1] = 257);
  WITH(box[0] = 256, box[1] = 114);
  WITH(box[0] = 256, box[1] = 115);
  WITH(box[0] = 256, box[1] = 229, step[1] = 2);
  WITH(box[0] = 256, box[1] = 230, step[1] = 2);
  WITH(box[0] = 256, box[1] = 228, step[0] = 2);
  WITH(box[0] = 256, box[1] = 256, step[2] = 3);
  WITH(step[0] = 0);
  WITH(step[0] = 8);
  WITH(step[2] = 9);
  WITH(swizzle = 1);
  WITH(swizzle = 1, box[0] = 12);
  WITH(swizzle = 2, box[0] = 16);
  WITH(swizzle = 2, box[0] = 20);
  WITH(swizzle = 3, box[0] = 4);
  WITH(swizzle = 3, box[0] = 36);
  WITH(swizzle = 4);
  WITH(interleave = 1);
  WITH(interleave = 1, rank = 2);
  WITH(interleave = 1, box[0] = 6);
  WITH(interleave = 1, swizzle = 1, box[0] = 64);
  WITH(interleave = 2);
  WITH(interleave = 2, swizzle = 3);
  WITH(interleave = 2, address += 16);
  WITH(interleave = 2, stride[0] = 272);
  WITH(interleave = 3);

  Arguments valid{tensor};
  void* found = nullptr;
  SHOW(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &found, 12000, cudaEnableDefault, nullptr));
  SHOW(valid.encode(reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(found)));
  SHOW(cuTensorMapReplaceAddress(valid.map, tensor + 16));
  SHOW(cuTensorMapReplaceAddress(valid.map, tensor + 8));
  SHOW(cuTensorMapReplaceAddress(valid.map, nullptr));
  SHOW(cuTensorMapReplaceAddress(valid.map, places));
  valid.interleave = CU_TENSOR_MAP_INTERLEAVE_32B;
  SHOW(valid.encode());
  SHOW(cuTensorMapReplaceAddress(valid.map, tensor + 16));
  CUtensorMap zeroes{};
  SHOW(cuTensorMapReplaceAddress(&zeroes, tensor));
  cudaFree(tensor);
}
