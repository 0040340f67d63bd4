#include "emu/compiler/vectorise/lane_loops.h"

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/vectorise/bit_string.h"

namespace warpsan::compiler {

using llvm::Instruction;
using llvm::Value;

namespace {

// Hands out the operands' rows to the leaves of values, in order.
class RowCursor {
 public:
  unsigned take(llvm::Type* leaf) {
    const unsigned words = llvm::divideCeil(WideValues::wide_type(leaf)->getScalarSizeInBits(), 32);
    if (next_ + words > emu::kLongestWarpAccess / emu::kWordBytes) throw CannotVectorise{};
    return std::exchange(next_, next_ + words);
  }
  [[nodiscard]] unsigned next() const { return next_; }

 private:
  unsigned next_ = 0;
};

// One lane's words of the rows.
class Column {
 public:
  Column(Builder& builder, Value* first_word, const llvm::DataLayout& layout)
      : builder_(builder), first_word_(first_word), layout_(layout) {}

  Value* load(llvm::Type* type, RowCursor& rows) {
    llvm::SmallVector<Value*> leaves;
    for (const Leaf& leaf : leaves_of(type, layout_)) {
      BitString bits(builder_);
      for (unsigned first = rows.take(leaf.type), row = first; row < rows.next(); ++row)
        bits.add(builder_.CreateLoad(builder_.getInt32Ty(), word(row)), 32 * (row - first));
      leaves.push_back(bits.extract(leaf.type, 0));
    }
    return join_leaves(builder_, type, leaves);
  }

  void store(Value* value) {
    RowCursor rows;
    for (Value* leaf : split_into_leaves(builder_, value)) {
      BitString bits(builder_);
      bits.add(leaf, 0);
      for (unsigned first = rows.take(leaf->getType()), row = first; row < rows.next(); ++row)
        builder_.CreateStore(bits.extract(builder_.getInt32Ty(), 32 * (row - first)), word(row));
    }
  }

 private:
  Value* word(unsigned row) { return builder_.CreatePtrAdd(first_word_, builder_.getInt64(row * sizeof(emu::Row))); }

  Builder& builder_;
  Value* first_word_;
  const llvm::DataLayout& layout_;
};

}  // namespace

LaneLoops::Passing LaneLoops::passing_of(const llvm::Use& operand) const {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(operand.getUser());
  if (call != nullptr &&
      (call->isCallee(&operand) || call->paramHasAttr(operand.getOperandNo(), llvm::Attribute::ImmArg)))
    return Passing::built_in;
  if (is_call_to(operand, Marker::begin_lane)) return Passing::as_lane;
  if (values_.is_varying(operand)) return Passing::in_rows;
  // Dividing by a constant is far quicker.
  return call == nullptr && llvm::isa<llvm::Constant>(operand) ? Passing::built_in : Passing::as_argument;
}

void LaneLoops::run_for_each_lane(Instruction& instruction, Value* active) {
  llvm::SmallVector<Passing> passing;
  llvm::SmallVector<Value*> arguments = {active, frame_.first_lane(), frame_.row(0)};
  RowCursor operand_rows;
  for (llvm::Use& operand : instruction.operands()) {
    passing.push_back(passing_of(operand));
    if (passing.back() == Passing::as_argument) arguments.push_back(values_.uniform(operand));
    if (passing.back() != Passing::in_rows) continue;
    for (Value* leaf : values_.leaves(operand))
      frame_.store_rows(leaf, frame_.row(operand_rows.take(leaf->getType()->getScalarType())));
  }
  llvm::CallInst* call = builder_.CreateCall(loop_for(instruction, passing), arguments);
  if (const auto* old = llvm::dyn_cast<llvm::CallInst>(&instruction); old != nullptr && !old->doesNotAccessMemory())
    call->addFnAttr(llvm::Attribute::Cold);
  if (instruction.use_empty()) return;

  RowCursor result_rows;
  Leaves results;
  for (const Leaf& leaf : leaves_of(instruction.getType(), instruction.getDataLayout()))
    results.push_back(frame_.load_rows(leaf.type, frame_.row(result_rows.take(leaf.type))));
  values_.set(&instruction, std::move(results));
}

llvm::Function* LaneLoops::loop_for(const Instruction& instruction, const llvm::SmallVector<Passing>& operands) {
  const auto serves = [&](const Loop& loop) {
    return loop.operands == operands && loop.model->isSameOperationAs(&instruction) &&
           llvm::all_of(llvm::seq(operands.size()), [&](std::size_t i) {
             return operands[i] != Passing::built_in || loop.model->getOperand(i) == instruction.getOperand(i);
           });
  };
  if (const auto known = llvm::find_if(loops_, serves); known != loops_.end()) return known->function;
  return loops_.emplace_back(Loop{&instruction, operands, make_loop(instruction, operands)}).function;
}

// Its parameters are the active lanes, which must not be none, the warp's first lane, the rows, and the uniform
// operands.
llvm::Function* LaneLoops::make_loop(const Instruction& instruction, llvm::ArrayRef<Passing> operands) {
  llvm::Function& caller = *builder_.GetInsertBlock()->getParent();
  Builder builder(caller.getContext());
  llvm::SmallVector<llvm::Type*> parameters = {builder.getInt32Ty(), builder.getPtrTy(), builder.getPtrTy()};
  unsigned next_argument = parameters.size();
  for (const auto& [operand, passing] : llvm::zip(instruction.operands(), operands)) {
    if (passing == Passing::as_argument) parameters.push_back(operand->getType());
  }
  auto* function = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), parameters, false),
                                          llvm::GlobalValue::InternalLinkage, "warpsan.each_lane", caller.getParent());
  function->addFnAttr(caller.getFnAttribute("target-cpu"));
  function->setDoesNotThrow();
  auto* entry = llvm::BasicBlock::Create(caller.getContext(), "", function);
  auto* body = llvm::BasicBlock::Create(caller.getContext(), "", function);
  auto* done = llvm::BasicBlock::Create(caller.getContext(), "", function);
  Builder(entry).CreateBr(body);
  Builder(done).CreateRetVoid();

  builder.SetInsertPoint(body);
  llvm::PHINode* left = builder.CreatePHI(builder.getInt32Ty(), 2);
  Value* lane_id = builder.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, left, builder.getTrue());
  Column column(builder, builder.CreateGEP(builder.getInt32Ty(), function->getArg(2), lane_id), caller.getDataLayout());
  Instruction* copy = instruction.clone();
  copy->dropUnknownNonDebugMetadata();
  RowCursor rows;
  for (const auto& [operand, passing] : llvm::zip(copy->operands(), operands)) {
    if (passing == Passing::as_argument) operand.set(function->getArg(next_argument++));
    if (passing == Passing::in_rows) operand.set(column.load(operand->getType(), rows));
    if (passing == Passing::as_lane)
      operand.set(builder.CreateGEP(llvm::ArrayType::get(builder.getInt8Ty(), sizeof(emu::Lane)), function->getArg(1),
                                    lane_id));
  }
  builder.Insert(copy);
  if (!copy->getType()->isVoidTy()) column.store(copy);

  Value* rest = builder.CreateAnd(left, builder.CreateSub(left, builder.getInt32(1)));
  left->addIncoming(function->getArg(0), entry);
  left->addIncoming(rest, body);
  builder.CreateCondBr(builder.CreateIsNull(rest), done, body);
  return function;
}

}  // namespace warpsan::compiler
