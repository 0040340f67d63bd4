#include "emu/compiler/vectorise/warp_calls.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include "emu/compiler/retarget/float_functions.h"
#include "emu/compiler/vectorise/libmvec.h"

namespace warpsan::compiler {

using emu::WarpOperands;
using llvm::CallInst;
using llvm::Instruction;
using llvm::Value;

namespace {

// It only tells the optimiser or the processor something.
bool is_hint(const Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && call->getType()->isVoidTy() &&
         (call->isAssumeLikeIntrinsic() || call->getIntrinsicID() == llvm::Intrinsic::prefetch);
}

}  // namespace

WarpCalls::WarpCalls(Builder& builder, WideValues& values, const llvm::LoopInfo& loops, const RunPlans& runs,
                     Value* header, WarpRecord& record)
    : builder_(builder),
      values_(values),
      loops_(loops),
      runs_(runs),
      record_(record),
      frame_(builder, header),
      lane_loops_(builder, values, frame_) {
  for (const RunPlan& plan : llvm::make_second_range(runs)) run_states_[plan.iterations] = {};
}

CallInst* WarpCalls::call(Entry entry, llvm::ArrayRef<Value*> arguments) {
  llvm::SmallVector<Value*> all = {frame_.header()};
  llvm::append_range(all, arguments);
  return emit_call(builder_, entry, all);
}

Value* WarpCalls::emit(Instruction& instruction, Value* active) {
  active_ = active;
  auto* call = llvm::dyn_cast<CallInst>(&instruction);
  if (const std::optional<WarpMarker> marker = marker_called_by(&instruction)) return emit_marker_call(*call, *marker);
  if (is_wait(instruction)) return emit_wait(*call);
  if (call != nullptr && call->doesNotReturn()) return emit_failure(*call);
  if (is_hint(instruction)) return nullptr;

  const auto is_varying = [&](const Value* value) { return values_.is_varying(value); };
  if (is_call_to(call != nullptr ? call : &instruction, Marker::begin_lane)) {
    values_.set(call, {lane_pointers()});
  } else if (call != nullptr && try_whole_warp_call(*call)) {
    return nullptr;
  } else if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    place_in_frame(*local);
  } else if (!is_varying(&instruction) && llvm::none_of(instruction.operand_values(), is_varying)) {
    values_.copy_uniform(instruction);
  } else if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
    access_unchecked(instruction);
  } else if (!values_.widen(instruction)) {
    lane_loops_.run_for_each_lane(instruction, active_);
  }
  if (run_states_.contains(&instruction)) begin_run(instruction);
  return nullptr;
}

Value* WarpCalls::emit_marker_call(CallInst& marker, WarpMarker which) {
  switch (which) {
    case WarpMarker::first_lane: values_.set_uniform(&marker, frame_.first_lane()); break;
    case WarpMarker::lane_id: values_.set(&marker, {values_.lane_ids(marker.getType())}); break;
    case WarpMarker::thread_index:
      values_.set(&marker,
                  {frame_.thread_index(llvm::cast<llvm::ConstantInt>(marker.getArgOperand(0))->getZExtValue())});
      break;
    case WarpMarker::resolve: resolve(marker); break;
    case WarpMarker::read:
    case WarpMarker::volatile_read: read(marker); break;
    case WarpMarker::write: write(marker); break;
    case WarpMarker::atomic: atomic(marker); break;
    case WarpMarker::load_local: load_local(marker); break;
    case WarpMarker::store_local: store_local(marker); break;
    case WarpMarker::primitive: return primitive(marker);
    case WarpMarker::active_mask: {
      if (values_.is_varying(marker.getArgOperand(0))) throw CannotVectorise{};
      Value* group = call(Entry::warp_active_mask, {values_.uniform(marker.getArgOperand(0)), active_});
      values_.set(&marker, {frame_.load_rows(marker.getType(), frame_.row(WarpOperands::kValue))});
      return group;
    }
    case WarpMarker::pattern: WARPSAN_CHECK(false);
  }
  return nullptr;
}

// For the calls that can be made for all lanes at once.
bool WarpCalls::try_whole_warp_call(CallInst& original) {
  const auto is_varying = [&](const Value* value) { return values_.is_varying(value); };
  // The first argument of each entry point is the lane.
  const auto uniform = [&](unsigned index) {
    if (is_varying(original.getArgOperand(index))) throw CannotVectorise{};
    return values_.uniform(original.getArgOperand(index));
  };
  if (is_call_to(&original, Entry::rt_fence) && llvm::none_of(llvm::drop_begin(original.args()), is_varying)) {
    call(Entry::warp_fence, {uniform(2), uniform(3), active_});
  } else if (is_call_to(&original, Entry::rt_async_copy)) {
    enum Argument : std::uint8_t { kDestination = 2, kSource, kBytes, kReading, kWriting, kCompleted };
    const llvm::Loop* loop = loops_.getLoopFor(original.getParent());
    const Place to = place_of(original.getArgOperand(kDestination), loop);
    const Place from = place_of(original.getArgOperand(kSource), loop);
    frame_.store_rows(values_.wide(original.getArgOperand(kBytes)), frame_.row(0));
    call(Entry::warp_async_copy, {to.first, to.pattern, from.first, from.pattern, active_, uniform(kReading),
                                  uniform(kWriting), uniform(kCompleted)});
  } else if (is_call_to(&original, Entry::rt_async_wait)) {
    call(Entry::warp_async_wait, {uniform(1), uniform(2), active_});
  } else if (is_call_to(&original, Entry::rt_sync_step)) {
    enum Argument : std::uint8_t { kSite = 1, kOp, kBarrier, kCount, kBytes, kOrder, kScope };
    frame_.store(values_.wide(original.getArgOperand(kBarrier)), frame_.addresses());
    frame_.store(values_.wide(original.getArgOperand(kCount)), frame_.row(0));
    frame_.store(values_.wide(original.getArgOperand(kBytes)), frame_.row(1));
    call(Entry::warp_sync_step, {uniform(kSite), uniform(kOp), uniform(kOrder), uniform(kScope), active_});
    values_.set(&original, {frame_.load_rows(original.getType(), frame_.row(0))});
  } else if (is_call_to(&original, Entry::rt_set_matrix_register)) {
    const auto store = [&](unsigned argument, std::size_t rows) {
      builder_.CreateMaskedStore(values_.wide(original.getArgOperand(argument)),
                                 frame_.matrix_register(rows, uniform(1)), llvm::Align(alignof(emu::MatrixRegisters)),
                                 values_.as_booleans(active_));
    };
    store(2, offsetof(emu::MatrixRegisters, values));
    store(3, offsetof(emu::MatrixRegisters, origins));
  } else if (is_call_to(&original, Entry::rt_matrix_register) || is_call_to(&original, Entry::matrix_register_origin)) {
    const std::size_t rows = is_call_to(&original, Entry::rt_matrix_register) ? offsetof(emu::MatrixRegisters, values)
                                                                              : offsetof(emu::MatrixRegisters, origins);
    values_.set(&original, {frame_.load(original.getType(), frame_.matrix_register(rows, uniform(1)))});
  } else if (const std::optional<llvm::StringRef> name = vector_math_for(original); name && is_varying(&original)) {
    // libmvec is slow for special values, which an inactive lane might hold.
    Value* harmless = values_.splat(llvm::ConstantFP::get(original.getType(), 1));
    const auto arguments = llvm::map_to_vector(original.args(), [&](Value* argument) {
      return builder_.CreateSelect(values_.as_booleans(active_), values_.wide(argument), harmless);
    });
    values_.set(&original, {call_libmvec(builder_, *name, arguments)});
  } else {
    return false;
  }
  return true;
}

// ---- Waits and failures ----

Value* WarpCalls::emit_wait(CallInst& wait) {
  Value* second = wait.getArgOperand(1);
  if (is_call_to(&wait, Entry::pass_to)) {
    // A lane that has been told to pass control to itself has nothing to wait for.
    Value* waits = builder_.CreateICmpNE(values_.wide(second), values_.wide(wait.getArgOperand(0)));
    return call(Entry::warp_wait, values_.lanes_where(waits, active_));
  }
  Value* why = wait.getArgOperand(2);
  if (values_.is_varying(second) || values_.is_varying(why)) throw CannotVectorise{};
  return call(Entry::warp_pause, {values_.uniform(second), values_.uniform(why), active_});
}

// The call returns only to a group that has none of the failing lanes.
Value* WarpCalls::emit_failure(CallInst& failure) {
  Value* group = call(Entry::warp_isolate, active_);
  Value* lane = builder_.CreateAnd(active_, group);
  llvm::Function* function = builder_.GetInsertBlock()->getParent();
  auto* fails = llvm::BasicBlock::Create(builder_.getContext(), "", function);
  auto* goes_on = llvm::BasicBlock::Create(builder_.getContext(), "", function);
  builder_.CreateCondBr(builder_.CreateIsNull(lane), goes_on, fails);
  builder_.SetInsertPoint(fails);
  lane_loops_.run_for_each_lane(failure, lane);
  builder_.CreateUnreachable();
  builder_.SetInsertPoint(goes_on);
  return group;
}

Value* WarpCalls::primitive(CallInst& marker) {
  enum Argument : std::uint8_t { kSite, kOp, kMembers, kValue, kSelector, kWidth, kOrigin };
  const auto wide = [&](Argument argument) { return values_.wide(marker.getArgOperand(argument)); };
  Value* op = marker.getArgOperand(kOp);
  if (values_.is_varying(marker.getArgOperand(kSite)) || !llvm::isa<llvm::ConstantInt>(op)) throw CannotVectorise{};
  frame_.store(wide(kMembers), frame_.row(WarpOperands::kMembers));
  if (static_cast<WarpOp>(llvm::cast<llvm::ConstantInt>(op)->getZExtValue()) != WarpOp::sync) {
    // Most operands are a word that has been widened, and need not be cut in two again.
    auto* word = llvm::dyn_cast<llvm::ZExtInst>(marker.getArgOperand(kValue));
    if (word != nullptr && word->getSrcTy()->getScalarSizeInBits() <= 32) {
      frame_.store_rows(values_.wide(word->getOperand(0)), frame_.row(WarpOperands::kValue));
      frame_.store(values_.splat(builder_.getInt32(0)), frame_.row(WarpOperands::kValue + 1));
    } else {
      frame_.store_rows(wide(kValue), frame_.row(WarpOperands::kValue));
    }
    frame_.store(wide(kSelector), frame_.row(WarpOperands::kSelector));
    frame_.store(wide(kWidth), frame_.row(WarpOperands::kWidth));
    frame_.store(wide(kOrigin), frame_.origins());
  }
  Value* group = call(Entry::warp_primitive, {values_.uniform(marker.getArgOperand(kSite)), op, active_});
  values_.set(&marker, {frame_.load_rows(builder_.getInt64Ty(), frame_.row(WarpOperands::kValue)),
                        frame_.load(builder_.getInt32Ty(), frame_.origins())});
  return group;
}

}  // namespace warpsan::compiler
