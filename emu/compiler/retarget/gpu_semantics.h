// The pass gpu-semantics: makes each operation do what it does on a GPU.
//
// C++ leaves an oversized shift, a division by zero and an out-of-range conversion undefined. LLVM would turn them into
// poison and x86 would trap or wrap, where a GPU gives a definite result that programs come to rely on. The pass spells
// that result out. It also turns LLVM's atomic instructions and NVVM's intrinsics into our builtins, so that later
// passes have one form of each operation to look for.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

void adopt_gpu_semantics(llvm::Function& function);

}  // namespace warpsan::compiler
