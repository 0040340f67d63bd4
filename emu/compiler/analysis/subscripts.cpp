#include "emu/compiler/analysis/subscripts.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace warpsan::compiler {
namespace {

const llvm::Value* without_casts(const llvm::Value* pointer) {
  while (llvm::isa<llvm::AddrSpaceCastOperator, llvm::BitCastInst>(pointer))
    pointer = llvm::cast<llvm::User>(pointer)->getOperand(0);
  return pointer;
}

// Whether an object of `type` begins with an array of `row`s.
bool begins_with_rows(llvm::Type* type, const llvm::Type* row) {
  while (type->isAggregateType() && type->getNumContainedTypes() != 0) {
    if (type->isArrayTy() && type->getArrayElementType() == row) return true;
    type = type->getContainedType(0);
  }
  return false;
}

// Whether the pointer is known to point at one of several `row`s. Subscripts of 0 have been folded away by now.
bool points_at_one_of_many(const llvm::Value* pointer, const llvm::Type* row) {
  pointer = without_casts(pointer);
  if (const auto* element = llvm::dyn_cast<llvm::GEPOperator>(pointer)) {
    bool steps_over_rows = false;
    for (auto index = llvm::gep_type_begin(element); index != llvm::gep_type_end(element); ++index)
      steps_over_rows = index.isSequential() && index.getIndexedType() == row;
    return steps_over_rows || begins_with_rows(element->getResultElementType(), row);
  }
  if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(pointer))
    return begins_with_rows(local->getAllocatedType(), row);
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(pointer);
  return variable != nullptr && begins_with_rows(variable->getValueType(), row);
}

}  // namespace

bool has_unsigned_index(const llvm::Value* address) {
  const auto is_unsigned = [](const llvm::Value* index) {
    const auto* widened = llvm::dyn_cast<llvm::ZExtInst>(index);
    return widened != nullptr && widened->getSrcTy()->isIntegerTy(32);
  };
  while (const auto* element = llvm::dyn_cast<llvm::GEPOperator>(without_casts(address))) {
    if (llvm::any_of(element->indices(), is_unsigned)) return true;
    address = element->getPointerOperand();
  }
  return false;
}

llvm::SmallVector<RowSubscript, 2> row_subscripts_of(llvm::Value* address) {
  llvm::SmallVector<RowSubscript, 2> subscripts;
  // Clang gives each subscript of an array, and each member, an instruction of its own whose first index is 0.
  while (const auto* element = llvm::dyn_cast<llvm::GEPOperator>(without_casts(address))) {
    const auto* first =
        element->getNumIndices() == 2 ? llvm::dyn_cast<llvm::Constant>(element->getOperand(1)) : nullptr;
    if (first == nullptr || !first->isNullValue()) break;
    address = element->getOperand(0);
    const auto* row = llvm::dyn_cast<llvm::ArrayType>(element->getSourceElementType());
    llvm::Value* index = element->getOperand(2);
    if (row == nullptr || !index->getType()->isIntegerTy(64) || !points_at_one_of_many(address, row)) continue;
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(index);
    if (constant == nullptr || constant->uge(row->getNumElements()))
      subscripts.push_back({index, row->getNumElements()});
  }
  return subscripts;
}

}  // namespace warpsan::compiler
