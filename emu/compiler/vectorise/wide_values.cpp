#include "emu/compiler/vectorise/wide_values.h"

#include <llvm/ADT/APSInt.h>
#include <llvm/ADT/MapVector.h>

#include <array>
#include <cmath>

#include "emu/abi/warp.h"
#include "emu/compiler/vectorise/bit_string.h"

namespace warpsan::compiler {

using emu::kWarpSize;
using llvm::Instruction;
using llvm::Type;
using llvm::Value;

namespace {

// Those that the code generator has vector instructions for. It would turn the others into 32 calls in a row.
bool has_vector_form(llvm::Intrinsic::ID id) {
  using Id = llvm::Intrinsic::IndependentIntrinsics;
  constexpr std::array kIds = {
      Id::abs,      Id::smax,      Id::smin,       Id::umax,       Id::umin,       Id::sadd_sat, Id::ssub_sat,
      Id::uadd_sat, Id::usub_sat,  Id::bswap,      Id::bitreverse, Id::ctpop,      Id::ctlz,     Id::cttz,
      Id::fshl,     Id::fshr,      Id::fabs,       Id::copysign,   Id::sqrt,       Id::fma,      Id::fmuladd,
      Id::minnum,   Id::maxnum,    Id::floor,      Id::ceil,       Id::trunc,      Id::rint,     Id::nearbyint,
      Id::round,    Id::roundeven, Id::fptosi_sat, Id::fptoui_sat, Id::is_fpclass, Id::ptrmask};
  return llvm::is_contained(kIds, id);
}

bool is_elementwise(const Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
    return has_vector_form(call->getIntrinsicID());
  if (instruction.isIntDivRem()) return instruction.getType()->getScalarSizeInBits() <= 32;
  return instruction.getOpcode() != Instruction::FRem &&
         llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst, llvm::SelectInst,
                   llvm::FreezeInst>(instruction);
}

// The number of leaves that come before a member of an aggregate.
unsigned leaves_before(Type* type, llvm::ArrayRef<unsigned> indices, const llvm::DataLayout& layout) {
  unsigned count = 0;
  for (const unsigned index : indices) {
    for (const unsigned earlier : llvm::seq(index))
      count += leaves_of(llvm::GetElementPtrInst::getTypeAtIndex(type, earlier), layout).size();
    type = llvm::GetElementPtrInst::getTypeAtIndex(type, index);
  }
  return count;
}

}  // namespace

Type* WideValues::wide_type(Type* type) {
  return llvm::FixedVectorType::get(type->isPointerTy() ? Type::getInt64Ty(type->getContext()) : type, kWarpSize);
}

Value* WideValues::splat(Value* scalar) {
  if (scalar->getType()->isPointerTy()) scalar = builder_.CreatePtrToInt(scalar, builder_.getInt64Ty());
  return builder_.CreateVectorSplat(kWarpSize, scalar);
}

Value* WideValues::lane_ids(Type* integer) { return builder_.CreateStepVector(wide_type(integer)); }

Value* WideValues::as_booleans(Value* mask) { return builder_.CreateBitCast(mask, wide_type(builder_.getInt1Ty())); }

// An inactive lane may hold poison, which would spread to the whole mask.
Value* WideValues::lanes_where(Value* booleans, Value* among) {
  return builder_.CreateAnd(builder_.CreateBitCast(builder_.CreateFreeze(booleans), among->getType()), among);
}

Value* WideValues::uniform(Value* value) const {
  if (!llvm::isa<Instruction, llvm::Argument>(value)) return value;
  Value* known = uniform_.lookup(value);
  WARPSAN_CHECK(known != nullptr);
  return known;
}

Leaves WideValues::leaves(Value* value) {
  if (is_varying(value)) return varying_.at(value);
  Leaves result;
  for (Value* leaf : split_into_leaves(builder_, uniform(value))) result.push_back(splat(leaf));
  return result;
}

Value* WideValues::wide(Value* value) {
  const Leaves all = leaves(value);
  WARPSAN_CHECK(all.size() == 1);
  return all.front();
}

WideValues::Address WideValues::address(Value* pointer) {
  if (!is_varying(pointer)) return {builder_.CreateAddrSpaceCast(uniform(pointer), builder_.getPtrTy())};
  if (auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastInst>(pointer)) return address(cast->getPointerOperand());
  auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer);
  if (element == nullptr) return {.offsets = wide(pointer)};

  llvm::MapVector<Value*, llvm::APInt> terms;
  llvm::APInt constant(64, 0);
  if (element->getType()->isVectorTy() || !element->collectOffset(layout_, 64, terms, constant))
    throw CannotVectorise{};
  Address result = address(element->getPointerOperand());
  Value* shared_bytes = builder_.getInt(constant);
  for (const auto& [index, scale] : terms) {
    Value* number = is_varying(index) ? wide(index) : uniform(index);
    number = builder_.CreateSExtOrTrunc(number, number->getType()->getWithNewBitWidth(64));
    Value* bytes = builder_.CreateMul(number, llvm::ConstantInt::get(number->getType(), scale));
    Value*& sum = is_varying(index) ? result.offsets : shared_bytes;
    sum = sum != nullptr ? builder_.CreateAdd(sum, bytes) : bytes;
  }
  result.base = result.base != nullptr ? builder_.CreatePtrAdd(result.base, shared_bytes)
                                       : builder_.CreateIntToPtr(shared_bytes, builder_.getPtrTy());
  return result;
}

void WideValues::copy_uniform(const Instruction& instruction) {
  Instruction* copy = instruction.clone();
  for (llvm::Use& operand : copy->operands()) operand.set(uniform(operand));
  // These scopes were made for one lane's calls.
  copy->setMetadata(llvm::LLVMContext::MD_noalias, nullptr);
  copy->setMetadata(llvm::LLVMContext::MD_alias_scope, nullptr);
  uniform_[&instruction] = builder_.Insert(copy);
}

bool WideValues::widen(Instruction& instruction) {
  if (llvm::isa<llvm::GetElementPtrInst>(instruction)) {
    const Address parts = address(&instruction);
    set(&instruction,
        {parts.offsets != nullptr ? builder_.CreateAdd(splat(parts.base), parts.offsets) : splat(parts.base)});
  } else if (llvm::isa<llvm::ExtractValueInst, llvm::InsertValueInst, llvm::ExtractElementInst, llvm::InsertElementInst,
                       llvm::ShuffleVectorInst>(instruction)) {
    set(&instruction, move_members(instruction));
  } else if (llvm::isa<llvm::BitCastInst>(instruction)) {
    set(&instruction, reinterpret(instruction));
  } else if (is_elementwise(instruction)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    llvm::SmallVector<Leaves, 3> operands;
    for (Value* operand : call != nullptr ? call->args() : instruction.operands()) operands.push_back(leaves(operand));
    Leaves results;
    for (const Leaf& leaf : leaves_of(instruction.getType(), layout_)) {
      llvm::SmallVector<Value*, 3> parts;
      for (const Leaves& each : operands) parts.push_back(each[each.size() == 1 ? 0 : results.size()]);
      results.push_back(compute(instruction, wide_type(leaf.type), parts));
    }
    set(&instruction, std::move(results));
  } else {
    return false;
  }
  return true;
}

Leaves WideValues::move_members(Instruction& instruction) {
  Type* whole = instruction.getOperand(0)->getType();
  Leaves members = leaves(instruction.getOperand(0));
  const auto is_at = [&](Value* index, std::size_t position) {
    Value* indices = wide(index);
    return builder_.CreateICmpEQ(indices, llvm::ConstantInt::get(indices->getType(), position));
  };
  if (const auto* extraction = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction)) {
    return Leaves(llvm::ArrayRef(members).slice(leaves_before(whole, extraction->getIndices(), layout_),
                                                leaves_of(instruction.getType(), layout_).size()));
  }
  if (const auto* insertion = llvm::dyn_cast<llvm::InsertValueInst>(&instruction)) {
    llvm::copy(leaves(instruction.getOperand(1)),
               members.begin() + leaves_before(whole, insertion->getIndices(), layout_));
    return members;
  }
  // With a constant index, the optimiser folds these selections away.
  if (llvm::isa<llvm::InsertElementInst>(instruction)) {
    for (const auto& [position, member] : llvm::enumerate(members))
      member =
          builder_.CreateSelect(is_at(instruction.getOperand(2), position), wide(instruction.getOperand(1)), member);
    return members;
  }
  Value* const nothing = llvm::PoisonValue::get(members.front()->getType());
  if (llvm::isa<llvm::ExtractElementInst>(instruction)) {
    Value* chosen = nothing;
    for (const auto& [position, member] : llvm::enumerate(members))
      chosen = builder_.CreateSelect(is_at(instruction.getOperand(1), position), member, chosen);
    return {chosen};
  }
  llvm::append_range(members, leaves(instruction.getOperand(1)));
  Leaves shuffled;
  for (const int from : llvm::cast<llvm::ShuffleVectorInst>(instruction).getShuffleMask())
    shuffled.push_back(from >= 0 ? members[from] : nothing);
  return shuffled;
}

Leaves WideValues::reinterpret(Instruction& cast) {
  BitString bits(builder_);
  Value* source = cast.getOperand(0);
  for (const auto& [leaf, value] : llvm::zip(leaves_of(source->getType(), layout_), leaves(source)))
    bits.add(value, leaf.bit_offset);
  Leaves result;
  for (const Leaf& leaf : leaves_of(cast.getType(), layout_))
    result.push_back(bits.extract(wide_type(leaf.type), leaf.bit_offset));
  return result;
}

Value* WideValues::compute(Instruction& instruction, Type* result, llvm::ArrayRef<Value*> operands) {
  if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) return call_intrinsic(*call, result, operands);
  if (llvm::isa<llvm::PtrToIntInst, llvm::IntToPtrInst, llvm::AddrSpaceCastInst>(instruction))
    return builder_.CreateZExtOrTrunc(operands[0], result);
  if (auto* cast = llvm::dyn_cast<llvm::CastInst>(&instruction))
    return builder_.CreateCast(cast->getOpcode(), operands[0], result);
  if (auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&instruction)) {
    // The optimiser narrows a comparison of widened halves, and the code generator would make that a lane at a time.
    const auto widened = [&](Value* numbers) {
      return numbers->getType()->getScalarType()->isHalfTy()
                 ? builder_.CreateFPExt(numbers, wide_type(builder_.getFloatTy()))
                 : numbers;
    };
    Value* left = widened(operands[0]);
    return builder_.CreateCmp(comparison->getPredicate(), left, widened(operands[1]));
  }
  if (llvm::isa<llvm::SelectInst>(instruction)) {
    Value* condition = instruction.getOperand(0);
    const bool is_one_choice = !is_varying(condition) && !condition->getType()->isVectorTy();
    return builder_.CreateSelect(is_one_choice ? uniform(condition) : operands[0], operands[1], operands[2]);
  }
  if (llvm::isa<llvm::FreezeInst>(instruction)) return builder_.CreateFreeze(operands[0]);
  if (instruction.isIntDivRem()) return divide(llvm::cast<llvm::BinaryOperator>(instruction), operands[0], operands[1]);
  return builder_.CreateNAryOp(instruction.getOpcode(), operands);
}

// x86 has no vector division of integers. A double holds the quotient of two words closely enough to truncate it, and
// does not trap on whatever the inactive lanes hold.
Value* WideValues::divide(llvm::BinaryOperator& division, Value* dividend, Value* divisor) {
  const auto opcode = division.getOpcode();
  if (llvm::isa<llvm::ConstantInt>(division.getOperand(1))) return builder_.CreateBinOp(opcode, dividend, divisor);
  const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const auto real = [&](Value* number) {
    return builder_.CreateCast(is_signed ? Instruction::SIToFP : Instruction::UIToFP, number,
                               wide_type(builder_.getDoubleTy()));
  };
  Value* quotient = builder_.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI,
                                        builder_.CreateFDiv(real(dividend), real(divisor)), dividend->getType());
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv) return quotient;
  return builder_.CreateSub(dividend, builder_.CreateMul(quotient, divisor));
}

Value* WideValues::call_intrinsic(llvm::IntrinsicInst& call, Type* result, llvm::ArrayRef<Value*> operands) {
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  if (id == llvm::Intrinsic::ptrmask) return builder_.CreateAnd(operands[0], operands[1]);
  if (id == llvm::Intrinsic::fptosi_sat || id == llvm::Intrinsic::fptoui_sat)
    return saturate(operands[0], result, id == llvm::Intrinsic::fptosi_sat);
  llvm::SmallVector<Value*, 3> arguments(operands);
  for (const auto& [index, argument] : llvm::enumerate(arguments)) {
    if (call.paramHasAttr(index, llvm::Attribute::ImmArg)) argument = call.getArgOperand(index);
  }
  return builder_.CreateIntrinsic(result, id, arguments);
}

// The code generator would do this a lane at a time.
Value* WideValues::saturate(Value* real, Type* integer, bool is_signed) {
  const unsigned bits = integer->getScalarSizeInBits();
  if (real->getType()->getScalarSizeInBits() < 32) real = builder_.CreateFPExt(real, wide_type(builder_.getFloatTy()));
  const double limit = std::ldexp(1, is_signed ? bits - 1 : bits);
  const auto constant = [&](const llvm::APInt& value) { return llvm::ConstantInt::get(integer, value); };
  Value* result = is_signed ? builder_.CreateFPToSI(real, integer) : builder_.CreateFPToUI(real, integer);
  result = builder_.CreateSelect(builder_.CreateFCmpOGE(real, llvm::ConstantFP::get(real->getType(), limit)),
                                 constant(llvm::APSInt::getMaxValue(bits, !is_signed)), result);
  result = builder_.CreateSelect(
      builder_.CreateFCmpOLE(real, llvm::ConstantFP::get(real->getType(), is_signed ? -limit : 0)),
      constant(llvm::APSInt::getMinValue(bits, !is_signed)), result);
  return builder_.CreateSelect(builder_.CreateFCmpUNO(real, real), llvm::Constant::getNullValue(integer), result);
}

}  // namespace warpsan::compiler
