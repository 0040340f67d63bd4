// Cuts values into bits, and makes values of other types from those bits.
#pragma once

#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {

// A scalar inside a value of any type.
struct Leaf {
  llvm::Type* type;
  unsigned bit_offset;
};
// In the order of memory. A scalar is its own one leaf.
llvm::SmallVector<Leaf, 4> leaves_of(llvm::Type* type, const llvm::DataLayout& layout);
llvm::SmallVector<llvm::Value*, 4> split_into_leaves(Builder& builder, llvm::Value* value);
llvm::Value* join_leaves(Builder& builder, llvm::Type* type, llvm::ArrayRef<llvm::Value*> leaves);

// Its pieces and results are either all scalars, or all vectors with an element for each lane.
class BitString {
 public:
  explicit BitString(Builder& builder) : builder_(builder) {}

  void add(llvm::Value* piece, unsigned bit_offset);
  // Bits that no piece has are 0.
  [[nodiscard]] llvm::Value* extract(llvm::Type* type, unsigned bit_offset) const;

  // The same for a value of any type, in code for one lane.
  void add_value(llvm::Value* value, unsigned bit_offset);
  [[nodiscard]] llvm::Value* extract_value(llvm::Type* type, unsigned bit_offset) const;

 private:
  struct Piece {
    llvm::Value* bits;
    unsigned offset;
  };

  Builder& builder_;
  llvm::SmallVector<Piece> pieces_;
};

}  // namespace warpsan::compiler
