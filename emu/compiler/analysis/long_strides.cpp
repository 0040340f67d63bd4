#include "emu/compiler/analysis/long_strides.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/marks.h"

namespace warpsan::compiler {
namespace {

constexpr double kLongStepBytes = 128;
// A guess at a number that only the run will tell, such as a grid's size or a matrix's width.
constexpr double kUnknownFactor = 1024;
constexpr unsigned kDeepestExpression = 10;

// Roughly how much a value changes from one iteration to the next. 0 if it does not, or not steadily.
class Steps {
 public:
  explicit Steps(const llvm::Loop& loop) : loop_(loop) {}

  [[nodiscard]] double of(const llvm::Value* value, unsigned depth = 0) const {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr || !loop_.contains(instruction) || depth == kDeepestExpression) return 0;
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction)) return of_variable(*phi);
    const auto step = [&](const llvm::Value* operand) { return of(operand, depth + 1); };
    if (const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(instruction))
      return step(element->getPointerOperand()) + offset(*element, step);
    if (llvm::isa<llvm::CastInst>(instruction)) return step(instruction->getOperand(0));
    if (!llvm::isa<llvm::BinaryOperator>(instruction)) return 0;
    const llvm::Value* left = instruction->getOperand(0);
    const llvm::Value* right = instruction->getOperand(1);
    if (is_sum(*instruction)) return step(left) + step(right);
    return instruction->getOpcode() == llvm::Instruction::Mul
               ? step(left) * size_of(right) + step(right) * size_of(left)
               : 0;
  }

 private:
  static bool is_sum(const llvm::Instruction& instruction) {
    return instruction.getOpcode() == llvm::Instruction::Add || instruction.getOpcode() == llvm::Instruction::Sub;
  }

  static double size_of(const llvm::Value* value) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value);
    return constant != nullptr ? constant->getValue().abs().roundToDouble() : kUnknownFactor;
  }

  static double offset(const llvm::GetElementPtrInst& element, llvm::function_ref<double(const llvm::Value*)> measure) {
    double bytes = 0;
    for (auto index = llvm::gep_type_begin(element); index != llvm::gep_type_end(element); ++index) {
      if (index.isSequential())
        bytes +=
            measure(index.getOperand()) * index.getSequentialElementStride(element.getDataLayout()).getFixedValue();
    }
    return bytes;
  }

  [[nodiscard]] double of_variable(const llvm::PHINode& variable) const {
    if (variable.getParent() != loop_.getHeader()) return 0;
    const auto* next = llvm::dyn_cast<llvm::Instruction>(variable.getIncomingValueForBlock(loop_.getLoopLatch()));
    if (next != nullptr && llvm::isa<llvm::CastInst>(next))
      next = llvm::dyn_cast<llvm::Instruction>(next->getOperand(0));
    if (const auto* element = llvm::dyn_cast_or_null<llvm::GetElementPtrInst>(next)) return offset(*element, size_of);
    return next != nullptr && is_sum(*next) ? size_of(next->getOperand(1)) : 0;
  }

  const llvm::Loop& loop_;
};

bool may_be_global(const llvm::Value* address) {
  const llvm::Value* base = llvm::getUnderlyingObject(address, 0);
  return !llvm::isa<llvm::AllocaInst>(base) && base->getType()->getPointerAddressSpace() != kSharedAddressSpace;
}

}  // namespace

bool has_long_strides(const llvm::Loop& loop) {
  bool strides = false;
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (llvm::Instruction& instruction : *block) {
      if (is_call_to(&instruction, Builtin::barrier)) return false;
      const auto mark = strides ? std::nullopt : Mark::from(&instruction);
      strides |= mark && may_be_global(mark->address()) && Steps(loop).of(mark->address()) >= kLongStepBytes;
    }
  }
  return strides;
}

}  // namespace warpsan::compiler
