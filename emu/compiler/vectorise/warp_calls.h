// Vectorises what is not arithmetic or control flow: accesses to memory, markers, and calls into the runtime.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/records/tables.h"
#include "emu/compiler/vectorise/lane_loops.h"
#include "emu/compiler/vectorise/read_runs.h"
#include "emu/compiler/vectorise/warp_markers.h"

namespace warpsan::compiler {

class WarpCalls {
 public:
  // It fills in the sizes of the frames in `record`.
  WarpCalls(Builder& builder, WideValues& values, const llvm::LoopInfo& loops, const RunPlans& runs,
            llvm::Value* header, WarpRecord& record);

  // Emits the instruction for the `active` lanes. After a wait, returns the lanes that the group is left with.
  // Otherwise null.
  llvm::Value* emit(llvm::Instruction& instruction, llvm::Value* active);
  // Ends those lanes, and returns the ones that are left.
  llvm::Value* exit(llvm::Value* lanes) { return call(Entry::warp_exit, lanes); }

 private:
  // Lane 0's address, and the emu::AddressPattern.
  struct Place {
    llvm::Value *first, *pattern;
  };

  // Where a read's words are, and its origins: one if the read is uniform, and otherwise a vector.
  struct Words {
    llvm::Value *address, *origins;
  };
  // The variables of a run.
  struct RunState {
    llvm::AllocaInst *sure, *ready;  // iterations: those that may be asked for, and those whose words are there
    llvm::AllocaInst *address, *step;
  };

  llvm::CallInst* call(Entry entry, llvm::ArrayRef<llvm::Value*> arguments);
  llvm::Value* emit_marker_call(llvm::CallInst& marker, WarpMarker which);
  bool try_whole_warp_call(llvm::CallInst& original);
  llvm::Value* emit_wait(llvm::CallInst& wait);
  llvm::Value* emit_failure(llvm::CallInst& failure);

  llvm::Value* lane_pointers();
  void place_in_frame(llvm::AllocaInst& local);
  void access_unchecked(llvm::Instruction& access);
  llvm::Value* row_of_local(llvm::Value* offset);
  void store_local_addresses(llvm::Value* offset);
  void load_local(llvm::CallInst& marker);
  void store_local(llvm::CallInst& marker);

  void resolve(llvm::CallInst& marker);
  llvm::Value* common_object(llvm::Value* object);
  Place place_at(const WideValues::Address& address, bool repeats);
  Place place_of(llvm::Value* pointer, const llvm::Loop* loop);
  llvm::SmallVector<llvm::Value*> place_of_access(llvm::CallInst& marker);
  Words call_read(llvm::CallInst& marker, bool is_run);
  void begin_run(llvm::Instruction& iterations);
  Words continue_run(llvm::CallInst& marker, const RunPlan& plan);
  void read(llvm::CallInst& marker);
  void write(llvm::CallInst& marker);
  void atomic(llvm::CallInst& marker);
  llvm::Value* primitive(llvm::CallInst& marker);

  Builder& builder_;
  WideValues& values_;
  const llvm::LoopInfo& loops_;
  const RunPlans& runs_;
  llvm::DenseMap<const llvm::Instruction*, RunState> run_states_;  // by RunPlan::iterations
  WarpRecord& record_;
  WarpFrame frame_;
  LaneLoops lane_loops_;
  llvm::Value* active_ = nullptr;
  llvm::Value* lane_frames_ = nullptr;
};

}  // namespace warpsan::compiler
