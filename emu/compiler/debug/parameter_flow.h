// Whether a local holds nothing but a copy of the kernel's parameters, however often it was copied on the way.
//
// Such a variable has the same value in every thread, so observers need to record it only once for a launch.
#pragma once

#include <llvm/IR/Instructions.h>

namespace warpsan::compiler {

class ParameterFlow {
 public:
  // `parameters` is the kernel's parameter buffer, or null in another function.
  explicit ParameterFlow(const llvm::Value* parameters) : parameters_(parameters) {}

  [[nodiscard]] bool is_kernel() const { return parameters_ != nullptr; }
  [[nodiscard]] bool is_copy_in(const llvm::Value* address, std::uint64_t bytes) const;

 private:
  [[nodiscard]] bool is_copy_in(const llvm::Value* address, std::int64_t offset, std::int64_t bytes,
                                unsigned depth) const;
  [[nodiscard]] bool is_copy(const llvm::Value* value, unsigned depth) const;

  const llvm::Value* parameters_;
};

}  // namespace warpsan::compiler
