// The general way to vectorise an instruction: a loop in which each active lane runs it as it is. This serves the slow
// paths of the runtime, and arithmetic that has no vector form. The loop is a function of its own, which all
// instructions of the same kind share.
#pragma once

#include <map>

#include "emu/compiler/vectorise/warp_frame.h"
#include "emu/compiler/vectorise/wide_values.h"

namespace warpsan::compiler {

class LaneLoops {
 public:
  LaneLoops(Builder& builder, WideValues& values, WarpFrame& frame)
      : builder_(builder), values_(values), frame_(frame) {}

  void run_for_each_lane(llvm::Instruction& instruction, llvm::Value* active);

 private:
  // How a loop gets one operand of its instruction.
  enum class Passing : std::uint8_t { built_in, as_argument, in_rows, as_lane };
  struct Loop {
    const llvm::Instruction* model;
    llvm::SmallVector<Passing> operands;
    llvm::Function* function;
  };

  [[nodiscard]] Passing passing_of(const llvm::Use& operand) const;
  llvm::Function* loop_for(const llvm::Instruction& instruction, const llvm::SmallVector<Passing>& operands);
  llvm::Function* make_loop(const llvm::Instruction& instruction, llvm::ArrayRef<Passing> operands);

  Builder& builder_;
  WideValues& values_;
  WarpFrame& frame_;
  std::vector<Loop> loops_;
};

}  // namespace warpsan::compiler
