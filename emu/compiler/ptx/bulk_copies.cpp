#include "emu/compiler/ptx/bulk_copies.h"

#include <array>

#include "emu/compiler/ptx/memory.h"

namespace warpsan::ptx {
namespace {

constexpr unsigned kBulkAlignment = 16, kTileAlignment = 128;
constexpr unsigned kTensorMapAlignment = 64, kTensorMapSize = 128;

Reduction take_reduction(Emitter& e) {
  using enum Reduction;
  static constexpr std::array kReductions = {add, min, max, increment, decrement, bit_and, bit_or, bit_xor};
  return kReductions[e.take_one({"add", "min", "max", "inc", "dec", "and", "or", "xor"})];
}

ElementType take_reduced_type(Emitter& e) {
  using enum ElementType;
  static constexpr std::array kTypes = {u32, u32, s32, u64, u64, s64, f16, bf16, f32, f64};
  e.take("noftz");
  return kTypes[e.take_one({"b32", "u32", "s32", "b64", "u64", "s64", "f16", "bf16", "f32", "f64"})];
}

// What bulk and tensor copies have in common. Their operands are the destination, the source, perhaps a size, and then
// those that are read here.
struct CopyForm {
  CopyForm(Emitter& e, bool reduces, std::size_t next_operand)
      : to(take_window(e)), from(take_window(e)), reduction(reduces ? take_reduction(e) : Reduction::none) {
    if ((to != Window::shared && to != Window::global) || (from != Window::shared && from != Window::global) ||
        (to == Window::global && from == Window::global))
      throw Unsupported("a bulk copy goes from or to shared memory, and names both spaces");
    barrier = llvm::ConstantPointerNull::get(e.b.getPtrTy());
    if (to == Window::global) {
      e.take_one({"bulk_group"});
    } else {
      e.take_one({"mbarrier::complete_tx::bytes"});
      barrier = address_in(e, next_operand++, Window::shared);
      require(e, barrier, 1, Window::shared);
    }
    blocks =
        e.take("multicast::cluster") ? e.field(e.read(next_operand, {Type::Kind::bits, 16}), 0, 32) : e.b.getInt32(0);
    e.take("L2::cache_hint");
  }

  [[nodiscard]] BulkDirection direction() const {
    if (to == Window::global) return BulkDirection::shared_to_global;
    return from == Window::global ? BulkDirection::global_to_shared : BulkDirection::shared_to_cluster;
  }

  Window to, from;
  Reduction reduction;
  Value *barrier = nullptr, *blocks = nullptr;
};

void copy_bytes(Emitter& e, bool reduces) {
  const CopyForm form(e, reduces, 3);
  const ElementType type = reduces ? take_reduced_type(e) : ElementType::u8;
  Value* destination = address_in(e, 0, form.to);
  Value* source = address_in(e, 1, form.from);
  Value* bytes = e.read(2, kU32);
  require(e, destination, kBulkAlignment, form.to);
  require(e, source, kBulkAlignment, form.from);
  require(e, e.b.CreatePtrAdd(destination, e.field(bytes, 0, 64)), kBulkAlignment, Window::generic);
  e.call(Builtin::bulk_copy, {destination, source, bytes, form.barrier, form.blocks, e.code(form.direction()),
                              e.code(form.reduction), e.code(type)});
}

void copy_box(Emitter& e, bool reduces) {
  constexpr std::size_t kMostDimensions = 5;
  const std::size_t rank = e.take_one({"1d", "2d", "3d", "4d", "5d"}) + 1;
  if (e.take_any({"im2col", "im2col_no_offs"})) throw Unsupported("only tiled tensor maps are known");
  e.take("tile");
  const CopyForm form(e, reduces, 2);
  if (form.to == form.from) throw Unsupported("a tensor is in global memory");
  const std::size_t tensor = form.to == Window::global ? 0 : 1;
  Value* map = address_in(e, tensor, Window::generic);
  Value* tile = address_in(e, 1 - tensor, Window::shared);
  require(e, map, kTensorMapAlignment, Window::global);
  require(e, tile, kTileAlignment, Window::shared);

  const std::vector<Operand>& coordinates = e.operand(tensor).elements;
  if (coordinates.size() != rank) throw Unsupported("the number of coordinates is not that of the dimensions");
  llvm::SmallVector<Value*> arguments = {
      map, tile, e.b.getInt32(rank), form.barrier, form.blocks, e.code(form.direction()), e.code(form.reduction)};
  for (std::size_t i = 0; i < kMostDimensions; ++i)
    arguments.push_back(i < rank ? e.read(coordinates[i], kU32) : e.b.getInt32(0));
  e.call(Builtin::tensor_copy, arguments);
}

// A prefetch cannot fault.
void prefetch_in_bulk(Emitter& e) {
  while (e.take_any({"tensor", "1d", "2d", "3d", "4d", "5d", "tile", "im2col", "global"})) {
  }
  e.take_prefixed("L2");
}

// The whole warp copies a map from shared to global memory, a word to each lane.
void copy_tensor_map(Emitter& e) {
  for (const char* modifier : {"global", "shared::cta", "tensormap::generic", "release", "sync", "aligned"})
    e.take_one({modifier});
  const Scope scope = take_scope(e);
  const auto meet = [&] {
    e.call(Builtin::warp,
           {e.code(WarpOp::sync), e.b.getInt32(~0U), e.b.getInt64(0), e.b.getInt32(0), e.b.getInt32(32)});
  };
  Value* offset = e.b.CreateMul(e.lane(), e.b.getInt32(kTensorMapSize / 32));
  meet();
  e.b.CreateMemCpy(e.b.CreatePtrAdd(address_in(e, 0, Window::global), offset), llvm::Align(4),
                   e.b.CreatePtrAdd(address_in(e, 1, Window::shared), offset), llvm::Align(4), kTensorMapSize / 32);
  meet();
  e.call(Builtin::fence, {e.code(Order::release), e.code(scope)});
}

void replace_in_tensor_map(Emitter& e) {
  e.take_one({"tile"});
  e.take_one({"b1024"});
  const std::size_t field =
      e.take_one({"global_address", "rank", "box_dim", "global_dim", "global_stride", "element_stride", "elemtype",
                  "interleave_layout", "swizzle_mode", "fill_mode"});
  const Type type = e.take_type();
  Value* map = take_address(e, 0);
  Value* ordinal = e.operand_count() > 2 ? e.read(1, kU32) : e.b.getInt32(0);
  e.call(Builtin::replace_in_tensor_map,
         {map, e.b.getInt32(field), ordinal, e.field(e.read(e.operand_count() - 1, type), 0, 64)});
}

}  // namespace

void copy_in_bulk(Emitter& e, bool reduces) {
  if (e.take("prefetch")) return prefetch_in_bulk(e);
  if (e.take("commit_group")) {
    take_step(e, {.op = SyncOp::bulk_commit});
  } else if (e.take("wait_group")) {
    take_step(e, {.op = e.take("read") ? SyncOp::bulk_wait_for_reads : SyncOp::bulk_wait, .count = e.read(0, kU32)});
  } else if (e.take("tensor")) {
    copy_box(e, reduces);
  } else {
    copy_bytes(e, reduces);
  }
}

void store_asynchronously(Emitter& e) {
  const bool reduces = e.opcode() == "red";
  e.take_one({"mbarrier::complete_tx::bytes"});
  while (e.take_any({"weak", "relaxed", "cluster"})) {
  }
  const Window window = take_window(e);
  const unsigned count = e.take("v2") ? 2 : e.take("v4") ? 4 : 1;
  const Type element = e.peek_type();
  const ElementType type = take_reduced_type(e);
  const unsigned bits = count * element.bits;
  if (bits > 128 || e.elements(1).size() != count) throw Unsupported("the value does not fit the instruction");
  llvm::SmallVector<Value*> parts;
  for (const Operand& part : e.elements(1)) parts.push_back(e.read(part, element));
  Value* value = e.field(e.concatenate(parts), 0, 128);
  Value* destination = address_in(e, 0, window);
  Value* barrier = address_in(e, 2, window);
  require(e, destination, bits / 8, Window::shared);
  require(e, barrier, 1, Window::shared);
  e.call(Builtin::async_store, {destination, e.field(value, 0, 64), e.field(value, 64, 64), e.b.getInt32(bits / 8),
                                barrier, e.code(reduces ? take_reduction(e) : Reduction::none), e.code(type)});
}

void fence_proxies(Emitter& e) {
  // Every address has one alias, and a copy reads its tensor map as it starts.
  if (e.take("alias")) return;
  if (e.take("tensormap::generic")) {
    const Order order = take_order(e).value_or(Order::acq_rel);
    e.call(Builtin::fence, {e.code(order), e.code(take_scope(e))});
    return;
  }
  if (e.take("async::generic")) {
    take_order(e);
    take_scope(e);
    e.take_prefixed("sync_restrict::");
  } else {
    e.take_one({"async"});
  }
  // Only shared memory is held to the rule.
  if (take_window(e) != Window::global) take_step(e, {.op = SyncOp::proxy_fence});
}

void change_tensor_map(Emitter& e) {
  (e.take_one({"replace", "cp_fenceproxy"}) == 0 ? replace_in_tensor_map : copy_tensor_map)(e);
}

}  // namespace warpsan::ptx
