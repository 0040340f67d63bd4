#include "emu/compiler/loops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

#include "emu/compiler/ir.h"
#include "emu/compiler/marks.h"
#include "emu/compiler/retarget.h"
#include "emu/compiler/runs.h"
#include "emu/compiler/strides.h"

namespace warpsan::compiler {

using llvm::Instruction;
using llvm::Value;

namespace {

// Turns of a loop between two offers to let other threads run.
constexpr unsigned kComputingTurns = 1U << 20;
constexpr unsigned kOuterTurns = 1U << 14;
constexpr unsigned kPollingTurns = 1U << 8;
constexpr unsigned kStridingTurns = 4;

bool is_atomic(const Value* value) { return callee_name(value) == "__warpsan_atomic"; }

// A call that changes no memory, and whose result depends only on its arguments (in this lane or its neighbours).
bool is_harmless_call(llvm::CallInst& call) {
  const llvm::StringRef name = callee_name(&call);
  if (name == "__warpsan_register") {
    const auto* which = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(0));
    return which != nullptr && which->getZExtValue() < static_cast<unsigned>(Register::clock);
  }
  return Mark::from(&call) || !call.mayWriteToMemory() || call.isLifetimeStartOrEnd() ||
         is_pure_library_function(name) ||
         llvm::is_contained<std::initializer_list<llvm::StringRef>>(
             {"__warpsan_warp", "__warpsan_barrier", "__warpsan_fence", "__warpsan_sleep", "__warpsan_active_mask",
              "__warpsan_unchecked", "__warpsan_shared_window", "__warpsan_space_of", "__warpsan_grid_sync",
              "__warpsan_pause_loop", kReadRun},
             name);
}

bool is_synchronising_read(const Instruction* instruction) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction);
  return (load != nullptr && load->isVolatile()) || (is_atomic(instruction) && !instruction->use_empty());
}

// Everything in a loop that some values depend on, through data or through branches.
class Slice {
 public:
  Slice(const llvm::Loop& loop, const llvm::DominatorTree& dominators, const llvm::PostDominatorTree& post_dominators)
      : loop_(loop), dominators_(dominators), post_dominators_(post_dominators) {}

  void add(Value* value) {
    auto* instruction = llvm::dyn_cast<Instruction>(value);
    if (instruction != nullptr && loop_.contains(instruction)) members_.insert(instruction);
  }

  // The branches that decide whether a turn reaches `block`.
  void add_guards(llvm::BasicBlock* block) {
    for (const auto* node = dominators_.getNode(block)->getIDom(); node != nullptr && loop_.contains(node->getBlock());
         node = node->getIDom()) {
      if (!post_dominators_.dominates(block, node->getBlock())) add(node->getBlock()->getTerminator());
    }
  }

  void close() {
    for (; closed_ < members_.size(); ++closed_) {
      Instruction* instruction = members_[closed_];
      for (Value* operand : instruction->operands()) add(operand);
      auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction);
      if (phi == nullptr || phi->getParent() == loop_.getHeader()) continue;
      add(dominators_.getNode(phi->getParent())->getIDom()->getBlock()->getTerminator());
      for (llvm::BasicBlock* from : phi->blocks()) {
        add(from->getTerminator());
        if (loop_.contains(from)) add_guards(from);
      }
    }
  }

  [[nodiscard]] llvm::ArrayRef<Instruction*> members() const { return members_.getArrayRef(); }

 private:
  const llvm::Loop& loop_;
  const llvm::DominatorTree& dominators_;
  const llvm::PostDominatorTree& post_dominators_;
  llvm::SetVector<Instruction*> members_;
  std::size_t closed_ = 0;
};

// Whether a loop variable's next value is computed from a loop variable, as a counter's is. What memory returns does
// not count, and neither does merely keeping the old value.
bool evolves(const llvm::PHINode& variable, const llvm::Loop& loop) {
  std::vector<std::pair<const Value*, bool>> pending = {
      {variable.getIncomingValueForBlock(loop.getLoopLatch()), false}};
  std::set<std::pair<const Value*, bool>> seen;
  while (!pending.empty()) {
    const auto [value, computed] = pending.back();
    pending.pop_back();
    const auto* instruction = llvm::dyn_cast<Instruction>(value);
    if (instruction == nullptr || !loop.contains(instruction) || !seen.emplace(value, computed).second) continue;
    if (llvm::isa<llvm::PHINode>(instruction) && instruction->getParent() == loop.getHeader()) {
      if (computed || instruction != &variable) return true;
    } else if (!llvm::isa<llvm::LoadInst>(instruction) && !is_atomic(instruction)) {
      const bool keeps = llvm::isa<llvm::PHINode, llvm::ZExtInst, llvm::TruncInst>(instruction);
      for (const Value* operand : instruction->operands()) pending.emplace_back(operand, computed || !keeps);
    }
  }
  return false;
}

// Whether the loop counts a 32-bit number towards a fixed bound, and so ends within seconds.
bool is_counted(const llvm::Loop& loop) {
  namespace match = llvm::PatternMatch;
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(loop.getHeader()->getTerminator());
  const auto* test =
      branch != nullptr && branch->isConditional() ? llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition()) : nullptr;
  auto* counter = test != nullptr ? llvm::dyn_cast<llvm::PHINode>(test->getOperand(0)) : nullptr;
  const llvm::APInt* step = nullptr;
  if (counter == nullptr || counter->getParent() != loop.getHeader() || !counter->getType()->isIntegerTy(32) ||
      !loop.isLoopInvariant(test->getOperand(1)) || loop.contains(branch->getSuccessor(1)) ||
      !match::match(counter->getIncomingValueForBlock(loop.getLoopLatch()),
                    match::m_Add(match::m_Specific(counter), match::m_APInt(step)))) {
    return false;
  }
  return (step->isOne() && llvm::ICmpInst::isLT(test->getPredicate())) ||
         (step->isAllOnes() && llvm::ICmpInst::isGT(test->getPredicate()));
}

struct Plan {
  Instruction* back_edge = nullptr;
  llvm::BasicBlock* header = nullptr;
  llvm::DebugLoc where;
  std::vector<Instruction*> digested;  // the reads of a pure wait
  bool pure_wait = false;
  bool may_wait = false;
  bool strides = false;
  bool innermost = false;
  bool bounded = false;  // its lanes will stop soon without our help
};

class Planner {
 public:
  explicit Planner(llvm::Function& function) : dominators_(function), loops_(dominators_) {
    for (llvm::Loop* loop : llvm::to_vector(loops_)) {
      llvm::simplifyLoop(loop, &dominators_, &loops_, nullptr, nullptr, nullptr, false);
    }
    if (loops_.empty()) return;
    post_dominators_.recalculate(function);
    for (const llvm::Loop* loop : loops_.getLoopsInPreorder()) {
      if (loop->getLoopLatch() != nullptr) plans.push_back(plan(*loop));
    }
  }

  std::vector<Plan> plans;
  llvm::SmallPtrSet<const Value*, 8> polling;

 private:
  Plan plan(const llvm::Loop& loop) {
    Plan result;
    result.back_edge = loop.getLoopLatch()->getTerminator();
    result.header = loop.getHeader();
    result.strides = strides_through_memory(loop);
    result.innermost = loop.isInnermost();
    result.bounded = (loop.isInnermost() && is_counted(loop)) || always_meets_barrier(loop);
    result.where = result.back_edge->getDebugLoc();

    Slice slice(loop, dominators_, post_dominators_);
    llvm::SmallVector<llvm::BasicBlock*> exiting;
    loop.getExitingBlocks(exiting);
    for (llvm::BasicBlock* block : exiting) {
      slice.add(block->getTerminator());
      slice.add_guards(block);
    }
    slice.close();
    bool polls = false;
    for (Instruction* member : slice.members()) {
      if (!is_synchronising_read(member)) continue;
      if (!std::exchange(polls, true)) result.where = member->getDebugLoc();
      const auto mark = is_atomic(member) ? std::nullopt : Mark::behind(member->getOperand(0));
      polling.insert(mark ? mark->call() : member);
    }

    // What the loop writes could end it, or another thread's loop.
    for (llvm::BasicBlock* block : loop.blocks()) {
      for (Instruction& instruction : *block) {
        auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        const bool unknown = call != nullptr && !callee_name(call).starts_with("__warpsan_") &&
                             !llvm::isa<llvm::IntrinsicInst>(call) && !is_harmless_call(*call);
        result.may_wait |= unknown || is_synchronising_read(&instruction);
        if (llvm::isa<llvm::StoreInst>(instruction) || (call != nullptr && !is_harmless_call(*call))) {
          slice.add(&instruction);
          slice.add_guards(block);
        }
      }
    }
    slice.close();
    result.pure_wait = collect_reads(slice, loop, result.digested) && !result.digested.empty();
    if (result.pure_wait && !polls) result.where = result.digested.front()->getDebugLoc();
    return result;
  }

  [[nodiscard]] bool always_meets_barrier(const llvm::Loop& loop) const {
    const auto is_block_barrier = [](const Instruction& each) {
      return callee_name(&each) == "__warpsan_barrier" &&
             llvm::PatternMatch::match(each.getOperand(3), llvm::PatternMatch::m_Zero());
    };
    return llvm::any_of(loop.blocks(), [&](const llvm::BasicBlock* block) {
      return dominators_.dominates(block, loop.getLoopLatch()) && llvm::any_of(*block, is_block_barrier);
    });
  }

  // False if the slice has state that the reads do not show.
  static bool collect_reads(const Slice& slice, const llvm::Loop& loop, std::vector<Instruction*>& reads) {
    for (Instruction* member : slice.members()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(member);
      if (llvm::isa<llvm::LoadInst>(member) || is_atomic(member)) {
        llvm::Type* type = member->getType();
        if (!type->isPointerTy() && (type->isAggregateType() || type->getPrimitiveSizeInBits() > 64)) return false;
        reads.push_back(member);
      } else if (call != nullptr) {
        if (!is_harmless_call(*call)) return false;
        // Other lanes' state comes in this way.
        const bool collective = callee_name(call) == "__warpsan_warp" || callee_name(call) == "__warpsan_barrier";
        if (collective && !call->use_empty()) reads.push_back(member);
      } else if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(member)) {
        if (phi->getParent() == loop.getHeader() && evolves(*phi, loop)) return false;
      }
    }
    return true;
  }

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::PostDominatorTree post_dominators_;
};

void instrument(const Plan& plan, bool interleave) {
  if (plan.bounded && !plan.may_wait && !plan.pure_wait && !interleave) return;
  llvm::BasicBlock* latch = plan.back_edge->getParent();
  if (plan.back_edge->getNumSuccessors() > 1) latch = llvm::SplitEdge(latch, plan.header);
  Builder builder(plan.header, plan.header->begin());
  llvm::PHINode* turn = builder.CreatePHI(builder.getInt32Ty(), 2);
  builder.SetInsertPoint(latch->getTerminator());
  builder.SetCurrentDebugLocation(plan.where);
  Value* next = builder.CreateAdd(turn, builder.getInt32(1));
  for (llvm::BasicBlock* from : llvm::predecessors(plan.header)) {
    turn->addIncoming(from == latch ? next : builder.getInt32(0), from);
  }

  if (plan.pure_wait) {
    call_external(builder, "__warpsan_poll_again", builder.getVoidTy(), turn);
    for (Instruction* read : plan.digested) {
      builder.SetInsertPoint(read->getNextNode());
      call_external(builder, "__warpsan_note_polled", builder.getVoidTy(), bits_of(builder, read));
    }
    return;
  }
  const auto every = [&](unsigned turns) { return builder.CreateIsNull(builder.CreateAnd(next, turns - 1)); };
  Value* is_long = every(plan.may_wait ? kPollingTurns : plan.innermost ? kComputingTurns : kOuterTurns);
  llvm::MDNode* weights = interleave ? nullptr : llvm::MDBuilder(builder.getContext()).createUnlikelyBranchWeights();
  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(interleave ? every(kStridingTurns) : is_long,
                                                         latch->getTerminator(), false, weights));
  builder.SetCurrentDebugLocation(plan.where);
  call_external(builder, "__warpsan_pause_loop", builder.getVoidTy(),
                {interleave ? is_long : builder.getTrue(), builder.getInt1(plan.may_wait)});
}

}  // namespace

llvm::SmallPtrSet<const Value*, 8> instrument_loops(llvm::Function& function, bool interleave) {
  const Planner planner(function);
  for (const Plan& plan : planner.plans) instrument(plan, interleave && plan.strides);
  return planner.polling;
}

}  // namespace warpsan::compiler
