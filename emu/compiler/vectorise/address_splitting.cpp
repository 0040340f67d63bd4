#include "emu/compiler/vectorise/address_splitting.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/PatternMatch.h>

namespace warpsan::compiler {

using llvm::Instruction;
using llvm::Value;

namespace {

// Lanes' indices that differ by less than this do not wrap apart, if lane 0's is as far from the limits.
constexpr std::uint32_t kMostIndexDistance = 1U << 28;
constexpr unsigned kDeepestIndex = 12;

class AddressSplitter {
 public:
  AddressSplitter(const llvm::Loop& loop, Builder& builder, WideValues& values)
      : loop_(loop), builder_(builder), values_(values) {}

  std::optional<SplitAddress> split(Value* pointer) {
    llvm::MapVector<Value*, llvm::APInt> terms;
    llvm::APInt constant(64, 0);
    pointer = pointer->stripPointerCasts();
    for (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer); element != nullptr && !is_settled(element);
         element = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer)) {
      if (!element->collectOffset(element->getDataLayout(), 64, terms, constant)) return std::nullopt;
      pointer = element->getPointerOperand()->stripPointerCasts();
    }
    const auto indices = llvm::make_first_range(terms);
    if (!is_settled(pointer) || llvm::all_of(indices, [&](Value* each) { return is_settled(each); }) ||
        !llvm::all_of(indices, [&](Value* each) { return can_split(unextended(each), kDeepestIndex); }))
      return std::nullopt;

    const WideValues::Address start = values_.address(pointer);
    Parts sum{start.offsets, builder_.getInt(constant)};
    for (const auto& [index, scale] : terms) sum = add(sum, multiply(widened(index), builder_.getInt(scale)));
    Value* base = start.base != nullptr ? builder_.CreatePtrAdd(start.base, sum.uniform)
                                        : builder_.CreateIntToPtr(sum.uniform, builder_.getPtrTy());
    return SplitAddress{base, sum.varying, is_exact_};
  }

 private:
  // A sum. Either may be null, which stands for 0.
  struct Parts {
    Value* varying = nullptr;
    Value* uniform = nullptr;
  };

  // Whether the value is one of the two parts as it is.
  [[nodiscard]] bool is_settled(const Value* value) const {
    return !values_.is_varying(value) || loop_.isLoopInvariant(value);
  }

  static Value* unextended(Value* index) {
    const bool extends_word = llvm::isa<llvm::SExtInst, llvm::ZExtInst>(index) &&
                              llvm::cast<Instruction>(index)->getOperand(0)->getType()->isIntegerTy(32);
    return extends_word ? llvm::cast<Instruction>(index)->getOperand(0) : index;
  }

  [[nodiscard]] bool can_split(Value* value, unsigned depth) const {
    namespace match = llvm::PatternMatch;
    if (is_settled(value)) return value->getType()->isIntegerTy(32) || value->getType()->isIntegerTy(64);
    if (depth == 0) return false;
    if (Value* word = unextended(value); word != value) return can_split(word, depth - 1);
    Value *left = nullptr, *right = nullptr;
    if (match::match(value, match::m_AddLike(match::m_Value(left), match::m_Value(right))) ||
        match::match(value, match::m_Sub(match::m_Value(left), match::m_Value(right))))
      return can_split(left, depth - 1) && can_split(right, depth - 1);
    if (match::match(value, match::m_Shl(match::m_Value(left), match::m_ConstantInt())))
      return can_split(left, depth - 1);
    if (!match::match(value, match::m_Mul(match::m_Value(left), match::m_Value(right)))) return false;
    if (values_.is_varying(right)) std::swap(left, right);
    return !values_.is_varying(right) && loop_.isLoopInvariant(right) && can_split(left, depth - 1);
  }

  Parts add(Parts one, Parts other) {
    const auto sum = [&](Value* a, Value* b) { return a == nullptr ? b : b == nullptr ? a : builder_.CreateAdd(a, b); };
    return {sum(one.varying, other.varying), sum(one.uniform, other.uniform)};
  }

  Parts multiply(Parts parts, Value* factor) {
    return {parts.varying != nullptr ? builder_.CreateMul(parts.varying, values_.splat(factor)) : nullptr,
            parts.uniform != nullptr ? builder_.CreateMul(parts.uniform, factor) : nullptr};
  }

  // For a value that can be split. The parts have its type, and their sum wraps as it does.
  Parts parts_of(Value* value) {
    if (!values_.is_varying(value)) return {.uniform = values_.uniform(value)};
    if (is_settled(value)) return {.varying = values_.wide(value)};
    if (unextended(value) != value) return widened(value);
    const auto* operation = llvm::cast<Instruction>(value);
    Value *left = operation->getOperand(0), *right = operation->getOperand(1);
    switch (operation->getOpcode()) {
      case Instruction::Sub:
        return add(parts_of(left), multiply(parts_of(right), llvm::Constant::getAllOnesValue(value->getType())));
      case Instruction::Shl:
        return multiply(parts_of(left), builder_.CreateShl(llvm::ConstantInt::get(value->getType(), 1), right));
      case Instruction::Mul:
        if (values_.is_varying(right)) std::swap(left, right);
        return multiply(parts_of(left), values_.uniform(right));
      default: return add(parts_of(left), parts_of(right));
    }
  }

  // The parts of an index in 64 bits. One of 32 bits is signed, unless a zext says otherwise.
  Parts widened(Value* index) {
    const bool is_signed = !llvm::isa<llvm::ZExtInst>(index);
    Value* word = unextended(index);
    const Parts parts = parts_of(word);
    if (word->getType()->isIntegerTy(64)) return parts;
    const auto extend = [&](Value* value, bool with_sign) {
      return value != nullptr ? builder_.CreateIntCast(value, value->getType()->getWithNewBitWidth(64), with_sign)
                              : nullptr;
    };
    if (parts.varying == nullptr || parts.uniform == nullptr)
      return {extend(parts.varying, is_signed), extend(parts.uniform, is_signed)};

    Value* varying = builder_.CreateFreeze(parts.varying);
    Value* of_lane_0 = builder_.CreateExtractElement(varying, std::uint64_t{0});
    Value* distances = builder_.CreateSub(varying, values_.splat(of_lane_0));
    Value* first = builder_.CreateAdd(of_lane_0, parts.uniform);
    // An unsigned index is mostly near 0, so there the lanes must not lie before lane 0.
    const std::uint32_t behind = is_signed ? kMostIndexDistance : 0;
    Value* too_far = builder_.CreateICmpUGE(builder_.CreateAdd(distances, values_.splat(builder_.getInt32(behind))),
                                            values_.splat(builder_.getInt32(behind + kMostIndexDistance)));
    Value* are_near = builder_.CreateIsNull(builder_.CreateBitCast(too_far, builder_.getInt32Ty()));
    const std::uint32_t least = is_signed ? (1U << 31) + behind : 0;
    Value* has_room = builder_.CreateICmpULT(builder_.CreateSub(first, builder_.getInt32(least)),
                                             builder_.getInt32(0 - behind - kMostIndexDistance));
    is_exact_ = builder_.CreateAnd(builder_.CreateAnd(are_near, has_room), is_exact_);
    return {extend(distances, true), extend(first, is_signed)};
  }

  const llvm::Loop& loop_;
  Builder& builder_;
  WideValues& values_;
  Value* is_exact_ = builder_.getTrue();
};

}  // namespace

std::optional<SplitAddress> split_address(Value* pointer, const llvm::Loop& loop, Builder& builder,
                                          WideValues& values) {
  return AddressSplitter(loop, builder, values).split(pointer);
}

}  // namespace warpsan::compiler
