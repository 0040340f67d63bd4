#include "emu/compiler/vectorise/bit_string.h"

namespace warpsan::compiler {

using llvm::Type;
using llvm::Value;

namespace {

unsigned member_count(const Type* type) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) return vector->getNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

Type* member_type(Type* type, unsigned index) { return llvm::GetElementPtrInst::getTypeAtIndex(type, index); }

bool has_members(const Type* type) { return type->isAggregateType() || type->isVectorTy(); }

unsigned member_bit_offset(Type* type, unsigned index, const llvm::DataLayout& layout) {
  if (auto* record = llvm::dyn_cast<llvm::StructType>(type))
    return layout.getStructLayout(record)->getElementOffsetInBits(index);
  Type* element = member_type(type, 0);
  return index * (type->isVectorTy() ? layout.getTypeSizeInBits(element) : layout.getTypeAllocSizeInBits(element));
}

Value* take_leaves(Builder& builder, Type* type, llvm::ArrayRef<Value*>& leaves) {
  if (!has_members(type)) return std::exchange(leaves, leaves.drop_front()).front();
  Value* whole = llvm::PoisonValue::get(type);
  for (const unsigned index : llvm::seq(member_count(type))) {
    Value* member = take_leaves(builder, member_type(type, index), leaves);
    whole = type->isVectorTy() ? builder.CreateInsertElement(whole, member, index)
                               : builder.CreateInsertValue(whole, member, index);
  }
  return whole;
}

// The integer type with the same bits, and as many lanes.
Type* integer_like(Type* type) {
  const unsigned bits = type->isPtrOrPtrVectorTy() ? 64 : type->getScalarSizeInBits();
  return type->getWithNewType(Type::getIntNTy(type->getContext(), bits));
}

}  // namespace

llvm::SmallVector<Leaf, 4> leaves_of(Type* type, const llvm::DataLayout& layout) {
  if (!has_members(type)) return {{type, 0}};
  llvm::SmallVector<Leaf, 4> leaves;
  for (const unsigned index : llvm::seq(member_count(type))) {
    for (const Leaf& leaf : leaves_of(member_type(type, index), layout))
      leaves.push_back({leaf.type, member_bit_offset(type, index, layout) + leaf.bit_offset});
  }
  return leaves;
}

llvm::SmallVector<Value*, 4> split_into_leaves(Builder& builder, Value* value) {
  Type* type = value->getType();
  if (!has_members(type)) return {value};
  llvm::SmallVector<Value*, 4> leaves;
  for (const unsigned index : llvm::seq(member_count(type))) {
    Value* member =
        type->isVectorTy() ? builder.CreateExtractElement(value, index) : builder.CreateExtractValue(value, index);
    llvm::append_range(leaves, split_into_leaves(builder, member));
  }
  return leaves;
}

Value* join_leaves(Builder& builder, Type* type, llvm::ArrayRef<Value*> leaves) {
  Value* whole = take_leaves(builder, type, leaves);
  WARPSAN_CHECK(leaves.empty());
  return whole;
}

void BitString::add(Value* piece, unsigned bit_offset) {
  pieces_.push_back({builder_.CreateBitOrPointerCast(piece, integer_like(piece->getType())), bit_offset});
}

Value* BitString::extract(Type* type, unsigned bit_offset) const {
  Type* integer = integer_like(type);
  Value* result = nullptr;
  for (const Piece& piece : pieces_) {
    if (piece.offset >= bit_offset + integer->getScalarSizeInBits() ||
        bit_offset >= piece.offset + piece.bits->getType()->getScalarSizeInBits())
      continue;
    Value* part = piece.offset < bit_offset ? builder_.CreateLShr(piece.bits, bit_offset - piece.offset) : piece.bits;
    part = builder_.CreateZExtOrTrunc(part, integer);
    if (piece.offset > bit_offset) part = builder_.CreateShl(part, piece.offset - bit_offset);
    result = result != nullptr ? builder_.CreateOr(result, part) : part;
  }
  return builder_.CreateBitOrPointerCast(result != nullptr ? result : llvm::Constant::getNullValue(integer), type);
}

void BitString::add_value(Value* value, unsigned bit_offset) {
  const auto leaves = leaves_of(value->getType(), builder_.GetInsertBlock()->getDataLayout());
  // Padding may be poison, which must not spread to the bits beside it.
  for (const auto& [leaf, piece] : llvm::zip(leaves, split_into_leaves(builder_, value)))
    add(leaves.size() > 1 ? builder_.CreateFreeze(piece) : piece, bit_offset + leaf.bit_offset);
}

Value* BitString::extract_value(Type* type, unsigned bit_offset) const {
  llvm::SmallVector<Value*, 4> values;
  for (const Leaf& leaf : leaves_of(type, builder_.GetInsertBlock()->getDataLayout()))
    values.push_back(extract(leaf.type, bit_offset + leaf.bit_offset));
  return join_leaves(builder_, type, values);
}

}  // namespace warpsan::compiler
