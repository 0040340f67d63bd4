// The pass insert-checks: count one device function's marks into checks, and its builtins into runtime calls.
//
// A check is given the object that its pointer was derived from (provenance.h), and returns the address to use and the
// origin of the value there, which is followed to where it is used (origins.h). The most frequent checks get the
// runtime's inlined fast path, and the rest a call.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include "emu/compiler/instrument/locals.h"
#include "emu/compiler/instrument/origins.h"
#include "emu/compiler/instrument/provenance.h"
#include "emu/compiler/instrument/summaries.h"
#include "emu/compiler/ir/marks.h"

namespace warpsan::compiler {

class Instrumenter {
 public:
  struct Result {
    FunctionSummary summary;
    std::vector<llvm::CallInst*> inlinable_calls;  // for inline_runtime_calls()
  };

  enum class Role : std::uint8_t {
    device_function,
    kernel,
    warp_form,  // a kernel that is to be vectorised, and so gets no inlined checks
  };

  // Lists the function's instructions. Any that are added between this and run() are not instrumented.
  Instrumenter(llvm::Function& function, Role role, Tables& tables, const Variables& variables);
  Result run();

 private:
  struct Check {
    Target target;
    llvm::Value* origin = nullptr;  // of a read: not 0 if any of its bytes is undefined
    llvm::Constant* site = nullptr;
  };

  // instrumenter.cpp
  bool may_produce_undefined(llvm::Instruction& instruction);
  void read_parameters_for_block();
  void visit(llvm::Instruction& instruction);
  void visit_call(llvm::CallInst& call);
  void count_recursion(llvm::CallInst& call);
  void pass_origins(llvm::Instruction& at, llvm::ArrayRef<llvm::Value*> values);
  void receive_origins(Builder& builder, llvm::ArrayRef<llvm::Value*> values);
  void visit_unset(llvm::CallInst& marker);
  void replace_later(llvm::Instruction& old, llvm::Value* with) { replacements_.emplace_back(&old, with); }

  // accesses.cpp
  // The value that a marked scalar store writes. Null for any other access.
  static llvm::Value* stored_value(const Mark& mark);
  void choose_inlined_checks();
  void check(const Mark& mark);
  llvm::Value* check_object(Builder& builder, const Mark& mark, Check& check, llvm::Constant* site);
  llvm::Value* check_strided_read(Builder& builder, llvm::CallInst& call);
  llvm::Value* fast_state();
  void add_cells(llvm::SmallVectorImpl<llvm::Value*>& arguments, Builder& builder, llvm::Value* address,
                 llvm::Value* size, unsigned alignment, bool write);
  llvm::Value* cells_of(Builder& builder, llvm::Value* address, llvm::Value* size, unsigned alignment, bool write);
  [[nodiscard]] bool stores_computed_scalar(const Mark& mark) const;
  llvm::Value* origin_to_store(Builder& builder, const Mark& mark);
  void check_subscripts(llvm::CallInst& access, llvm::Value* address, SiteTraits traits, llvm::Value* checked);
  void visit_bytes(llvm::MemIntrinsic& bytes);

  // memory_origins.cpp
  void visit_load(llvm::LoadInst& load);
  void visit_store(llvm::StoreInst& store);
  void visit_fill(llvm::MemSetInst& fill);
  void visit_copy(llvm::MemTransferInst& copy);

  // builtins.cpp
  void lower_builtin(llvm::CallInst& call, Builtin builtin);
  llvm::Value* lower_atomic(Builder& builder, llvm::CallInst& call);
  llvm::Value* lower_wide_atomic(Builder& builder, llvm::CallInst& call);
  llvm::Value* refuse_variable_atomic(Builder& builder, llvm::CallInst& call);
  llvm::Value* lower_warp(Builder& builder, llvm::CallInst& call);

  // In asynchronous_builtins.cpp.
  llvm::Value* lower_asynchronous(Builder& builder, llvm::CallInst& call, Builtin builtin);
  llvm::Value* lower_matrix_register(Builder& builder, llvm::CallInst& call, Builtin builtin);

  llvm::Function& function_;
  const bool is_kernel_, is_warp_form_;
  std::vector<llvm::Instruction*> instructions_;  // the function's own, each after its operands
  RuntimeCalls runtime_;
  Provenance provenance_;
  Locals locals_;
  Origins origins_;
  FunctionSummary summary_;
  llvm::Value* fast_state_ = nullptr;
  std::pair<const llvm::Value*, const llvm::BasicBlock*> last_subscripted_{};
  llvm::DenseSet<const llvm::Instruction*> inlined_checks_;
  llvm::DenseMap<const llvm::Value*, Check> checks_;
  // Marks and builtins stay until the end, because later instructions are understood through them.
  std::vector<std::pair<llvm::Instruction*, llvm::Value*>> replacements_;
};

}  // namespace warpsan::compiler
