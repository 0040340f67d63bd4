#include <cstring>

#include "emu/abi/entry_points.h"
#include "emu/core/instructions/device_calls.h"
#include "emu/core/instructions/lane_vectors.h"
#include "emu/support/bits.h"

namespace warpsan::emu {
static Object* obj(WarpHeader* w, Object* o, unsigned id) {
  return o == &several_objects ? w->operands->objects[id] : o;
}
const AddressPattern* __warpsan_warp_pattern(AddressPattern* pattern, bool) { return pattern; }
WarpData __warpsan_warp_read(WarpHeader* w, const Site* site, Object* object, std::byte* first, const AddressPattern* p,
                             LaneMask active) {
  for (unsigned id : SetBits(active)) {
    auto c = __warpsan_read_in_warp(w->lanes + id, site, obj(w, object, id), first + p->deltas[id], site->size);
    for (unsigned o = 0; o < site->size; o += 4)
      std::memcpy(&w->operands->rows[o / 4][id], (char*)c.address + o, std::min(4U, site->size - o));
    w->operands->origins[id] = c.origin;
  }
  return {w->operands->rows[0].data(), w->operands->origins.data()};
}
LaneMask __warpsan_warp_write(WarpHeader* w, const Site* site, Object* object, std::byte* first,
                              const AddressPattern* p, LaneMask active, LaneMask undefined) {
  LaneMask made = 0;
  for (unsigned id : SetBits(active)) {
    void* a = __warpsan_write_in_warp(w->lanes + id, site, obj(w, object, id), first + p->deltas[id], site->size,
                                      site->size > 4 ? wide_value(*w->operands, 0, id) : w->operands->rows[0][id],
                                      has_bit(undefined, id) ? w->operands->origins[id] : 0);
    for (unsigned o = 0; o < site->size; o += 4)
      std::memcpy((char*)a + o, &w->operands->rows[o / 4][id], std::min(4U, site->size - o));
    if (a == first + p->deltas[id]) made |= 1U << id;
  }
  return made;
}
void __warpsan_warp_atomic(WarpHeader* w, const Site* site, Object* object, std::byte* first, const AddressPattern* p,
                           LaneMask active, AtomicOp op, Order order) {
  for (unsigned id : SetBits(active))
    set_wide_value(*w->operands, 0, id,
                   __warpsan_rt_atomic(w->lanes + id, site, obj(w, object, id), first + p->deltas[id],
                                       wide_value(*w->operands, 0, id), wide_value(*w->operands, 2, id), op, order));
}
detect::Checked __warpsan_warp_read_uniform(WarpHeader* w, const Site* site, Object* object, std::byte* address,
                                            LaneMask active) {
  detect::Checked c{};
  for (unsigned id : SetBits(active)) c = __warpsan_read_in_warp(w->lanes + id, site, object, address, site->size);
  return c;
}
}  // namespace warpsan::emu
