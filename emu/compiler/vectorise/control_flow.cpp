#include "emu/compiler/vectorise/control_flow.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>

#include "emu/compiler/vectorise/bit_string.h"
#include "emu/compiler/vectorise/block_order.h"
#include "emu/compiler/vectorise/warp_calls.h"

namespace warpsan::compiler {

using llvm::AllocaInst;
using llvm::BasicBlock;
using llvm::Value;

namespace {

bool only_returns(const BasicBlock& block) { return llvm::isa<llvm::ReturnInst>(block.front()); }

// Whether the one branch that leads to the block says that it is seldom taken.
bool is_seldom_run(const BasicBlock& block) {
  const BasicBlock* before = block.getSinglePredecessor();
  llvm::SmallVector<std::uint32_t, 2> weights;
  if (before == nullptr || !llvm::extractBranchWeights(*before->getTerminator(), weights) || weights.size() != 2)
    return false;
  const bool is_first = before->getTerminator()->getSuccessor(0) == &block;
  return weights[is_first ? 0 : 1] < weights[is_first ? 1 : 0] / 100;
}

class ControlFlow {
 public:
  ControlFlow(llvm::Function& lane, const RunPlans& runs, llvm::Function& wide, WarpRecord& record)
      : wide_(wide),
        divergence_(lane),
        order_(lane),
        builder_(BasicBlock::Create(wide.getContext(), "", &wide)),
        values_(builder_, divergence_, lane.getDataLayout()),
        calls_(builder_, values_, order_.loops(), runs, wide.getArg(1), record),
        group_(new_variable(builder_.getInt32Ty())) {
    values_.set_uniform(lane.getArg(0), wide.getArg(0));
  }

  void emit() {
    builder_.CreateStore(wide_.getArg(2), group_);
    emit_subtree(order_.root(), wide_.getArg(2), false);
    builder_.CreateRetVoid();
  }

 private:
  struct Variables {
    AllocaInst* mask = nullptr;
    llvm::SmallVector<llvm::SmallVector<AllocaInst*, 2>> phis;  // one for a uniform phi, or one for each leaf
  };

  AllocaInst* new_variable(llvm::Type* type) { return new AllocaInst(type, 0, "", wide_.getEntryBlock().begin()); }
  Value* load(AllocaInst* variable) { return builder_.CreateLoad(variable->getAllocatedType(), variable); }
  BasicBlock* new_block() { return BasicBlock::Create(wide_.getContext(), "", &wide_); }
  void continue_in(BasicBlock* block) {
    builder_.CreateBr(block);
    builder_.SetInsertPoint(block);
  }

  // Emits `body` so that it runs only if the mask has a lane.
  void if_any(Value* mask, bool is_seldom, llvm::function_ref<void()> body) {
    BasicBlock* taken = new_block();
    BasicBlock* after = BasicBlock::Create(wide_.getContext());
    builder_.CreateCondBr(builder_.CreateIsNotNull(mask), taken, after,
                          is_seldom ? llvm::MDBuilder(wide_.getContext()).createUnlikelyBranchWeights() : nullptr);
    builder_.SetInsertPoint(taken);
    body();
    after->insertInto(&wide_);
    continue_in(after);
  }

  // Comes before all the branches to the block, and as late as it can, since the variables live from here on.
  void begin_variables(const BlockNode& node) {
    Variables& variables = variables_[node.block];
    variables.mask = new_variable(builder_.getInt32Ty());
    builder_.CreateStore(builder_.getInt32(0), variables.mask);
    for (const llvm::PHINode& phi : node.block->phis()) {
      auto& parts = variables.phis.emplace_back();
      if (!values_.is_varying(&phi)) {
        parts.push_back(new_variable(phi.getType()));
      } else {
        for (const Leaf& leaf : leaves_of(phi.getType(), phi.getDataLayout()))
          parts.push_back(new_variable(WideValues::wide_type(leaf.type)));
      }
      for (AllocaInst* part : parts) builder_.CreateStore(llvm::PoisonValue::get(part->getAllocatedType()), part);
    }
  }

  // `is_whole` says that `active` has every lane that is in this iteration of the innermost loop.
  void emit_subtree(const BlockNode& node, Value* active, bool is_whole) {
    if (node.heads == nullptr) return emit_block_and_children(node, active, is_whole);
    for (const BlockNode* child : node.after_loop) begin_variables(*child);
    AllocaInst* mask = variables_[node.block].mask;
    builder_.CreateStore(active, mask);
    BasicBlock* head = new_block();
    BasicBlock* after = loop_ends_[node.heads] = BasicBlock::Create(wide_.getContext());
    continue_in(head);
    Value* iterating = load(mask);
    builder_.CreateStore(builder_.getInt32(0), mask);
    emit_block_and_children(node, iterating, true);
    builder_.CreateCondBr(builder_.CreateIsNotNull(load(mask)), head, after);
    after->insertInto(&wide_);
    builder_.SetInsertPoint(after);
    for (const BlockNode* child : node.after_loop) emit_child(*child, active, is_whole && child->rejoins_parent);
  }

  void emit_block_and_children(const BlockNode& node, Value* active, bool is_whole) {
    for (const auto& [phi, parts] : llvm::zip(node.block->phis(), variables_[node.block].phis)) {
      if (values_.is_varying(&phi)) {
        values_.set(&phi, llvm::map_to_vector<2>(parts, [&](AllocaInst* part) { return load(part); }));
      } else {
        values_.set_uniform(&phi, load(parts.front()));
      }
    }
    for (llvm::Instruction& instruction : *node.block) {
      if (llvm::isa<llvm::PHINode>(instruction) || instruction.isTerminator()) continue;
      if (Value* group = calls_.emit(instruction, active)) builder_.CreateStore(group, group_);
    }
    for (const BlockNode* child : node.children) begin_variables(*child);

    auto* branch = llvm::dyn_cast<llvm::BranchInst>(node.block->getTerminator());
    if (branch != nullptr) {
      emit_branch(*branch, active, is_whole);
    } else if (!llvm::isa<llvm::ReturnInst, llvm::UnreachableInst>(node.block->getTerminator())) {
      throw CannotVectorise{};
    }
    const bool moves_together =
        branch != nullptr && (branch->isUnconditional() || !values_.is_varying(branch->getCondition()));
    for (const BlockNode* child : node.children) {
      const bool takes_all = moves_together && child->block->getSinglePredecessor() == node.block;
      emit_child(*child, active, is_whole && (child->rejoins_parent || takes_all));
    }
  }

  void emit_child(const BlockNode& child, Value* parent_active, bool is_whole) {
    if (only_returns(*child.block)) return;
    if (child.rejoins_parent && !child.follows_wait) return emit_subtree(child, parent_active, is_whole);
    Value* active = child.rejoins_parent ? parent_active : load(variables_[child.block].mask);
    if (child.follows_wait) active = builder_.CreateAnd(active, load(group_));
    if_any(active, is_seldom_run(*child.block), [&] { emit_subtree(child, active, is_whole); });
  }

  void emit_branch(llvm::BranchInst& branch, Value* active, bool is_whole) {
    BasicBlock* from = branch.getParent();
    if (branch.isUnconditional()) return take_edge(from, branch.getSuccessor(0), active);

    if (!values_.is_varying(branch.getCondition())) {
      const std::array sides = {new_block(), new_block()};
      BasicBlock* after = new_block();
      builder_.CreateCondBr(values_.uniform(branch.getCondition()), sides[0], sides[1],
                            branch.getMetadata(llvm::LLVMContext::MD_prof));
      const llvm::Loop* loop = order_.loops().getLoopFor(from);
      for (const unsigned side : {0, 1}) {
        builder_.SetInsertPoint(sides[side]);
        take_edge(from, branch.getSuccessor(side), active);
        // If every lane leaves the loop, there is nothing left to do in it.
        const bool ends_loop = is_whole && loop != nullptr && !loop->contains(branch.getSuccessor(side));
        builder_.CreateBr(ends_loop ? loop_ends_[loop] : after);
      }
      return builder_.SetInsertPoint(after);
    }

    Value* taken = values_.lanes_where(values_.wide(branch.getCondition()), active);
    const std::array masks = {taken, builder_.CreateXor(taken, active)};
    for (const unsigned side : {0, 1}) {
      BasicBlock* to = branch.getSuccessor(side);
      if (needs_a_lane(from, to)) {
        if_any(masks[side], false, [&] { take_edge(from, to, masks[side]); });
      } else {
        take_edge(from, to, masks[side]);
      }
    }
  }

  // Whether an edge that no lane takes must be left alone, or is better so because it leaves a loop.
  [[nodiscard]] bool needs_a_lane(const BasicBlock* from, const BasicBlock* to) const {
    if (only_returns(*to)) return order_.has_waits();
    const llvm::Loop* loop = order_.loops().getLoopFor(from);
    return llvm::any_of(to->phis(), [&](const llvm::PHINode& phi) {
      return !order_.loops().isLoopHeader(to) &&
             (!values_.is_varying(&phi) || (loop != nullptr && !loop->contains(to)));
    });
  }

  void take_edge(const BasicBlock* from, BasicBlock* to, Value* lanes) {
    if (only_returns(*to)) {
      if (order_.has_waits()) builder_.CreateStore(calls_.exit(lanes), group_);
      return;
    }
    const Variables& variables = variables_[to];
    builder_.CreateStore(builder_.CreateOr(load(variables.mask), lanes), variables.mask);
    // All the lanes in a header have come by one edge.
    const bool keeps_other_lanes = !order_.loops().isLoopHeader(to);
    for (const auto& [phi, parts] : llvm::zip(to->phis(), variables.phis)) {
      Value* incoming = phi.getIncomingValueForBlock(from);
      if (!values_.is_varying(&phi)) {
        builder_.CreateStore(values_.uniform(incoming), parts.front());
        continue;
      }
      for (const auto& [leaf, part] : llvm::zip(values_.leaves(incoming), parts))
        builder_.CreateStore(
            keeps_other_lanes ? builder_.CreateSelect(values_.as_booleans(lanes), leaf, load(part)) : leaf, part);
    }
  }

  llvm::Function& wide_;
  const Divergence divergence_;
  const BlockOrder order_;
  Builder builder_;
  WideValues values_;
  WarpCalls calls_;
  AllocaInst* const group_;  // the lanes that still run together
  std::map<const BasicBlock*, Variables> variables_;
  llvm::DenseMap<const llvm::Loop*, BasicBlock*> loop_ends_;
};

}  // namespace

void emit_warp_form(llvm::Function& lane, const RunPlans& runs, llvm::Function& wide, WarpRecord& record) {
  ControlFlow(lane, runs, wide, record).emit();
}

}  // namespace warpsan::compiler
