// Checks the shared operands of a wgmma, for one warp's quarter at a time.
#include "emu/core/instructions/matrix_products.h"

#include <optional>

#include "detectors/access/tiles.h"
#include "detectors/memory/validity.h"
#include "detectors/uninitialized/origins.h"
#include "detectors/uninitialized/products.h"
#include "emu/core/events/cluster_hooks.h"
#include "emu/core/instructions/device_calls.h"

namespace warpsan::detect {
namespace {

// Returns false if the operand is not valid. `origin` becomes that of any bytes that nothing wrote.
bool read_operand(emu::LaneGroup warp, const AsyncEpoch& operation, const emu::Site& site,
                  std::span<const emu::SharedRange> ranges, emu::Origin& origin) {
  emu::Lane& lane = warp.first();
  while (!ranges.empty()) {
    // The descriptor's offsets may lead from one variable to another.
    std::byte* window = lane.block->shared_window;
    const emu::Object* object =
        validate(lane, site, emu::no_memory, window + ranges.front().address, ranges.front().bytes);
    if (object == nullptr || object->space != Space::shared) return false;
    TileAccess access(warp, operation, site, *object);
    for (; !ranges.empty(); ranges = ranges.subspan(1)) {
      const auto address = reinterpret_cast<std::uintptr_t>(window + ranges.front().address);
      if (!object->contains(address, ranges.front().bytes)) break;
      access.add(address, ranges.front().bytes);
    }
    if (access.first_unwritten() != 0) origin = note_undefined(lane, site, object, access.first_unwritten());
  }
  return true;
}

}  // namespace
}  // namespace warpsan::detect

namespace warpsan::emu::hooks {

using namespace detect;

void on_product_start(Lane& lane, const Site& site) {
  require_exposed_memory(lane, site);
  state_of(lane).async_operations.start_product(lane);
}

void on_product_started(LaneGroup lanes) { state_of(lanes.first()).split_barriers.forget_failed_waits(lanes); }

bool on_matrix_product(LaneGroup warp, const WarpProduct& product) {
  const AsyncEpoch operation = state_of(warp.first()).async_operations.last_product(warp.first());
  Origin of_operands = 0;
  const bool is_valid = read_operand(warp, operation, *product.site, product.a, of_operands) &&
                        read_operand(warp, operation, *product.site, product.b, of_operands);
  propagate_origins(warp, product, is_valid ? of_operands : 0);
  return is_valid;
}

}  // namespace warpsan::emu::hooks
