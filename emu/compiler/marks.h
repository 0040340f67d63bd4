// Marks keep every access of the source visible while locals are turned into values.
//
// A mark is a call that takes an address and returns it, and the access uses the result. The optimiser cannot delete a
// mark or see through it, so a dead load or a constant index past the end of a local is still checked. Marks that are
// provably inside a local are dropped, which frees that local for SROA. The rest become checks.
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

#include "emu/compiler/options.h"
#include "emu/compiler/passes.h"

namespace warpsan::compiler {

class Mark {
 public:
  enum Flag : std::uint8_t {
    kWrite = 1,
    kVolatile = 2,
    kCopy = 4,
    kKeepsNeighbours = 8,  // the load that a store to a bit-field begins with
  };

  static std::optional<Mark> from(llvm::Value* value);
  // The mark that an access through `pointer` belongs to. SROA adds offsets when it splits a copy.
  static std::optional<Mark> behind(llvm::Value* pointer);

  [[nodiscard]] llvm::CallInst* call() const { return call_; }
  [[nodiscard]] llvm::Value* address() const { return call_->getArgOperand(0); }
  [[nodiscard]] llvm::Value* size() const { return call_->getArgOperand(1); }
  [[nodiscard]] unsigned alignment() const { return constant(2); }
  [[nodiscard]] bool has(Flag flag) const { return (constant(3) & flag) != 0; }

 private:
  explicit Mark(llvm::CallInst* call) : call_(call) {}
  [[nodiscard]] unsigned constant(unsigned index) const {
    return llvm::cast<llvm::ConstantInt>(call_->getArgOperand(index))->getZExtValue();
  }

  llvm::CallInst* call_;
};

// A constant that the compiler made, or that nothing can change.
bool is_literal(const llvm::Value* value);

// Reports need only the names of locals that may stay in memory. The other records would be copied at every level.
void drop_value_records(llvm::Function& function);

// Marks the module's accesses, inlines all that can be inlined, and drops the marks that need no check.
// `kernels` take a parameter buffer, whose reading is not marked.
void mark_and_inline(llvm::Module& module, llvm::ArrayRef<llvm::Function*> kernels, const Options& options,
                     Passes& passes);

}  // namespace warpsan::compiler
