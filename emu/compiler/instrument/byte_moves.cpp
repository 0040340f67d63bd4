#include "emu/compiler/instrument/byte_moves.h"

#include <llvm/IR/PatternMatch.h>

namespace warpsan::compiler {

using llvm::APInt;
using llvm::Instruction;
using llvm::Value;

namespace {

namespace pattern = llvm::PatternMatch;

// The bits of an integer that the way it was packed leaves free to be 1.
APInt occupied_bits(const Value* value, unsigned depth = 0) {
  constexpr unsigned kLongestChain = 24;
  const unsigned width = value->getType()->getIntegerBitWidth();
  const Value *left = nullptr, *right = nullptr;
  const APInt* constant = nullptr;
  if (match(value, pattern::m_APInt(constant))) return *constant;
  if (depth > kLongestChain) return APInt::getAllOnes(width);
  if (match(value, pattern::m_ZExt(pattern::m_Value(left))))
    return APInt::getLowBitsSet(width, left->getType()->getIntegerBitWidth());
  if (match(value, pattern::m_And(pattern::m_Value(), pattern::m_APInt(constant)))) return *constant;
  if (match(value, pattern::m_Shl(pattern::m_Value(left), pattern::m_APInt(constant))))
    return occupied_bits(left, depth + 1).shl(*constant);
  if (match(value, pattern::m_LShr(pattern::m_Value(), pattern::m_APInt(constant))))
    return APInt::getAllOnes(width).lshr(*constant);
  // A chain leans to the left.
  if (match(value, pattern::m_Or(pattern::m_Value(left), pattern::m_Value(right))))
    return occupied_bits(left, depth + 1) | occupied_bits(right, std::max(depth + 1, kLongestChain - 1));
  return APInt::getAllOnes(width);
}

// An `or` of integers that have no bit in common.
bool packs_integers(const Instruction& instruction) {
  return instruction.getOpcode() == Instruction::Or && instruction.getType()->getScalarSizeInBits() % 8 == 0 &&
         !occupied_bits(instruction.getOperand(0)).intersects(occupied_bits(instruction.getOperand(1)));
}

// How SROA makes a wider value of the byte that a memset stores.
bool repeats_a_byte(const Instruction& instruction) {
  const Value* byte = nullptr;
  const APInt* ones = nullptr;
  return match(&instruction, pattern::m_Mul(pattern::m_ZExt(pattern::m_Value(byte)), pattern::m_APInt(ones))) &&
         byte->getType()->isIntegerTy(8) && *ones == APInt::getSplat(ones->getBitWidth(), APInt(8, 1));
}

}  // namespace

Value* word_cleared_by(const Instruction& instruction) {
  Value* word = nullptr;
  // gpu-semantics has clamped the shift.
  const auto field = pattern::m_Select(pattern::m_Value(), pattern::m_Shl(pattern::m_ConstantInt(), pattern::m_Value()),
                                       pattern::m_Zero());
  return match(&instruction, pattern::m_c_And(pattern::m_Value(word), pattern::m_Not(field))) ? word : nullptr;
}

bool has_whole_byte_elements(const llvm::Type* type) {
  return type->isPtrOrPtrVectorTy() || type->getScalarSizeInBits() % 8 == 0;
}

bool moves_bytes(const Instruction& instruction) {
  llvm::Type* type = instruction.getType();
  const auto has_constant = [&](unsigned index) { return llvm::isa<llvm::ConstantInt>(instruction.getOperand(index)); };
  switch (instruction.getOpcode()) {
    case Instruction::PHI:
    case Instruction::Freeze:
    case Instruction::AddrSpaceCast:
    case Instruction::ExtractValue:
    case Instruction::InsertValue: return true;
    case Instruction::BitCast:
      return has_whole_byte_elements(type) && has_whole_byte_elements(instruction.getOperand(0)->getType());
    case Instruction::Select: return !instruction.getOperand(0)->getType()->isVectorTy();
    case Instruction::ShuffleVector: return has_whole_byte_elements(type);
    case Instruction::ExtractElement: return has_whole_byte_elements(type) && has_constant(1);
    case Instruction::InsertElement: return has_whole_byte_elements(type) && has_constant(2);
    case Instruction::PtrToInt:
    case Instruction::IntToPtr:
    case Instruction::Trunc:
    case Instruction::ZExt: return !type->isVectorTy();
    case Instruction::And:
    case Instruction::Shl:
    case Instruction::LShr: return type->isIntegerTy() && has_whole_byte_elements(type) && has_constant(1);
    case Instruction::Or: return type->isIntegerTy() && packs_integers(instruction);
    case Instruction::Mul: return type->isIntegerTy() && repeats_a_byte(instruction);
    default: return false;
  }
}

bool combines_values(const Instruction& instruction) {
  const bool is_wide = instruction.getType()->isVectorTy() || instruction.getType()->isAggregateType();
  return is_wide || (instruction.getOpcode() == Instruction::Or && packs_integers(instruction));
}

}  // namespace warpsan::compiler
