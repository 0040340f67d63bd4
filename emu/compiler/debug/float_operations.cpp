#include "emu/compiler/debug/float_operations.h"

#include <llvm/ADT/StringExtras.h>
#include <warpsan/math_calls.h>

#include <array>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {

using emu::FloatFormat;
using llvm::Instruction;
using llvm::Value;

namespace {

constexpr llvm::StringLiteral kConversion = "the conversion of {}";

bool is_pure_call(const Instruction& instruction) {
  const llvm::StringRef name = callee_name(&instruction);
  if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
    return intrinsic->doesNotAccessMemory();
  return !name.empty() && (is_math_symbol(name) || is_pure_library_function(name));
}

FloatFormat format_of(const llvm::Type& type) {
  if (type.isHalfTy()) return FloatFormat::f16;
  if (type.isBFloatTy()) return FloatFormat::bf16;
  return type.isFloatTy() ? FloatFormat::f32 : FloatFormat::f64;
}

// "exp" for llvm.exp.f32 and expf, and "add" for __warpsan_math_addf.
llvm::StringRef function_name_of(const llvm::CallInst& call) {
  llvm::StringRef name = callee_name(&call);
  if (name.consume_front("llvm.")) return name.split('.').first;
  name.consume_front("__warpsan_math_");
  if (call.getType()->isFloatTy()) name.consume_back("f");
  return name;
}

// Empty for a function that never makes a NaN or an infinity.
std::string notation_of(const llvm::CallInst& call, std::size_t operands) {
  constexpr std::array kHarmless = {"fabs",  "copysign", "floor",     "ceil",   "trunc",  "rint",        "nearbyint",
                                    "round", "fmin",     "fmax",      "minnum", "maxnum", "minimum",     "maximum",
                                    "widen", "nan",      "roundeven", "tanh",   "atan",   "canonicalize"};
  const llvm::StringRef name = function_name_of(call);
  if (llvm::is_contained(kHarmless, name)) return "";
  if (name == "fma" || name == "fmuladd") return "{} * {} + {}";
  if (name == "add" || name == "mul" || name == "div")
    return name == "add" ? "{} + {}" : name == "mul" ? "{} * {}" : "{} / {}";
  if (name.contains("_to_")) return kConversion.str();
  return name.str() + '(' + llvm::join(std::vector<std::string>(operands, "{}"), ", ") + ')';
}

std::optional<FloatOperation> narrowing_of(llvm::CallInst& call) {
  const bool fuses = is_call_to(&call, MathCall::narrow_fma);
  Value* narrow = call.getArgOperand(fuses ? 3 : 1);
  const bool is_brain = constant_argument<Narrow>(call, fuses ? 3 : 1) == Narrow::bfloat16;
  FloatOperation operation{
      fuses ? "{} * {} + {}" : kConversion.str(), is_brain ? FloatFormat::bf16 : FloatFormat::f16, {&call, narrow}};
  for (unsigned index = 0; index < (fuses ? 3 : 1); ++index)
    operation.operands.push_back({call.getArgOperand(index), fuses ? narrow : nullptr});
  return operation;
}

std::optional<FloatOperation> operation_of_call(llvm::CallInst& call) {
  for (const MathCall each :
       {MathCall::narrow, MathCall::narrow_signed, MathCall::narrow_unsigned, MathCall::narrow_fma}) {
    if (is_call_to(&call, each)) return narrowing_of(call);
  }
  if (!call.getType()->isFloatingPointTy() || !is_pure_call(call)) return std::nullopt;
  FloatOperation operation{.format = format_of(*call.getType()), .result = {&call}};
  for (Value* argument : call.args()) {
    // A narrower integer is a rounding mode or a format.
    if (argument->getType()->isFloatingPointTy() || argument->getType()->getScalarSizeInBits() >= 32)
      operation.operands.push_back({argument});
  }
  operation.notation = notation_of(call, operation.operands.size());
  if (operation.notation.empty() || operation.operands.size() > FloatOperation::kMostOperands) return std::nullopt;
  return operation;
}

std::optional<FloatOperation> own_operation_of(Instruction& instruction) {
  if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) return operation_of_call(*call);
  if (!instruction.getType()->isFloatingPointTy()) return std::nullopt;
  FloatOperation operation{.format = format_of(*instruction.getType()), .result = {&instruction}};
  switch (instruction.getOpcode()) {
    case Instruction::FAdd: operation.notation = "{} + {}"; break;
    case Instruction::FSub: operation.notation = "{} - {}"; break;
    case Instruction::FMul: operation.notation = "{} * {}"; break;
    case Instruction::FDiv: operation.notation = "{} / {}"; break;
    case Instruction::FRem: operation.notation = "fmod({}, {})"; break;
    case Instruction::FPTrunc: operation.notation = kConversion; break;
    default: return std::nullopt;
  }
  for (Value* operand : instruction.operands()) operation.operands.push_back({operand});
  return operation;
}

// The operation whose result the instruction only rounds, if they are at one place in the source.
Instruction* rounded_by(Instruction& instruction) {
  const std::optional<FloatOperation> operation = own_operation_of(instruction);
  if (!operation || operation->notation != kConversion) return nullptr;
  auto* source = llvm::dyn_cast<Instruction>(operation->operands.front().value);
  if (llvm::isa_and_nonnull<llvm::FPExtInst>(source) && source->hasOneUse())
    source = llvm::dyn_cast<Instruction>(source->getOperand(0));
  if (source == nullptr || !source->hasOneUse() || source->getDebugLoc() != instruction.getDebugLoc()) return nullptr;
  const std::optional<FloatOperation> inner = own_operation_of(*source);
  return inner && inner->notation != kConversion ? source : nullptr;
}

bool is_only_rounded(Instruction& instruction) {
  if (!instruction.hasOneUse()) return false;
  Instruction* user = instruction.user_back();
  if (llvm::isa<llvm::FPExtInst>(user) && user->hasOneUse()) user = user->user_back();
  return rounded_by(*user) == &instruction;
}

// An mma sums in double, and only then rounds to the type that the program knows.
std::optional<FloatFormat> format_at_end_of(Instruction& first) {
  Instruction* step = &first;
  while (step->getType()->isDoubleTy() && step->hasOneUse() &&
         step->user_back()->getDebugLoc() == first.getDebugLoc() && !llvm::isa<llvm::PHINode>(step->user_back()))
    step = step->user_back();
  const std::optional<FloatOperation> last = own_operation_of(*step);
  return last ? std::optional(last->format) : std::nullopt;
}

}  // namespace

Value* Number::as_double(llvm::IRBuilderBase& builder) const {
  Value* number = narrow != nullptr ? emit_pure_call(builder, MathCall::widen, {value, narrow}) : value;
  return number->getType()->isIntegerTy() ? builder.CreateSIToFP(number, builder.getDoubleTy())
                                          : builder.CreateFPCast(number, builder.getDoubleTy());
}

std::optional<FloatOperation> float_operation_of(Instruction& instruction) {
  std::optional<FloatOperation> operation = own_operation_of(instruction);
  if (!operation || is_only_rounded(instruction)) return std::nullopt;
  Instruction* source = rounded_by(instruction);
  if (const std::optional<FloatOperation> inner = source != nullptr ? own_operation_of(*source) : std::nullopt) {
    operation->notation = inner->notation;
    operation->operands = inner->operands;
  }
  operation->format = format_at_end_of(instruction).value_or(operation->format);
  return operation;
}

bool computes_a_number(const Instruction& instruction) {
  if (instruction.getType()->isVoidTy() || instruction.getType()->isPointerTy()) return false;
  if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction) || instruction.getType()->isIntegerTy(1)) return false;
  return is_pure_call(instruction) ||
         llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::FreezeInst, llvm::InsertValueInst,
                   llvm::ExtractValueInst, llvm::InsertElementInst, llvm::ExtractElementInst>(instruction);
}

}  // namespace warpsan::compiler
