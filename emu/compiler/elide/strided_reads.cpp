#include "emu/compiler/elide/strided_reads.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

#include "emu/compiler/analysis/affine_recurrences.h"
#include "emu/compiler/analysis/long_strides.h"
#include "emu/compiler/analysis/subscripts.h"
#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/marks.h"

namespace warpsan::compiler {
namespace {

using llvm::BasicBlock;
using llvm::Value;

// In iterations. Below this, one call for the range costs more than a check for each read.
constexpr std::int64_t kShortestRange = 8;
constexpr std::int64_t kLongestRange = 4096;
// Where lanes are interleaved, the cache must hold a line for each step of a range until the next lane reads it.
constexpr std::int64_t kLongestInterleavedRange = 16;
constexpr std::int64_t kMostIterations = std::int64_t{1} << 31;
// A counter with longer steps is sharing out an array among threads, so no two of them read the same range.
constexpr std::int64_t kLongestCounterStep = 16;
// For each function, because copies of loops take time to compile.
constexpr unsigned kMostInstructionsCopied = 2000;

// Memory that no other thread can race on.
bool is_private(const Value* address) {
  const Value* base = llvm::getUnderlyingObject(address, 0);
  return llvm::isa<llvm::AllocaInst>(base) || is_literal(base) || is_call_to(base, Builtin::unchecked);
}

// Whether a read's check may move up past the instruction. It must not order accesses or end the thread. Nor may it be
// a copy into memory that others see, which can make written bytes undefined again.
bool lets_reads_move_up(llvm::Instruction& instruction) {
  if (const auto mark = Mark::from(&instruction)) {
    return !mark->has(Mark::kVolatile) &&
           (!mark->has(Mark::kWrite) || !mark->has(Mark::kCopy) || is_private(mark->address()));
  }
  if (!llvm::isa<llvm::CallBase>(instruction)) return !llvm::isa<llvm::AllocaInst>(instruction);
  return index_read_by(&instruction) || is_call_to(&instruction, Builtin::require) ||
         is_call_to(&instruction, Marker::unset) || is_pure_library_function(callee_name(&instruction)) ||
         (llvm::isa<llvm::IntrinsicInst>(instruction) && instruction.willReturn());
}

bool reads_words(const Mark& mark) {
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(mark.size());
  return !mark.has(Mark::kWrite) && mark.alignment() >= 4 && size != nullptr && !size->isZero() &&
         size->getValue().isIntN(32) && size->getZExtValue() % 4 == 0 && !is_private(mark.address());
}

// A non-coherent read's check may not move up past such a write, which would be a fault only if it came first.
bool may_write_global_memory(llvm::Instruction& instruction) {
  const auto mark = Mark::from(&instruction);
  return mark && mark->has(Mark::kWrite) && !is_private(mark->address()) &&
         llvm::getUnderlyingObject(mark->address(), 0)->getType()->getPointerAddressSpace() != kSharedAddressSpace;
}

// The comparison that keeps a loop going, if its header has the only exit and touches no memory.
llvm::ICmpInst* test_of(const llvm::Loop& loop) {
  BasicBlock* header = loop.getHeader();
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(header->getTerminator());
  if (loop.getLoopPreheader() == nullptr || loop.getLoopLatch() == nullptr || loop.getExitingBlock() != header ||
      branch == nullptr || !loop.contains(branch->getSuccessor(0)) ||
      llvm::any_of(*header, [](const auto& each) { return each.mayReadOrWriteMemory() && !index_read_by(&each); })) {
    return nullptr;
  }
  auto* test = llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition());
  return test != nullptr && test->isRelational() && test->getOperand(0)->getType()->isIntegerTy() ? test : nullptr;
}

class LoopBatcher {
 public:
  LoopBatcher(const llvm::Loop& loop, const llvm::DominatorTree& dominators)
      : loop_(loop),
        dominators_(dominators),
        builder_(loop.getLoopPreheader()->getTerminator()),
        recurrences_(builder_, [this](Value* value) { return leaf(value); }) {}

  // Returns false, having added only dead code, if the loop has no read to batch.
  bool build(llvm::ICmpInst& test, bool interleave) {
    builder_.SetCurrentDebugLocation(test.getDebugLoc());
    find_ranges();
    Value* total = !ranges_.empty() ? count_iterations(test) : nullptr;
    if (total == nullptr) return false;
    add_copy(total, interleave && has_long_strides(loop_));
    return true;
  }

 private:
  struct Range {
    Mark mark;
    Value *first, *step;
  };

  std::optional<Recurrence> leaf(Value* value) {
    if (loop_.isLoopInvariant(value)) return Recurrence{value};
    if (index_read_by(value)) return Recurrence{builder_.Insert(llvm::cast<llvm::Instruction>(value)->clone())};
    return recurrences_.of_header_phi(value, loop_);
  }

  // Only a read that every iteration makes has a range.
  void find_ranges() {
    const bool writes =
        llvm::any_of(loop_.blocks(), [](BasicBlock* block) { return llvm::any_of(*block, may_write_global_memory); });
    for (BasicBlock* block : loop_.blocks()) {
      if (!dominators_.dominates(block, loop_.getLoopLatch())) continue;
      for (llvm::Instruction& instruction : *block) {
        const auto mark = Mark::from(&instruction);
        if (!mark || !reads_words(*mark) || (writes && emu::is_non_coherent(form_of(instruction)))) continue;
        if (const std::optional<Recurrence> address = recurrences_.of(mark->address()))
          ranges_.push_back({*mark, address->start, address->step != nullptr ? address->step : builder_.getInt64(0)});
      }
    }
  }

  // Whether no subscript of a range leaves its row, which only the original loop checks.
  Value* stay_in_rows(Value* iterations) {
    Value* stay = builder_.getTrue();
    for (const Range& range : ranges_) {
      for (RowSubscript subscript : row_subscripts_of(range.mark.address())) {
        // A negative number is as far outside the row when it is taken for a narrow unsigned one.
        const bool is_widened = llvm::isa<llvm::SExtInst, llvm::ZExtInst>(subscript.index) &&
                                llvm::isUInt<31>(subscript.extent) &&
                                llvm::cast<llvm::CastInst>(subscript.index)->getSrcTy()->isIntegerTy(32);
        if (is_widened) subscript.index = llvm::cast<llvm::CastInst>(subscript.index)->getOperand(0);
        const std::optional<Recurrence> index = recurrences_.of(subscript.index);
        if (!index) return builder_.getFalse();
        const Recurrence extent{llvm::ConstantInt::get(subscript.index->getType(), subscript.extent)};
        stay = builder_.CreateAnd(recurrences_.holds_throughout(llvm::CmpInst::ICMP_ULT, *index, extent, iterations),
                                  stay);
      }
    }
    return stay;
  }

  // Emits the number of iterations that the loop is sure to make with each range's addresses as predicted, which may be
  // 0 at run time. Null if the loop is not counted, or is known to be short.
  Value* count_iterations(llvm::ICmpInst& test) {
    const std::optional<Recurrence> counter = recurrences_.of(test.getOperand(0));
    const std::optional<Recurrence> bound = recurrences_.of(test.getOperand(1));
    if (!counter || !bound || bound->step != nullptr) return nullptr;
    const auto* step = llvm::dyn_cast_or_null<llvm::ConstantInt>(counter->step);
    if (step == nullptr || step->isZero() || step->getValue().abs().ugt(kLongestCounterStep)) return nullptr;

    // This is only a guess, which holds_throughout() tests.
    const auto widened = [&](Value* value) {
      return builder_.CreateIntCast(value, builder_.getInt64Ty(), test.isSigned());
    };
    const std::int64_t stride = step->getSExtValue();
    const std::int64_t rounding = stride - (test.isStrictPredicate() ? stride / std::abs(stride) : 0);
    Value* distance = builder_.CreateSub(widened(bound->start), widened(counter->start));
    distance = builder_.CreateAdd(distance, builder_.getInt64(rounding));
    Value* count =
        builder_.CreateUDiv(stride < 0 ? builder_.CreateNeg(distance) : distance, builder_.getInt64(std::abs(stride)));
    Value* worthwhile = builder_.CreateICmpULE(builder_.CreateSub(count, builder_.getInt64(kShortestRange)),
                                               builder_.getInt64(kMostIterations - kShortestRange));
    if (worthwhile == builder_.getFalse()) return nullptr;
    Value* sure = builder_.CreateAnd({worthwhile, stay_in_rows(count),
                                      recurrences_.holds_throughout(test.getPredicate(), *counter, *bound, count),
                                      recurrences_.are_exact(count)});
    return builder_.CreateSelect(sure, count, builder_.getInt64(0));
  }

  llvm::PHINode* add_phi(BasicBlock* block, Value* first, BasicBlock* from) {
    llvm::PHINode* phi = Builder(block, block->begin()).CreatePHI(first->getType(), 2);
    phi->addIncoming(first, from);
    return phi;
  }

  // preheader:  go to checks
  // checks:     check a range for each read; go to the copy, or to the original loop if there is nothing to do
  // the copy:   runs for the length of the ranges, with those reads unchecked; then goes to again
  // again:      counts down, and goes to checks
  void add_copy(Value* total, bool yields) {
    BasicBlock* preheader = loop_.getLoopPreheader();
    BasicBlock* header = loop_.getHeader();
    llvm::Function* function = header->getParent();
    BasicBlock* checks = BasicBlock::Create(function->getContext(), "", function, header);
    BasicBlock* again = BasicBlock::Create(function->getContext(), "", function, header);
    preheader->getTerminator()->replaceSuccessorWith(header, checks);
    header->replacePhiUsesWith(preheader, checks);

    llvm::ValueToValueMapTy copies;
    llvm::SmallVector<BasicBlock*> blocks;
    for (const BasicBlock* block : loop_.blocks()) {
      copies[block] = blocks.emplace_back(llvm::CloneBasicBlock(block, copies, "", function));
      blocks.back()->moveBefore(again);
    }
    llvm::remapInstructionsInBlocks(blocks, copies);
    auto* copied_header = llvm::cast<BasicBlock>(copies[header]);
    auto* copied_latch = llvm::cast<BasicBlock>(copies[latch_]);
    for (llvm::PHINode& variable : header->phis()) {
      auto* copy = llvm::cast<llvm::PHINode>(copies[&variable]);
      llvm::PHINode* between = add_phi(checks, variable.getIncomingValueForBlock(checks), preheader);
      between->addIncoming(copy, again);
      variable.setIncomingValueForBlock(checks, between);
      copy->setIncomingValueForBlock(checks, between);
    }

    llvm::PHINode* left = add_phi(checks, total, preheader);
    const llvm::DebugLoc where = builder_.getCurrentDebugLocation();
    builder_.SetInsertPoint(checks);
    Value* longest = builder_.getInt64(yields ? kLongestInterleavedRange : kLongestRange);
    Value* count = builder_.CreateTrunc(builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, left, longest),
                                        builder_.getInt32Ty());
    for (const Range& range : ranges_) {
      llvm::PHINode* first = add_phi(checks, range.first, preheader);
      builder_.SetCurrentDebugLocation(range.mark.call()->getDebugLoc());
      count = emit_call(builder_, Builtin::strided_read,
                        {first, range.step, count, range.mark.size(), builder_.getInt32(range.mark.alignment()),
                         builder_.getInt32(range.mark.has(Mark::kCopy) ? 1 : 0)});
      llvm::cast<llvm::Instruction>(count)->copyMetadata(*range.mark.call());  // it has the same site
      llvm::PHINode* address = add_phi(copied_header, first, checks);
      address->addIncoming(Builder(copied_latch->getTerminator()).CreatePtrAdd(address, range.step), copied_latch);
      first->addIncoming(address, again);
      auto* mark = llvm::cast<llvm::CallInst>(copies[range.mark.call()]);
      Builder at_mark(mark);
      mark->setArgOperand(0, emit_call(at_mark, Builtin::unchecked, address));
    }
    builder_.SetCurrentDebugLocation(where);
    builder_.CreateCondBr(builder_.CreateIsNotNull(count), copied_header, header);

    llvm::PHINode* iteration = add_phi(copied_header, builder_.getInt32(0), checks);
    iteration->addIncoming(Builder(copied_latch->getTerminator()).CreateAdd(iteration, builder_.getInt32(1)),
                           copied_latch);
    auto* branch = llvm::cast<llvm::BranchInst>(copied_header->getTerminator());
    branch->setCondition(Builder(branch).CreateICmpULT(iteration, count));
    branch->setSuccessor(1, again);

    builder_.SetInsertPoint(again);
    left->addIncoming(builder_.CreateSub(left, builder_.CreateZExt(count, builder_.getInt64Ty())), again);
    if (yields) emit_call(builder_, Builtin::yield, {builder_.getFalse(), builder_.getFalse()});
    builder_.CreateBr(checks);
  }

  const llvm::Loop& loop_;
  const llvm::DominatorTree& dominators_;
  BasicBlock* latch_ = loop_.getLoopLatch();
  Builder builder_;
  AffineRecurrences recurrences_;
  std::vector<Range> ranges_;
};

}  // namespace

void batch_strided_reads(llvm::Function& function, bool interleave) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  for (llvm::Loop* loop : llvm::to_vector(loops))
    llvm::simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
  // A copy changes nothing inside any other innermost loop, so the analyses stay good enough.
  unsigned copied = 0;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    llvm::ICmpInst* test = loop->isInnermost() ? test_of(*loop) : nullptr;
    if (test == nullptr) continue;
    unsigned size = 0;
    bool plain = true;
    for (BasicBlock* block : loop->blocks()) {
      size += block->size();
      plain = plain && llvm::all_of(*block, lets_reads_move_up);
    }
    if (plain && copied + size <= kMostInstructionsCopied && LoopBatcher(*loop, dominators).build(*test, interleave))
      copied += size;
  }
}

}  // namespace warpsan::compiler
