// Calls from device code into the runtime. Some entry points come as bitcode, and are inlined.
//
// The engine's are in emu/core/instructions/device_calls.h and inline_calls.h. Those about memory belong to the
// observer, which documents them in detectors/access/entry_points.h.
#pragma once

#include "emu/compiler/ir.h"
#include "emu/compiler/options.h"
#include "emu/compiler/tables.h"

namespace warpsan::compiler {

// Takes the running lane, and returns the lane that the rest of the function is about. See lane_loop.h.
constexpr llvm::StringLiteral kBeginLane = "__warpsan_begin_lane";

// Links the bitcode into the module, as private functions.
void add_inlined_calls(llvm::Module& module, const Options& options);

// Emits the runtime calls of one function.
class RuntimeCalls {
 public:
  RuntimeCalls(llvm::Function& function, Tables& tables);

  // The lane is passed first. `result` is used only if the entry point is external; null means void.
  llvm::CallInst* call(Builder& builder, llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments,
                       llvm::Type* result = nullptr);
  llvm::CallInst* call_without_lane(Builder& builder, llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments,
                                    llvm::Type* result = nullptr);

  llvm::Constant* site(const llvm::Instruction& at, SiteTraits traits = {}) { return tables_.site(at, traits); }
  Tables& tables() { return tables_; }

  // Inserts before the function's own first instruction, after all that was inserted there earlier.
  Builder& prologue() { return prologue_; }

  // What is the same for all lanes of a block is worked out before the prologue, with any of them as the lane.
  Builder& block_prologue() { return block_prologue_; }
  llvm::CallInst* call_for_block(llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments = {});
  [[nodiscard]] bool is_for_block(const llvm::Instruction& instruction) const;

  void inline_calls();

 private:
  llvm::Module& module_;
  Tables& tables_;
  Builder block_prologue_, prologue_;
  llvm::Instruction* end_of_prologue_;
  llvm::Value* any_lane_ = nullptr;
  llvm::Instruction* lane_ = nullptr;
  std::vector<llvm::CallInst*> inlinable_;
};

}  // namespace warpsan::compiler
