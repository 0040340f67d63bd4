#include "emu/compiler/schedule/work_item_loop.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "emu/abi/lane.h"
#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/failure.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/support/assertion.h"

namespace warpsan::compiler {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

namespace {

// So that a pointer just past the last local is still a pointer into local memory.
constexpr unsigned kLocalPaddingBytes = 8;

class WorkItemLoop {
 public:
  explicit WorkItemLoop(KernelRecord& kernel)
      : kernel_(kernel),
        function_(*kernel.entry),
        layout_(function_.getDataLayout()),
        builder_(function_.getContext()) {}

  void build() {
    llvm::removeUnreachableBlocks(function_);
    note_values_in_loops();
    add_dispatch();
    move_locals_to_frame();
    hoist_invariants();
    for (llvm::CallInst* call : calls_to(function_, Entry::pass_to)) pass_to(*call);
    for (llvm::CallInst* call : calls_to(function_, Entry::pause)) pause(*call);
    for (llvm::ReturnInst* exit : instructions_of<llvm::ReturnInst>(function_)) {
      if (exit->getParent() != done_) end_lane(*exit);
    }
    keep_live_values();
    kernel_.frame_bytes = llvm::alignTo(frame_bytes_, frame_alignment_);
    for (Instruction* next : next_frames_) next->setOperand(1, builder_.getInt64(kernel_.frame_bytes));
    for (llvm::CallInst* call : runtime_calls_) inline_call(*call);
  }

 private:
  // The calls are inlined at the end, since inlining may split blocks.
  llvm::CallInst* call_runtime(Entry entry, llvm::ArrayRef<Value*> arguments) {
    return runtime_calls_.emplace_back(emit_call(builder_, entry, arguments));
  }

  BasicBlock* new_block() { return BasicBlock::Create(function_.getContext(), "", &function_); }

  // Returns the offset of new room in the frame.
  std::uint64_t reserve(std::uint64_t bytes, llvm::Align alignment) {
    frame_alignment_ = std::max(frame_alignment_, alignment);
    frame_bytes_ = llvm::alignTo(frame_bytes_, alignment) + bytes;
    return frame_bytes_ - bytes;
  }

  Value* in_frame(std::uint64_t offset) { return builder_.CreateConstGEP1_64(builder_.getInt8Ty(), frame_, offset); }

  void note_values_in_loops() {
    const llvm::DominatorTree dominators(function_);
    const llvm::LoopInfo loops(dominators);
    for (const Instruction& instruction : llvm::instructions(function_)) {
      if (loops.getLoopFor(instruction.getParent()) != nullptr) in_loops_.insert(&instruction);
    }
  }

  // Adds the choice and the dispatch between the block's prologue and the lane's code.
  void add_dispatch() {
    const std::vector<llvm::CallInst*> markers = calls_to(function_, Marker::begin_lane);
    WARPSAN_CHECK(markers.size() == 1);
    llvm::CallInst* marker = markers.front();
    head_ = marker->getParent();
    for (const BasicBlock* block : llvm::inverse_depth_first(head_)) before_lanes_.insert(block);
    BasicBlock* start = head_->splitBasicBlock(marker);
    BasicBlock* choice = new_block();
    BasicBlock* chosen = new_block();
    dispatch_ = new_block();
    done_ = new_block();
    head_->getTerminator()->setSuccessor(0, choice);

    builder_.SetInsertPoint(head_->getTerminator());
    block_ = call_runtime(Entry::loop_block, marker->getArgOperand(0));
    last_lane_ = call_runtime(Entry::loop_last_lane, block_);
    Value* first = call_runtime(Entry::loop_begin, {block_, llvm::BlockAddress::get(start)});
    builder_.SetInsertPoint(choice);
    choice_ = builder_.CreatePHI(builder_.getPtrTy(), 2);
    choice_->addIncoming(first, head_);
    builder_.CreateCondBr(builder_.CreateIsNull(choice_), done_, chosen);
    builder_.SetInsertPoint(done_);
    builder_.CreateRetVoid();

    builder_.SetInsertPoint(dispatch_);
    lane_ = builder_.CreatePHI(builder_.getPtrTy(), 2);
    target_ = builder_.CreatePHI(builder_.getPtrTy(), 2);
    frame_ = builder_.CreatePHI(builder_.getPtrTy(), 2);
    resume_ = builder_.CreateIndirectBr(target_);
    resume_->addDestination(start);
    builder_.SetInsertPoint(chosen);
    Value* frame = call_runtime(Entry::loop_frame, choice_);
    go_to_dispatch(choice_, frame, call_runtime(Entry::loop_resume_point, choice_));
    replace(*marker, lane_);
  }

  void move_locals_to_frame() {
    builder_.SetInsertPoint(resume_);
    for (llvm::IntrinsicInst* call : instructions_of<llvm::IntrinsicInst>(function_)) {
      if (call->isLifetimeStartOrEnd()) call->eraseFromParent();
    }
    for (llvm::AllocaInst* local : instructions_of<llvm::AllocaInst>(function_)) {
      WARPSAN_CHECK(local->getAllocationSize(layout_).has_value());
      replace(*local, in_frame(reserve(*local->getAllocationSize(layout_), local->getAlign())));
    }
    // The optimiser may have put arithmetic on a local's address at the very start.
    for (Instruction& known : *dispatch_) {
      for (llvm::User* user : llvm::to_vector(known.users())) {
        auto* instruction = llvm::cast<Instruction>(user);
        if (before_lanes_.contains(instruction->getParent())) instruction->moveBefore(resume_);
      }
    }
    kernel_.local_bytes = frame_bytes_;
    reserve(kLocalPaddingBytes, llvm::Align(1));
  }

  // Moves what is the same for all lanes before the dispatch, and addresses within the lane or its frame into the
  // dispatch. Neither then takes room in frames.
  void hoist_invariants() {
    const auto is_uniform = [&](const Value* value) {
      const auto* instruction = llvm::dyn_cast<Instruction>(value);
      return instruction == nullptr || before_lanes_.contains(instruction->getParent());
    };
    for (BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function_)) {
      if (before_lanes_.contains(block) || block == dispatch_) continue;
      for (Instruction& instruction : llvm::make_early_inc_range(*block)) {
        const bool movable = instruction.hasMetadata(llvm::LLVMContext::MD_invariant_load) ||
                             (!instruction.mayReadFromMemory() && llvm::isSafeToSpeculativelyExecute(&instruction));
        auto* field = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
        auto* base = field != nullptr ? llvm::dyn_cast<Instruction>(field->getPointerOperand()) : nullptr;
        if (movable && llvm::all_of(instruction.operands(), is_uniform)) {
          instruction.moveBefore(head_->getTerminator());
        } else if (base != nullptr && field->hasAllConstantIndices() && base->getParent() == dispatch_) {
          field->moveBefore(resume_);
        }
      }
    }
  }

  void go_to_dispatch(Value* lane, Value* frame, Value* target) {
    frame_->addIncoming(frame, builder_.GetInsertBlock());
    lane_->addIncoming(lane, builder_.GetInsertBlock());
    target_->addIncoming(target, builder_.GetInsertBlock());
    builder_.CreateBr(dispatch_);
  }

  void go_to_choice(Value* lane) {
    choice_->addIncoming(lane, builder_.GetInsertBlock());
    builder_.CreateBr(choice_->getParent());
  }

  // Ends the marker's block, with the builder at its end, and returns the address from which the lane will go on.
  Value* add_resume_point(llvm::CallInst& marker) {
    BasicBlock* before = marker.getParent();
    BasicBlock* after = before->splitBasicBlock(marker.getNextNode());
    BasicBlock* resume = BasicBlock::Create(function_.getContext(), "", &function_, after);
    Builder(resume).CreateBr(after);
    resume_->addDestination(resume);
    left_from_[resume] = before;
    before->getTerminator()->eraseFromParent();
    marker.eraseFromParent();
    builder_.SetInsertPoint(before);
    return llvm::BlockAddress::get(resume);
  }

  void pass_to(llvm::CallInst& marker) {
    Value* next = marker.getArgOperand(1);
    call_runtime(Entry::loop_leave, {lane_, add_resume_point(marker)});
    go_to_choice(next);
  }

  void pause(llvm::CallInst& marker) {
    Value* site = marker.getArgOperand(1);
    if (!llvm::isa<llvm::Constant>(site)) fail(exit_status::kInternal, "the optimiser merged two barriers");
    Value* why = marker.getArgOperand(2);
    Value* resume_point = add_resume_point(marker);
    stop(site, why, resume_point, resume_->getNumDestinations());
  }

  void end_lane(llvm::ReturnInst& exit) {
    builder_.SetInsertPoint(exit.getParent());
    exit.eraseFromParent();
    Value* none = llvm::ConstantPointerNull::get(builder_.getPtrTy());
    stop(none, builder_.getInt8(static_cast<unsigned>(emu::LaneState::exited)), none, 1);
  }

  // Ends a region. `number` tells this stop from the kernel's others: 1 is the end of the lane, and 0 is never used.
  void stop(Value* site, Value* why, Value* resume_point, unsigned number) {
    BasicBlock* same_stop = new_block();
    BasicBlock* next_lane = new_block();
    BasicBlock* scheduler = new_block();
    llvm::MDNode* mostly = llvm::MDBuilder(function_.getContext()).createBranchWeights(100, 1);
    builder_.CreateCondBr(
        builder_.CreateICmpEQ(call_runtime(Entry::loop_region_exit, block_), builder_.getInt32(number)), same_stop,
        scheduler, mostly);
    builder_.SetInsertPoint(same_stop);
    builder_.CreateCondBr(builder_.CreateICmpNE(lane_, last_lane_), next_lane, scheduler, mostly);
    builder_.SetInsertPoint(next_lane);
    Value* next = builder_.CreateConstGEP1_64(builder_.getInt8Ty(), lane_, sizeof(emu::Lane));
    next_frames_.push_back(llvm::cast<Instruction>(in_frame(0)));
    go_to_dispatch(next, next_frames_.back(), call_runtime(Entry::loop_region_start, block_));
    builder_.SetInsertPoint(scheduler);
    go_to_choice(call_runtime(Entry::loop_pause, {lane_, site, why, resume_point, builder_.getInt32(number)}));
  }

  // Saves in the frame each value that is live across a stop. Resume points are now reached from the dispatch, so those
  // are exactly the values that no longer dominate a use.
  void keep_live_values() {
    const llvm::DominatorTree dominators(function_);
    llvm::MapVector<Instruction*, llvm::SmallVector<llvm::Use*>> cut_off;
    for (Instruction& instruction : llvm::instructions(function_)) {
      for (llvm::Use& use : instruction.uses()) {
        if (!dominators.dominates(&instruction, use)) cut_off[&instruction].push_back(&use);
      }
    }
    for (const auto& [value, uses] : cut_off) keep(*value, uses);
  }

  // The resume points at which the value is live.
  std::vector<BasicBlock*> resume_points_of(const Instruction& value, llvm::ArrayRef<llvm::Use*> uses) {
    llvm::SetVector<BasicBlock*> live;
    for (const llvm::Use* use : uses) {
      auto* user = llvm::cast<Instruction>(use->getUser());
      auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
      live.insert(phi != nullptr ? phi->getIncomingBlock(*use) : user->getParent());
    }
    std::vector<BasicBlock*> points;
    for (std::size_t i = 0; i < live.size(); ++i) {
      BasicBlock* block = live[i];
      if (block == value.getParent()) continue;
      if (BasicBlock* before = left_from_.lookup(block)) {
        points.push_back(block);
        live.insert(before);
      } else {
        live.insert(llvm::pred_begin(block), llvm::pred_end(block));
      }
    }
    return points;
  }

  static Value* load_for(const llvm::Use& use, Value* slot, llvm::Align alignment) {
    auto* user = llvm::cast<Instruction>(use.getUser());
    auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
    if (phi != nullptr) {
      // A phi may name one block twice, and must then have one value for it.
      user = phi->getIncomingBlock(use)->getTerminator();
      for (const auto& [value, block] : llvm::zip(phi->incoming_values(), phi->blocks())) {
        auto* load = llvm::dyn_cast<llvm::LoadInst>(value.get());
        if (block == user->getParent() && load != nullptr && load->getPointerOperand() == slot) return load;
      }
    }
    return Builder(user).CreateAlignedLoad(use->getType(), slot, alignment);
  }

  // A value that a loop computes is saved only when the lane stops, so that the loop keeps it in a register. Any other
  // is saved once, and loaded where it is used.
  void keep(Instruction& value, llvm::ArrayRef<llvm::Use*> uses) {
    llvm::Type* type = value.getType();
    const llvm::Align alignment = layout_.getABITypeAlign(type);
    builder_.SetInsertPoint(resume_);
    Value* slot = in_frame(reserve(layout_.getTypeAllocSize(type), alignment));

    if (!in_loops_.contains(&value)) {
      for (llvm::Use* use : uses) use->set(load_for(*use, slot, alignment));
      builder_.SetInsertPoint(*value.getInsertionPointAfterDef());
      builder_.CreateAlignedStore(&value, slot, alignment);
      return;
    }

    const std::vector<BasicBlock*> points = resume_points_of(value, uses);
    llvm::SSAUpdater updater;
    updater.Initialize(type, "");
    updater.AddAvailableValue(value.getParent(), &value);
    for (BasicBlock* point : points) {
      updater.AddAvailableValue(point, Builder(point->getTerminator()).CreateAlignedLoad(type, slot, alignment));
    }
    for (llvm::Use* use : uses) updater.RewriteUse(*use);

    for (BasicBlock* point : points) {
      BasicBlock* before = left_from_[point];
      Value* current = updater.GetValueAtEndOfBlock(before);
      const auto* reloaded = llvm::dyn_cast<llvm::LoadInst>(current);
      if (reloaded == nullptr || reloaded->getPointerOperand() != slot) {
        Builder(before->getTerminator()).CreateAlignedStore(current, slot, alignment);
      }
    }
  }

  KernelRecord& kernel_;
  llvm::Function& function_;
  const llvm::DataLayout& layout_;
  Builder builder_;

  BasicBlock *head_ = nullptr, *dispatch_ = nullptr, *done_ = nullptr;
  llvm::PHINode *choice_ = nullptr, *lane_ = nullptr, *frame_ = nullptr, *target_ = nullptr;
  Value *block_ = nullptr, *last_lane_ = nullptr;
  std::vector<Instruction*> next_frames_;  // they get their offset once the frame's size is known
  llvm::IndirectBrInst* resume_ = nullptr;
  llvm::DenseMap<BasicBlock*, BasicBlock*> left_from_;  // for each resume point, the block in which the lane stopped
  llvm::DenseSet<const Instruction*> in_loops_;
  llvm::DenseSet<const BasicBlock*> before_lanes_;  // the blocks that run once, before the first lane
  std::vector<llvm::CallInst*> runtime_calls_;
  std::uint64_t frame_bytes_ = 0;
  llvm::Align frame_alignment_{16};
};

}  // namespace

void make_work_item_loop(KernelRecord& kernel) { WorkItemLoop(kernel).build(); }

}  // namespace warpsan::compiler
