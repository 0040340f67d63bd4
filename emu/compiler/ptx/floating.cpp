// Floating-point arithmetic and all conversions. An approximate instruction gives the exact result, rounded.
#include <warpsan/math_calls.h>

#include <array>

#include "emu/compiler/ptx/emitter.h"
#include "emu/compiler/ptx/packed_conversions.h"

namespace warpsan::ptx {
namespace {

namespace intrinsic = llvm::Intrinsic;
using llvm::CmpInst;
using Values = llvm::SmallVector<Value*, 3>;

Value* number(Value* like, double value) { return llvm::ConstantFP::get(like->getType(), value); }
Value* format_of(Emitter& e, Type type) {
  return e.code(type.kind == Type::Kind::bfloat ? Narrow::bfloat16 : Narrow::half);
}
llvm::Type* real_type(Emitter& e, Type type) { return type.bits == 64 ? e.b.getDoubleTy() : e.b.getFloatTy(); }

std::uint64_t exponent_mask(Type type) {
  if (type.bits == 16) return type.kind == Type::Kind::bfloat ? 0x7f80 : 0x7c00;
  return type.bits == 32 ? 0x7f800000 : 0x7ff0000000000000;
}

Value* flush(Emitter& e, Value* bits, Type type) {
  Value* tiny = e.b.CreateIsNull(e.b.CreateAnd(bits, exponent_mask(type)));
  return e.b.CreateSelect(tiny, e.b.CreateAnd(bits, llvm::APInt::getSignMask(type.bits)), bits);
}

// The modifiers that shape a floating-point result.
struct Finish {
  explicit Finish(Emitter& e)
      : rounding(static_cast<Rounding>(e.take_any({"rn", "rz", "rp", "rm"}).value_or(0))),
        flushes(e.take("ftz")),
        saturates(e.take("sat")),
        rectifies(e.take("relu")),
        stays_finite(e.take("satfinite")) {}

  Rounding rounding;
  bool flushes, saturates, rectifies, stays_finite;
};

// Rounds a float or double to the type, and returns the bits.
Value* round_to(Emitter& e, Value* real, Type type, Rounding rounding) {
  if (type.bits == 16) {
    Value* wide = e.b.CreateFPExt(real, e.b.getDoubleTy());
    return e.field(e.call(MathCall::narrow, {wide, format_of(e, type), e.code(rounding)}), 0, 16);
  }
  if (type.bits == 32 && real->getType()->isDoubleTy() && rounding != Rounding::rn) {
    real = e.call(MathCall::double_to_float, {real, e.code(rounding)});
  }
  return e.as_integer(e.b.CreateFPCast(real, real_type(e, type)));
}

Value* finish_result(Emitter& e, Value* real, Type type, const Finish& finish) {
  Value* zero = number(real, 0);
  if (finish.saturates) {
    real = e.b.CreateSelect(e.b.CreateFCmpOGT(real, zero), e.b.CreateMinNum(real, number(real, 1)), zero);
  }
  if (finish.rectifies) real = e.b.CreateSelect(e.b.CreateFCmpOLE(real, zero), zero, real);
  Value* bits = round_to(e, real, type, finish.rounding);
  if (finish.stays_finite) {
    Value* magnitude = e.b.CreateAnd(bits, llvm::APInt::getSignedMaxValue(type.bits));
    Value* infinite = e.b.CreateICmpEQ(magnitude, e.b.getIntN(type.bits, exponent_mask(type)));
    bits = e.b.CreateSub(bits, e.b.CreateZExt(infinite, bits->getType()));
  }
  return finish.flushes ? flush(e, bits, type) : bits;
}

// Applies `operation` to each element of the source operands.
void elementwise(Emitter& e, std::size_t arity, llvm::function_ref<Value*(const Values&, Type, Rounding)> operation) {
  const Type type = e.take_type();
  const Finish finish(e);
  if (e.operand_count() != arity + 1) throw Unsupported("the number of operands is not the one known");
  Values results;
  for (unsigned lane = 0; lane < type.lanes; ++lane) {
    Values inputs;
    for (std::size_t i = 1; i <= arity; ++i) {
      inputs.push_back(to_real(e, e.field(e.read(i, type), lane * type.bits, type.bits), type, finish.flushes));
    }
    results.push_back(finish_result(e, operation(inputs, type, finish.rounding), type, finish));
  }
  e.write(0, e.concatenate(results));
}

// An operation with a rounding mode, which the runtime has for floats and for doubles.
Value* directed(Emitter& e, MathCall on_floats, MathCall on_doubles, Values inputs, Rounding rounding) {
  const MathCall function = inputs.front()->getType()->isFloatTy() ? on_floats : on_doubles;
  inputs.push_back(e.code(rounding));
  return e.call(function, inputs);
}

Value* basic_operation(Emitter& e, llvm::Instruction::BinaryOps op, Value* x, Value* y, Rounding rounding) {
  if (rounding == Rounding::rn) return e.b.CreateBinOp(op, x, y);
  if (op == llvm::Instruction::FMul) return directed(e, MathCall::mulf, MathCall::mul, {x, y}, rounding);
  if (op == llvm::Instruction::FDiv) return directed(e, MathCall::divf, MathCall::div, {x, y}, rounding);
  return directed(e, MathCall::addf, MathCall::add, {x, op == llvm::Instruction::FSub ? e.b.CreateFNeg(y) : y},
                  rounding);
}

template <llvm::Instruction::BinaryOps kOp>
void arithmetic(Emitter& e) {
  if (kOp == llvm::Instruction::FDiv) e.take_any({"approx", "full"});
  elementwise(e, 2, [&](const Values& x, Type type, Rounding rounding) {
    // A double has enough digits that rounding to it, and then to 16 bits, is the same as rounding once.
    llvm::Type* working = type.bits == 16 ? e.b.getDoubleTy() : x[0]->getType();
    return basic_operation(e, kOp, e.b.CreateFPExt(x[0], working), e.b.CreateFPExt(x[1], working), rounding);
  });
}

void fused_multiply_add(Emitter& e) {
  elementwise(e, 3, [&](const Values& x, Type type, Rounding rounding) -> Value* {
    if (type.bits == 16) {
      Values arguments;
      for (Value* each : x) arguments.push_back(e.field(round_to(e, each, type, Rounding::rn), 0, 32));
      arguments.push_back(format_of(e, type));
      return to_real(e, e.field(e.call(MathCall::narrow_fma, arguments), 0, 16), type);
    }
    return rounding == Rounding::rn ? e.b.CreateIntrinsic(intrinsic::fma, x[0]->getType(), x)
                                    : directed(e, MathCall::fmaf, MathCall::fma, x, rounding);
  });
}

void minimum_or_maximum(Emitter& e) {
  const bool keeps_nan = e.take("NaN");
  elementwise(e, 2, [&](const Values& x, Type, Rounding) {
    // Unlike minnum and maxnum, these two put -0 below +0, as a GPU does.
    Value* result = e.opcode() == "min" ? e.b.CreateMinimum(x[0], x[1]) : e.b.CreateMaximum(x[0], x[1]);
    for (int i = 0; !keeps_nan && i < 2; ++i)
      result = e.b.CreateSelect(e.b.CreateFCmpUNO(x[i], x[i]), x[1 - i], result);
    return result;
  });
}

void copy_sign(Emitter& e) {
  elementwise(e, 2, [&](const Values& x, Type, Rounding) { return e.b.CreateCopySign(x[1], x[0]); });
}

void function_of_one(Emitter& e) {
  static const llvm::StringMap<const char*> kLibrary = {
      {"sin", "sin"}, {"cos", "cos"}, {"ex2", "exp2"}, {"lg2", "log2"}, {"tanh", "tanh"}};
  e.take("approx");
  elementwise(e, 1, [&](const Values& inputs, Type, Rounding rounding) -> Value* {
    const std::string& op = e.opcode();
    Value* x = inputs.front();
    if (op == "neg") return e.b.CreateFNeg(x);
    if (op == "abs") return e.b.CreateUnaryIntrinsic(intrinsic::fabs, x);
    if (op == "rcp") return basic_operation(e, llvm::Instruction::FDiv, number(x, 1), x, rounding);
    if (op == "sqrt")
      return rounding == Rounding::rn ? e.b.CreateUnaryIntrinsic(intrinsic::sqrt, x)
                                      : directed(e, MathCall::sqrtf, MathCall::sqrt, {x}, rounding);
    x = e.b.CreateFPExt(x, e.b.getDoubleTy());
    if (op == "rsqrt") return e.b.CreateFDiv(number(x, 1), e.b.CreateUnaryIntrinsic(intrinsic::sqrt, x));
    return e.call_foreign(kLibrary.at(op), x->getType(), x);
  });
}

void test_class(Emitter& e) {
  // PTX counts zero as normal.
  const std::array classes = {llvm::fcFinite,   llvm::fcInf, ~llvm::fcNan, llvm::fcNan, llvm::fcNormal | llvm::fcZero,
                              llvm::fcSubnormal};
  const Type type = e.take_type();
  const auto wanted = classes[e.take_one({"finite", "infinite", "number", "notanumber", "normal", "subnormal"})];
  e.write(0, e.b.createIsFPClass(to_real(e, e.read(1, type), type), wanted));
}

Value* integer_to_integer(Emitter& e, Value* value, Type from, Type to) {
  if (!e.take("sat")) return e.b.CreateIntCast(value, e.b.getIntNTy(to.bits), from.is_signed());
  Value* wide = e.b.CreateIntCast(value, e.b.getIntNTy(2 * std::max(from.bits, to.bits)), from.is_signed());
  return e.field(e.clamp(wide, to), 0, to.bits);
}

Value* integer_to_float(Emitter& e, Value* value, Type from, Type to) {
  const Finish finish(e);
  const auto by_sign = [&](MathCall if_signed, MathCall otherwise) { return from.is_signed() ? if_signed : otherwise; };
  Value* wide = e.b.CreateIntCast(value, e.b.getInt64Ty(), from.is_signed());
  Value* real = nullptr;
  if (to.bits == 16) {
    Value* bits = e.call(by_sign(MathCall::narrow_signed, MathCall::narrow_unsigned),
                         {wide, format_of(e, to), e.code(finish.rounding)});
    real = to_real(e, e.field(bits, 0, 16), to);
  } else {
    const MathCall function = to.bits == 32 ? by_sign(MathCall::signed_to_float, MathCall::unsigned_to_float)
                                            : by_sign(MathCall::signed_to_double, MathCall::unsigned_to_double);
    real = e.call(function, {wide, e.code(finish.rounding)});
  }
  return finish_result(e, real, to, finish);
}

// The pass gpu-semantics makes the casts to 32 and 64 bits saturate as a GPU's do.
Value* float_to_integer(Emitter& e, Value* real, Type to) {
  llvm::Type* type = e.b.getIntNTy(to.bits);
  if (to.bits >= 32) return to.is_signed() ? e.b.CreateFPToSI(real, type) : e.b.CreateFPToUI(real, type);
  return e.field(e.clamp(e.b.CreateFPToSI(real, e.b.getInt32Ty()), to), 0, to.bits);
}

// To 10 bits of fraction.
Value* float_to_tf32(Emitter& e, Value* bits) {
  constexpr unsigned kDroppedBits = 13;
  constexpr std::uint32_t kDropped = (1U << kDroppedBits) - 1, kHalfway = 1U << (kDroppedBits - 1);
  constexpr std::uint32_t kMagnitude = 0x7fffffff, kInfinity = 0x7f800000;
  Value* is_odd = e.b.CreateAnd(e.b.CreateLShr(bits, kDroppedBits), 1);
  const std::array<Value*, 3> increments = {e.b.getInt32(kHalfway), e.b.CreateAdd(is_odd, e.b.getInt32(kHalfway - 1)),
                                            e.b.getInt32(0)};
  Value* rounded = e.b.CreateAnd(e.b.CreateAdd(bits, increments.at(e.take_one({"rna", "rn", "rz"}))), ~kDropped);
  if (e.take("satfinite")) {
    Value* is_infinite = e.b.CreateICmpEQ(e.b.CreateAnd(rounded, kMagnitude), e.b.getInt32(kInfinity));
    rounded = e.b.CreateSelect(is_infinite, e.b.CreateSub(rounded, e.b.getInt32(kDropped + 1)), rounded);
  }
  if (e.take("relu")) rounded = e.b.CreateBinaryIntrinsic(intrinsic::smax, rounded, e.b.getInt32(0));
  Value* real = e.b.CreateBitCast(bits, e.b.getFloatTy());
  return e.b.CreateSelect(e.b.CreateFCmpUNO(real, real), e.b.getInt32(kMagnitude & ~kDropped), rounded);
}

void convert(Emitter& e) {
  static constexpr std::array kToInteger = {intrinsic::roundeven, intrinsic::trunc, intrinsic::ceil, intrinsic::floor};
  if (try_packed_conversion(e)) return;
  const Type to = e.take_type();
  const Type from = e.take_type();
  if (from.lanes != 1 || (to.lanes != 1 && !from.is_float())) throw Unsupported("this packed conversion is not known");
  if (!from.is_float()) {
    Value* value = e.read(1, from);
    return e.write(0, to.is_float() ? integer_to_float(e, value, from, to) : integer_to_integer(e, value, from, to),
                   to.is_signed());
  }
  if (to.kind == Type::Kind::tf32) return e.write(0, float_to_tf32(e, e.read(1, {Type::Kind::ieee_float, 32})));

  Finish finish(e);
  const bool flushes_source = finish.flushes && from.bits == 32;
  finish.flushes = finish.flushes && to.bits == 32;
  const auto whole = e.take_any({"rni", "rzi", "rpi", "rmi"});
  Values results;
  for (std::size_t i = to.lanes; i >= 1; --i) {
    Value* real = to_real(e, e.read(i, from), from, flushes_source);
    if (whole) real = e.b.CreateUnaryIntrinsic(kToInteger[*whole], real);
    results.push_back(to.is_float() ? finish_result(e, real, to, finish) : float_to_integer(e, real, to));
  }
  e.write(0, e.concatenate(results), to.is_signed());
}

}  // namespace

Value* to_real(Emitter& e, Value* bits, Type type, bool flush_subnormals) {
  if (!type.is_float()) throw Unsupported("the type is not a floating-point one");
  if (flush_subnormals) bits = flush(e, bits, type);
  if (type.bits != 16) return e.b.CreateBitCast(bits, real_type(e, type));
  return e.call(MathCall::widen, {e.field(bits, 0, 32), format_of(e, type)});
}

Value* from_real(Emitter& e, Value* real, Type type) { return round_to(e, real, type, Rounding::rn); }

Value* compare_floats(Emitter& e, Value* x, Value* y, Type type) {
  if (type.lanes != 1) throw Unsupported("packed comparisons are not known");
  // In the order of LLVM's predicates.
  const std::size_t index =
      e.take_one({"eq", "gt", "ge", "lt", "le", "ne", "num", "nan", "equ", "gtu", "geu", "ltu", "leu", "neu"});
  const bool flushes = e.take("ftz");
  Value* left = to_real(e, x, type, flushes);
  return e.b.CreateFCmp(static_cast<CmpInst::Predicate>(CmpInst::FCMP_OEQ + index), left, to_real(e, y, type, flushes));
}

const Handlers& float_handlers() {
  static const Handlers kHandlers = [] {
    Handlers handlers = {{"add", arithmetic<llvm::Instruction::FAdd>},
                         {"sub", arithmetic<llvm::Instruction::FSub>},
                         {"mul", arithmetic<llvm::Instruction::FMul>},
                         {"div", arithmetic<llvm::Instruction::FDiv>},
                         {"fma", fused_multiply_add},
                         {"mad", fused_multiply_add},
                         {"min", minimum_or_maximum},
                         {"max", minimum_or_maximum},
                         {"copysign", copy_sign},
                         {"testp", test_class},
                         {"cvt", convert}};
    for (const char* opcode : {"neg", "abs", "rcp", "sqrt", "rsqrt", "sin", "cos", "ex2", "lg2", "tanh"})
      handlers[opcode] = function_of_one;
    return handlers;
  }();
  return kHandlers;
}

}  // namespace warpsan::ptx
