// Tiled tensor maps, and the copies that cp.async.bulk.tensor makes through them.
//
// A map describes a tensor of one to five dimensions in global memory, and the size of a *box*: the part of it that one
// copy moves. Dimension 0 is the innermost, and a *row* is the part of a box along it. In shared memory the rows follow
// each other, and are then swizzled. A shared address is an offset from `window`, the start of the block's shared
// memory, which is aligned to 1024 bytes.
#pragma once

#include <warpsan/tile_types.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "emu/core/tiles/swizzle.h"

namespace warpsan::emu {

constexpr std::size_t kTensorMapBytes = 128;
constexpr unsigned kMaxTensorRank = 5;

// In the order of CUtensorMapInterleave. In an interleaved layout, such as NC/8HWC8, dimension 0 counts groups of
// channels that fill 16 or 32 bytes. The dimension next to the outermost picks the group, and a box has only one.
enum class Interleave : std::uint8_t { none, bytes_16, bytes_32 };

// What a load gives for the elements outside the tensor. In the order of CUtensorMapFloatOOBfill.
enum class TensorFill : std::uint8_t { zero, nan };

// The bytes of a CUtensorMap. They are opaque to programs, so the layout is our own.
struct TensorMap {
  static constexpr std::uint32_t kSignature = 0x70616d74;
  static constexpr std::uint32_t kMaxBoxSize = 256, kMaxElementStride = 8;
  static constexpr std::uint64_t kStrideLimit = std::uint64_t{1} << 40;

  std::byte* address = nullptr;
  // CUTLASS and Triton clear a bit of this word, to avoid a fault in NVIDIA's driver.
  std::uint64_t unused = 0;
  std::array<std::uint64_t, kMaxTensorRank - 1> strides{};   // in bytes, of dimension 1 and those outside it
  std::array<std::uint32_t, kMaxTensorRank> last_indices{};  // each size less one, since a size may be 2^32
  std::array<std::uint32_t, kMaxTensorRank> box_sizes{};
  // A box takes every n-th element of its extent. That of dimension 0 only counts in an interleaved layout.
  std::array<std::uint32_t, kMaxTensorRank> element_strides{};
  std::uint32_t signature = kSignature;
  std::uint32_t rank = 0;
  ElementType element_type = ElementType::u8;
  Interleave interleave = Interleave::none;
  Swizzle swizzle = Swizzle::none;
  TensorFill fill = TensorFill::zero;
  std::uint64_t padding = 0;

  // What one step along dimension 0 covers: an element, or an interleaved group of them.
  [[nodiscard]] std::uint32_t unit_bytes() const;
  [[nodiscard]] std::uint32_t step_along(unsigned dimension) const;
  // How many steps a box has along a dimension.
  [[nodiscard]] std::uint32_t count_along(unsigned dimension) const;
  // What a load adds to its mbarrier: the whole box, with what lies outside the tensor.
  [[nodiscard]] std::uint32_t transaction_bytes() const;
  // A swizzle needs no more, though its pattern then begins in the middle.
  [[nodiscard]] static constexpr std::uint32_t shared_alignment() { return kSwizzleLineBytes; }

  // The rule that the fields break, or null. The functions above need a map that breaks none.
  [[nodiscard]] const char* broken_rule() const;
};
static_assert(sizeof(TensorMap) == kTensorMapBytes && offsetof(TensorMap, address) == 0);

// None unless cuTensorMapEncodeTiled or tensormap.replace made these bytes, and they describe a valid map.
std::optional<TensorMap> decode_tensor_map(const void* bytes);

// What tensormap.replace can change.
enum class TensorMapField : std::uint8_t {
  global_address,
  rank,
  box_dim,
  global_dim,
  global_stride,
  element_stride,
  elemtype,
  interleave_layout,
  swizzle_mode,
  fill_mode,
};

// As tensormap.replace, with its operands as PTX gives them: a rank is one less than the number of dimensions. Only the
// four fields that are arrays use `ordinal`. A map may be built from zeroed bytes, and need only be valid once it is
// used. Returns false, and changes nothing, if sm_90 has no such ordinal or enumerator.
[[nodiscard]] bool replace_in_tensor_map(void* bytes, TensorMapField field, unsigned ordinal, std::uint64_t value);

// What makes the hardware fault at this copy, or null. The functions below need a copy that does not fault.
const char* fault_of_box(const TensorMap& map, std::span<const std::int32_t> coordinates, bool stores,
                         Reduction reduction);

// A part of a box that is contiguous in both memories.
struct BoxPiece {
  std::byte* global;  // null outside the tensor
  std::uint32_t shared;
  std::uint32_t bytes;
};

// Appends the pieces of one box, in the order of its rows. Each is as long as can be.
// A store writes whole chunks of 16 bytes, so it goes past the end of a tensor's row that does not fill its last one.
void append_box_pieces(const TensorMap& map, std::span<const std::int32_t> coordinates, std::uint32_t shared_address,
                       std::vector<BoxPiece>& pieces, bool stores = false);

// Fills what lies outside the tensor, and rounds tf32 elements.
void load_box(const TensorMap& map, std::span<const BoxPiece> pieces, std::byte* window);
// Skips what lies outside the tensor.
void store_box(const TensorMap& map, std::span<const BoxPiece> pieces, const std::byte* window, Reduction reduction);

}  // namespace warpsan::emu
