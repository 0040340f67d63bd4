#include "emu/compiler/retarget/floating_point.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Local.h>

#include "emu/abi/compile_flags.h"
#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/notes.h"

namespace warpsan::compiler {

using llvm::Instruction;
using llvm::Value;

namespace {

bool is_single_precision(const Value* value) { return value->getType()->isFloatTy(); }

// As opposed to moving a number, or only its sign.
bool computes_with_floats(const Instruction& instruction) {
  if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
    return intrinsic->doesNotAccessMemory() && intrinsic->getIntrinsicID() != llvm::Intrinsic::copysign;
  return is_pure_library_function(callee_name(&instruction)) ||
         llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::FCmpInst, llvm::FPExtInst, llvm::FPTruncInst,
                   llvm::FPToSIInst, llvm::FPToUIInst>(instruction);
}

void flush_operands_and_result(Instruction& instruction) {
  Builder builder(&instruction);
  for (llvm::Use& operand : instruction.operands()) {
    if (is_single_precision(operand)) operand.set(emit_pure_call(builder, Marker::flush, operand.get()));
  }
  if (!is_single_precision(&instruction)) return;
  builder.SetInsertPoint(instruction.getNextNode());
  llvm::CallInst* flushed = emit_pure_call(builder, Marker::flush, &instruction);
  instruction.replaceUsesWithIf(flushed, [&](const llvm::Use& use) { return use.getUser() != flushed; });
}

// The approximations are computed accurately, as in <warpsan/device/float_intrinsics.h>. Only these two have special
// cases that differ from those of the function that they stand for.

bool is_power(const Instruction& instruction) {
  return callee_name(&instruction) == "llvm.pow.f32" || callee_name(&instruction) == "powf";
}

// NaN for a negative base.
Value* fast_power(Builder& builder, Value* base, Value* exponent) {
  llvm::Type* wide = builder.getDoubleTy();
  Value* logarithm = builder.CreateUnaryIntrinsic(llvm::Intrinsic::log2, builder.CreateFPExt(base, wide));
  Value* product = builder.CreateFMul(builder.CreateFPExt(exponent, wide), logarithm);
  return builder.CreateFPTrunc(builder.CreateUnaryIntrinsic(llvm::Intrinsic::exp2, product), base->getType());
}

// A divisor above 2^126 has a reciprocal that is flushed to zero.
Value* fast_quotient(Builder& builder, Value* dividend, Value* divisor) {
  llvm::Type* type = divisor->getType();
  Value* is_huge = builder.CreateFCmpOGT(builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, divisor),
                                         llvm::ConstantFP::get(type, 0x1p126));
  Value* infinity = builder.CreateCopySign(llvm::ConstantFP::getInfinity(type), divisor);
  return builder.CreateFDiv(dividend, builder.CreateSelect(is_huge, infinity, divisor));
}

// It passes over -G's readings too, so that the same products are fused.
Value* without_flushes(Value* value) {
  const auto is_reading = [](const Value* each) {
    return llvm::isa<Instruction>(each) && Note::is_reading(*llvm::cast<Instruction>(each));
  };
  while (is_call_to(value, Marker::flush) || is_reading(value)) value = llvm::cast<Instruction>(value)->getOperand(0);
  return value;
}

class Fuser {
 public:
  explicit Fuser(llvm::Function& function) : dominators_(function), loops_(dominators_) {}

  // Like a GPU's compiler, this fuses a product even if it has other uses, and the left one of two.
  void visit(Instruction& sum) {
    const bool subtracts = sum.getOpcode() == Instruction::FSub;
    if ((!subtracts && sum.getOpcode() != Instruction::FAdd) || !sum.hasAllowContract()) return;
    for (const unsigned side : {0, 1}) {
      Value* term = without_flushes(sum.getOperand(side));
      const bool is_negation = llvm::isa<llvm::UnaryOperator>(term);
      if (is_negation) term = without_flushes(llvm::cast<Instruction>(term)->getOperand(0));
      auto* product = llvm::dyn_cast<Instruction>(term);
      if (product == nullptr || !can_fuse(*product, sum)) continue;

      Builder builder(&sum);
      Value* factor = product->getOperand(0);
      Value* addend = sum.getOperand(1 - side);
      if (is_negation != (subtracts && side == 1)) factor = builder.CreateFNeg(factor);
      if (subtracts && side == 0) addend = builder.CreateFNeg(addend);
      // This is fused on every processor that has the instruction.
      sum.replaceAllUsesWith(
          builder.CreateIntrinsic(llvm::Intrinsic::fmuladd, sum.getType(), {factor, product->getOperand(1), addend}));
      replaced.emplace_back(&sum);
      return;
    }
  }

  llvm::SmallVector<llvm::WeakTrackingVH> replaced;

 private:
  // A product is not moved into a loop.
  [[nodiscard]] bool can_fuse(const Instruction& product, const Instruction& sum) const {
    return product.getOpcode() == Instruction::FMul && product.hasAllowContract() &&
           loops_.getLoopFor(product.getParent()) == loops_.getLoopFor(sum.getParent());
  }

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
};

// A subnormal number becomes the zero of its sign.
void spell_out_flushes(llvm::Function& function) {
  std::vector<llvm::CallInst*> flushes = calls_to(function, Marker::flush);
  llvm::erase_if(flushes, [](llvm::CallInst* flush) {
    const bool is_repeated = is_call_to(flush->getArgOperand(0), Marker::flush);
    if (is_repeated) replace(*flush, flush->getArgOperand(0));
    return is_repeated;
  });
  for (llvm::CallInst* flush : flushes) {
    Builder builder(flush);
    Value* number = flush->getArgOperand(0);
    Value* bits = builder.CreateBitCast(number, builder.getInt32Ty());
    Value* is_tiny = builder.CreateIsNull(builder.CreateAnd(bits, 0x7f800000));
    Value* zero = builder.CreateBitCast(builder.CreateAnd(bits, 0x80000000), number->getType());
    replace(*flush, builder.CreateSelect(is_tiny, zero, number));
  }
}

}  // namespace

void apply_math_flags(llvm::Function& function) {
  const bool fast_functions = function.hasFnAttribute(compile_flag::kFastFunctions);
  const bool fast_division = function.hasFnAttribute(compile_flag::kFastDivision);
  if (fast_functions || fast_division) {
    for (Instruction* instruction : instructions_of(function)) {
      if (!is_single_precision(instruction)) continue;
      Builder builder(instruction);
      if (fast_functions && is_power(*instruction)) {
        replace(*instruction, fast_power(builder, instruction->getOperand(0), instruction->getOperand(1)));
      } else if (fast_division && instruction->getOpcode() == Instruction::FDiv) {
        replace(*instruction, fast_quotient(builder, instruction->getOperand(0), instruction->getOperand(1)));
      }
    }
  }
  if (!function.hasFnAttribute(compile_flag::kFlushSubnormals)) return;
  for (Instruction* instruction : instructions_of(function)) {
    if (computes_with_floats(*instruction)) flush_operands_and_result(*instruction);
  }
}

void fuse_products(llvm::Function& function) {
  Fuser fuser(function);
  for (llvm::BinaryOperator* operation : instructions_of<llvm::BinaryOperator>(function)) fuser.visit(*operation);
  llvm::RecursivelyDeleteTriviallyDeadInstructions(fuser.replaced);
  spell_out_flushes(function);
  for (Instruction& instruction : llvm::instructions(function)) {
    if (llvm::isa<llvm::FPMathOperator>(instruction)) instruction.copyFastMathFlags(llvm::FastMathFlags());
  }
}

}  // namespace warpsan::compiler
