// Marks keep every access of the source visible while locals are turned into values.
//
// A mark is a call that takes an address and returns it, and the access uses the result. The optimiser cannot delete a
// mark or see through it, so a dead load or a constant index past the end of a local is still checked. Marks that are
// provably inside a local are dropped, which frees that local for SROA. The rest become checks.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Instructions.h>

#include <optional>

#include "emu/abi/records.h"

namespace warpsan::compiler {

class Mark {
 public:
  enum Flag : std::uint8_t {
    kWrite = 1,
    kVolatile = 2,
    kCopy = 4,             // moves bytes without looking at them
    kKeepsNeighbours = 8,  // the load that a store to a bit-field begins with
  };

  // `flags` is a set of Flags. The access must then use call() in place of `address`.
  static Mark emit(llvm::IRBuilderBase& builder, llvm::Value* address, llvm::Value* size, unsigned alignment,
                   unsigned flags);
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

// Whether an `and` clears the bits of a bit-field that is being stored to. It does not use the bits that it keeps.
void set_keeps_neighbours(llvm::Instruction& clearing);
bool keeps_neighbours(const llvm::Instruction& instruction);

// Whether a mark or an atomic is a read that decides if its loop repeats. insert-yields says so, for insert-checks.
void set_polls(llvm::CallInst& read);
bool polls(const llvm::Instruction& read);

// The form that the site of a mark or an atomic will have. The load of a kernel's __restrict__ parameter has one too.
void set_form(llvm::Instruction& access, emu::SiteForm form);
emu::SiteForm form_of(const llvm::Instruction& access);

// For Site::written_back and Site::divergent_branch.
void set_write_back(llvm::Instruction& read, const llvm::Instruction& write);
const llvm::DILocation* write_back_of(const llvm::Instruction& read);
void set_divergent_branch(llvm::Instruction& access, const llvm::Instruction& branch);
const llvm::DILocation* divergent_branch_of(const llvm::Instruction& access);

}  // namespace warpsan::compiler
