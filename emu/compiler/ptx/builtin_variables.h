// threadIdx, blockIdx, blockDim and gridDim, which the headers declare as ordinary variables and nothing defines.
#pragma once

namespace llvm {
class Module;
}

namespace warpsan::ptx {

// Turns each use of one into reads of its special register.
void translate_builtin_variables(llvm::Module& module);

}  // namespace warpsan::ptx
