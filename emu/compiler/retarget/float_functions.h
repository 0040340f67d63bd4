// Computes libm's functions of floats through those of doubles.
//
// A warp computes them that way as vectors (emu/abi/vector_math.def). With this pass a single lane gets the same bits,
// so a kernel's results do not depend on how its threads are run.
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

#include "emu/abi/warp.h"

namespace warpsan::compiler {

void widen_float_functions(llvm::Function& function);

// If the call is to one of those functions of doubles, and only its result as a float is used.
std::optional<emu::VectorMath> vector_math_for(const llvm::CallInst& call);

}  // namespace warpsan::compiler
