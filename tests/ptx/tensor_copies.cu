// Loads, stores and reduces boxes through tensor maps of every kind, and prints digests of the whole of the memory that
// they write to, to be compared with tensor_copies.out, which a GPU printed.
#include <cuda.h>

#include <cuda/ptx>

#include "tiles.h"

namespace ptx = cuda::ptx;

constexpr int kSharedBytes = 10240, kThreads = 128;

enum Operation { kLoad, kStore, kAdd, kMin, kMax, kIncrement, kDecrement, kAnd, kOr, kXor, kOperations };
const char* const kOperationNames[] = {"load", "store", "add", "min", "max", "inc", "dec", "and", "or", "xor"};

constexpr unsigned kAdds = 1 << kAdd, kExtremes = 1 << kMin | 1 << kMax, kBitwise = 1 << kAnd | 1 << kOr | 1 << kXor;

// In the order of CUtensorMapDataType.
const struct Type {
  const char* name;
  Format format;
  unsigned reductions;
} kTypes[] = {{"u8", {8, 0}, 0},
              {"u16", {16, 0}, 0},
              {"u32", {32, 0}, kAdds | kExtremes | kBitwise | 1 << kIncrement | 1 << kDecrement},
              {"s32", {32, 0}, kAdds | kExtremes | kBitwise},
              {"u64", {64, 0}, kAdds | kExtremes | kBitwise},
              {"s64", {64, 0}, kExtremes},
              {"f16", {16, 10}, kAdds | kExtremes},
              {"f32", {32, 23}, kAdds},
              {"f64", {64, 52}, kAdds},
              {"bf16", {16, 7}, kAdds | kExtremes},
              {"f32.ftz", {32, 23}, kAdds},
              {"tf32", {32, 23}, kAdds},
              {"tf32.ftz", {32, 23}, kAdds}};

struct Copy {
  Operation operation;
  int rank, at[5];
  int shared_offset, transaction_bytes;
};

template <int kRank>
__device__ void start(const CUtensorMap* map, const Copy& copy, void* box, uint64_t* loaded) {
  int at[kRank];
  for (int i = 0; i < kRank; ++i) at[i] = copy.at[i];
  const auto reduce = [&](auto op) {
    ptx::cp_reduce_async_bulk_tensor(ptx::space_global, ptx::space_shared, op, map, at, box);
  };
  if (copy.operation == kLoad) ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, box, map, at, loaded);
  if (copy.operation == kStore) ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, map, at, box);
  if (copy.operation == kAdd) reduce(ptx::op_add);
  if constexpr (kRank == 2) {
    if (copy.operation == kMin) reduce(ptx::op_min);
    if (copy.operation == kMax) reduce(ptx::op_max);
    if (copy.operation == kIncrement) reduce(ptx::op_inc);
    if (copy.operation == kDecrement) reduce(ptx::op_dec);
    if (copy.operation == kAnd) reduce(ptx::op_and_op);
    if (copy.operation == kOr) reduce(ptx::op_or_op);
    if (copy.operation == kXor) reduce(ptx::op_xor_op);
  }
}

// Shared memory begins as `image`, and is written back to it.
__device__ void copy_box(const CUtensorMap* map, const Copy& copy, uint4* image) {
  __shared__ alignas(1024) uint4 shared[kSharedBytes / 16];
  __shared__ uint64_t loaded;
  for (int i = threadIdx.x; i < kSharedBytes / 16; i += kThreads) shared[i] = image[i];
  if (threadIdx.x == 0) ptx::mbarrier_init(&loaded, 1);
  ptx::fence_proxy_async();
  __syncthreads();
  if (threadIdx.x == 0) {
    const int expected = copy.operation == kLoad ? copy.transaction_bytes : 0;
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &loaded, expected);
    void* const box = shared + copy.shared_offset / 16;
    if (copy.rank == 1) start<1>(map, copy, box, &loaded);
    if (copy.rank == 2) start<2>(map, copy, box, &loaded);
    if (copy.rank == 3) start<3>(map, copy, box, &loaded);
    if (copy.rank == 4) start<4>(map, copy, box, &loaded);
    if (copy.rank == 5) start<5>(map, copy, box, &loaded);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
    for (int tries = 0; !ptx::mbarrier_test_wait_parity(&loaded, 0); ++tries) {
      if (tries == 1 << 20) __trap();
    }
  }
  __syncthreads();
  for (int i = threadIdx.x; i < kSharedBytes / 16; i += kThreads) image[i] = shared[i];
}

__global__ void copy_by_parameter(const __grid_constant__ CUtensorMap map, Copy copy, uint4* image) {
  copy_box(&map, copy, image);
}

__global__ void copy_by_pointer(const CUtensorMap* map, Copy copy, uint4* image) {
  ptx::fence_proxy_tensormap_generic(ptx::sem_acquire, ptx::scope_gpu, map, ptx::n32_t<128>());
  copy_box(map, copy, image);
}

struct Tensor {
  int type, rank, interleave, swizzle, fill;
  cuuint64_t sizes[5], strides[5];  // the last stride is the size of the whole
  cuuint32_t box[5], steps[5];

  int element_bytes() const { return kTypes[type].format.bits / 8; }
  int unit_bytes() const { return interleave != 0 ? 8 << interleave : element_bytes(); }
  int count_along(int dimension) const {
    if (interleave == 0 && dimension == 0) return box[0];
    if (interleave != 0 && dimension == rank - 2) return 1;
    return (box[dimension] + steps[dimension] - 1) / steps[dimension];
  }
  int rows() const {
    int rows = 1;
    for (int dimension = 1; dimension < rank; ++dimension) rows *= count_along(dimension);
    return rows;
  }
  int row_bytes() const { return count_along(0) * unit_bytes(); }

  CUtensorMap encode(void* address) const {
    CUtensorMap map;
    require(cuTensorMapEncodeTiled(&map, CUtensorMapDataType(type), rank, address, sizes, strides, box, steps,
                                   CUtensorMapInterleave(interleave), CUtensorMapSwizzle(swizzle),
                                   CU_TENSOR_MAP_L2_PROMOTION_NONE, CUtensorMapFloatOOBfill(fill)) == CUDA_SUCCESS,
            "encoding");
    return map;
  }
};

// Small, so that boxes often cross its edges.
Tensor random_tensor(int type, int rank, int interleave, int swizzle) {
  Tensor tensor{type, rank, interleave, swizzle};
  const int chunk = 16 / tensor.element_bytes();
  tensor.fill = kTypes[type].format.fraction_bits != 0 && random_below(2) != 0;
  do {
    tensor.sizes[0] = random_from(1, 160 / tensor.unit_bytes() + 3);
    tensor.box[0] = chunk * random_from(1, interleave != 0 ? 2 : swizzle != 0 ? 1 << swizzle : 10);
    const int alignment = interleave == 2 ? 32 : 16;
    tensor.strides[0] = (tensor.sizes[0] * tensor.unit_bytes() / alignment + random_from(1, 2)) * alignment;
    for (int dimension = 1; dimension < rank; ++dimension) {
      tensor.sizes[dimension] = random_from(2, rank == 2 ? 20 : 4);
      tensor.box[dimension] = random_from(1, rank == 2 ? 20 : 4);
      tensor.strides[dimension] = tensor.strides[dimension - 1] * tensor.sizes[dimension];
    }
    for (int dimension = 0; dimension < rank; ++dimension)
      tensor.steps[dimension] = random_below(3) == 0 ? random_from(2, 3) : 1;
  } while (tensor.rows() * (tensor.row_bytes() + 128) > kSharedBytes - 1024 || tensor.strides[rank - 1] > 16384);
  return tensor;
}

Copy random_copy(const Tensor& tensor, Operation operation) {
  Copy copy{operation, tensor.rank};
  for (int dimension = 0; dimension < tensor.rank; ++dimension)
    copy.at[dimension] = random_from(operation == kLoad ? -1 : 0, 1);
  if (tensor.interleave == 0) copy.at[0] *= 16 / tensor.element_bytes();
  copy.shared_offset = 128 * random_below(8);
  copy.transaction_bytes = tensor.rows() * tensor.row_bytes();
  return copy;
}

Bytes result_of(const Tensor& tensor, const Copy& copy, const Bytes& global_bytes, const Bytes& shared_bytes) {
  const Buffer global(global_bytes), image(shared_bytes);
  copy_by_parameter<<<1, kThreads>>>(tensor.encode(global.data()), copy, image.data<uint4>());
  return (copy.operation == kLoad ? image : global).read();
}

// A line has a digest for each swizzle, which covers every type.
void print_layouts(Operation operation, int rank, int interleave) {
  static const Bytes global = random_bytes(16384), shared = random_bytes(kSharedBytes);
  std::printf("%s, rank %d, interleave %d:", kOperationNames[operation], rank, interleave);
  for (int swizzle = 0; swizzle < 4; ++swizzle) {
    Digest digest;
    for (int type = 0; type < 13; ++type) {
      if (operation == kAdd && (kTypes[type].reductions & kAdds) == 0) continue;
      const Tensor tensor = random_tensor(type, rank, interleave, swizzle);
      digest.add(result_of(tensor, random_copy(tensor, operation), global, shared));
    }
    digest.print();
  }
  std::printf("\n");
}

void print_edge_values(int type) {
  const Format format = kTypes[type].format;
  const Tensor tensor{type, 2, 0, 0, 0, {32, 32}, {4U * format.bits}, {32, 32}, {1, 1}};
  Bytes shared = edge_values(format, 1);
  shared.resize(kSharedBytes);
  std::printf("%s:", kTypes[type].name);
  for (int operation = kLoad; operation < kOperations; ++operation) {
    if (operation > kStore && (kTypes[type].reductions >> operation & 1) == 0) continue;
    const Copy copy{Operation(operation), 2, {}, 0, 128 * format.bits};
    std::printf(" %s", kOperationNames[operation]);
    Digest().add(result_of(tensor, copy, edge_values(format, 0), shared)).print();
  }
  std::printf("\n");
}

template <int kDimension>
__device__ void replace_dimension(CUtensorMap* map, const Tensor& tensor) {
  const ptx::n32_t<kDimension> ordinal;
  ptx::tensormap_replace_global_dim(ptx::space_shared, map, ordinal, uint32_t(tensor.sizes[kDimension]));
  ptx::tensormap_replace_box_dim(ptx::space_shared, map, ordinal, tensor.box[kDimension]);
  ptx::tensormap_replace_element_size(ptx::space_shared, map, ordinal, tensor.steps[kDimension]);
  if constexpr (kDimension < 2)
    ptx::tensormap_replace_global_stride(ptx::space_shared, map, ordinal, uint64_t(tensor.strides[kDimension]));
}

// Makes a map of rank 3 from zeroes, in shared memory. Its address is then set in global memory.
template <int kPtxType, int kInterleave, int kSwizzle, int kFill>
__global__ void build_map(Tensor tensor, void* address, CUtensorMap* result) {
  __shared__ alignas(128) CUtensorMap map;
  if (threadIdx.x == 0) {
    map = {};
    ptx::tensormap_replace_rank(ptx::space_shared, &map, 2);
    replace_dimension<0>(&map, tensor);
    replace_dimension<1>(&map, tensor);
    replace_dimension<2>(&map, tensor);
    ptx::tensormap_replace_elemtype(ptx::space_shared, &map, ptx::n32_t<kPtxType>());
    ptx::tensormap_replace_interleave_layout(ptx::space_shared, &map, ptx::n32_t<kInterleave>());
    ptx::tensormap_replace_swizzle_mode(ptx::space_shared, &map, ptx::n32_t<kSwizzle>());
    ptx::tensormap_replace_fill_mode(ptx::space_shared, &map, ptx::n32_t<kFill>());
  }
  __syncwarp();
  ptx::tensormap_cp_fenceproxy(ptx::sem_release, ptx::scope_gpu, result, &map, ptx::n32_t<128>());
  __syncwarp();
  if (threadIdx.x == 0) {
    ptx::tensormap_replace_global_address(ptx::space_global, result, uint64_t(address));
    ptx::fence_proxy_tensormap_generic(ptx::sem_release, ptx::scope_gpu);
  }
}

template <int kPtxType, int kInterleave, int kSwizzle, int kFill>
void print_built_map(CUtensorMapDataType type) {
  std::printf("%s map built by a kernel:", kTypes[type].name);
  for (const Operation operation : {kLoad, kLoad, kStore, kAdd}) {
    const Tensor tensor = random_tensor(type, 3, kInterleave, kSwizzle);
    const Buffer global(random_bytes(16384)), image(random_bytes(kSharedBytes)), map(Bytes(128));
    build_map<kPtxType, kInterleave, kSwizzle, kFill><<<1, 32>>>(tensor, global.data(), map.data<CUtensorMap>());
    copy_by_pointer<<<1, kThreads>>>(map.data<CUtensorMap>(), random_copy(tensor, operation), image.data<uint4>());
    Digest().add(image.read()).add(global.read()).print();
  }
  std::printf("\n");
}

// The bit is one that CUTLASS clears.
void print_map_changed_by_host() {
  const Tensor tensor = random_tensor(CU_TENSOR_MAP_DATA_TYPE_UINT16, 2, 0, 0);
  const Buffer first(random_bytes(16384)), second(random_bytes(16384)), image(random_bytes(kSharedBytes));
  CUtensorMap map = tensor.encode(first.data());
  require(cuTensorMapReplaceAddress(&map, second.data()) == CUDA_SUCCESS, "replacing");
  map.opaque[1] &= ~(cuuint64_t{1} << 21);
  const Copy copy{kLoad, 2, {}, 0, tensor.rows() * tensor.row_bytes()};
  copy_by_parameter<<<1, kThreads>>>(map, copy, image.data<uint4>());
  std::printf("map changed by the host:");
  Digest().add(image.read()).print();
  std::printf("\n");
}

int main() {
  for (int type = 0; type < 13; ++type) print_edge_values(type);
  for (const Operation operation : {kLoad, kStore, kAdd}) {
    for (int interleave = 0; interleave < 3; ++interleave) {
      for (int rank = interleave == 0 ? 1 : 3; rank <= 5; ++rank) print_layouts(operation, rank, interleave);
    }
  }
  print_map_changed_by_host();
  print_built_map<3, 0, 0, 0>(CU_TENSOR_MAP_DATA_TYPE_INT32);
  print_built_map<8, 0, 3, 1>(CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ);
  print_built_map<9, 0, 2, 0>(CU_TENSOR_MAP_DATA_TYPE_FLOAT64);
  print_built_map<11, 0, 1, 1>(CU_TENSOR_MAP_DATA_TYPE_TFLOAT32);
  print_built_map<10, 1, 0, 1>(CU_TENSOR_MAP_DATA_TYPE_BFLOAT16);
}
