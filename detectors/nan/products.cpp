// A result depends on a row of A, a column of B and its own accumulator. To learn which results have an operand that
// is a NaN, the product is computed again with every other operand set to zero: only those results are NaN then. So
// this needs to know nothing of layouts and swizzles.
#include "detectors/nan/products.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "detectors/nan/report.h"
#include "emu/core/scheduler/block.h"
#include "emu/core/tiles/elements.h"

namespace warpsan::nan {
namespace {

// The values are ordered, so that a result is new if it is worse than all its operands.
enum class Class : std::uint8_t { finite, infinite, nan };

std::uint32_t infinity_of(ElementType type) {
  switch (type) {
    case ElementType::f16: return 0x7c00;
    case ElementType::bf16: return 0x7f80;
    case ElementType::e5m2: return 0x7c;
    default: return 0x7f800000;
  }
}

std::uint32_t magnitude_mask_of(ElementType type) { return (std::uint64_t{1} << (emu::bits_of(type) - 1)) - 1; }

Class class_of(std::uint32_t bits, ElementType type) {
  const std::uint32_t magnitude = bits & magnitude_mask_of(type) & (type == ElementType::tf32 ? emu::kTf32Mask : ~0U);
  if (type == ElementType::e4m3) return magnitude == magnitude_mask_of(type) ? Class::nan : Class::finite;
  if (magnitude < infinity_of(type)) return Class::finite;
  return magnitude == infinity_of(type) ? Class::infinite : Class::nan;
}

std::uint32_t element_at(std::span<const std::byte> bytes, std::size_t offset, ElementType type) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &bytes[offset], emu::bytes_of(type));
  return bits;
}

// Each element that is as bad as `least` becomes a NaN, and the others zero.
void keep_only(Class least, std::span<const std::byte> from, std::span<std::byte> to, ElementType type) {
  for (std::size_t at = 0; at < from.size(); at += emu::bytes_of(type)) {
    const std::uint32_t bits = class_of(element_at(from, at, type), type) >= least ? magnitude_mask_of(type) : 0;
    std::memcpy(&to[at], &bits, emu::bytes_of(type));
  }
}

// Accumulators that are NaN wherever an operand is as bad as `least`.
std::vector<emu::Row> inherited(Class least, const emu::Lane& lane, const emu::WarpProduct& quarter,
                                std::span<const emu::Row> before) {
  const MatrixProduct form = quarter.form;
  std::vector<std::byte> window(lane.block->execution->shared_window_bytes);
  for (const auto& [ranges, type] : {std::pair(quarter.a, form.a), std::pair(quarter.b, form.b)}) {
    for (const emu::SharedRange& range : ranges) {
      keep_only(least, {lane.block->shared_window + range.address, range.bytes},
                std::span(window).subspan(range.address), type);
    }
  }
  std::vector<emu::Row> a(emu::kRegistersOfA), results(before.size());
  keep_only(least, std::as_bytes(std::span(lane.matrix_registers->values).first(a.size())),
            std::as_writable_bytes(std::span(a)), form.a);
  keep_only(least, std::as_bytes(before), std::as_writable_bytes(std::span(results)), form.d);
  emu::multiply_tiles(form, window.data(), quarter.warp_in_group, quarter.a_descriptor, a.data(), quarter.b_descriptor,
                      quarter.accumulates, results.data());
  return results;
}

// `offset` is that of the result among the bytes of the warp's accumulators.
void report_result(const emu::Lane& first, const emu::WarpProduct& quarter, std::size_t offset, Class made) {
  const unsigned size = emu::bytes_of(quarter.form.d), per_register = sizeof(std::uint32_t) / size;
  const unsigned lane_id = offset % sizeof(emu::Row) / sizeof(std::uint32_t);
  const unsigned index = offset / sizeof(emu::Row) * per_register + offset % sizeof(std::uint32_t) / size;
  const unsigned row = 16 * quarter.warp_in_group + 8 * (index / 2 % 2) + lane_id / 4;
  const unsigned column = 8 * (index / 4) + 2 * (lane_id % 4) + index % 2;
  report_operation(first.block->lanes()[first.warp() * emu::kWarpSize + lane_id],
                   {.site = quarter.site,
                    .notation = "wgmma of row {} of A and column {} of B",
                    .format = size == 2 ? emu::FloatFormat::f16 : emu::FloatFormat::f32,
                    .result = made == Class::nan ? NAN : INFINITY,
                    .operands = {static_cast<double>(row), static_cast<double>(column)}});
}

}  // namespace

void check_product(const emu::Lane& lane, const emu::WarpProduct& quarter, std::span<const emu::Row> before) {
  const ElementType type = quarter.form.d;
  if (!emu::is_floating(type)) return;
  const auto results =
      std::as_bytes(std::span(lane.matrix_registers->values).subspan(kFirstAccumulator, before.size()));
  for (const Class made : {Class::infinite, Class::nan}) {
    std::vector<emu::Row> excuses;
    for (std::size_t at = 0; at < results.size(); at += emu::bytes_of(type)) {
      if (class_of(element_at(results, at, type), type) != made) continue;
      if (excuses.empty()) excuses = inherited(made, lane, quarter, before);
      if (class_of(element_at(std::as_bytes(std::span(excuses)), at, type), type) == Class::finite)
        report_result(lane, quarter, at, made);
    }
  }
}

}  // namespace warpsan::nan
