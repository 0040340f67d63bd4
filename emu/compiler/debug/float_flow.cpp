#include "emu/compiler/debug/float_flow.h"

#include <llvm/ADT/SetVector.h>

#include "emu/compiler/debug/float_operations.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/marks.h"

namespace warpsan::compiler {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

namespace {

bool is_choice(const Value* value) { return llvm::isa<llvm::PHINode, llvm::SelectInst>(value); }

auto arms_of(auto& choice) {
  return llvm::drop_begin(choice.operand_values(), llvm::isa<llvm::SelectInst>(choice) ? 1 : 0);
}

bool depends_on_floats(const Value* condition, unsigned depth = 0) {
  constexpr unsigned kDeepest = 6;
  const auto* step = llvm::dyn_cast<Instruction>(condition);
  if (step == nullptr || depth > kDeepest || llvm::isa<llvm::LoadInst>(step)) return false;
  return llvm::any_of(step->operand_values(), [&](const Value* operand) {
    return operand->getType()->isFloatingPointTy() || depends_on_floats(operand, depth + 1);
  });
}

bool writes_memory(const BasicBlock& block) {
  return llvm::any_of(block,
                      [](const Instruction& each) { return llvm::isa<llvm::StoreInst, llvm::MemIntrinsic>(each); });
}

}  // namespace

Value* source_pointer_of(Instruction& access) {
  if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&access)) return copy->getRawSource();
  return llvm::isa<llvm::LoadInst>(access) ? llvm::getLoadStorePointerOperand(&access) : nullptr;
}

Value* destination_pointer_of(Instruction& access) {
  if (auto* bytes = llvm::dyn_cast<llvm::MemIntrinsic>(&access)) return bytes->getRawDest();
  return llvm::isa<llvm::StoreInst>(access) ? llvm::getLoadStorePointerOperand(&access) : nullptr;
}

// Finds the values that carry the first one whatever is chosen, until one of them is consumed.
class FloatFlow::Search {
 public:
  Search(const FloatFlow& flow, Instruction& start) : flow_(flow), home_(start.getParent()) {
    carriers_.insert(&start);
  }

  Fate run() {
    // A longer chain of arithmetic is taken to be kept, so that a function's searches take linear time.
    constexpr std::size_t kMostCarriers = 256;
    for (std::size_t next = 0; next < carriers_.size(); ++next) {
      if (next == kMostCarriers) return Fate::consumed;
      if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(carriers_[next])) {
        for (Instruction* access : flow_.accesses_to(local)) visit_access(*access, *local);
        continue;
      }
      for (const llvm::Use& use : carriers_[next]->uses()) visit(use);
    }
    const bool is_chosen =
        meets_choice_ || llvm::any_of(choices_, [&](Instruction* each) { return !carriers_.contains(each); });
    if (is_replaced_in_memory()) return Fate::chosen;
    if (is_consumed_) return Fate::consumed;
    return is_chosen ? Fate::chosen : Fate::tested;
  }

 private:
  void visit(const llvm::Use& use) {
    auto* user = llvm::cast<Instruction>(use.getUser());
    switch (flow_.step_of(use)) {
      case Step::test: break;
      case Step::consume: consume(*user); break;
      case Step::spill: spill(*user); break;
      case Step::compute:
        if (!is_choice(user) || always_takes_it(*user)) {
          carriers_.insert(user);
        } else {
          choices_.insert(user);
        }
    }
  }

  void consume(const Instruction& consumer) { (is_in_an_arm(consumer) ? meets_choice_ : is_consumed_) = true; }

  void spill(Instruction& write) {
    for (llvm::AllocaInst* local : flow_.locals_behind(destination_pointer_of(write))) carriers_.insert(local);
    spills_.insert(&write);
  }

  void visit_access(Instruction& access, llvm::AllocaInst& local) {
    Value* source = source_pointer_of(access);
    const llvm::ArrayRef<llvm::AllocaInst*> sources = flow_.locals_behind(source);
    if (!llvm::is_contained(sources, &local)) {
      writes_.insert(&access);
    } else if (sources.size() > 1 || is_choice(source->stripInBoundsOffsets()) || is_in_an_arm(access)) {
      meets_choice_ = true;
    } else if (llvm::isa<llvm::LoadInst>(access)) {
      carriers_.insert(&access);
    } else if (!flow_.locals_behind(destination_pointer_of(access)).empty()) {
      spill(access);
    } else {
      consume(access);
    }
  }

  // As in `scores[i] = valid ? scores[i] : 0`, or `if (!valid) scores[i] = 0`.
  [[nodiscard]] bool is_replaced_in_memory() const {
    return llvm::any_of(writes_, [&](Instruction* write) {
      if (spills_.contains(write)) return false;
      auto* stored = llvm::isa<llvm::StoreInst>(write) ? llvm::dyn_cast<Instruction>(write->getOperand(0)) : nullptr;
      return (stored != nullptr && choices_.contains(stored)) || is_in_an_arm(*write, /*any_branch=*/true);
    });
  }

  [[nodiscard]] bool always_takes_it(Instruction& choice) const {
    const auto is_carrier = [&](Value* arm) { return carriers_.contains(llvm::dyn_cast<Instruction>(arm)); };
    if (llvm::all_of(arms_of(choice), is_carrier)) return true;
    if (llvm::isa<llvm::SelectInst>(choice)) return false;
    const BasicBlock* join = choice.getParent();
    if (flow_.loops_.isLoopHeader(join)) return true;
    // The branch was taken before the value was made.
    if (!flow_.dominators_.isReachableFromEntry(join)) return false;
    const BasicBlock* branch = flow_.dominators_.getNode(join)->getIDom()->getBlock();
    return flow_.dominators_.properlyDominates(branch, home_) && !flow_.dominators_.dominates(join, home_);
  }

  // Whether a branch that comes after the value stands for a select: it tests floats, or both its arms store. A test
  // of bounds around the store of a result does not.
  [[nodiscard]] bool is_in_an_arm(const Instruction& instruction, bool any_branch = false) const {
    const BasicBlock* block = instruction.getParent();
    for (const llvm::DomTreeNode* node = flow_.dominators_.getNode(block);
         node != nullptr && node->getIDom() != nullptr && !flow_.dominators_.dominates(node->getBlock(), home_);) {
      node = node->getIDom();
      const auto* branch = llvm::dyn_cast<llvm::BranchInst>(node->getBlock()->getTerminator());
      if (branch == nullptr || !branch->isConditional() || flow_.dominators_.properlyDominates(node->getBlock(), home_))
        continue;
      const llvm::Loop* loop = flow_.loops_.getLoopFor(node->getBlock());
      if (flow_.post_dominators_.dominates(block, node->getBlock()) ||
          (loop != nullptr && loop->isLoopExiting(node->getBlock())))
        continue;
      const bool both_store = llvm::all_of(branch->successors(), [&](const BasicBlock* arm) {
        return writes_memory(*arm) && !flow_.post_dominators_.dominates(arm, node->getBlock());
      });
      if (any_branch || both_store || depends_on_floats(branch->getCondition())) return true;
    }
    return false;
  }

  const FloatFlow& flow_;
  const BasicBlock* home_;
  llvm::SetVector<Instruction*> carriers_;  // values, and locals that hold one
  llvm::SetVector<Instruction*> choices_, writes_;
  llvm::DenseSet<Instruction*> spills_;
  bool meets_choice_ = false, is_consumed_ = false;
};

FloatFlow::FloatFlow(llvm::Function& function)
    : dominators_(function), post_dominators_(function), loops_(dominators_) {
  for (llvm::AllocaInst* local : instructions_of<llvm::AllocaInst>(function)) follow_local(*local);
  // A choice between a local and other memory is no pointer to a local.
  for (bool changed = true; changed;) {
    std::vector<const Value*> mixed;
    for (const auto& [pointer, locals] : locals_) {
      const auto& step = *llvm::cast<Instruction>(pointer);
      if (llvm::isa<llvm::AllocaInst>(step)) continue;
      const auto is_local = [&](const Value* each) { return locals_.contains(each); };
      if (!(is_choice(&step) ? llvm::all_of(arms_of(step), is_local) : is_local(step.getOperand(0))))
        mixed.push_back(pointer);
    }
    changed = !mixed.empty();
    for (const Value* pointer : mixed) locals_.erase(pointer);
  }
}

void FloatFlow::follow_local(llvm::AllocaInst& local) {
  llvm::SetVector<Value*> pointers;
  llvm::SetVector<Instruction*> accesses;
  pointers.insert(&local);
  for (std::size_t next = 0; next < pointers.size(); ++next) {
    for (const llvm::Use& use : pointers[next]->uses()) {
      auto* user = llvm::cast<Instruction>(use.getUser());
      const bool derives = llvm::isa<llvm::GetElementPtrInst, llvm::BitCastInst>(user) || is_choice(user);
      const bool stores_it = llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 0;
      if (derives || Mark::from(user)) {
        pointers.insert(user);
      } else if (!stores_it && llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::MemIntrinsic>(user)) {
        accesses.insert(user);
      } else if (!user->isLifetimeStartOrEnd() && (!user->use_empty() || user->mayHaveSideEffects())) {
        return;  // it escapes
      }
    }
  }
  for (const Value* pointer : pointers) locals_[pointer].push_back(&local);
  accesses_[&local].assign(accesses.begin(), accesses.end());
}

llvm::ArrayRef<llvm::AllocaInst*> FloatFlow::locals_behind(const Value* pointer) const {
  const auto found = locals_.find(pointer);
  return found != locals_.end() ? llvm::ArrayRef(found->second) : llvm::ArrayRef<llvm::AllocaInst*>();
}

llvm::ArrayRef<Instruction*> FloatFlow::accesses_to(const llvm::AllocaInst* local) const {
  return accesses_.find(local)->second;
}

FloatFlow::Step FloatFlow::step_of(const llvm::Use& use) const {
  auto* user = llvm::cast<Instruction>(use.getUser());
  if (user->getType()->isIntegerTy(1) && !user->mayHaveSideEffects()) return Step::test;
  if (is_choice(user) || computes_a_number(*user)) return Step::compute;
  return llvm::isa<llvm::StoreInst>(user) && !locals_behind(destination_pointer_of(*user)).empty() ? Step::spill
                                                                                                   : Step::consume;
}

FloatFlow::Fate FloatFlow::fate_of(Instruction& value) const {
  return dominators_.isReachableFromEntry(value.getParent()) ? Search(*this, value).run() : Fate::consumed;
}

}  // namespace warpsan::compiler
