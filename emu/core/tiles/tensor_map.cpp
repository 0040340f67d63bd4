// A tensor map's fields: what they imply, which values they may have, and how a kernel changes them.
#include "emu/core/tiles/tensor_map.h"

#include <algorithm>
#include <cstring>

#include "emu/core/tiles/elements.h"

namespace warpsan::emu {
namespace {

// The shared memory of a multiprocessor, which the driver takes for the limit.
constexpr std::uint64_t kMaxBoxBytes = std::uint64_t{228} * 1024;

// As tensormap.replace numbers them, which is not the order of CUtensorMapDataType.
constexpr std::array kElementTypesOfPtx = {ElementType::u8,      ElementType::u16, ElementType::u32,  ElementType::s32,
                                           ElementType::u64,     ElementType::s64, ElementType::f16,  ElementType::f32,
                                           ElementType::f32_ftz, ElementType::f64, ElementType::bf16, ElementType::tf32,
                                           ElementType::tf32_ftz};

const char* broken_rule_of_box(const TensorMap& map) {
  std::uint64_t box_bytes = bytes_of(map.element_type);
  for (unsigned dimension = 0; dimension < map.rank; ++dimension) {
    const std::uint32_t size = map.box_sizes[dimension], stride = map.element_strides[dimension];
    if (size == 0 || size > TensorMap::kMaxBoxSize) return "a size of the box is not from 1 to 256";
    if (stride == 0 || stride > TensorMap::kMaxElementStride) return "an element stride is not from 1 to 8";
    box_bytes *= size / stride;
  }
  if (box_bytes > kMaxBoxBytes) return "the box is larger than shared memory";
  const std::uint32_t row_bytes = map.box_sizes[0] * bytes_of(map.element_type);
  if (row_bytes % kChunkBytes != 0) return "the box's innermost size is not a multiple of 16 bytes";
  if (map.interleave == Interleave::none && map.swizzle != Swizzle::none && row_bytes > span_of(map.swizzle))
    return "the box's innermost size is more than the span of the swizzle";
  return nullptr;
}

template <class T, std::size_t kSize>
bool set_entry(std::array<T, kSize>& entries, unsigned ordinal, std::uint64_t value) {
  if (ordinal >= kSize) return false;
  entries[ordinal] = static_cast<T>(value);
  return true;
}

template <class Enum>
bool set_enumerator(Enum& field, std::uint64_t value, Enum last) {
  if (value > static_cast<std::uint64_t>(last)) return false;
  field = static_cast<Enum>(value);
  return true;
}

bool set_field(TensorMap& map, TensorMapField field, unsigned ordinal, std::uint64_t value) {
  switch (field) {
    case TensorMapField::global_address: map.address = reinterpret_cast<std::byte*>(value); return true;
    case TensorMapField::rank:
      // Whoever builds a map from nothing sets its rank.
      map.signature = TensorMap::kSignature;
      map.rank = static_cast<std::uint32_t>(value) + 1;
      return true;
    case TensorMapField::box_dim: return set_entry(map.box_sizes, ordinal, value);
    case TensorMapField::global_dim: return set_entry(map.last_indices, ordinal, value - 1);
    case TensorMapField::global_stride: return set_entry(map.strides, ordinal, value);
    case TensorMapField::element_stride: return set_entry(map.element_strides, ordinal, value);
    case TensorMapField::elemtype:
      if (value >= kElementTypesOfPtx.size()) return false;
      map.element_type = kElementTypesOfPtx[value];
      return true;
    case TensorMapField::interleave_layout: return set_enumerator(map.interleave, value, Interleave::bytes_32);
    case TensorMapField::swizzle_mode: return set_enumerator(map.swizzle, value, Swizzle::bytes_128);
    case TensorMapField::fill_mode: return set_enumerator(map.fill, value, TensorFill::nan);
  }
  return false;
}

}  // namespace

std::uint32_t TensorMap::unit_bytes() const {
  if (interleave == Interleave::none) return bytes_of(element_type);
  return interleave == Interleave::bytes_16 ? kChunkBytes : 2 * kChunkBytes;
}

std::uint32_t TensorMap::step_along(unsigned dimension) const {
  return dimension == 0 && interleave == Interleave::none ? 1 : element_strides[dimension];
}

std::uint32_t TensorMap::count_along(unsigned dimension) const {
  if (interleave != Interleave::none && dimension == rank - 2) return 1;
  const std::uint32_t step = step_along(dimension);
  return (box_sizes[dimension] + step - 1) / step;
}

std::uint32_t TensorMap::transaction_bytes() const {
  std::uint32_t bytes = unit_bytes();
  for (unsigned dimension = 0; dimension < rank; ++dimension) bytes *= count_along(dimension);
  return bytes;
}

const char* TensorMap::broken_rule() const {
  if (rank == 0 || rank > kMaxTensorRank) return "the rank is not from 1 to 5";
  if (std::ranges::find(kElementTypesOfPtx, element_type) == kElementTypesOfPtx.end())
    return "the data type is not one of sm_90's";
  if (interleave > Interleave::bytes_32) return "the interleaved layout is not one of sm_90's";
  if (swizzle > Swizzle::bytes_128) return "the swizzle is not one of sm_90's";
  if (fill > TensorFill::nan) return "the fill is not one of sm_90's";
  if (fill == TensorFill::nan && !is_floating(element_type))
    return "only floating-point elements can be filled with NaN";
  if (interleave != Interleave::none && rank < 3) return "an interleaved layout has fewer than 3 dimensions";

  const bool wide = interleave == Interleave::bytes_32;
  const std::uint64_t alignment = wide ? 2 * kChunkBytes : kChunkBytes;
  if (reinterpret_cast<std::uintptr_t>(address) % alignment != 0)
    return wide ? "the tensor's address is not a multiple of 32" : "the tensor's address is not a multiple of 16";
  for (const std::uint64_t stride : std::span(strides).first(rank - 1)) {
    if (stride % alignment != 0)
      return wide ? "a stride is not a multiple of 32 bytes" : "a stride is not a multiple of 16 bytes";
    if (stride >= kStrideLimit) return "a stride is 2^40 bytes or more";
  }
  return broken_rule_of_box(*this);
}

std::optional<TensorMap> decode_tensor_map(const void* bytes) {
  TensorMap map;
  std::memcpy(&map, bytes, sizeof map);
  if (map.signature != TensorMap::kSignature || map.broken_rule() != nullptr) return std::nullopt;
  return map;
}

bool replace_in_tensor_map(void* bytes, TensorMapField field, unsigned ordinal, std::uint64_t value) {
  TensorMap map;
  std::memcpy(&map, bytes, sizeof map);
  if (!set_field(map, field, ordinal, value)) return false;
  std::memcpy(bytes, &map, sizeof map);
  return true;
}

}  // namespace warpsan::emu
