// The members of WarpCalls for checked accesses: their objects, their patterns, and runs of reads.
#include <llvm/IR/MDBuilder.h>

#include "emu/compiler/vectorise/address_splitting.h"
#include "emu/compiler/vectorise/bit_string.h"
#include "emu/compiler/vectorise/warp_calls.h"

namespace warpsan::compiler {

using emu::WarpOperands;
using llvm::CallInst;
using llvm::Instruction;
using llvm::Value;

namespace {

std::uint64_t size_of_access(const CallInst& marker) {
  return llvm::cast<llvm::ConstantInt>(marker.getArgOperand(kAccessOperands))->getZExtValue();
}

bool have_same_bytes(const CallInst& one, const CallInst& other) {
  return llvm::all_of(std::array{kAccessObject, kAccessAddress, kAccessOperands},
                      [&](AccessArgument which) { return one.getArgOperand(which) == other.getArgOperand(which); });
}

// Whether the read is the first half of an update, as in `a[i] += b[i]`: the same lanes go on to write its bytes, and
// until then they only compute and make other plain reads.
bool is_written_next(const CallInst& read) {
  constexpr unsigned kFarthest = 200;  // in instructions, which keeps the time for a long block linear
  constexpr std::uint64_t kLongest = 16;
  if (marker_called_by(&read) != WarpMarker::read || !llvm::isPowerOf2_64(size_of_access(read)) ||
      size_of_access(read) > kLongest)
    return false;
  unsigned distance = 0;
  for (const Instruction* next = read.getNextNode(); next != nullptr && ++distance <= kFarthest;
       next = next->getNextNode()) {
    const auto* call = llvm::dyn_cast<CallInst>(next);
    if (call == nullptr) continue;
    const std::optional<WarpMarker> marker = marker_called_by(call);
    if (marker == WarpMarker::write) return have_same_bytes(read, *call);
    const bool is_harmless = marker == WarpMarker::read
                                 ? !have_same_bytes(read, *call)
                                 : marker == WarpMarker::load_local || marker == WarpMarker::store_local ||
                                       (call->doesNotAccessMemory() && call->willReturn());
    if (!is_harmless) return false;
  }
  return false;
}

// The commonest reads have entry points that need not look at their site's size and kind.
Entry entry_for_read(const CallInst& marker) {
  if (marker_called_by(&marker) == WarpMarker::volatile_read) return Entry::warp_read;
  if (is_written_next(marker)) return Entry::warp_read_before_write;
  switch (size_of_access(marker)) {
    case 1: return Entry::warp_read_1;
    case 2: return Entry::warp_read_2;
    case 4: return Entry::warp_read_4;
    case 8: return Entry::warp_read_8;
    case 16: return Entry::warp_read_16;
    default: return Entry::warp_read;
  }
}

}  // namespace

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
  const bool is_run = plan != runs_.end() && !values_.is_varying(plan->second.step) &&
                      !values_.is_varying(plan->second.iteration) && !is_written_next(marker);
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
  enum Argument : std::uint8_t { kSize = kAccessOperands, kOrigin, kFirstWord };
  llvm::SmallVector<Value*> arguments = place_of_access(marker);
  Value* origins = values_.wide(marker.getArgOperand(kOrigin));
  const auto* constant = llvm::dyn_cast<llvm::Constant>(origins);
  if (constant != nullptr && constant->isNullValue()) {
    arguments.push_back(builder_.getInt32(0));
  } else {
    frame_.store(origins, frame_.origins());
    arguments.push_back(values_.lanes_where(builder_.CreateIsNotNull(origins), active_));
  }
  for (const auto& [row, word] : llvm::enumerate(llvm::drop_begin(marker.args(), kFirstWord)))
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
