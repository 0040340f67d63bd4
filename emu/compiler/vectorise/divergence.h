// Which values of a lane's code may differ between the active lanes of a warp. LLVM's uniformity analysis decides, as
// it does for a GPU, from what this file tells it about our calls and locals.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Function.h>

namespace warpsan::compiler {

class Divergence {
 public:
  // The function must be in LCSSA form.
  explicit Divergence(llvm::Function& function);

  [[nodiscard]] bool is_varying(const llvm::Value* value) const { return varying_.contains(value); }
  // Whether the lanes' values come from data in memory, and not only from their indices.
  [[nodiscard]] bool depends_on_data(const llvm::Value* value) const { return from_data_.contains(value); }

 private:
  llvm::DenseSet<const llvm::Value*> varying_, from_data_;
};

}  // namespace warpsan::compiler
