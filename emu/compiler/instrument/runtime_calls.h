// Calls from device code into the runtime, whose entry points emu/abi/entry_points.def lists.
//
// The fast paths of the checks and of the barriers are written in C++ with the rest of the runtime, and come to the
// compiler as bitcode. The pass link-runtime adds that to the module, and inline-runtime inlines the calls of it.
#pragma once

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/options.h"
#include "emu/compiler/records/tables.h"

namespace warpsan::compiler {

// Links the bitcode into the module, as private functions. It is an internal error if it disagrees with the table.
void link_runtime(llvm::Module& module, const Options& options);

// `calls` are those that RuntimeCalls::finish() returned for one function.
void inline_runtime_calls(std::vector<llvm::CallInst*> calls);

// Emits the runtime calls of one function, whose entry block it begins like this:
//
//   the locals
//   the block's prologue: what is the same for all lanes of a block, worked out with any one of them
//   Marker::begin_lane
//   the lane's prologue
//   the function's own code
//
// A work-item loop runs what comes before the marker once for the whole block.
class RuntimeCalls {
 public:
  RuntimeCalls(llvm::Function& function, Tables& tables);

  // Passes the lane before `arguments`.
  llvm::CallInst* call(Builder& builder, Entry entry, llvm::ArrayRef<llvm::Value*> arguments);
  llvm::CallInst* call_without_lane(Builder& builder, Entry entry, llvm::ArrayRef<llvm::Value*> arguments);
  // Like call(), but in the block's prologue.
  llvm::CallInst* call_for_block(Entry entry, llvm::ArrayRef<llvm::Value*> arguments = {});

  llvm::Constant* site(const llvm::Instruction& at, SiteTraits traits = {}) { return tables_.site(at, traits); }
  Tables& tables() { return tables_; }

  // Each of these builders inserts at the end of its prologue.
  Builder& prologue() { return prologue_; }
  Builder& block_prologue() { return block_prologue_; }
  [[nodiscard]] bool is_in_block_prologue(const llvm::Instruction& instruction) const;

  // Call it last. Returns the calls that can be inlined.
  [[nodiscard]] std::vector<llvm::CallInst*> finish();

 private:
  Tables& tables_;
  Builder block_prologue_, prologue_;
  llvm::Instruction* end_of_prologue_;  // a placeholder, until finish()
  llvm::Value* any_lane_ = nullptr;
  llvm::Instruction* lane_ = nullptr;
  std::vector<llvm::CallInst*> inlinable_;
};

}  // namespace warpsan::compiler
