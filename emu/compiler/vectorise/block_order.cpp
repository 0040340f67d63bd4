#include "emu/compiler/vectorise/block_order.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Dominators.h>

#include <climits>

#include "emu/compiler/vectorise/warp_markers.h"

namespace warpsan::compiler {

// Where the lanes that run some consecutive blocks can go from there, by positions in the order.
struct BlockOrder::Summary {
  unsigned furthest_target = 0;
  unsigned earliest_header = UINT_MAX;  // that a back edge goes to
  bool has_wait = false;

  void add(const Summary& other) {
    furthest_target = std::max(furthest_target, other.furthest_target);
    earliest_header = std::min(earliest_header, other.earliest_header);
    has_wait |= other.has_wait;
  }
};

BlockOrder::BlockOrder(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  loops_.analyze(dominators);
  llvm::DenseMap<const llvm::BasicBlock*, BlockNode*> node_of;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    BlockNode& node = nodes_.emplace_back();
    node.block = block;
    if (loops_.isLoopHeader(block)) node.heads = loops_.getLoopFor(block);
    node_of[block] = &node;
    if (block->isEntryBlock()) continue;

    const llvm::BasicBlock* dominator = dominators.getNode(block)->getIDom()->getBlock();
    const llvm::Loop* left = nullptr;
    for (const llvm::Loop* loop = loops_.getLoopFor(dominator); loop != nullptr && !loop->contains(block);
         loop = loop->getParentLoop())
      left = loop;
    if (left != nullptr) {
      node_of[left->getHeader()]->after_loop.push_back(&node);
    } else {
      node_of[dominator]->children.push_back(&node);
    }
  }
  number(root());
  has_waits_ = summarise(nodes_.front()).has_wait;
}

void BlockOrder::number(const BlockNode& node) {
  positions_.try_emplace(node.block, positions_.size());
  for (const BlockNode* child : llvm::concat<BlockNode* const>(node.children, node.after_loop)) number(*child);
}

BlockOrder::Summary BlockOrder::summarise(BlockNode& node) {
  const unsigned position = positions_[node.block];
  const llvm::Instruction* end = node.block->getTerminator();
  // Lanes that fail leave their group, as at a wait.
  Summary so_far{.has_wait = llvm::any_of(*node.block, is_wait) || llvm::isa<llvm::UnreachableInst>(end)};
  if (llvm::isa<llvm::ReturnInst>(end)) so_far.furthest_target = UINT_MAX;
  for (const llvm::BasicBlock* successor : llvm::successors(node.block)) {
    const unsigned target = positions_[successor];
    so_far.add(target > position ? Summary{.furthest_target = target} : Summary{.earliest_header = target});
  }

  const auto visit = [&](BlockNode& child, unsigned first_inner_header) {
    child.rejoins_parent =
        so_far.furthest_target <= positions_[child.block] && so_far.earliest_header >= first_inner_header;
    child.follows_wait = so_far.has_wait;
    so_far.add(summarise(child));
  };
  for (BlockNode* child : node.children) visit(*child, position + 1);
  for (BlockNode* child : node.after_loop) visit(*child, position);
  return so_far;
}

}  // namespace warpsan::compiler
