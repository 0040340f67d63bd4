#include "emu/compiler/instrument/causes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/marks.h"

namespace warpsan::compiler {
namespace {

// Clang's prologue has no source location. It loads the function's own `this` from the local that holds it, and in a
// lambda it goes on to load the captured one from the closure.
enum class Which : std::uint8_t { own, captured };

llvm::LoadInst* load_of_this(llvm::Function& function, Which which) {
  if (function.isDeclaration()) return nullptr;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load == nullptr || load->getDebugLoc() || !load->getType()->isPointerTy()) continue;
    const llvm::Value* from = load->getPointerOperand();
    if (const auto mark = Mark::from(load->getPointerOperand())) from = mark->address();
    const auto* field = llvm::dyn_cast<llvm::GetElementPtrInst>(from);
    const bool from_closure = field != nullptr && llvm::isa<llvm::LoadInst>(field->getPointerOperand());
    if (which == Which::own ? llvm::isa<llvm::AllocaInst>(from) : from_closure) return load;
  }
  return nullptr;
}

// Whether two expressions are alike, as the two of `a[i / 2] = a[i / 2] + 1` are. Loads are taken to give the same
// twice.
bool computes_the_same(llvm::Value* one, llvm::Value* other, unsigned depth = 0) {
  constexpr unsigned kDeepest = 10;
  if (one == other) return true;
  const auto* first = llvm::dyn_cast<llvm::Instruction>(one);
  const auto* second = llvm::dyn_cast<llvm::Instruction>(other);
  if (depth == kDeepest || first == nullptr || second == nullptr || !first->isSameOperationAs(second) ||
      llvm::isa<llvm::PHINode, llvm::AllocaInst>(first) ||
      (llvm::isa<llvm::CallInst>(first) && !index_read_by(first) && !Mark::from(one))) {
    return false;
  }
  return llvm::all_of_zip(first->operands(), second->operands(),
                          [&](llvm::Value* a, llvm::Value* b) { return computes_the_same(a, b, depth + 1); });
}

class Divergence {
 public:
  Divergence(llvm::Function& function, bool is_kernel)
      : dominators_(function), post_dominators_(function), loops_(dominators_) {
    for (llvm::Argument& argument : function.args()) {
      if (!is_kernel) varying_.insert(&argument);
    }
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (is_source(instruction)) varying_.insert(&instruction);
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the set grows
    for (std::size_t i = 0; i < varying_.size(); ++i) spread_from(*varying_[i]);
  }

  // The outermost such branch. Null if all threads reach the block together.
  [[nodiscard]] const llvm::Instruction* branch_above(const llvm::BasicBlock* block) const {
    return branches_.lookup(block);
  }

 private:
  static bool is_source(const llvm::Instruction& instruction) {
    if (const std::optional<unsigned> which = index_read_by(&instruction)) return *which < kFirstIndexOfBlock;
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr) return llvm::isa<llvm::AllocaInst>(instruction);
    return calls_device_function(*call) ||
           llvm::is_contained({Builtin::atomic, Builtin::warp, Builtin::active_mask, Builtin::special_register,
                               Builtin::malloc, Builtin::wide_atomic, Builtin::high_half, Builtin::matrix_register},
                              builtin_called_by(call));
  }

  void spread_from(llvm::Value& value) {
    for (llvm::User* user : value.users()) {
      // A barrier's vote is the same for all.
      if (!is_call_to(user, Builtin::barrier)) varying_.insert(user);
    }
    if (llvm::isa<llvm::BranchInst, llvm::SwitchInst>(value)) add_branch(llvm::cast<llvm::Instruction>(value));
  }

  void add_branch(llvm::Instruction& branch) {
    llvm::BasicBlock* from = branch.getParent();
    // A failed assertion ends the whole launch.
    const auto fails = [](const llvm::BasicBlock* to) { return llvm::isa<llvm::UnreachableInst>(to->getTerminator()); };
    if (branches_.contains(from) || !dominators_.isReachableFromEntry(from) ||
        llvm::any_of(llvm::successors(from), fails))
      return;
    for (const llvm::Loop* loop = loops_.getLoopFor(from); loop != nullptr && loop->isLoopExiting(from);
         loop = loop->getParentLoop()) {
      for (llvm::BasicBlock* block : loop->blocks()) add_block(*block, branch);
    }
    std::vector<llvm::DomTreeNode*> pending(dominators_[from]->begin(), dominators_[from]->end());
    while (!pending.empty()) {
      llvm::DomTreeNode* node = pending.back();
      pending.pop_back();
      if (post_dominators_.dominates(node->getBlock(), from)) continue;
      add_block(*node->getBlock(), branch);
      pending.insert(pending.end(), node->begin(), node->end());
    }
  }

  // Whatever such a block computes, or chooses in the blocks that follow it, differs between threads too.
  void add_block(llvm::BasicBlock& block, const llvm::Instruction& branch) {
    if (std::exchange(branches_[&block], &branch) != nullptr) return;
    for (llvm::Instruction& instruction : block) varying_.insert(&instruction);
    for (llvm::BasicBlock* next : llvm::successors(&block)) {
      for (llvm::PHINode& choice : next->phis()) varying_.insert(&choice);
    }
  }

  llvm::DominatorTree dominators_;
  llvm::PostDominatorTree post_dominators_;
  llvm::LoopInfo loops_;
  llvm::SetVector<llvm::Value*> varying_;
  llvm::DenseMap<const llvm::BasicBlock*, const llvm::Instruction*> branches_;
};

}  // namespace

void note_captured_this(llvm::Module& module) {
  llvm::SetVector<llvm::LoadInst*> pointers;
  for (llvm::Function* function : device_functions(module)) {
    if (llvm::LoadInst* captured = load_of_this(*function, Which::captured)) pointers.insert(captured);
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the set grows
  for (std::size_t i = 0; i < pointers.size(); ++i) {
    for (llvm::CallInst* call : instructions_of<llvm::CallInst>(*pointers[i]->getFunction())) {
      if (call->arg_empty() || llvm::getUnderlyingObject(call->getArgOperand(0), 0) != pointers[i]) continue;
      if (Mark::from(call)) {
        set_form(*call, emu::SiteForm::captured_this);
      } else if (llvm::Function* callee = call->getCalledFunction()) {
        if (llvm::LoadInst* own = load_of_this(*callee, Which::own)) pointers.insert(own);
      }
    }
  }
}

void note_updates(llvm::Function& function) {
  constexpr std::size_t kRecentReads = 16;
  for (llvm::BasicBlock& block : function) {
    std::vector<Mark> reads;
    for (llvm::Instruction& instruction : block) {
      if (is_call_to(&instruction, Builtin::barrier) || is_call_to(&instruction, Builtin::warp)) reads.clear();
      const auto mark = Mark::from(&instruction);
      if (mark && !mark->has(Mark::kWrite)) reads.push_back(*mark);
      if (!mark || !mark->has(Mark::kWrite)) continue;
      for (const Mark& read : llvm::ArrayRef(reads).take_back(kRecentReads)) {
        if (write_back_of(*read.call()) == nullptr && computes_the_same(read.address(), mark->address()))
          set_write_back(*read.call(), instruction);
      }
    }
  }
}

void note_divergence(llvm::Function& function, bool is_kernel) {
  const Divergence divergence(function, is_kernel);
  for (llvm::CallInst* call : instructions_of<llvm::CallInst>(function)) {
    const llvm::Instruction* branch = divergence.branch_above(call->getParent());
    if (branch != nullptr && (Mark::from(call) || builtin_called_by(call))) set_divergent_branch(*call, *branch);
  }
}

}  // namespace warpsan::compiler
