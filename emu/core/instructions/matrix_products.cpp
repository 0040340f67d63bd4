#include "emu/core/instructions/matrix_products.h"

#include <cstring>
#include <vector>

#include "emu/abi/entry_points.h"
#include "emu/core/events/cluster_hooks.h"
#include "emu/core/events/hooks.h"
#include "emu/core/events/observer.h"
#include "emu/core/scheduler/block.h"

namespace warpsan::emu {

static_assert(kRegistersOfA == kFirstAccumulator);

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
  WarpProduct share{site, {}, a_descriptor, b_descriptor, accumulates, lane->warp() % kWarpsPerWarpgroup};
  std::memcpy(&share.form, &product, sizeof share.form);
  // No lane can run, or move to another worker, before this function has done with them.
  static thread_local std::vector<SharedRange> of_a, of_b;
  of_a.clear();
  of_b.clear();
  append_ranges_of_a(share.form, a_descriptor, share.warp_in_group, of_a);
  append_ranges_of_b(share.form, b_descriptor, of_b);
  share.a = of_a;
  share.b = of_b;

  Block& block = *lane->block;
  if (hooks::on_matrix_product({lane - lane->lane_id(), block.warp(lane->warp()).live}, share))
    share.compute(block.shared_window, *lane->matrix_registers);
  for (Observer* observer : lane_observers) observer->on_matrix_product(*lane, share);
}

}  // namespace warpsan::emu
