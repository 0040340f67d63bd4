// The order in which a warp runs its kernel's blocks.
//
// A block comes after all that can lead to it, and a loop's blocks come together. So lanes that part at a branch have
// all arrived by the time that their paths join, and lanes that leave a loop early wait for the rest.
//
// The order is that of a walk over a tree: the dominator tree, except that a block which follows a loop hangs from the
// loop's header. If no lane reaches a block, none reaches its subtree, so the warp skips all of that at once. Such an
// order is dominance-compact and loop-compact in the terms of Moll and Hack ("Partial Control-Flow Linearization", PLDI
// 2018).
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include <deque>

namespace warpsan::compiler {

struct BlockNode {
  llvm::BasicBlock* block = nullptr;
  const llvm::Loop* heads = nullptr;  // the loop whose header it is
  llvm::SmallVector<BlockNode*, 2> children;
  llvm::SmallVector<BlockNode*, 0> after_loop;  // a header's children that are outside its loop

  // Every lane that ran its parent gets here, unless a wait has parted it from the others.
  bool rejoins_parent = false;
  // A wait may come between the branches that lead here and the block itself.
  bool follows_wait = false;
};

class BlockOrder {
 public:
  // The control flow must be reducible.
  explicit BlockOrder(llvm::Function& function);

  [[nodiscard]] const BlockNode& root() const { return nodes_.front(); }
  [[nodiscard]] const llvm::LoopInfo& loops() const { return loops_; }
  [[nodiscard]] bool has_waits() const { return has_waits_; }

 private:
  struct Summary;

  void number(const BlockNode& node);
  Summary summarise(BlockNode& node);

  llvm::LoopInfo loops_;
  std::deque<BlockNode> nodes_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> positions_;
  bool has_waits_ = false;
};

}  // namespace warpsan::compiler
