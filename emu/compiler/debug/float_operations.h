// The floating-point operations that can make a NaN or an infinity, as the program's author would name them.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>
#include <string>

#include "emu/abi/debug_records.h"

namespace warpsan::compiler {

// A number as the code holds it. `narrow` is set if the value is the bits of a 16-bit float, and says of which.
struct Number {
  llvm::Value* value = nullptr;
  llvm::Value* narrow = nullptr;

  llvm::Value* as_double(llvm::IRBuilderBase& builder) const;
};

struct FloatOperation {
  static constexpr unsigned kMostOperands = 3;

  std::string notation;  // such as "{} / {}" or "exp({})"
  emu::FloatFormat format{};
  Number result;
  llvm::SmallVector<Number, kMostOperands> operands;
};

// CUDA's functions often compute in a wider type and then round. Those two instructions are one operation, which this
// gives for the second alone.
std::optional<FloatOperation> float_operation_of(llvm::Instruction& instruction);

// Whether the instruction's result depends on its operands alone, and is a number or part of one.
bool computes_a_number(const llvm::Instruction& instruction);

}  // namespace warpsan::compiler
