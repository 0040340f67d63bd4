#include "emu/compiler/progressions.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

namespace warpsan::compiler {

using llvm::Instruction;
using llvm::Value;

std::optional<unsigned> index_read_by(const Value* value) {
  if (callee_name(value) != "__warpsan_index") return std::nullopt;
  const auto* which = llvm::dyn_cast<llvm::ConstantInt>(llvm::cast<llvm::CallBase>(value)->getArgOperand(0));
  return which != nullptr ? std::optional<unsigned>(which->getZExtValue()) : std::nullopt;
}

std::optional<Progression> Progressions::of(Value* value) {
  // The entry is made first, so that a value that depends on itself is no progression.
  if (const auto [entry, added] = known_.try_emplace(value); !added) return entry->second;
  if (llvm::isa<llvm::UndefValue>(value)) return std::nullopt;
  std::optional<Progression> result = leaves_(value);
  if (auto* instruction = llvm::dyn_cast<Instruction>(value); !result && instruction != nullptr)
    result = derive(*instruction);
  return known_[value] = result;
}

std::optional<Progression> Progressions::derive(Instruction& instruction) {
  if (llvm::isa<llvm::PHINode>(instruction) || instruction.mayReadFromMemory() ||
      !llvm::isSafeToSpeculativelyExecute(&instruction)) {
    return std::nullopt;
  }
  llvm::SmallVector<Progression> operands;
  for (Value* operand : instruction.operands()) {
    const std::optional<Progression> found = of(operand);
    if (!found) return std::nullopt;
    operands.push_back(*found);
  }
  Value* step = nullptr;
  if (llvm::any_of(operands, [](const Progression& each) { return each.step != nullptr; })) {
    step = step_of(instruction, operands);
    if (step == nullptr) return std::nullopt;
  }
  Instruction* start = instruction.clone();
  for (const auto& [use, operand] : llvm::zip(start->operands(), operands)) use.set(operand.start);
  start->dropPoisonGeneratingAnnotations();
  builder_.Insert(start)->setDebugLoc(builder_.getCurrentDebugLocation());
  return Progression{start, step};
}

Value* Progressions::sum(Value* one, Value* other) {
  if (one == nullptr) return other;
  return other == nullptr ? one : builder_.CreateAdd(one, other);
}

// Null if the instruction has no fixed step.
Value* Progressions::step_of(Instruction& instruction, llvm::ArrayRef<Progression> operands) {
  llvm::Type* type = instruction.getType();
  if (!type->isIntOrPtrTy()) return nullptr;
  const Progression left = operands.front(), right = operands.back();
  switch (instruction.getOpcode()) {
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

Value* Progressions::step_of_element(llvm::GetElementPtrInst& element, llvm::ArrayRef<Progression> operands) {
  Value* step = operands.front().step;
  auto level = llvm::gep_type_begin(element);
  for (const Progression& index : operands.drop_front()) {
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
Progressions::Ends Progressions::ends_of(Progression number, bool is_signed, Value* turns) {
  llvm::Type* narrow = number.start->getType();
  llvm::Type* wide = builder_.getIntNTy(std::max(64U, 2 * narrow->getIntegerBitWidth()));
  Value* first = builder_.CreateIntCast(number.start, wide, is_signed);
  if (number.step == nullptr) return {first, first, builder_.getTrue()};
  Value* steps = builder_.CreateZExt(builder_.CreateSub(turns, builder_.getInt64(1)), wide);
  Value* last = builder_.CreateAdd(first, builder_.CreateMul(steps, builder_.CreateSExt(number.step, wide)));
  Value* wrapped = builder_.CreateIntCast(builder_.CreateTrunc(last, narrow), wide, is_signed);
  return {first, last, builder_.CreateICmpEQ(wrapped, last)};
}

Value* Progressions::holds_throughout(llvm::CmpInst::Predicate predicate, Progression left, Progression right,
                                      Value* turns) {
  const bool is_signed = llvm::CmpInst::isSigned(predicate);
  const Ends one = ends_of(left, is_signed, turns), other = ends_of(right, is_signed, turns);
  return builder_.CreateAnd({one.exact, other.exact, builder_.CreateICmp(predicate, one.first, other.first),
                             builder_.CreateICmp(predicate, one.last, other.last)});
}

Value* Progressions::are_exact(Value* turns) {
  Value* result = builder_.getTrue();
  for (const auto& [number, is_signed] : extended_)
    result = builder_.CreateAnd(ends_of(number, is_signed, turns).exact, result);
  return result;
}

}  // namespace warpsan::compiler
