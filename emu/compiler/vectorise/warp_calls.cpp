#include "emu/compiler/vectorise/warp_calls.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/MDBuilder.h>

#include "emu/abi/object.h"
#include "emu/compiler/retarget/float_functions.h"
#include "emu/compiler/vectorise/address_splitting.h"
#include "emu/compiler/vectorise/bit_string.h"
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

// The commonest reads have entry points that need not look at their site's size and kind.
Entry entry_for_read(const CallInst& marker) {
  if (marker_called_by(&marker) == WarpMarker::volatile_read) return Entry::warp_read;
  switch (llvm::cast<llvm::ConstantInt>(marker.getArgOperand(kAccessOperands))->getZExtValue()) {
    case 1: return Entry::warp_read_1;
    case 2: return Entry::warp_read_2;
    case 4: return Entry::warp_read_4;
    case 8: return Entry::warp_read_8;
    case 16: return Entry::warp_read_16;
    default: return Entry::warp_read;
  }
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

// ---- Locals, and other memory that is not checked here ----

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

// ---- Checked accesses ----

void WarpCalls::resolve(CallInst& marker) {
  Value* address = marker.getArgOperand(0);
  if (!values_.is_varying(address))
    return values_.set_uniform(&marker, call(Entry::warp_resolve_uniform, values_.uniform(address)));
  frame_.store(values_.wide(address), frame_.addresses());
  call(Entry::warp_resolve, active_);
  values_.set(&marker, {frame_.load(marker.getType(), frame_.objects())});
}

Value* WarpCalls::common_object(Value* object) {
  if (!values_.is_varying(object)) return values_.uniform(object);
  frame_.store(values_.wide(object), frame_.objects());
  return call(Entry::warp_common_object, active_);
}

WarpCalls::Place WarpCalls::place_at(const WideValues::Address& address, bool repeats) {
  Value* offsets = address.offsets != nullptr ? address.offsets : values_.splat(builder_.getInt64(0));
  Value* pattern =
      emit_marker(builder_, WarpMarker::pattern, llvm::StructType::get(builder_.getPtrTy(), builder_.getInt64Ty()),
                  {offsets, builder_.getInt1(repeats)});
  Value* first = builder_.CreateExtractValue(pattern, 1);
  return {address.base != nullptr ? builder_.CreatePtrAdd(address.base, first)
                                  : builder_.CreateIntToPtr(first, builder_.getPtrTy()),
          builder_.CreateExtractValue(pattern, 0)};
}

WarpCalls::Place WarpCalls::place_of(Value* pointer, const llvm::Loop* loop) {
  const bool repeats = !values_.depends_on_data(pointer);
  const std::optional<SplitAddress> split =
      loop != nullptr ? split_address(pointer, *loop, builder_, values_) : std::nullopt;
  if (!split) return place_at(values_.address(pointer), repeats);

  const Place usual = place_at({split->base, split->offsets}, repeats);
  if (llvm::isa<llvm::Constant>(split->is_exact)) return usual;
  llvm::BasicBlock* before = builder_.GetInsertBlock();
  auto* wraps = llvm::BasicBlock::Create(builder_.getContext(), "", before->getParent());
  auto* after = llvm::BasicBlock::Create(builder_.getContext(), "", before->getParent());
  builder_.CreateCondBr(split->is_exact, after, wraps,
                        llvm::MDBuilder(builder_.getContext()).createLikelyBranchWeights());
  builder_.SetInsertPoint(wraps);
  const Place exact = place_at(values_.address(pointer), repeats);
  builder_.CreateBr(after);
  builder_.SetInsertPoint(after);
  const auto join = [&](Value* Place::* part) {
    llvm::PHINode* phi = builder_.CreatePHI(builder_.getPtrTy(), 2);
    phi->addIncoming(usual.*part, before);
    phi->addIncoming(exact.*part, wraps);
    return phi;
  };
  return {join(&Place::first), join(&Place::pattern)};
}

// The site, the object, lane 0's address, the pattern and the active lanes.
llvm::SmallVector<Value*> WarpCalls::place_of_access(CallInst& marker) {
  if (values_.is_varying(marker.getArgOperand(kAccessSite))) throw CannotVectorise{};
  const Place place = place_of(marker.getArgOperand(kAccessAddress), loops_.getLoopFor(marker.getParent()));
  return {values_.uniform(marker.getArgOperand(kAccessSite)), common_object(marker.getArgOperand(kAccessObject)),
          place.first, place.pattern, active_};
}

WarpCalls::Words WarpCalls::call_read(CallInst& marker, bool is_run) {
  if (values_.is_varying(&marker)) {
    Value* data = call(is_run ? Entry::warp_read_run : entry_for_read(marker), place_of_access(marker));
    return {builder_.CreateExtractValue(data, 0),
            frame_.load(builder_.getInt32Ty(), builder_.CreateExtractValue(data, 1))};
  }
  const auto argument = [&](AccessArgument which) { return values_.uniform(marker.getArgOperand(which)); };
  Value* checked = call(is_run ? Entry::warp_read_uniform_run : Entry::warp_read_uniform,
                        {argument(kAccessSite), argument(kAccessObject), argument(kAccessAddress), active_});
  return {builder_.CreateExtractValue(checked, 0), builder_.CreateExtractValue(checked, 1)};
}

// In the loop's preheader. Lanes may leave the loop at different times, and a run ends before the first of them does.
void WarpCalls::begin_run(Instruction& iterations) {
  const auto new_variable = [&](Value* initial) {
    auto* variable = new llvm::AllocaInst(initial->getType(), 0, "",
                                          builder_.GetInsertBlock()->getParent()->getEntryBlock().begin());
    builder_.CreateStore(initial, variable);
    return variable;
  };
  Value* sure =
      !values_.is_varying(&iterations)
          ? values_.uniform(&iterations)
          : builder_.CreateIntMinReduce(builder_.CreateSelect(values_.as_booleans(active_), values_.wide(&iterations),
                                                              values_.splat(builder_.getInt32(UINT32_MAX))));
  run_states_[&iterations] = {new_variable(sure), new_variable(builder_.getInt32(0)),
                              new_variable(llvm::PoisonValue::get(builder_.getPtrTy())),
                              new_variable(llvm::PoisonValue::get(builder_.getInt64Ty()))};
}

WarpCalls::Words WarpCalls::continue_run(CallInst& marker, const RunPlan& plan) {
  using emu::ReadRun;
  const RunState state = run_states_[plan.iterations];
  const auto load = [&](llvm::AllocaInst* variable) {
    return builder_.CreateLoad(variable->getAllocatedType(), variable);
  };
  llvm::BasicBlock* before = builder_.GetInsertBlock();
  auto* asks = llvm::BasicBlock::Create(builder_.getContext(), "", before->getParent());
  auto* after = llvm::BasicBlock::Create(builder_.getContext(), "", before->getParent());
  Value* iteration = values_.uniform(plan.iteration);
  builder_.CreateCondBr(builder_.CreateICmpULT(iteration, load(state.ready)), after, asks,
                        llvm::MDBuilder(builder_.getContext()).createBranchWeights(15, 1));

  builder_.SetInsertPoint(asks);
  Value* count = frame_.run(offsetof(ReadRun, count));
  Value* step = frame_.run(offsetof(ReadRun, step));
  builder_.CreateStore(values_.uniform(plan.step), step);
  builder_.CreateStore(builder_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, load(state.sure), iteration), count);
  builder_.CreateStore(builder_.getInt8(plan.slot), frame_.run(offsetof(ReadRun, slot)));
  builder_.CreateStore(builder_.getInt8(plan.loop_writes ? 1 : 0), frame_.run(offsetof(ReadRun, loop_writes)));
  const Words first = call_read(marker, true);
  Value* made = builder_.CreateLoad(builder_.getInt32Ty(), count);
  builder_.CreateStore(builder_.CreateAdd(iteration, made), state.ready);
  builder_.CreateStore(builder_.CreateSelect(builder_.CreateIsNull(made), made, load(state.sure)), state.sure);
  builder_.CreateStore(first.address, state.address);
  builder_.CreateStore(builder_.CreateLoad(builder_.getInt64Ty(), step), state.step);
  llvm::BasicBlock* asked = builder_.GetInsertBlock();
  builder_.CreateBr(after);

  builder_.SetInsertPoint(after);
  llvm::PHINode* origins = builder_.CreatePHI(first.origins->getType(), 2);
  origins->addIncoming(llvm::Constant::getNullValue(origins->getType()), before);
  origins->addIncoming(first.origins, asked);
  Value* address = load(state.address);
  builder_.CreateStore(builder_.CreatePtrAdd(address, load(state.step)), state.address);
  return {address, origins};
}

void WarpCalls::read(CallInst& marker) {
  const auto plan = runs_.find(&marker);
  const bool is_run =
      plan != runs_.end() && !values_.is_varying(plan->second.step) && !values_.is_varying(plan->second.iteration);
  const Words words = is_run ? continue_run(marker, plan->second) : call_read(marker, false);
  const bool is_varying = values_.is_varying(&marker);
  llvm::Type* word = builder_.getInt32Ty();
  Leaves fields = {words.origins};
  for (const unsigned i : llvm::seq(marker.getType()->getStructNumElements() - 1)) {
    Value* address = builder_.CreateConstGEP1_64(word, words.address, is_varying ? i * emu::kWarpSize : i);
    fields.push_back(is_varying ? frame_.load(word, address)
                                : builder_.CreateAlignedLoad(word, address, llvm::Align(1)));
  }
  if (is_varying) return values_.set(&marker, std::move(fields));
  values_.set_uniform(&marker, join_leaves(builder_, marker.getType(), fields));
}

void WarpCalls::write(CallInst& marker) {
  llvm::SmallVector<Value*> arguments = place_of_access(marker);
  Value* origins = values_.wide(marker.getArgOperand(kAccessOperands));
  const auto* constant = llvm::dyn_cast<llvm::Constant>(origins);
  if (constant != nullptr && constant->isNullValue()) {
    arguments.push_back(builder_.getInt32(0));
  } else {
    frame_.store(origins, frame_.origins());
    arguments.push_back(values_.lanes_where(builder_.CreateIsNotNull(origins), active_));
  }
  for (const auto& [row, word] : llvm::enumerate(llvm::drop_begin(marker.args(), kAccessOperands + 1)))
    frame_.store(values_.wide(word), frame_.row(row));
  values_.set(&marker, {values_.as_booleans(call(Entry::warp_write, arguments))});
}

void WarpCalls::atomic(CallInst& marker) {
  enum Argument : std::uint8_t { kValue = kAccessOperands, kExpected, kOp, kOrder };
  if (values_.is_varying(marker.getArgOperand(kOp)) || values_.is_varying(marker.getArgOperand(kOrder)))
    throw CannotVectorise{};
  llvm::SmallVector<Value*> arguments = place_of_access(marker);
  arguments.append({values_.uniform(marker.getArgOperand(kOp)), values_.uniform(marker.getArgOperand(kOrder))});
  frame_.store_rows(values_.wide(marker.getArgOperand(kValue)), frame_.row(WarpOperands::kValue));
  frame_.store_rows(values_.wide(marker.getArgOperand(kExpected)), frame_.row(WarpOperands::kExpected));
  call(Entry::warp_atomic, arguments);
  values_.set(&marker, {frame_.load_rows(marker.getType(), frame_.row(WarpOperands::kValue))});
}

}  // namespace warpsan::compiler
