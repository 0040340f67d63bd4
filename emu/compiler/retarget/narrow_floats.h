// Conversions to and from binary16 and bfloat16 as instructions, in place of the calls of <warpsan/math_calls.h>.
//
// The code is scalar and has no branch, so that it vectorises, and gives the runtime's results bit for bit. A call
// stays if its format is not a constant or it rounds other than to nearest, and all stay on a processor without F16C.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

// For a function that has its checks. The result of a call is undefined as a whole if any of an operand is, whereas the
// shifts and masks that replace it would count as moving bytes (instrument/origins.h).
void expand_narrow_floats(llvm::Function& function);

}  // namespace warpsan::compiler
