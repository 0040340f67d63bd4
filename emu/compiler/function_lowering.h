// Turns one device function's marks into checks, and its builtins into runtime calls.
#pragma once

#include <llvm/ADT/SetVector.h>

#include "emu/compiler/marks.h"
#include "emu/compiler/origins.h"
#include "emu/compiler/provenance.h"

namespace warpsan::compiler {

// What a kernel needs to know about a function that it may reach.
struct FunctionSummary {
  std::uint32_t traits = 0;
  std::uint64_t local_bytes = 0;
  bool calls_through_pointer = false;
  bool grows_stack = false;
  llvm::SetVector<llvm::Function*> callees;
  std::vector<const Variables::Info*> shared_variables;

  [[nodiscard]] bool fits_a_frame() const { return callees.empty() && !calls_through_pointer && !grows_stack; }
};

class FunctionLowering {
 public:
  FunctionLowering(llvm::Function& function, bool is_kernel, Tables& tables, const Variables& variables,
                   const Options& options);
  FunctionSummary run();

 private:
  struct Check {
    Target target;
    llvm::Value* origin = nullptr;  // of a read: not 0 if any of its bytes is undefined
  };

  // function_lowering.cpp
  bool is_source(llvm::Instruction& instruction);
  void read_parameters_for_block();
  void visit(llvm::Instruction& instruction);
  void visit_call(llvm::CallInst& call);
  void pass_origin(Builder& builder, unsigned slot, llvm::Value* value);
  llvm::Value* receive_origin(Builder& builder, unsigned slot);
  void retire(llvm::Instruction& old, llvm::Value* with) { replacements_.emplace_back(&old, with); }

  // accesses.cpp
  void choose_inlined_checks();
  void check(const Mark& mark);
  llvm::Value* check_object(Builder& builder, const Mark& mark, Check& check, llvm::Constant* site);
  llvm::Value* check_run(Builder& builder, llvm::CallInst& call);
  llvm::Value* watch();
  void add_cells(llvm::SmallVectorImpl<llvm::Value*>& arguments, Builder& builder, llvm::Value* address,
                 llvm::Value* size, unsigned alignment, bool write);
  llvm::Value* cells_of(Builder& builder, llvm::Value* address, llvm::Value* size, unsigned alignment, bool write);
  bool is_local(llvm::Value* pointer);
  llvm::Value* origin_in_memory(Builder& builder, llvm::Value* pointer, llvm::Value* size);
  void visit_load(llvm::LoadInst& load);
  void visit_store(llvm::StoreInst& store);
  void visit_bytes(llvm::MemIntrinsic& bytes);

  // builtins.cpp
  void lower_builtin(llvm::CallInst& call, llvm::StringRef name);
  llvm::Value* lower_atomic(Builder& builder, llvm::CallInst& call);
  llvm::Value* lower_warp(Builder& builder, llvm::CallInst& call);

  llvm::Function& function_;
  const bool is_kernel_;
  const llvm::SmallPtrSet<const llvm::Value*, 8> polling_;
  std::vector<llvm::Instruction*> instructions_;  // the function's own, each after its operands
  RuntimeCalls runtime_;
  Provenance provenance_;
  Origins origins_;
  FunctionSummary summary_;
  llvm::Value* watch_ = nullptr;
  llvm::DenseSet<const llvm::Instruction*> inlined_checks_;
  llvm::DenseMap<const llvm::Value*, Check> checks_;
  // Marks and builtins stay until the end, because later instructions are understood through them.
  std::vector<std::pair<llvm::Instruction*, llvm::Value*>> replacements_;
};

}  // namespace warpsan::compiler
