// Affine recurrences: values of the form start + step * i, where i counts a loop's iterations or a block's threads.
//
// LLVM's ScalarEvolution finds these too, but it assumes that signed arithmetic does not overflow. A faulty program's
// index may, so here arithmetic wraps, and all that must not wrap is tested at run time.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/LoopInfo.h>

#include <functional>
#include <optional>

#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {

struct Recurrence {
  llvm::Value* start = nullptr;
  llvm::Value* step = nullptr;  // null if the value is fixed; in bytes for a pointer
};

// Each function emits the code that computes its answer, where the builder stands.
class AffineRecurrences {
 public:
  // Gives the recurrence of a value that the caller knows about, such as a loop's counter. Where it gives nothing, the
  // recurrence is derived from the value's operands.
  using Leaves = std::function<std::optional<Recurrence>(llvm::Value*)>;

  AffineRecurrences(Builder& builder, Leaves leaves) : builder_(builder), leaves_(std::move(leaves)) {}

  std::optional<Recurrence> of(llvm::Value* value);
  // For `leaves`. None unless the value is a variable of the loop to which each iteration adds the same amount.
  std::optional<Recurrence> of_header_phi(llvm::Value* value, const llvm::Loop& loop);

  // These take a number of iterations, as an i64 from 1 to 2^31.
  // Whether `left predicate right` holds in each iteration. The predicate must be an ordering.
  llvm::Value* holds_throughout(llvm::CmpInst::Predicate predicate, Recurrence left, Recurrence right,
                                llvm::Value* iterations);
  // Whether every recurrence returned so far is right for that many. One is wrong if it extends a number that wraps.
  llvm::Value* are_exact(llvm::Value* iterations);

 private:
  // The values in the first and last iterations, and whether nothing wraps between them.
  struct Ends {
    llvm::Value *first, *last, *exact;
  };

  std::optional<Recurrence> derive(llvm::Instruction& instruction);
  llvm::Value* step_of(llvm::Instruction& instruction, llvm::ArrayRef<Recurrence> operands);
  llvm::Value* step_of_element(llvm::GetElementPtrInst& element, llvm::ArrayRef<Recurrence> operands);
  llvm::Value* sum(llvm::Value* one, llvm::Value* other);
  Ends ends_of(Recurrence number, bool is_signed, llvm::Value* iterations);

  Builder& builder_;
  Leaves leaves_;
  llvm::DenseMap<llvm::Value*, std::optional<Recurrence>> known_;
  std::vector<std::pair<Recurrence, bool>> extended_;  // operands of sext (true) and zext (false)
};

}  // namespace warpsan::compiler
