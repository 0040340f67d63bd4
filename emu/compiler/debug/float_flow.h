// Where a floating-point value can go within its function, and whether a choice may drop it on every way.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include <vector>

namespace warpsan::compiler {

class FloatFlow {
 public:
  // What an instruction does with an operand.
  enum class Step : std::uint8_t {
    test,     // only compares it
    compute,  // passes it on: arithmetic, a select or a phi
    spill,    // stores it in a local that stays in memory
    consume,  // anything else
  };

  enum class Fate : std::uint8_t {
    consumed,  // on a way that passes no choice
    chosen,    // a choice may drop it
    tested,    // neither: at most it is compared
  };

  explicit FloatFlow(llvm::Function& function);

  [[nodiscard]] Step step_of(const llvm::Use& use) const;
  [[nodiscard]] Fate fate_of(llvm::Instruction& value) const;

  // The locals that a pointer may point into. Empty unless it can point to nothing else, and all their uses are known.
  [[nodiscard]] llvm::ArrayRef<llvm::AllocaInst*> locals_behind(const llvm::Value* pointer) const;
  // The loads, stores, copies and fills that may touch the local.
  [[nodiscard]] llvm::ArrayRef<llvm::Instruction*> accesses_to(const llvm::AllocaInst* local) const;

 private:
  class Search;

  void follow_local(llvm::AllocaInst& local);

  llvm::DominatorTree dominators_;
  llvm::PostDominatorTree post_dominators_;
  llvm::LoopInfo loops_;
  llvm::DenseMap<const llvm::Value*, llvm::SmallVector<llvm::AllocaInst*, 1>> locals_;  // by pointer
  llvm::DenseMap<const llvm::AllocaInst*, std::vector<llvm::Instruction*>> accesses_;
};

// The pointers through which an instruction reads and writes; null if it does not.
llvm::Value* source_pointer_of(llvm::Instruction& access);
llvm::Value* destination_pointer_of(llvm::Instruction& access);

}  // namespace warpsan::compiler
