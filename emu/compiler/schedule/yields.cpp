#include "emu/compiler/schedule/yields.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

#include <set>

#include "emu/compiler/analysis/long_strides.h"
#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/marks.h"
#include "emu/support/assertion.h"

namespace warpsan::compiler {

using llvm::Instruction;
using llvm::Value;

namespace {

// Iterations between two yields: of an innermost loop that only computes, of an outer one, of one that may be waiting,
// and of one whose lanes are interleaved. Each is a power of two.
constexpr unsigned kComputingPeriod = 1U << 20;
constexpr unsigned kOuterPeriod = 1U << 14;
constexpr unsigned kPollingPeriod = 1U << 8;
constexpr unsigned kInterleavedPeriod = 4;

// A wait that does not block, but says whether it has succeeded.
bool is_attempt_to_wait(const Value* value) {
  return is_call_to(value, Builtin::sync_step) &&
         llvm::is_contained({SyncOp::wait_for_phase, SyncOp::cluster_wait, SyncOp::product_start},
                            constant_argument<SyncOp>(*llvm::cast<llvm::CallInst>(value), 0));
}

// To a loop, such an attempt is as an atomic load.
bool is_atomic(const Value* value) {
  return llvm::is_contained({Builtin::atomic, Builtin::wide_atomic, Builtin::high_half}, builtin_called_by(value)) ||
         is_attempt_to_wait(value);
}

// A call that changes no memory, and whose result depends only on its arguments (in this lane or its neighbours).
bool is_harmless_call(llvm::CallInst& call) {
  const std::optional<Builtin> builtin = builtin_called_by(&call);
  if (builtin == Builtin::special_register) {
    // The registers from `clock` on change by themselves.
    const auto* which = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(0));
    return which != nullptr && which->getZExtValue() < static_cast<unsigned>(Register::clock);
  }
  return Mark::from(&call) || !call.mayWriteToMemory() || call.isLifetimeStartOrEnd() ||
         is_pure_library_function(callee_name(&call)) ||
         llvm::is_contained(
             {Builtin::warp, Builtin::barrier, Builtin::fence, Builtin::sleep, Builtin::active_mask, Builtin::unchecked,
              Builtin::shared_window, Builtin::space_of, Builtin::grid_sync, Builtin::yield, Builtin::strided_read,
              Builtin::require, Builtin::split_barrier, Builtin::enter_collective, Builtin::leave_collective},
             builtin);
}

bool is_synchronising_read(const Instruction* instruction) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction);
  return (load != nullptr && load->isVolatile()) || (is_atomic(instruction) && !instruction->use_empty());
}

// Everything in a loop that some values depend on, through data or through branches.
class BackwardSlice {
 public:
  BackwardSlice(const llvm::Loop& loop, const llvm::DominatorTree& dominators,
                const llvm::PostDominatorTree& post_dominators)
      : loop_(loop), dominators_(dominators), post_dominators_(post_dominators) {}

  void add(Value* value) {
    auto* instruction = llvm::dyn_cast<Instruction>(value);
    if (instruction != nullptr && loop_.contains(instruction)) members_.insert(instruction);
  }

  // The branches that decide whether an iteration reaches `block`.
  void add_guards(llvm::BasicBlock* block) {
    for (const auto* node = dominators_.getNode(block)->getIDom(); node != nullptr && loop_.contains(node->getBlock());
         node = node->getIDom()) {
      if (!post_dominators_.dominates(block, node->getBlock())) add(node->getBlock()->getTerminator());
    }
  }

  // Adds all that the members depend on.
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

struct YieldPlan {
  Instruction* back_edge = nullptr;
  llvm::BasicBlock* header = nullptr;
  llvm::DebugLoc where;
  std::vector<Instruction*> polled_values;  // the reads of a pure wait
  bool pure_wait = false;
  bool may_wait = false;  // it has a volatile or atomic read, or calls a function that might
  bool long_strides = false;
  bool innermost = false;
  bool bounded = false;  // it will soon end or meet a barrier, without any yield
};

class YieldPlanner {
 public:
  explicit YieldPlanner(llvm::Function& function) : dominators_(function), loops_(dominators_) {
    for (llvm::Loop* loop : llvm::to_vector(loops_)) {
      llvm::simplifyLoop(loop, &dominators_, &loops_, nullptr, nullptr, nullptr, false);
    }
    if (loops_.empty()) return;
    post_dominators_.recalculate(function);
    for (const llvm::Loop* loop : loops_.getLoopsInPreorder()) {
      if (loop->getLoopLatch() != nullptr) plans.push_back(plan(*loop));
    }
  }

  std::vector<YieldPlan> plans;
  std::vector<llvm::CallInst*> polling_reads;  // marks and atomics

 private:
  YieldPlan plan(const llvm::Loop& loop) {
    YieldPlan result;
    result.back_edge = loop.getLoopLatch()->getTerminator();
    result.header = loop.getHeader();
    result.long_strides = has_long_strides(loop);
    result.innermost = loop.isInnermost();
    result.bounded = (loop.isInnermost() && is_counted(loop)) || always_meets_barrier(loop);
    result.where = result.back_edge->getDebugLoc();

    BackwardSlice slice(loop, dominators_, post_dominators_);
    llvm::SmallVector<llvm::BasicBlock*> exiting;
    loop.getExitingBlocks(exiting);
    for (llvm::BasicBlock* block : exiting) {
      slice.add(block->getTerminator());
      slice.add_guards(block);
    }
    slice.close();
    add_relays(slice, loop);
    bool found_poll = false;
    for (Instruction* member : slice.members()) {
      if (!is_synchronising_read(member)) continue;
      if (!std::exchange(found_poll, true)) result.where = member->getDebugLoc();
      if (is_atomic(member)) {
        if (is_call_to(member, Builtin::atomic) || is_call_to(member, Builtin::wide_atomic))
          polling_reads.push_back(llvm::cast<llvm::CallInst>(member));
      } else if (const auto mark = Mark::behind(member->getOperand(0))) {
        polling_reads.push_back(mark->call());
      }
    }

    // What the loop writes could end it, or another thread's loop. So a pure wait's writes must repeat exactly too.
    for (llvm::BasicBlock* block : loop.blocks()) {
      for (Instruction& instruction : *block) {
        auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        const bool unknown = call != nullptr && !is_our_symbol(callee_name(call)) &&
                             !llvm::isa<llvm::IntrinsicInst>(call) && !is_harmless_call(*call);
        result.may_wait |= unknown || is_synchronising_read(&instruction);
        if (llvm::isa<llvm::StoreInst>(instruction) || (call != nullptr && !is_harmless_call(*call))) {
          slice.add(&instruction);
          slice.add_guards(block);
        }
      }
    }
    slice.close();
    result.pure_wait = collect_reads(slice, loop, result.polled_values) && !result.polled_values.empty();
    if (result.pure_wait && !found_poll) result.where = result.polled_values.front()->getDebugLoc();
    return result;
  }

  // One thread often polls for its block, and passes the value on through memory. So what decides the loop includes
  // what it stores to the variables, or through the pointers, that it reads.
  static void add_relays(BackwardSlice& slice, const llvm::Loop& loop) {
    const auto base_of = [](Value* pointer) {
      const auto mark = Mark::behind(pointer);
      return llvm::getUnderlyingObject(mark ? mark->address() : pointer);
    };
    llvm::SmallPtrSet<const Value*, 4> read;
    for (Instruction* member : slice.members()) {
      if (llvm::isa<llvm::LoadInst>(member)) read.insert(base_of(member->getOperand(0)));
    }
    if (read.empty()) return;
    for (llvm::BasicBlock* block : loop.blocks()) {
      for (Instruction& instruction : *block) {
        auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
        if (store == nullptr || !read.contains(base_of(store->getPointerOperand()))) continue;
        slice.add(store->getValueOperand());
        slice.add_guards(block);
      }
    }
    slice.close();
  }

  [[nodiscard]] bool always_meets_barrier(const llvm::Loop& loop) const {
    const auto is_block_barrier = [](const Instruction& each) {
      return is_call_to(&each, Builtin::barrier) &&
             llvm::PatternMatch::match(each.getOperand(3), llvm::PatternMatch::m_Zero());
    };
    return llvm::any_of(loop.blocks(), [&](const llvm::BasicBlock* block) {
      return dominators_.dominates(block, loop.getLoopLatch()) && llvm::any_of(*block, is_block_barrier);
    });
  }

  // Finds the values that come into the slice from outside the lane. Returns false if an iteration also depends on
  // something else, such as a counter: then equal reads do not show that the loop is stuck.
  static bool collect_reads(const BackwardSlice& slice, const llvm::Loop& loop, std::vector<Instruction*>& reads) {
    for (Instruction* member : slice.members()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(member);
      if (llvm::isa<llvm::LoadInst>(member) || is_atomic(member)) {
        llvm::Type* type = member->getType();
        if (!type->isPointerTy() && (type->isAggregateType() || type->getPrimitiveSizeInBits() > 64)) return false;
        reads.push_back(member);
      } else if (call != nullptr) {
        if (!is_harmless_call(*call)) return false;
        // Other lanes' state comes in this way.
        const bool collective = is_call_to(call, Builtin::warp) || is_call_to(call, Builtin::barrier);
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

void add_yield(const YieldPlan& plan, bool interleave) {
  if (plan.bounded && !plan.may_wait && !plan.pure_wait && !interleave) return;
  llvm::BasicBlock* latch = plan.back_edge->getParent();
  if (plan.back_edge->getNumSuccessors() > 1) latch = llvm::SplitEdge(latch, plan.header);
  Builder builder(plan.header, plan.header->begin());
  llvm::PHINode* iteration = builder.CreatePHI(builder.getInt32Ty(), 2);
  builder.SetInsertPoint(latch->getTerminator());
  builder.SetCurrentDebugLocation(plan.where);
  Value* next = builder.CreateAdd(iteration, builder.getInt32(1));
  for (llvm::BasicBlock* from : llvm::predecessors(plan.header)) {
    iteration->addIncoming(from == latch ? next : builder.getInt32(0), from);
  }

  if (plan.pure_wait) {
    emit_call(builder, Builtin::poll_again, iteration);
    for (Instruction* read : plan.polled_values) {
      builder.SetInsertPoint(read->getNextNode());
      Value* bits = bits_of(builder, read);
      WARPSAN_CHECK(bits != nullptr);
      emit_call(builder, Builtin::note_polled, bits);
    }
    return;
  }
  const auto every = [&](unsigned period) { return builder.CreateIsNull(builder.CreateAnd(next, period - 1)); };
  Value* is_long = every(plan.may_wait ? kPollingPeriod : plan.innermost ? kComputingPeriod : kOuterPeriod);
  llvm::MDNode* weights = interleave ? nullptr : llvm::MDBuilder(builder.getContext()).createUnlikelyBranchWeights();
  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(interleave ? every(kInterleavedPeriod) : is_long,
                                                         latch->getTerminator(), false, weights));
  builder.SetCurrentDebugLocation(plan.where);
  emit_call(builder, Builtin::yield, {interleave ? is_long : builder.getTrue(), builder.getInt1(plan.may_wait)});
}

// On a GPU, try_wait blocks for a while before it fails. Without that, a loop that gives up after so many attempts
// would use them up while the threads that it waits for have not run.
void yield_on_failure(llvm::CallInst& attempt) {
  Builder builder(attempt.getNextNode());
  const auto go_on_if = [&](Value* condition) {
    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), false));
    builder.SetCurrentDebugLocation(attempt.getDebugLoc());
  };
  go_on_if(builder.CreateIsNull(&attempt));
  auto* question = llvm::cast<llvm::CallInst>(builder.Insert(attempt.clone()));
  question->setArgOperand(0, builder.getInt8(static_cast<std::uint8_t>(SyncOp::should_yield)));
  go_on_if(builder.CreateIsNotNull(question));
  emit_call(builder, Builtin::yield, {builder.getTrue(), builder.getTrue()});
}

}  // namespace

void insert_yields(llvm::Function& function, bool interleave) {
  const YieldPlanner planner(function);
  for (const YieldPlan& plan : planner.plans) add_yield(plan, interleave && plan.long_strides);
  for (llvm::CallInst* read : planner.polling_reads) set_polls(*read);

  // A pure wait yields by itself, and can say that it is stuck.
  for (llvm::CallInst* step : calls_to(function, Builtin::sync_step)) {
    const auto polls_it = [&](const YieldPlan& plan) {
      return plan.pure_wait && llvm::is_contained(plan.polled_values, step);
    };
    if (is_attempt_to_wait(step) && llvm::none_of(planner.plans, polls_it)) yield_on_failure(*step);
  }
}

}  // namespace warpsan::compiler
