// Follows undefined values from the loads, shuffles and unset locals that make them to the places that use them.
//
// As in MemorySanitizer, copying or computing with an undefined value is no fault, but branching on one, or using it as
// an address or in a builtin, is. Each value that might be undefined gets a shadow (value_shadow.h), made of companion
// values that hold an emu::Origin. Values that cannot be, such as indices computed from threadIdx, get none and cost
// nothing.
//
// An instruction either *moves* bytes, as a cast, a phi, an insertion or a shift by whole bytes does, or computes.
// Moved bytes stay as they were. A computed result is undefined as a whole, or for a vector element by element.
#pragma once

#include "emu/compiler/instrument/runtime_calls.h"
#include "emu/compiler/instrument/value_shadow.h"

namespace warpsan::compiler {

class Origins {
 public:
  // `may_produce_undefined` is asked about the instructions that are not pure arithmetic.
  Origins(llvm::Function& function, RuntimeCalls& runtime,
          llvm::function_ref<bool(llvm::Instruction&)> may_produce_undefined);

  // Visit instructions so that each comes after its operands, phis aside.
  // For arithmetic, phis and pure calls, returns true and gives the result its shadow.
  bool propagate(llvm::Instruction& instruction);
  void set(llvm::Value* value, ValueShadow shadow) { shadows_[value] = std::move(shadow); }
  [[nodiscard]] ValueShadow shadow_of(llvm::Value* value) const { return shadows_.lookup(value); }
  // The same, for an instruction that reads the value and does more than copy it. That is the read which a report
  // names, if the value comes straight from a local that was never set.
  ValueShadow read_by(llvm::Instruction& reader, llvm::Value* value);
  void note_load_from_local(const llvm::LoadInst& load);
  // In bytes.
  [[nodiscard]] unsigned size_of(const llvm::Value* value) const;

  // Reports at run time, just before `user`, if any of the value is undefined.
  void use(llvm::Instruction& user, llvm::Value* value);
  void use_origin(llvm::Instruction& user, llvm::Value* origin);

  // Call after the last instruction.
  void complete_phis();

 private:
  using Values = llvm::DenseSet<const llvm::Value*>;
  struct Phi {
    llvm::PHINode *value, *origin;
    unsigned offset, bytes;  // of the word that `origin` is for
  };

  [[nodiscard]] bool is_local_word(llvm::Value* value) const;
  ValueShadow join(llvm::PHINode& phi);
  ValueShadow choose(llvm::SelectInst& select);
  ValueShadow move(llvm::Instruction& instruction);
  ValueShadow move_elements(llvm::Instruction& instruction);
  ValueShadow mask(llvm::Instruction& instruction, const llvm::APInt& kept);
  ValueShadow shift(llvm::Instruction& instruction, unsigned bits);
  ValueShadow compute(llvm::Instruction& instruction);
  llvm::Value* unless_absorbed(llvm::Instruction& instruction, llvm::ArrayRef<llvm::Value*> origins);

  RuntimeCalls& runtime_;
  const llvm::DataLayout& layout_;
  Values maybe_undefined_;
  Values maybe_moved_;   // those of them that may be other than computed and undefined as a whole
  Values maybe_unread_;  // those that may come straight from an unset local
  Values loaded_from_locals_;
  llvm::DenseMap<llvm::Value*, ValueShadow> shadows_;
  std::vector<Phi> phis_;
};

inline bool can_have_origin(const llvm::Type* type) { return type->isSized(); }

// A number or a pointer of one word. Storing an undefined one is a use, where storing anything else may be a copy.
inline bool is_scalar(const llvm::Type* type) {
  return type->isPointerTy() ||
         ((type->isIntegerTy() || type->isFloatingPointTy()) && type->getScalarSizeInBits() <= 8 * kOriginBytes);
}

}  // namespace warpsan::compiler
