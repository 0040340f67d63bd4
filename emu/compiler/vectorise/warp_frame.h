// What the vectorised function knows of its warp: the fields of emu::WarpHeader, and the operands that they lead to.
#pragma once

#include "emu/abi/warp.h"
#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {

class WarpFrame {
 public:
  // Loads the fields where `builder` is, at the start of the function. Its other members emit at its later positions.
  WarpFrame(Builder& builder, llvm::Value* header);

  [[nodiscard]] llvm::Value* header() const { return header_; }
  [[nodiscard]] llvm::Value* first_lane() const { return first_lane_; }
  [[nodiscard]] llvm::Value* interleaved_locals() const { return interleaved_locals_; }
  llvm::Value* thread_index(unsigned which);

  // The addresses of the fields of emu::WarpOperands.
  llvm::Value* row(unsigned index) { return operand(index * sizeof(emu::Row)); }
  llvm::Value* origins() { return operand(offsetof(emu::WarpOperands, origins)); }
  llvm::Value* objects() { return operand(offsetof(emu::WarpOperands, objects)); }
  llvm::Value* addresses() { return operand(offsetof(emu::WarpOperands, addresses)); }

  llvm::Value* run(std::size_t field) { return operand(offsetof(emu::WarpOperands, run) + field); }
  llvm::Value* last_pattern(unsigned index) {
    return operand(offsetof(emu::WarpOperands, last_patterns) + index * sizeof(void*));
  }

  // The address of a row of the warp's emu::MatrixRegisters, in the array at the offset `rows`.
  llvm::Value* matrix_register(std::size_t rows, llvm::Value* index);

  // Of a vector with a `scalar` for each lane.
  llvm::Value* load(llvm::Type* scalar, llvm::Value* address);
  void store(llvm::Value* vector, llvm::Value* address);
  // The same, for a vector that is cut into words, in the rows from `first` on.
  llvm::Value* load_rows(llvm::Type* scalar, llvm::Value* first);
  void store_rows(llvm::Value* vector, llvm::Value* first);

 private:
  llvm::Value* operand(std::size_t offset) { return builder_.CreatePtrAdd(operands_, builder_.getInt64(offset)); }
  llvm::Value* field(llvm::Type* type, std::size_t offset);

  Builder& builder_;
  llvm::Value *header_, *first_lane_, *interleaved_locals_, *operands_;
};

}  // namespace warpsan::compiler
