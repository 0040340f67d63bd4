// Tiled tensor maps, which describe a tensor and a box to cp.async.bulk.tensor.
#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "emu/api/driver/forward.h"
#include "emu/core/tiles/tensor_map.h"

namespace warpsan::api {
namespace {

static_assert(sizeof(CUtensorMap) == emu::kTensorMapBytes);

// In the order of CUtensorMapDataType. The packed types that follow them need sm_100.
constexpr std::array kTensorElementTypes = {
    ElementType::u8,      ElementType::u16,  ElementType::u32,     ElementType::s32, ElementType::u64,
    ElementType::s64,     ElementType::f16,  ElementType::f32,     ElementType::f64, ElementType::bf16,
    ElementType::f32_ftz, ElementType::tf32, ElementType::tf32_ftz};

// A program can pass any number as an enumerator, so it is compared as one.
template <class Enum>
unsigned enumerator_up_to(Enum last, const Enum& given, const char* otherwise) {
  unsigned number = 0;
  static_assert(sizeof number == sizeof given);
  std::memcpy(&number, &given, sizeof number);
  require(number <= static_cast<unsigned>(last), otherwise);
  return number;
}

}  // namespace

extern "C" {

CUresult cuTensorMapEncodeTiled(CUtensorMap* place, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                const cuuint64_t* sizes, const cuuint64_t* strides, const cuuint32_t* box_sizes,
                                const cuuint32_t* element_strides, CUtensorMapInterleave interleave,
                                CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                                CUtensorMapFloatOOBfill fill) {
  return driver_call(__func__, Needs::context, [&] {
    require(place != nullptr, "a pointer argument is null");
    require(rank >= 1 && rank <= emu::kMaxTensorRank, "the rank is not from 1 to 5");
    emu::TensorMap map{.address = static_cast<std::byte*>(address), .rank = rank};
    map.element_type = kTensorElementTypes[enumerator_up_to(CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ, type,
                                                            "the data type is not one of sm_90's")];
    map.interleave = static_cast<emu::Interleave>(
        enumerator_up_to(CU_TENSOR_MAP_INTERLEAVE_32B, interleave, "the interleaved layout is not one of sm_90's"));
    map.swizzle = static_cast<emu::Swizzle>(
        enumerator_up_to(CU_TENSOR_MAP_SWIZZLE_128B, swizzle, "the swizzle is not one of sm_90's"));
    map.fill = static_cast<emu::TensorFill>(
        enumerator_up_to(CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA, fill, "the fill is not one of sm_90's"));
    enumerator_up_to(CU_TENSOR_MAP_L2_PROMOTION_L2_256B, promotion, "the L2 promotion is not one of sm_90's");

    std::copy_n(&required(strides), rank - 1, map.strides.begin());
    std::copy_n(&required(box_sizes), rank, map.box_sizes.begin());
    std::copy_n(&required(element_strides), rank, map.element_strides.begin());
    for (unsigned dimension = 0; dimension < rank; ++dimension) {
      const std::uint64_t last_index = (&required(sizes))[dimension] - 1;
      require(last_index <= std::numeric_limits<std::uint32_t>::max(), "a size of the tensor is not from 1 to 2^32");
      map.last_indices[dimension] = static_cast<std::uint32_t>(last_index);
    }
    if (const char* rule = map.broken_rule()) fail(cudaErrorInvalidValue, rule);
    // The driver does not hold the place to the alignment that it documents.
    std::memcpy(static_cast<void*>(place), &map, sizeof map);
  });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* place, void* address) {
  return driver_call(__func__, Needs::context, [&] {
    require(place != nullptr && address != nullptr, "a pointer argument is null");
    // The driver looks at nothing but the address. A copy through the map checks the rest.
    require(reinterpret_cast<std::uintptr_t>(address) % emu::kChunkBytes == 0,
            "the tensor's address is not a multiple of 16");
    std::memcpy(static_cast<void*>(place), static_cast<const void*>(&address), sizeof address);
  });
}
}

}  // namespace warpsan::api
