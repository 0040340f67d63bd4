// Calls glibc's vector forms of libm's functions; retarget/float_functions.h says which, and when. Linking with -lm
// brings in their library if it is needed.
#pragma once

#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {

// The arguments and the result have a double for each lane.
llvm::Value* call_libmvec(Builder& builder, llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments);

}  // namespace warpsan::compiler
