#include "emu/compiler/analysis/affine_recurrences.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "emu/support/assertion.h"

namespace warpsan::compiler {

using llvm::Instruction;
using llvm::Value;

std::optional<Recurrence> AffineRecurrences::of(Value* value) {
  // The entry is made first, so that a value that depends on itself is no recurrence.
  if (const auto [entry, added] = known_.try_emplace(value); !added) return entry->second;
  if (llvm::isa<llvm::UndefValue>(value)) return std::nullopt;
  std::optional<Recurrence> result = leaves_(value);
  if (auto* instruction = llvm::dyn_cast<Instruction>(value); !result && instruction != nullptr)
    result = derive(*instruction);
  return known_[value] = result;
}

std::optional<Recurrence> AffineRecurrences::of_header_phi(Value* value, const llvm::Loop& loop) {
  auto* variable = llvm::dyn_cast<llvm::PHINode>(value);
  if (variable == nullptr || variable->getParent() != loop.getHeader() || !variable->getType()->isIntOrPtrTy())
    return std::nullopt;
  Value* start = variable->getIncomingValueForBlock(loop.getLoopPreheader());
  auto* next = llvm::dyn_cast<Instruction>(variable->getIncomingValueForBlock(loop.getLoopLatch()));
  if (llvm::isa<llvm::UndefValue>(start) || next == nullptr || next->getNumOperands() != 2) return std::nullopt;
  const unsigned own = next->isCommutative() && next->getOperand(1) == variable ? 1 : 0;
  const std::optional<Recurrence> amount =
      next->getOperand(own) == variable ? of(next->getOperand(1 - own)) : std::nullopt;
  if (!amount || amount->step != nullptr) return std::nullopt;

  if (const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(next)) {
    const std::uint64_t bytes = next->getDataLayout().getTypeAllocSize(element->getSourceElementType());
    return Recurrence{start, builder_.CreateMul(builder_.CreateSExtOrTrunc(amount->start, builder_.getInt64Ty()),
                                                builder_.getInt64(bytes))};
  }
  if (next->getOpcode() == Instruction::Sub) return Recurrence{start, builder_.CreateNeg(amount->start)};
  return next->getOpcode() == Instruction::Add ? std::optional(Recurrence{start, amount->start}) : std::nullopt;
}

std::optional<Recurrence> AffineRecurrences::derive(Instruction& instruction) {
  if (llvm::isa<llvm::PHINode>(instruction) || instruction.mayReadFromMemory() ||
      !llvm::isSafeToSpeculativelyExecute(&instruction)) {
    return std::nullopt;
  }
  llvm::SmallVector<Recurrence> operands;
  for (Value* operand : instruction.operands()) {
    const std::optional<Recurrence> found = of(operand);
    if (!found) return std::nullopt;
    operands.push_back(*found);
  }
  Value* step = nullptr;
  if (llvm::any_of(operands, [](const Recurrence& each) { return each.step != nullptr; })) {
    step = step_of(instruction, operands);
    if (step == nullptr) return std::nullopt;
  }
  Instruction* start = instruction.clone();
  for (const auto& [use, operand] : llvm::zip(start->operands(), operands)) use.set(operand.start);
  start->dropPoisonGeneratingAnnotations();
  builder_.Insert(start)->setDebugLoc(builder_.getCurrentDebugLocation());
  return Recurrence{start, step};
}

Value* AffineRecurrences::sum(Value* one, Value* other) {
  if (one == nullptr) return other;
  return other == nullptr ? one : builder_.CreateAdd(one, other);
}

// Null if the instruction has no fixed step.
Value* AffineRecurrences::step_of(Instruction& instruction, llvm::ArrayRef<Recurrence> operands) {
  llvm::Type* type = instruction.getType();
  if (!type->isIntOrPtrTy()) return nullptr;
  const Recurrence left = operands.front(), right = operands.back();
  switch (instruction.getOpcode()) {
    case Instruction::Or:
      if (!llvm::cast<llvm::PossiblyDisjointInst>(instruction).isDisjoint()) return nullptr;
      [[fallthrough]];
    case Instruction::Add: return sum(left.step, right.step);
    case Instruction::Sub: return sum(left.step, right.step != nullptr ? builder_.CreateNeg(right.step) : nullptr);
    case Instruction::Mul:
      if (left.step == nullptr) return builder_.CreateMul(left.start, right.step);
      return right.step == nullptr ? builder_.CreateMul(left.step, right.start) : nullptr;
    case Instruction::Shl:
      return llvm::isa<llvm::ConstantInt>(instruction.getOperand(1)) ? builder_.CreateShl(left.step, right.start)
                                                                     : nullptr;
    case Instruction::SExt:
    case Instruction::ZExt:
      extended_.emplace_back(left, instruction.getOpcode() == Instruction::SExt);
      return builder_.CreateSExt(left.step, type);
    case Instruction::Trunc: return builder_.CreateTrunc(left.step, type);
    case Instruction::AddrSpaceCast: return left.step;
    case Instruction::GetElementPtr: return step_of_element(llvm::cast<llvm::GetElementPtrInst>(instruction), operands);
    default: return nullptr;
  }
}

Value* AffineRecurrences::step_of_element(llvm::GetElementPtrInst& element, llvm::ArrayRef<Recurrence> operands) {
  Value* step = operands.front().step;
  auto level = llvm::gep_type_begin(element);
  for (const Recurrence& index : operands.drop_front()) {
    if (index.step != nullptr) {
      if (!index.step->getType()->isIntegerTy(64)) return nullptr;
      const std::uint64_t bytes = level.getSequentialElementStride(element.getDataLayout()).getFixedValue();
      step = sum(step, builder_.CreateMul(index.step, builder_.getInt64(bytes)));
    }
    ++level;
  }
  return step;
}

// In a type that is wide enough for the last value not to wrap.
AffineRecurrences::Ends AffineRecurrences::ends_of(Recurrence number, bool is_signed, Value* iterations) {
  WARPSAN_CHECK(iterations->getType()->isIntegerTy(64));
  llvm::Type* narrow = number.start->getType();
  llvm::Type* wide = builder_.getIntNTy(std::max(64U, 2 * narrow->getIntegerBitWidth()));
  Value* first = builder_.CreateIntCast(number.start, wide, is_signed);
  if (number.step == nullptr) return {first, first, builder_.getTrue()};
  Value* steps = builder_.CreateZExt(builder_.CreateSub(iterations, builder_.getInt64(1)), wide);
  Value* last = builder_.CreateAdd(first, builder_.CreateMul(steps, builder_.CreateSExt(number.step, wide)));
  Value* wrapped = builder_.CreateIntCast(builder_.CreateTrunc(last, narrow), wide, is_signed);
  return {first, last, builder_.CreateICmpEQ(wrapped, last)};
}

Value* AffineRecurrences::holds_throughout(llvm::CmpInst::Predicate predicate, Recurrence left, Recurrence right,
                                           Value* iterations) {
  // The difference of the two sides is affine too, so an ordering that holds at both ends holds between them.
  WARPSAN_CHECK(llvm::ICmpInst::isRelational(predicate));
  const bool is_signed = llvm::CmpInst::isSigned(predicate);
  const Ends one = ends_of(left, is_signed, iterations), other = ends_of(right, is_signed, iterations);
  return builder_.CreateAnd({one.exact, other.exact, builder_.CreateICmp(predicate, one.first, other.first),
                             builder_.CreateICmp(predicate, one.last, other.last)});
}

Value* AffineRecurrences::are_exact(Value* iterations) {
  Value* result = builder_.getTrue();
  for (const auto& [number, is_signed] : extended_)
    result = builder_.CreateAnd(ends_of(number, is_signed, iterations).exact, result);
  return result;
}

}  // namespace warpsan::compiler
