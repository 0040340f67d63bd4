// Computes libm's functions of floats through those of doubles.
//
// A warp calls glibc's vector forms of the latter (libmvec), which are good to 4 ulp. That is less than CUDA promises
// for doubles, so those stay scalar. But rounded to a float, the result is the correctly rounded one in all but about
// one case in 10^8. With this pass a single lane gets those bits too, however the kernel's threads are run.
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

namespace warpsan::compiler {

void widen_float_functions(llvm::Function& function);

// The function's name in libm, if the call is to one of those of doubles, and its result is only rounded to a float.
std::optional<llvm::StringRef> vector_math_for(const llvm::CallInst& call);

}  // namespace warpsan::compiler
