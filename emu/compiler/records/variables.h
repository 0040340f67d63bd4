// The pass describe-variables: gives the runtime a record of each global, constant and shared variable of the device.
//
// The record has the variable's name, size and shape, which checks and reports need.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "emu/compiler/records/binding.h"
#include "emu/compiler/records/tables.h"

namespace warpsan::compiler {

// An attribute of a variable that a module keeps for its deferred kernels. Each batch finds it by its symbol.
constexpr llvm::StringLiteral kUsedByDeferredKernels = "warpsan-used-by-deferred-kernels";

class Variables {
 public:
  struct Info {
    llvm::GlobalVariable* record = nullptr;
    std::uint64_t size = 0;
    bool shared = false;
    bool literal = false;
  };

  // Describes each variable to the runtime, and moves all but the shared ones to ordinary, padded globals. Shared
  // variables stay as placeholders, for each function to replace with addresses in its block.
  Variables(llvm::Module& module, Tables& tables, const HostView& host, llvm::ArrayRef<llvm::Function*> kernels,
            const Options& options);

  // The pass import-variables. Code gets a variable's address from its record, where the runtime puts it, because each
  // device has its own instance (emu/core/memory/instances.h), and a batch has no storage but for literals.
  void import_variables();

  // Null for anything else, and for a variable that another translation unit defines.
  [[nodiscard]] const Info* find(const llvm::Value* value) const;
  [[nodiscard]] llvm::ArrayRef<llvm::Constant*> records() const { return records_; }

 private:
  struct Import {
    llvm::GlobalVariable *variable, *record;
    bool is_placeholder;  // the storage is another module's
  };

  // A variable that another translation unit defines gets a record with nothing but its address.
  void import_declared(llvm::GlobalVariable& variable, Tables& tables);

  std::vector<Import> imports_;
  llvm::DenseMap<const llvm::Value*, Info> known_;
  std::vector<llvm::Constant*> records_;
};

// The record of a local whose size is a constant.
llvm::GlobalVariable* describe_local(llvm::AllocaInst& local, Tables& tables);

}  // namespace warpsan::compiler
