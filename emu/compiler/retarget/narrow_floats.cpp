// Every narrowing goes through a float, from which one instruction rounds to binary16, and a few to bfloat16. That
// float is a *proxy* for the exact value: a number that rounds to the same 16 bits. There are three kinds:
//
// - The value itself, if it is a float.
// - The sum, difference, product or quotient of two 16-bit numbers, rounded to nearest. A float has at least 2p + 2
//   bits for either format's p, which makes the double rounding innocuous.
// - Any value *rounded to odd*: truncated, with its last bit set if anything was lost. That keeps it on its own side
//   of every tie of a format that is at least two bits shorter.
#include "emu/compiler/retarget/narrow_floats.h"

#include <llvm/Transforms/Utils/Local.h>
#include <warpsan/math_calls.h>

#include <cstdint>

#include "emu/abi/processor.h"
#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {
namespace {

using llvm::CallInst;
using llvm::Value;

// Whether the call's argument is that constant.
template <class Enum>
bool has_argument(const CallInst& call, unsigned index, Enum value) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(index));
  return constant != nullptr && constant->equalsInt(static_cast<unsigned>(value));
}

// Emits the conversions of one format. As in the calls, a 16-bit number is the low half of an i32.
class NarrowEmitter {
 public:
  NarrowEmitter(CallInst& call, Narrow format) : builder_(&call), format_(format) {}

  Value* widen(Value* bits) {
    Value* number = widen_with_any_nan(bits);
    if (format_ == Narrow::bfloat16) return number;
    return builder_.CreateSelect(is_nan(number), as_float(builder_.getInt32(kWideNan)), number);
  }

  Value* narrow(Value* real) {
    if (Value* bits = widened_bits(real)) return with_canonical_nan(bits);
    return round(proxy_of_double(real));
  }

  Value* narrow_signed(Value* integer) { return round(proxy_of_integer(integer, llvm::Instruction::SIToFP)); }
  Value* narrow_unsigned(Value* integer) { return round(proxy_of_integer(integer, llvm::Instruction::UIToFP)); }

  Value* narrow_fma(Value* x, Value* y, Value* z) {
    // The product is exact. That of two bfloat16 numbers may be beyond a float's range.
    llvm::Type* working = format_ == Narrow::half ? builder_.getFloatTy() : builder_.getDoubleTy();
    const auto operand = [&](Value* bits) { return builder_.CreateFPExt(widen_with_any_nan(bits), working); };
    Value* factor = operand(x);
    Value* product = builder_.CreateFMul(factor, operand(y));
    Value* addend = operand(z);
    Value* sum = builder_.CreateFAdd(product, addend);
    Value* error = error_of_sum(product, addend, sum);
    if (format_ == Narrow::half) return round(rounded_to_odd(sum, error));
    Value* nearest = builder_.CreateFPTrunc(sum, builder_.getFloatTy());
    return round(rounded_to_odd(nearest, builder_.CreateFAdd(error_of_float(sum, nearest), error)));
  }

 private:
  static constexpr std::uint32_t kAllBits = 0xffff;
  static constexpr std::uint32_t kMagnitudeBits = 0x7fff;
  static constexpr std::uint32_t kNarrowNan = 0x7fff;
  static constexpr std::uint32_t kWideNan = 0x7fffffff;
  // A bfloat16 is a float without this many of its last bits.
  static constexpr unsigned kDroppedBits = 16;

  [[nodiscard]] std::uint32_t infinity() const { return format_ == Narrow::half ? 0x7c00 : 0x7f80; }

  Value* as_float(Value* bits) { return builder_.CreateBitCast(bits, builder_.getFloatTy()); }
  Value* as_bits(Value* number) {
    return builder_.CreateBitCast(number, builder_.getIntNTy(number->getType()->getScalarSizeInBits()));
  }
  Value* is_nan(Value* number) { return builder_.CreateFCmpUNO(number, number); }
  Value* has_sign_bit(Value* number) { return builder_.CreateIsNeg(as_bits(number)); }

  // Enough for an operand whose result is narrowed, which drops a NaN's payload.
  Value* widen_with_any_nan(Value* bits) {
    if (format_ == Narrow::bfloat16) return as_float(builder_.CreateShl(bits, kDroppedBits));
    Value* half = builder_.CreateBitCast(builder_.CreateTrunc(bits, builder_.getInt16Ty()), builder_.getHalfTy());
    return builder_.CreateFPExt(half, builder_.getFloatTy());
  }

  Value* with_canonical_nan(Value* bits) {
    Value* is_nan = builder_.CreateICmpUGT(builder_.CreateAnd(bits, kMagnitudeBits), builder_.getInt32(infinity()));
    return builder_.CreateSelect(is_nan, builder_.getInt32(kNarrowNan), builder_.CreateAnd(bits, kAllBits));
  }

  // To nearest, with ties to even.
  Value* round(Value* proxy) {
    WARPSAN_CHECK(proxy->getType()->isFloatTy());
    Value* rounded = nullptr;
    if (format_ == Narrow::half) {
      rounded =
          builder_.CreateZExt(as_bits(builder_.CreateFPTrunc(proxy, builder_.getHalfTy())), builder_.getInt32Ty());
    } else {
      // The increment is just under a half, or a half if the kept bits are odd. A carry lands in the exponent.
      Value* bits = as_bits(proxy);
      Value* last_kept = builder_.CreateAnd(builder_.CreateLShr(bits, kDroppedBits), 1);
      Value* increment = builder_.CreateAdd(last_kept, builder_.getInt32((1U << (kDroppedBits - 1)) - 1));
      rounded = builder_.CreateLShr(builder_.CreateAdd(bits, increment), kDroppedBits);
    }
    return builder_.CreateSelect(is_nan(proxy), builder_.getInt32(kNarrowNan), rounded);
  }

  // The number of this format that a double was widened from, or null.
  [[nodiscard]] Value* widened_bits(Value* real) const {
    const auto* extension = llvm::dyn_cast<llvm::FPExtInst>(real);
    if (extension == nullptr || !is_call_to(extension->getOperand(0), MathCall::widen)) return nullptr;
    const auto* call = llvm::cast<CallInst>(extension->getOperand(0));
    return has_argument(*call, 1, format_) ? call->getArgOperand(0) : nullptr;
  }

  Value* proxy_of_double(Value* real) {
    if (auto* extension = llvm::dyn_cast<llvm::FPExtInst>(real); extension && extension->getSrcTy()->isFloatTy())
      return extension->getOperand(0);
    if (auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(real)) {
      Value* left = widened_bits(operation->getOperand(0));
      Value* right = widened_bits(operation->getOperand(1));
      if (left != nullptr && right != nullptr && operation->getOpcode() != llvm::Instruction::FRem) {
        left = widen_with_any_nan(left);
        return builder_.CreateBinOp(operation->getOpcode(), left, widen_with_any_nan(right));
      }
    }
    Value* nearest = builder_.CreateFPTrunc(real, builder_.getFloatTy());
    return rounded_to_odd(nearest, error_of_float(real, nearest));
  }

  Value* proxy_of_integer(Value* integer, llvm::Instruction::CastOps to_real) {
    // An integer that a float cannot hold exactly is far beyond the largest binary16.
    if (format_ == Narrow::half) return builder_.CreateCast(to_real, integer, builder_.getFloatTy());
    return proxy_of_double(builder_.CreateCast(to_real, fitted_to_double(integer, to_real), builder_.getDoubleTy()));
  }

  // Rounds a 64-bit integer to odd if it has more bits than a double. In two's complement, that is alike for each sign.
  Value* fitted_to_double(Value* integer, llvm::Instruction::CastOps to_real) {
    constexpr unsigned kDoubleBits = 53;
    constexpr std::uint64_t kLowBits = (std::uint64_t{1} << (64 - kDoubleBits)) - 1;
    const bool is_signed = to_real == llvm::Instruction::SIToFP;
    const bool is_extended = llvm::isa<llvm::ZExtInst>(integer) || (is_signed && llvm::isa<llvm::SExtInst>(integer));
    if (is_extended && llvm::cast<llvm::CastInst>(integer)->getSrcTy()->getIntegerBitWidth() <= kDoubleBits)
      return integer;
    Value* sticky = builder_.CreateAdd(builder_.CreateAnd(integer, kLowBits), builder_.getInt64(kLowBits));
    Value* odd = builder_.CreateAnd(builder_.CreateOr(integer, sticky), ~kLowBits);
    Value* magnitude =
        is_signed ? builder_.CreateBinaryIntrinsic(llvm::Intrinsic::abs, integer, builder_.getFalse()) : integer;
    return builder_.CreateSelect(builder_.CreateIsNull(builder_.CreateLShr(magnitude, kDoubleBits)), integer, odd);
  }

  Value* error_of_float(Value* real, Value* nearest) {
    return builder_.CreateFSub(real, builder_.CreateFPExt(nearest, real->getType()));
  }

  // Knuth's two-sum, which is exact.
  Value* error_of_sum(Value* x, Value* y, Value* sum) {
    Value* y_part = builder_.CreateFSub(sum, x);
    Value* x_error = builder_.CreateFSub(x, builder_.CreateFSub(sum, y_part));
    return builder_.CreateFAdd(x_error, builder_.CreateFSub(y, y_part));
  }

  // The value `nearest + error`. Only the error's sign matters, and it is a NaN if the value is not finite.
  Value* rounded_to_odd(Value* nearest, Value* error) {
    Value* is_inexact = builder_.CreateFCmpONE(error, llvm::ConstantFP::getZero(error->getType()));
    Value* is_negative = has_sign_bit(nearest);
    Value* went_outwards = builder_.CreateXor(is_negative, has_sign_bit(error));
    Value* bits = as_bits(nearest);
    Value* truncated = builder_.CreateSub(bits, builder_.CreateZExt(went_outwards, bits->getType()));
    return as_float(builder_.CreateSelect(is_inexact, builder_.CreateOr(truncated, 1), bits));
  }

  Builder builder_;
  Narrow format_;
};

}  // namespace

void expand_narrow_floats(llvm::Function& function) {
  if (function.getFnAttribute("target-cpu").getValueAsString() == llvm::StringRef(abi::kOldestProcessor)) return;

  llvm::SmallVector<llvm::WeakTrackingVH> replaced;
  const auto expand = [&](CallInst& call, unsigned format_index, llvm::function_ref<Value*(NarrowEmitter&)> emit) {
    const Narrow format = has_argument(call, format_index, Narrow::half) ? Narrow::half : Narrow::bfloat16;
    if (!has_argument(call, format_index, format)) return;
    NarrowEmitter emitter(call, format);
    Value* result = emit(emitter);
    replaced.append({result, call.getArgOperand(0)});
    replace(call, result);
  };

  for (const auto& [callee, conversion] : {std::pair(MathCall::narrow, &NarrowEmitter::narrow),
                                           std::pair(MathCall::narrow_signed, &NarrowEmitter::narrow_signed),
                                           std::pair(MathCall::narrow_unsigned, &NarrowEmitter::narrow_unsigned)}) {
    for (CallInst* call : calls_to(function, callee)) {
      if (!has_argument(*call, 2, Rounding::rn)) continue;
      expand(*call, 1, [&](NarrowEmitter& emitter) { return (emitter.*conversion)(call->getArgOperand(0)); });
    }
  }
  for (CallInst* call : calls_to(function, MathCall::narrow_fma)) {
    expand(*call, 3, [&](NarrowEmitter& emitter) {
      return emitter.narrow_fma(call->getArgOperand(0), call->getArgOperand(1), call->getArgOperand(2));
    });
  }
  // These go last, since a narrowing is shorter if it sees that its operands were widened.
  for (CallInst* call : calls_to(function, MathCall::widen))
    expand(*call, 1, [&](NarrowEmitter& emitter) { return emitter.widen(call->getArgOperand(0)); });
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}

}  // namespace warpsan::compiler
