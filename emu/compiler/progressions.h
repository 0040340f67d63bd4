// Values that grow by a fixed step from each turn to the next, be it of a loop or of a block's threads.
//
// LLVM's ScalarEvolution does this for programs with no signed overflow. A faulty program's index may overflow, so
// here arithmetic wraps, and all that must not wrap is tested at run time.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <functional>
#include <optional>

#include "emu/compiler/ir.h"

namespace warpsan::compiler {

struct Progression {
  llvm::Value* start = nullptr;
  llvm::Value* step = nullptr;  // null if the value is fixed; in bytes for a pointer
};

// Each function emits the code that computes its answer, where the builder stands.
class Progressions {
 public:
  // Says what it knows of a value, which is otherwise judged by its operands.
  using Leaves = std::function<std::optional<Progression>(llvm::Value*)>;

  Progressions(Builder& builder, Leaves leaves) : builder_(builder), leaves_(std::move(leaves)) {}

  std::optional<Progression> of(llvm::Value* value);

  // These take a number of turns, as an i64 from 1 to 2^31.
  // Whether `left predicate right` holds in each turn. The predicate must be an ordering.
  llvm::Value* holds_throughout(llvm::CmpInst::Predicate predicate, Progression left, Progression right,
                                llvm::Value* turns);
  // Whether all the progressions so far are right for that long.
  llvm::Value* are_exact(llvm::Value* turns);

 private:
  struct Ends {
    llvm::Value *first, *last, *exact;
  };

  std::optional<Progression> derive(llvm::Instruction& instruction);
  llvm::Value* step_of(llvm::Instruction& instruction, llvm::ArrayRef<Progression> operands);
  llvm::Value* step_of_element(llvm::GetElementPtrInst& element, llvm::ArrayRef<Progression> operands);
  llvm::Value* sum(llvm::Value* one, llvm::Value* other);
  Ends ends_of(Progression number, bool is_signed, llvm::Value* turns);

  Builder& builder_;
  Leaves leaves_;
  llvm::DenseMap<llvm::Value*, std::optional<Progression>> known_;
  std::vector<std::pair<Progression, bool>> extended_;  // each with whether it was as a signed number
};

// Whether the value is threadIdx, blockDim, blockIdx or gridDim, and then which of their twelve numbers.
std::optional<unsigned> index_read_by(const llvm::Value* value);

}  // namespace warpsan::compiler
