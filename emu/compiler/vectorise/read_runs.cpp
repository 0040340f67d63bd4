#include "emu/compiler/vectorise/read_runs.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "emu/abi/warp.h"
#include "emu/compiler/analysis/affine_recurrences.h"
#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/vectorise/warp_markers.h"

namespace warpsan::compiler {

using llvm::BasicBlock;
using llvm::CallInst;
using llvm::Instruction;
using llvm::Value;

namespace {

// In iterations. A shorter run saves less than it costs.
constexpr std::uint32_t kShortestRun = 3;
constexpr std::uint32_t kLongestDistance = (1U << 31) - 1;

// What an instruction means for reads that are made ahead of it, from the least.
enum class Obstacle : std::uint8_t { none, writes, any };

Obstacle obstacle_in(const Instruction& instruction) {
  const auto* call = llvm::dyn_cast<CallInst>(&instruction);
  // A plain store is to a local, since all others have become markers or follow a call.
  if (call == nullptr) return Obstacle::none;
  if (is_wait(*call) || call->doesNotReturn()) return Obstacle::any;
  if (const std::optional<WarpMarker> marker = marker_called_by(call))
    return marker == WarpMarker::write || marker == WarpMarker::atomic ? Obstacle::writes : Obstacle::none;

  const auto is_one_of = [&](std::initializer_list<Entry> entries) {
    return llvm::any_of(entries, [&](Entry entry) { return is_call_to(call, entry); });
  };
  using enum Entry;
  if (is_one_of({write_in_warp, store_origin, move_origins})) return Obstacle::writes;
  const bool is_harmless = llvm::isa<llvm::IntrinsicInst>(call) || call->onlyReadsMemory() ||
                           is_pure_library_function(callee_name(call)) ||
                           is_one_of({read_in_warp, missed_bounds, missed_interleaved_bounds, missed_row,
                                      missed_requirement, report_use, note_read, load_origin, load_local_origin,
                                      store_local_origin, fill_local_bytes, resolve_outside_arena, rt_shared_window});
  return is_harmless ? Obstacle::none : Obstacle::any;
}

class RunPlanner {
 public:
  RunPlanner(const llvm::Loop& loop, const llvm::DominatorTree& dominators)
      : loop_(loop),
        dominators_(dominators),
        builder_(loop.getLoopPreheader()->getTerminator()),
        recurrences_(builder_, [this](Value* value) { return leaf(value); }) {}

  // It may add only dead code.
  void plan(RunPlans& plans) {
    Obstacle obstacle = Obstacle::none;
    llvm::SmallVector<CallInst*> reads;
    for (BasicBlock* block : loop_.blocks()) {
      for (Instruction& instruction : *block) {
        obstacle = std::max(obstacle, obstacle_in(instruction));
        if (can_run(instruction)) reads.push_back(llvm::cast<CallInst>(&instruction));
      }
    }
    Value* passes = obstacle != Obstacle::any && !reads.empty() ? count_passes() : nullptr;
    if (passes == nullptr) return;

    llvm::SmallVector<std::pair<CallInst*, Value*>> steps;
    for (CallInst* read : reads) {
      const std::optional<Recurrence> address = recurrences_.of(read->getArgOperand(kAccessAddress));
      if (address && steps.size() < emu::ReadRun::kSlots)
        steps.emplace_back(read, address->step != nullptr ? address->step : builder_.getInt64(0));
    }
    if (steps.empty()) return;
    Value* most = builder_.CreateAdd(passes, builder_.getInt32(1));
    Value* are_exact = recurrences_.are_exact(builder_.CreateZExt(most, builder_.getInt64Ty()));
    Value* iteration = add_counter();
    for (const auto& [slot, each] : llvm::enumerate(steps)) {
      const bool precedes_test = dominators_.dominates(each.first->getParent(), loop_.getExitingBlock());
      Value* sure = builder_.CreateSelect(are_exact, precedes_test ? most : passes, builder_.getInt32(0));
      plans[each.first] = {builder_.Insert(new llvm::FreezeInst(sure)), iteration, each.second,
                           static_cast<unsigned>(slot), obstacle == Obstacle::writes};
    }
  }

 private:
  [[nodiscard]] bool can_run(const Instruction& instruction) const {
    if (marker_called_by(&instruction) != WarpMarker::read) return false;
    const std::uint64_t size = llvm::cast<llvm::ConstantInt>(instruction.getOperand(kAccessOperands))->getZExtValue();
    return llvm::has_single_bit(size) && size <= emu::ReadRun::kLongestRead &&
           loop_.isLoopInvariant(instruction.getOperand(kAccessObject)) &&
           dominators_.dominates(instruction.getParent(), loop_.getLoopLatch());
  }

  std::optional<Recurrence> leaf(Value* value) {
    if (loop_.isLoopInvariant(value)) return Recurrence{value};
    return recurrences_.of_header_phi(value, loop_);
  }

  // Emits a number of times that the loop's test is sure to let the lane stay. Null if that is not known, or is few.
  Value* count_passes() {
    const BasicBlock* exiting = loop_.getExitingBlock();
    if (exiting == nullptr || !dominators_.dominates(exiting, loop_.getLoopLatch())) return nullptr;
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(exiting->getTerminator());
    const auto* test = branch != nullptr ? llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition()) : nullptr;
    if (test == nullptr || !test->isRelational() || !test->getOperand(0)->getType()->isIntegerTy()) return nullptr;
    auto stays = loop_.contains(branch->getSuccessor(0)) ? test->getPredicate() : test->getInversePredicate();
    std::optional<Recurrence> counter = recurrences_.of(test->getOperand(0)),
                              bound = recurrences_.of(test->getOperand(1));
    if (!counter || !bound || (counter->step == nullptr) == (bound->step == nullptr)) return nullptr;
    if (counter->step == nullptr) {
      std::swap(counter, bound);
      stays = llvm::CmpInst::getSwappedPredicate(stays);
    }

    // A counter that moves towards its bound cannot wrap before it has passed it.
    const bool rises = llvm::ICmpInst::isLT(stays) || llvm::ICmpInst::isLE(stays);
    const auto as_word = [&](Value* number, llvm::Intrinsic::ID limit, std::uint64_t value) {
      number = builder_.CreateZExt(number, builder_.getInt64Ty());
      if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(number))
        return static_cast<Value*>(builder_.getInt32(std::min(known->getZExtValue(), value)));
      return builder_.CreateTrunc(builder_.CreateBinaryIntrinsic(limit, number, builder_.getInt64(value)),
                                  builder_.getInt32Ty());
    };
    Value* distance =
        rises ? builder_.CreateSub(bound->start, counter->start) : builder_.CreateSub(counter->start, bound->start);
    if (llvm::CmpInst::isStrictPredicate(stays))
      distance = builder_.CreateSub(distance, llvm::ConstantInt::get(distance->getType(), 1));
    Value* stride =
        as_word(rises ? counter->step : builder_.CreateNeg(counter->step), llvm::Intrinsic::umin, UINT32_MAX);
    stride = builder_.CreateSelect(builder_.CreateIsNull(stride), builder_.getInt32(UINT32_MAX), stride);
    Value* later = builder_.CreateUDiv(as_word(distance, llvm::Intrinsic::umin, kLongestDistance - 1), stride);
    Value* passes = builder_.CreateSelect(builder_.CreateICmp(stays, counter->start, bound->start),
                                          builder_.CreateAdd(later, builder_.getInt32(1)), builder_.getInt32(0));
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(passes);
    return known == nullptr || known->getZExtValue() + 1 >= kShortestRun ? passes : nullptr;
  }

  Value* add_counter() {
    Builder builder(loop_.getHeader(), loop_.getHeader()->begin());
    llvm::PHINode* iteration = builder.CreatePHI(builder.getInt32Ty(), 2);
    builder.SetInsertPoint(loop_.getLoopLatch()->getTerminator());
    iteration->addIncoming(builder.getInt32(0), loop_.getLoopPreheader());
    // It must not come round to the iterations that were sure.
    iteration->addIncoming(builder.CreateBinaryIntrinsic(llvm::Intrinsic::uadd_sat, iteration, builder.getInt32(1)),
                           loop_.getLoopLatch());
    return iteration;
  }

  const llvm::Loop& loop_;
  const llvm::DominatorTree& dominators_;
  Builder builder_;
  AffineRecurrences recurrences_;
};

}  // namespace

RunPlans plan_runs(llvm::Function& lane) {
  const llvm::DominatorTree dominators(lane);
  const llvm::LoopInfo loops(dominators);
  RunPlans plans;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (loop->isInnermost()) RunPlanner(*loop, dominators).plan(plans);
  }
  return plans;
}

}  // namespace warpsan::compiler
