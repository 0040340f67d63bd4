#include "detectors/uninitialized/products.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "detectors/shadow/definedness.h"
#include "emu/core/instructions/device_calls.h"
#include "emu/core/tiles/elements.h"

namespace warpsan::detect {
namespace {

using emu::Origin;
using OriginRows = std::span<emu::PerLane<Origin>>;

Origin greatest_of(OriginRows rows) {
  Origin greatest = 0;
  for (const auto& row : rows) {
    for (const Origin origin : row) greatest = std::max(greatest, origin);
  }
  return greatest;
}

// The product is the read that a report names, if a register comes straight from a local that was never set.
void note_reads(emu::LaneGroup warp, const emu::Site& site, OriginRows rows) {
  if (greatest_of(rows) == 0) return;
  for (auto& row : rows) {
    warp.for_each([&](emu::Lane& lane) {
      Origin& origin = row[lane.lane_id()];
      if ((origin & emu::kUnread) != 0) origin = emu::__warpsan_note_read(&lane, &site, origin);
    });
  }
}

// Bytes with all bits set are a NaN in every floating-point type.
constexpr int kNanByte = 0xff;

// A copy of the shared operands with NaNs for the bytes that nothing wrote, and zeros for all others.
std::vector<std::byte> undefined_bytes_of(emu::Lane& lane, const emu::WarpProduct& product) {
  const std::size_t element_bytes = emu::bytes_of(product.form.a);
  std::vector<std::byte> image(lane.block->execution->shared_window_bytes);
  for (const std::span ranges : {product.a, product.b}) {
    for (const emu::SharedRange& range : ranges) {
      const std::byte* first = lane.block->shared_window + range.address;
      for (const ByteRange& gap :
           unwritten_ranges(emu::object_at(lane, first), reinterpret_cast<std::uintptr_t>(first), range.bytes)) {
        const std::size_t begin = (range.address + gap.offset) / element_bytes * element_bytes;
        std::memset(&image[begin], kNanByte,
                    emu::round_up(range.address + gap.offset + gap.bytes, element_bytes) - begin);
      }
    }
  }
  return image;
}

}  // namespace

// Rather than work out which results each byte goes into, it runs the product on NaNs and zeros, and sees where the
// NaNs come out.
void propagate_origins(emu::LaneGroup warp, const emu::WarpProduct& product, Origin of_shared_operands) {
  emu::Lane& lane = warp.first();
  const OriginRows all = lane.matrix_registers->origins;
  const OriginRows of_a = all.first(product.form.a_in_registers ? emu::kRegistersOfA : 0);
  const OriginRows of_sums = all.subspan(kFirstAccumulator, emu::accumulator_count(product.form));
  note_reads(warp, *product.site, of_a);
  if (product.accumulates) {
    note_reads(warp, *product.site, of_sums);
  } else {
    std::ranges::fill(of_sums, emu::PerLane<Origin>{});
  }
  const Origin origin = std::max(of_shared_operands, greatest_of(of_a));
  if (origin == 0) return;

  emu::WarpProduct on_nans = product;
  on_nans.accumulates = false;
  if (product.form.d == ElementType::s32) {
    on_nans.form.a = on_nans.form.b = ElementType::e5m2;
    on_nans.form.d = ElementType::f32;
    on_nans.form.saturates = false;
  }
  const auto registers = std::make_unique<emu::MatrixRegisters>();
  for (std::size_t i = 0; i < of_a.size(); ++i)
    std::ranges::transform(of_a[i], registers->values[i].begin(), [](Origin each) { return each != 0 ? ~0U : 0; });
  on_nans.compute(undefined_bytes_of(lane, on_nans).data(), *registers);
  for (std::size_t i = 0; i < of_sums.size(); ++i) {
    for (unsigned lane_id = 0; lane_id < emu::kWarpSize; ++lane_id) {
      if (registers->values[kFirstAccumulator + i][lane_id] != 0)
        of_sums[i][lane_id] = std::max(of_sums[i][lane_id], origin);
    }
  }
}

}  // namespace warpsan::detect
