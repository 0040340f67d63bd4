// The members of WarpCalls for locals, and for other memory that is not checked here.
#include "emu/abi/object.h"
#include "emu/compiler/vectorise/bit_string.h"
#include "emu/compiler/vectorise/warp_calls.h"

namespace warpsan::compiler {

using llvm::CallInst;
using llvm::Instruction;
using llvm::Value;

Value* WarpCalls::lane_pointers() {
  Value* offsets =
      builder_.CreateMul(values_.lane_ids(builder_.getInt64Ty()), values_.splat(builder_.getInt64(sizeof(emu::Lane))));
  return builder_.CreateAdd(values_.splat(frame_.first_lane()), offsets);
}

void WarpCalls::place_in_frame(llvm::AllocaInst& local) {
  if (!local.isStaticAlloca()) throw CannotVectorise{};
  if (lane_frames_ == nullptr) {
    frame_.store(builder_.CreateAdd(lane_pointers(), values_.splat(builder_.getInt64(offsetof(emu::Lane, stack)))),
                 frame_.addresses());
    call(Entry::warp_gather, {builder_.getInt64(sizeof(void*)), active_});
    lane_frames_ = frame_.load_rows(builder_.getInt64Ty(), frame_.row(0));
  }
  const llvm::Align alignment = std::max(local.getAlign(), llvm::Align(16));
  const std::uint64_t offset = llvm::alignTo(record_.local_bytes, alignment);
  record_.local_bytes = offset + *local.getAllocationSize(local.getDataLayout());
  // One more byte, so that a pointer just past the last local is still a pointer into local memory.
  record_.frame_bytes = llvm::alignTo(record_.local_bytes + 1, alignof(emu::Object));
  if (alignment > alignof(emu::Object)) throw CannotVectorise{};
  values_.set(&local, {builder_.CreateAdd(lane_frames_, values_.splat(builder_.getInt64(offset)))});
}

void WarpCalls::access_unchecked(Instruction& access) {
  llvm::Type* type = llvm::getLoadStoreType(&access);
  const auto leaves = leaves_of(type, access.getDataLayout());
  const auto suits_runtime = [&](const Leaf& leaf) {
    const std::uint64_t size = stored_size(*access.getModule(), leaf.type);
    return leaf.bit_offset % 8 == 0 && size <= 8 && llvm::has_single_bit(size);
  };
  if (!llvm::all_of(leaves, suits_runtime)) return lane_loops_.run_for_each_lane(access, active_);

  Value* addresses = values_.wide(llvm::getLoadStorePointerOperand(&access));
  auto* store = llvm::dyn_cast<llvm::StoreInst>(&access);
  Leaves data = store != nullptr ? values_.leaves(store->getValueOperand()) : Leaves(leaves.size());
  for (const auto& [leaf, value] : llvm::zip(leaves, data)) {
    frame_.store(builder_.CreateAdd(addresses, values_.splat(builder_.getInt64(leaf.bit_offset / 8))),
                 frame_.addresses());
    if (store != nullptr) frame_.store_rows(value, frame_.row(0));
    call(store != nullptr ? Entry::warp_scatter : Entry::warp_gather,
         {builder_.getInt64(stored_size(*access.getModule(), leaf.type)), active_});
    if (store == nullptr) value = frame_.load_rows(leaf.type, frame_.row(0));
  }
  if (store == nullptr) values_.set(&access, std::move(data));
}

// For a uniform offset.
Value* WarpCalls::row_of_local(Value* offset) {
  Value* bytes = builder_.CreateZExt(values_.uniform(offset), builder_.getInt64Ty());
  return builder_.CreatePtrAdd(frame_.interleaved_locals(),
                               builder_.CreateMul(bytes, builder_.getInt64(emu::kWarpSize)));
}

// For a varying one.
void WarpCalls::store_local_addresses(Value* offset) {
  const auto times = [&](Value* numbers, std::uint64_t factor) {
    return builder_.CreateMul(numbers, values_.splat(builder_.getInt64(factor)));
  };
  Value* ids = values_.lane_ids(builder_.getInt64Ty());
  Value* rows = times(builder_.CreateZExt(values_.wide(offset), ids->getType()), emu::kWarpSize);
  Value* columns = builder_.CreateAdd(values_.splat(frame_.interleaved_locals()), times(ids, emu::kWordBytes));
  frame_.store(builder_.CreateAdd(columns, rows), frame_.addresses());
}

void WarpCalls::load_local(CallInst& marker) {
  Value* offset = marker.getArgOperand(0);
  if (values_.is_varying(offset)) {
    store_local_addresses(offset);
    call(Entry::warp_gather, {builder_.getInt64(emu::kWordBytes), active_});
  }
  values_.set(&marker,
              {frame_.load(marker.getType(), values_.is_varying(offset) ? frame_.row(0) : row_of_local(offset))});
}

void WarpCalls::store_local(CallInst& marker) {
  Value* offset = marker.getArgOperand(0);
  Value* words = values_.wide(marker.getArgOperand(1));
  if (values_.is_varying(offset)) {
    store_local_addresses(offset);
    frame_.store(words, frame_.row(0));
    call(Entry::warp_scatter, {builder_.getInt64(emu::kWordBytes), active_});
    return;
  }
  Value* row = row_of_local(offset);
  frame_.store(builder_.CreateSelect(values_.as_booleans(active_), words, frame_.load(builder_.getInt32Ty(), row)),
               row);
}

}  // namespace warpsan::compiler
