#include "emu/compiler/elide/origin_merges.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Local.h>

#include "emu/compiler/instrument/value_shadow.h"

namespace warpsan::compiler {
namespace {

using llvm::Instruction;
using llvm::Value;

// As many origins as fit in registers.
constexpr std::size_t kFewLeaves = 8;

bool is_merge(const Value* value) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(value);
  return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::umax && call->getType()->isIntegerTy(32);
}

// Merges form trees. This one is not the root of its tree.
bool is_inner_merge(const Value* value) {
  return is_merge(value) && value->hasOneUse() && is_merge(value->user_back());
}

// Returns the merge of the two, valid at `at`. If `later` is a phi that is 0 on all paths but one, only
// that path pays for the merge.
Value* merge_early(Value* earlier, Value* later, Instruction& at, const llvm::DominatorTree& dominators) {
  auto* phi = llvm::dyn_cast<llvm::PHINode>(later);
  if (phi == nullptr || !dominators.dominates(earlier, phi) ||
      llvm::count_if(phi->incoming_values(), is_defined_origin) + 1 != phi->getNumIncomingValues()) {
    Builder builder(&at);
    return merge_origins(builder, earlier, later);
  }
  llvm::PHINode* merged = Builder(phi).CreatePHI(phi->getType(), phi->getNumIncomingValues());
  for (const auto& [value, block] : llvm::zip(phi->incoming_values(), phi->blocks())) {
    Builder builder(block->getTerminator());
    merged->addIncoming(merge_origins(builder, earlier, value), block);
  }
  return merged;
}

// Merging at the root would keep all of a long sum's origins alive until then. So where consecutive leaves are results
// of calls in one block, each is merged as soon as it is known, and the last merge stands for them all.
void merge_within_blocks(llvm::SmallVector<Value*>& leaves) {
  llvm::MapVector<llvm::BasicBlock*, llvm::SmallVector<Instruction*>> results;
  llvm::erase_if(leaves, [&](Value* leaf) {
    auto* result = llvm::dyn_cast<llvm::ExtractValueInst>(leaf);
    if (result != nullptr) results[result->getParent()].push_back(result);
    return result != nullptr;
  });
  for (auto& [block, in_block] : results) {
    llvm::sort(in_block, [](const Instruction* one, const Instruction* other) { return one->comesBefore(other); });
    in_block.erase(llvm::unique(in_block), in_block.end());
    Value* merged = in_block.front();
    for (Instruction* result : llvm::drop_begin(in_block)) {
      Builder builder(result->getNextNode());
      merged = merge_origins(builder, merged, result);
    }
    leaves.push_back(merged);
  }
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
    if (leaves.size() > kFewLeaves) merge_within_blocks(leaves);
    llvm::sort(leaves, [&](const Value* one, const Value* other) { return depth(one) < depth(other); });
    Value* result = leaves.front();
    for (Value* leaf : llvm::drop_begin(leaves)) result = merge_early(result, leaf, *root, dominators);
    root->replaceAllUsesWith(result);
    replaced.emplace_back(root);
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

}  // namespace warpsan::compiler
