// The locals that stay in memory: their shadows (emu/abi/origin.h), and how the runtime finds them.
#pragma once

#include "emu/compiler/instrument/provenance.h"

namespace warpsan::compiler {

class Locals {
 public:
  // `instructions` are the function's own. `parameters` is a kernel's parameter buffer, or null.
  Locals(llvm::Function& function, llvm::ArrayRef<llvm::Instruction*> instructions, RuntimeCalls& runtime,
         Provenance& provenance, const llvm::Value* parameters);

  // Whether the compiler can find the shadow of an access through `pointer`. Otherwise there is none, or the runtime
  // finds it once the pointer turns out to be a local's.
  bool has_shadow(llvm::Value* pointer);
  // The place in the shadow. It is harmless if a check has made the pointer so.
  llvm::Value* shadow_of(Builder& builder, llvm::Value* pointer);
  // For a call that may write through its pointers without a store that we can see.
  void take_as_set(llvm::CallInst& call);

  // What the function's frame would hold on a GPU.
  [[nodiscard]] std::uint64_t declared_bytes() const { return declared_bytes_; }

  // Gives each local its shadow, and lets the runtime find those whose pointers the compiler cannot follow. Call it
  // after the checks have been placed. Returns the bytes that all this takes in the frame.
  std::uint64_t finish();

 private:
  void find_always_defined(const llvm::Value* parameters);
  llvm::Value* distance_for(llvm::Value* pointer);
  llvm::SetVector<llvm::Value*> escaping_roots();
  std::uint64_t add_shadow(llvm::AllocaInst& local, bool escapes);
  void add_dynamic_shadow(llvm::AllocaInst& local);
  void pop_at_exits(llvm::Value* outermost);

  llvm::Function& function_;
  llvm::ArrayRef<llvm::Instruction*> instructions_;
  RuntimeCalls& runtime_;
  Provenance& provenance_;
  std::vector<llvm::AllocaInst*> locals_;
  llvm::DenseSet<const llvm::Value*> always_defined_;  // these need no shadow
  std::uint64_t declared_bytes_ = 0;
  llvm::DenseMap<llvm::Value*, llvm::Value*> distances_;
};

}  // namespace warpsan::compiler
