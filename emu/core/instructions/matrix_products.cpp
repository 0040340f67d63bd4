#include "emu/core/instructions/matrix_products.h"

#include <array>
#include <cstring>
#include <vector>

#include "emu/abi/entry_points.h"
#include "emu/core/events/cluster_hooks.h"
#include "emu/core/events/hooks.h"
#include "emu/core/events/observer.h"
#include "emu/core/scheduler/cluster.h"

namespace warpsan::emu {

static_assert(kRegistersOfA == kFirstAccumulator);

namespace {

struct PendingProducts {
  std::array<WarpProduct, kMaxThreadsPerBlock / kWarpSize> by_warp;
  std::vector<SharedRange> of_a, of_b;  // of the quarter that is being computed
};

void start_product(Block& block, unsigned first_warp) {
  auto& pending = block.attachments.get<PendingProducts>();
  const auto lanes_of = [&](unsigned warp) {
    return LaneGroup(&block.lanes()[std::size_t{warp} * kWarpSize], block.warp(warp).live);
  };
  hooks::on_product_start(lanes_of(first_warp).first(), *pending.by_warp[first_warp].site);
  for (unsigned warp = first_warp; warp < first_warp + kWarpsPerWarpgroup; ++warp) {
    WarpProduct& quarter = pending.by_warp[warp];
    const WarpProduct& last = pending.by_warp[warp == first_warp ? warp : warp - 1];
    if (warp == first_warp || quarter.site != last.site || quarter.b_descriptor != last.b_descriptor) {
      pending.of_b.clear();
      append_ranges_of_b(quarter.form, quarter.b_descriptor, pending.of_b);
    }
    pending.of_a.clear();
    append_ranges_of_a(quarter.form, quarter.a_descriptor, quarter.warp_in_group, pending.of_a);
    quarter.a = pending.of_a;
    quarter.b = pending.of_b;

    const LaneGroup lanes = lanes_of(warp);
    if (hooks::on_matrix_product(lanes, quarter)) {
      for (Observer* observer : lane_observers) observer->on_product_operands(lanes.first(), quarter);
      quarter.compute(block.shared_window, *lanes.first().matrix_registers);
    }
    for (Observer* observer : lane_observers) observer->on_matrix_product(lanes.first(), quarter);
    block.set_at_product(warp, false);
  }
  block.cluster.note_synchronisation();
}

}  // namespace

void __warpsan_rt_set_matrix_register(Lane* lane, unsigned index, std::uint32_t bits, Origin origin) {
  lane->matrix_registers->values[index][lane->lane_id()] = bits;
  lane->matrix_registers->origins[index][lane->lane_id()] = origin;
}

std::uint32_t __warpsan_rt_matrix_register(Lane* lane, unsigned index) {
  return lane->matrix_registers->values[index][lane->lane_id()];
}

Origin __warpsan_matrix_register_origin(Lane* lane, unsigned index) {
  return lane->matrix_registers->origins[index][lane->lane_id()];
}

void __warpsan_rt_matrix_product(Lane* lane, const Site* site, std::uint64_t product, std::uint64_t a_descriptor,
                                 std::uint64_t b_descriptor, bool accumulates) {
  Block& block = *lane->block;
  WarpProduct& quarter = block.attachments.get<PendingProducts>().by_warp.at(lane->warp());
  quarter = {site, {}, a_descriptor, b_descriptor, accumulates, lane->warp() % kWarpsPerWarpgroup};
  std::memcpy(&quarter.form, &product, sizeof quarter.form);
  block.set_at_product(lane->warp(), true);
  if (!warp_absent_from_product(*lane)) start_product(block, lane->warp() - quarter.warp_in_group);
}

std::optional<unsigned> warp_absent_from_product(const Lane& lane) {
  const unsigned first = lane.warp() / kWarpsPerWarpgroup * kWarpsPerWarpgroup;
  for (unsigned warp = first; warp < first + kWarpsPerWarpgroup; ++warp) {
    if (warp >= lane.block->warp_count() || !lane.block->warp(warp).is_at_product) return warp;
  }
  return std::nullopt;
}

}  // namespace warpsan::emu
