// Where the bytes of a tensor map's box lie in the two memories, and the copies between them.
#include <algorithm>
#include <cstring>
#include <limits>

#include "emu/core/tiles/elements.h"
#include "emu/core/tiles/reductions.h"
#include "emu/core/tiles/tensor_map.h"
#include "emu/support/assertion.h"

namespace warpsan::emu {
namespace {

// Makes the pieces of one box: cuts rows where the swizzle parts them, and joins whatever stays together.
class BoxCutter {
 public:
  BoxCutter(const TensorMap& map, std::span<const std::int32_t> coordinates, std::uint32_t shared_address,
            std::vector<BoxPiece>& pieces, bool stores)
      : map_(map),
        coordinates_(coordinates),
        pieces_(pieces),
        first_piece_(pieces.size()),
        next_row_(shared_address),
        unit_(map.unit_bytes()),
        row_units_(map.count_along(0)),
        last_unit_(map.last_indices[0] | (stores ? (kChunkBytes - 1) / unit_ : 0)) {}

  // Adds the rows that differ in `dimension` and those inside it. `origin` is where all their indices would be 0, or
  // null if an outer index is outside the tensor.
  void add_rows(unsigned dimension, std::byte* origin) {
    if (dimension == 0) {
      add_row(origin);
      return;
    }
    const std::uint32_t count = map_.count_along(dimension), step = map_.step_along(dimension);
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t index = coordinates_[dimension] + i * step;
      add_rows(dimension - 1, address_at(origin, dimension, index, map_.strides[dimension - 1]));
    }
  }

 private:
  [[nodiscard]] std::byte* address_at(std::byte* origin, unsigned dimension, std::int64_t index,
                                      std::uint64_t stride) const {
    const bool inside =
        origin != nullptr && index >= 0 && index <= (dimension == 0 ? last_unit_ : map_.last_indices[dimension]);
    return inside ? origin + index * stride : nullptr;
  }

  void add_row(std::byte* origin) {
    const std::int64_t first = coordinates_[0], step = map_.step_along(0);
    if (step == 1) {
      const std::int64_t begin = std::clamp<std::int64_t>(-first, 0, row_units_);
      const std::int64_t end = std::clamp<std::int64_t>(last_unit_ - first + 1, begin, row_units_);
      add_units(nullptr, 0, begin);
      add_units(address_at(origin, 0, first + begin, unit_), begin, end);
      add_units(nullptr, end, row_units_);
    } else {
      for (std::int64_t i = 0; i < row_units_; ++i) add_units(address_at(origin, 0, first + i * step, unit_), i, i + 1);
    }
    // A row that is shorter than the swizzle's span still takes up all of it.
    const bool padded = map_.interleave == Interleave::none && map_.swizzle != Swizzle::none;
    next_row_ += padded ? span_of(map_.swizzle) : row_units_ * unit_;
  }

  void add_units(std::byte* global, std::int64_t begin, std::int64_t end) {
    auto shared = static_cast<std::uint32_t>(next_row_ + begin * unit_);
    const auto shared_end = static_cast<std::uint32_t>(next_row_ + end * unit_);
    while (shared != shared_end) {
      const std::uint32_t limit = map_.swizzle == Swizzle::none ? shared_end : (shared | (kChunkBytes - 1)) + 1;
      const std::uint32_t bytes = std::min(limit, shared_end) - shared;
      add_piece(global, swizzled(shared, map_.swizzle), bytes);
      shared += bytes;
      if (global != nullptr) global += bytes;
    }
  }

  void add_piece(std::byte* global, std::uint32_t shared, std::uint32_t bytes) {
    if (pieces_.size() > first_piece_) {
      BoxPiece& last = pieces_.back();
      const std::byte* const global_end = last.global == nullptr ? nullptr : last.global + last.bytes;
      if (last.shared + last.bytes == shared && global_end == global) {
        last.bytes += bytes;
        return;
      }
    }
    pieces_.push_back({global, shared, bytes});
  }

  const TensorMap& map_;
  std::span<const std::int32_t> coordinates_;
  std::vector<BoxPiece>& pieces_;
  std::size_t first_piece_;
  std::uint32_t next_row_;  // its shared address before the swizzle
  std::uint32_t unit_, row_units_;
  std::uint32_t last_unit_;  // the last index along dimension 0 that is copied
};

// Most pieces of a swizzled box are one chunk, which needs no call.
void copy_piece(std::byte* to, const std::byte* from, std::uint32_t bytes) {
  if (bytes == kChunkBytes) {
    std::memcpy(to, from, kChunkBytes);
  } else {
    std::memcpy(to, from, bytes);
  }
}

// These two bytes, repeated, are a NaN in every floating-point type that a tensor can have.
void fill_with_nan(std::byte* to, std::uint32_t bytes) {
  constexpr std::uint16_t kPattern = 0x7ff7;
  for (std::uint32_t offset = 0; offset < bytes; offset += sizeof kPattern)
    std::memcpy(to + offset, &kPattern, sizeof kPattern);
}

// To nearest even. Subnormal values stay, even for ElementType::tf32_ftz.
void copy_rounding_to_tf32(std::byte* to, const std::byte* from, std::uint32_t bytes) {
  constexpr std::uint32_t kMagnitude = 0x7fffffff, kInfinity = 0x7f800000;
  for (std::uint32_t offset = 0; offset < bytes; offset += sizeof(float)) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, from + offset, sizeof bits);
    const std::uint32_t rounded = bits + (~kTf32Mask >> 1) + (bits >> kBitsThatTf32Drops & 1);
    bits = ((bits & kMagnitude) > kInfinity ? kMagnitude : rounded) & kTf32Mask;
    std::memcpy(to + offset, &bits, sizeof bits);
  }
}

}  // namespace

const char* fault_of_box(const TensorMap& map, std::span<const std::int32_t> coordinates, bool stores,
                         Reduction reduction) {
  if (coordinates.size() != map.rank) return "the number of coordinates is not the tensor map's rank";
  const auto is_too_large = [](std::uint32_t last) { return last > std::numeric_limits<std::int32_t>::max(); };
  if (std::ranges::any_of(std::span(map.last_indices).first(map.rank), is_too_large))
    return "a size of the tensor is more than 2^31";
  if (std::int64_t{coordinates[0]} * map.unit_bytes() % kChunkBytes != 0)
    return "the innermost coordinate is not a multiple of 16 bytes";
  if (stores && std::ranges::min(coordinates) < 0) return "a coordinate of a store is negative";
  if (!has_reduction(map.element_type, reduction)) return "the tensor map's data type does not have this reduction";
  return nullptr;
}

void append_box_pieces(const TensorMap& map, std::span<const std::int32_t> coordinates, std::uint32_t shared_address,
                       std::vector<BoxPiece>& pieces, bool stores) {
  WARPSAN_CHECK(coordinates.size() == map.rank);
  BoxCutter(map, coordinates, shared_address, pieces, stores).add_rows(map.rank - 1, map.address);
}

void load_box(const TensorMap& map, std::span<const BoxPiece> pieces, std::byte* window) {
  const bool rounds = map.element_type == ElementType::tf32 || map.element_type == ElementType::tf32_ftz;
  for (const BoxPiece& piece : pieces) {
    std::byte* const to = window + piece.shared;
    if (piece.global == nullptr && map.fill == TensorFill::nan) {
      fill_with_nan(to, piece.bytes);
    } else if (piece.global == nullptr) {
      std::memset(to, 0, piece.bytes);
    } else if (rounds) {
      copy_rounding_to_tf32(to, piece.global, piece.bytes);
    } else {
      copy_piece(to, piece.global, piece.bytes);
    }
  }
}

void store_box(const TensorMap& map, std::span<const BoxPiece> pieces, const std::byte* window, Reduction reduction) {
  for (const BoxPiece& piece : pieces) {
    if (piece.global == nullptr) continue;
    if (reduction == Reduction::none) {
      copy_piece(piece.global, window + piece.shared, piece.bytes);
    } else {
      reduce_bytes(piece.global, window + piece.shared, piece.bytes, reduction, map.element_type);
    }
  }
}

}  // namespace warpsan::emu
