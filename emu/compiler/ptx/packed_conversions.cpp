#include "emu/compiler/ptx/packed_conversions.h"

#include <array>
#include <cmath>

namespace warpsan::ptx {
namespace {

constexpr Type kHalf = {Type::Kind::ieee_float, 16};
constexpr Type kFloat = {Type::Kind::ieee_float, 32};
constexpr unsigned kFloatFractionBits = 23, kFloatBias = 127, kHalfFractionBits = 10, kHalfBias = 15;

struct ByteFloat {
  static constexpr unsigned kBits = 8, kNan = 0x7f;

  unsigned fraction_bits, bias;
  double largest;
  unsigned first_nan;  // among magnitudes
};
constexpr ByteFloat kE4M3 = {3, 7, 448, 0x7f};
constexpr ByteFloat kE5M2 = {2, 15, 57344, 0x7d};

Value* float_constant(Emitter& e, double value) { return llvm::ConstantFP::get(e.b.getFloatTy(), value); }

Value* rectified(Emitter& e, Value* real) {
  return e.b.CreateSelect(e.b.CreateFCmpOLE(real, float_constant(e, 0)), float_constant(e, 0), real);
}

// Rounds to nearest even, and saturates.
Value* to_byte_float(Emitter& e, Value* real, ByteFloat format) {
  Value* magnitude =
      e.b.CreateMinNum(e.b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, real), float_constant(e, format.largest));
  const unsigned dropped = kFloatFractionBits - format.fraction_bits;
  Value* bits = e.as_integer(magnitude);
  Value* increment =
      e.b.CreateAdd(e.b.CreateAnd(e.b.CreateLShr(bits, dropped), 1), e.b.getInt32((1U << (dropped - 1)) - 1));
  Value* normal = e.b.CreateSub(e.b.CreateLShr(e.b.CreateAdd(bits, increment), dropped),
                                e.b.getInt32((kFloatBias - format.bias) << format.fraction_bits));

  // A subnormal is a count of the least steps.
  const double least_normal = std::ldexp(1, 1 - static_cast<int>(format.bias));
  Value* steps = e.b.CreateFMul(magnitude, float_constant(e, (1U << format.fraction_bits) / least_normal));
  Value* subnormal = e.b.CreateFPToSI(e.b.CreateUnaryIntrinsic(llvm::Intrinsic::roundeven, steps), e.b.getInt32Ty());

  Value* result = e.b.CreateSelect(e.b.CreateFCmpOLT(magnitude, float_constant(e, least_normal)), subnormal, normal);
  result = e.b.CreateOr(result, e.b.CreateShl(e.b.CreateLShr(e.as_integer(real), 31), ByteFloat::kBits - 1));
  result = e.b.CreateSelect(e.b.CreateFCmpUNO(real, real), e.b.getInt32(ByteFloat::kNan), result);
  return e.field(result, 0, ByteFloat::kBits);
}

// The fields go where a half has them, and a factor makes up for the bias.
Value* from_byte_float(Emitter& e, Value* byte, ByteFloat format) {
  Value* bits = e.b.CreateZExt(byte, e.b.getInt16Ty());
  Value* magnitude = e.b.CreateAnd(bits, ByteFloat::kNan);
  Value* sign = e.b.CreateShl(e.b.CreateXor(bits, magnitude), kHalf.bits - ByteFloat::kBits);
  Value* half = e.b.CreateOr(sign, e.b.CreateShl(magnitude, kHalfFractionBits - format.fraction_bits));
  Value* real = e.b.CreateFMul(to_real(e, half, kHalf), float_constant(e, 1U << (kHalfBias - format.bias)));
  return e.b.CreateSelect(e.b.CreateICmpUGE(magnitude, e.b.getInt16(format.first_nan)),
                          llvm::ConstantFP::getNaN(e.b.getFloatTy()), real);
}

// Only the conversion to bytes has .satfinite, and it must.
void convert_byte_floats(Emitter& e, ByteFloat format) {
  e.take_one({"rn"});
  const bool narrows = e.take("satfinite"), rectifies = e.take("relu");
  const Type wide = e.take_type();
  const bool is_pair_of_halves = wide.kind == kHalf.kind && wide.bits == kHalf.bits && wide.lanes == 2;
  if (!is_pair_of_halves && !(narrows && wide.kind == kFloat.kind && wide.bits == kFloat.bits))
    throw Unsupported("this conversion of 8-bit floats is not known");

  std::array<Value*, 2> results{};
  for (unsigned i = 0; i < results.size(); ++i) {
    Value* real = nullptr;
    if (!narrows) {
      real = from_byte_float(e, e.field(e.read(1, {Type::Kind::bits, 16}), i * ByteFloat::kBits, ByteFloat::kBits),
                             format);
    } else if (is_pair_of_halves) {
      real = to_real(e, e.field(e.read(1, wide), i * kHalf.bits, kHalf.bits), kHalf);
    } else {
      real = to_real(e, e.read(2 - i, kFloat), kFloat);
    }
    if (rectifies) real = rectified(e, real);
    results.at(i) = narrows ? to_byte_float(e, real, format) : from_real(e, real, kHalf);
  }
  e.write(0, e.concatenate(results));
}

// Two saturated integers go to the low end. Below 16 bits each, the third operand is shifted in above them.
void pack_integers(Emitter& e) {
  e.take_one({"sat"});
  const std::size_t choice = e.take_one({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  const Type to = {choice % 2 == 0 ? Type::Kind::unsigned_integer : Type::Kind::signed_integer, 2U << (choice / 2)};
  e.take_one({"s32"});
  llvm::SmallVector<Value*, 3> parts;
  for (const std::size_t operand : {2, 1}) parts.push_back(e.field(e.clamp(e.read(operand, kU32), to), 0, to.bits));
  if (to.bits < 16) {
    e.take_one({"b32"});
    parts.push_back(e.field(e.read(3, kU32), 0, kU32.bits - 2 * to.bits));
  }
  e.write(0, e.concatenate(parts));
}

}  // namespace

bool try_packed_conversion(Emitter& e) {
  if (e.take("pack")) {
    pack_integers(e);
    return true;
  }
  const auto format = e.take_any({"e4m3x2", "e5m2x2"});
  if (format) convert_byte_floats(e, *format == 0 ? kE4M3 : kE5M2);
  return format.has_value();
}

}  // namespace warpsan::ptx
