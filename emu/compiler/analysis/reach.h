// What a kernel can reach through direct calls, before anything is inlined.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <deque>
#include <vector>

namespace warpsan::compiler {

// What one function's own body names.
struct FunctionUses {
  std::vector<llvm::Function*> callees;  // those that are defined, once for each call
  llvm::SetVector<llvm::GlobalVariable*> variables;
  // False if its meaning depends on where the linker puts things: it calls through a pointer, keeps a function's
  // address, uses another file's symbol, or reads a constant that holds a variable's address.
  bool stands_alone = true;
  std::uint64_t size = 0;  // in instructions, of those that are likely to outlive inlining
};

class Reach {
 public:
  // Reads the function's body on first use, from bitcode too if the module is being loaded lazily.
  const FunctionUses& uses_of(llvm::Function& function);
  // The kernel and all that it may call, nearest first.
  llvm::SetVector<llvm::Function*> functions_of(llvm::Function& kernel);
  // An estimate of the function's size once its callees are inlined.
  std::uint64_t inlined_size(llvm::Function& function);

 private:
  std::deque<FunctionUses> storage_;
  llvm::DenseMap<const llvm::Function*, const FunctionUses*> uses_;
  llvm::DenseMap<const llvm::Function*, std::uint64_t> inlined_sizes_;
};

}  // namespace warpsan::compiler
