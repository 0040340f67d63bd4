#include "emu/compiler/origins.h"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Local.h>

#include "emu/compiler/retarget.h"

namespace warpsan::compiler {

using llvm::Instruction;
using llvm::Value;

namespace {

bool is_arithmetic(const Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    return is_pure_library_function(callee_name(call)) ||
           (llvm::isa<llvm::IntrinsicInst>(call) && call->doesNotAccessMemory());
  }
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst, llvm::GetElementPtrInst,
                   llvm::SelectInst, llvm::PHINode, llvm::FreezeInst, llvm::ExtractValueInst, llvm::ExtractElementInst,
                   llvm::InsertElementInst, llvm::ShuffleVectorInst>(instruction);
}

bool is_zero(const Value* origin) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(origin);
  return constant != nullptr && constant->isNullValue();
}

Value* merge(Builder& builder, Value* first, Value* second) {
  if (is_zero(first) || first == second) return second;
  return is_zero(second) ? first : builder.CreateBinaryIntrinsic(llvm::Intrinsic::umax, first, second);
}

bool is_merge(const Value* value) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(value);
  return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::umax && call->getType()->isIntegerTy(32);
}

bool is_inner_merge(const Value* value) {
  return is_merge(value) && value->hasOneUse() && is_merge(value->user_back());
}

// Returns the maximum of the two, valid at `at`.
Value* merge_early(Value* earlier, Value* later, Instruction& at, const llvm::DominatorTree& dominators) {
  auto* phi = llvm::dyn_cast<llvm::PHINode>(later);
  if (phi == nullptr || !dominators.dominates(earlier, phi) ||
      llvm::count_if(phi->incoming_values(), is_zero) + 1 != phi->getNumIncomingValues()) {
    Builder builder(&at);
    return merge(builder, earlier, later);
  }
  llvm::PHINode* merged = Builder(phi).CreatePHI(phi->getType(), phi->getNumIncomingValues());
  for (const auto& [value, block] : llvm::zip(phi->incoming_values(), phi->blocks())) {
    Builder builder(block->getTerminator());
    merged->addIncoming(merge(builder, earlier, value), block);
  }
  return merged;
}

}  // namespace

void sink_origin_merges(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  // All of a merge's operands dominate it, so this puts them in the order in which they are computed.
  const auto depth = [&](const Value* value) {
    const auto* instruction = llvm::dyn_cast<Instruction>(value);
    return instruction != nullptr ? dominators.getNode(instruction->getParent())->getLevel() : 0;
  };
  std::vector<Instruction*> roots = instructions_of(function);
  llvm::erase_if(roots, [&](const Instruction* each) {
    return !is_merge(each) || is_inner_merge(each) || !dominators.isReachableFromEntry(each->getParent());
  });
  llvm::SmallVector<llvm::WeakTrackingVH> replaced;
  for (Instruction* root : roots) {
    llvm::SmallVector<Value*> leaves, pending = {root->getOperand(0), root->getOperand(1)};
    while (!pending.empty()) {
      Value* value = pending.pop_back_val();
      if (is_inner_merge(value)) {
        llvm::append_range(pending, llvm::cast<llvm::CallInst>(value)->args());
      } else {
        leaves.push_back(value);
      }
    }
    llvm::sort(leaves, [&](const Value* one, const Value* other) { return depth(one) < depth(other); });
    Value* result = leaves.front();
    for (Value* leaf : llvm::drop_begin(leaves)) result = merge_early(result, leaf, *root, dominators);
    root->replaceAllUsesWith(result);
    replaced.emplace_back(root);
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

Origins::Origins(llvm::Function& function, RuntimeCalls& runtime, llvm::function_ref<bool(Instruction&)> is_source)
    : runtime_(runtime) {
  std::vector<const Value*> pending;
  const auto suspect = [&](const Value* value) {
    if (suspects_.insert(value).second) pending.push_back(value);
  };
  for (const llvm::Argument& argument : function.args()) suspect(&argument);
  for (Instruction& instruction : llvm::instructions(function)) {
    if (can_have_origin(instruction.getType()) && is_source(instruction)) suspect(&instruction);
  }
  while (!pending.empty()) {
    const Value* value = pending.back();
    pending.pop_back();
    for (const llvm::User* user : value->users()) {
      if (is_arithmetic(*llvm::cast<Instruction>(user))) suspect(user);
    }
  }
}

Value* Origins::of(Value* value) {
  Value* origin = origins_.lookup(value);
  return origin != nullptr ? origin : llvm::ConstantInt::get(llvm::Type::getInt32Ty(value->getContext()), 0);
}

bool Origins::propagate(Instruction& instruction) {
  if (!is_arithmetic(instruction)) return false;
  if (!may_be_undefined(&instruction)) return true;
  Builder builder(&instruction);
  if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
    set(phi, builder.CreatePHI(builder.getInt32Ty(), phi->getNumIncomingValues()));
    phis_.push_back(phi);
  } else if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&instruction);
             select != nullptr && select->getCondition()->getType()->isIntegerTy()) {
    Value* chosen =
        builder.CreateSelect(select->getCondition(), of(select->getTrueValue()), of(select->getFalseValue()));
    set(select, merge(builder, of(select->getCondition()), chosen));
  } else {
    Value* origin = builder.getInt32(0);
    for (Value* operand : instruction.operands()) origin = merge(builder, origin, of(operand));
    set(&instruction, origin);
  }
  return true;
}

void Origins::use(Instruction& user, Value* origin) {
  if (is_zero(origin)) return;
  Builder builder(&user);
  runtime_.call(builder, "__warpsan_use", {runtime_.site(user), origin});
}

void Origins::complete_phis() {
  for (llvm::PHINode* phi : phis_) {
    for (llvm::Use& each : phi->incoming_values()) {
      llvm::cast<llvm::PHINode>(of(phi))->addIncoming(of(each), phi->getIncomingBlock(each));
    }
  }
}

}  // namespace warpsan::compiler
