// LLVM's own passes, and the code generator.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>

#include <memory>
#include <string>

namespace warpsan::compiler {

class LlvmPasses {
 public:
  explicit LlvmPasses(std::string processor);
  ~LlvmPasses();
  LlvmPasses(const LlvmPasses&) = delete;
  LlvmPasses& operator=(const LlvmPasses&) = delete;

  // Makes the module, or a device function, one for the processor.
  void retarget(llvm::Module& module) const;
  void retarget(llvm::Function& function) const;

  // Turns locals into values and folds constants. It never moves, merges or invents an access or a branch.
  void simplify(llvm::Function& function);
  void optimise_device(llvm::Function& function);
  // For a warp form, before and after it is vectorised. The first leaves loops in simplified and LCSSA form, and no
  // switch.
  void optimise_lane(llvm::Function& function);
  void optimise_warp(llvm::Function& function);
  void optimise_host(llvm::Module& module, unsigned level);
  // For a host function whose loops have changed since that. The first leaves them in simplified and LCSSA form.
  void hoist_invariants(llvm::Function& function);
  void vectorise(llvm::Function& function);
  void remove_unused(llvm::Module& module);
  void write_object(llvm::Module& module, llvm::raw_pwrite_stream& output);

 private:
  struct State;
  std::string processor_;
  std::unique_ptr<State> state_;
};

}  // namespace warpsan::compiler
