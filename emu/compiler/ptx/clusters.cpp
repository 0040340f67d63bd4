#include "emu/compiler/ptx/clusters.h"

#include "emu/compiler/ptx/memory.h"

namespace warpsan::ptx {
namespace {

// What the instruction's addresses count from: nothing if they are shared ones, which have their rank in them.
Value* take_base(Emitter& e) {
  e.take_type();
  return e.take("shared::cluster") ? e.b.getInt64(0) : shared_window(e);
}

}  // namespace

void use_cluster_barrier(Emitter& e) {
  e.take("aligned");
  const std::optional<Order> order = take_order(e);
  if (e.take_one({"arrive", "wait"}) == 1) return block_until(e, {.op = SyncOp::cluster_wait});
  take_step(e, {.op = SyncOp::cluster_arrive, .order = order.value_or(Order::release)});
}

void map_to_block(Emitter& e) {
  Value* base = take_base(e);
  Value* offset = e.b.CreateAnd(e.b.CreateSub(e.read(1, kU64), base), (1U << kBlockRankShift) - 1);
  Value* window = e.b.CreateShl(e.field(e.read(2, kU32), 0, 64), kBlockRankShift);
  e.write(0, e.b.CreateAdd(base, e.b.CreateOr(window, offset)));
}

void get_block_rank(Emitter& e) {
  Value* base = take_base(e);
  e.write(0, e.field(e.b.CreateSub(e.read(1, kU64), base), kBlockRankShift, 32));
}

}  // namespace warpsan::ptx
