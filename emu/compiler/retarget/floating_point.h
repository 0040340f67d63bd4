// Floating-point arithmetic as nvcc's flags ask for it, and the same with and without -G.
//
// The pass apply-math-flags gives effect to -ftz and -use_fast_math. It runs before inline PTX is translated, because
// the flags do not apply to that. The pass fuse-products then decides, once, which products are fused with a sum, so
// that the choice does not depend on what the optimiser has moved or merged.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

// The flags arrive as attributes of the function (emu/abi/compile_flags.h). A flush stays a marker for now, so that it
// does not stand between a product and its sum.
void apply_math_flags(llvm::Function& function);

// For a function whose calls have been inlined. It also spells out the flushes, and leaves no fast-math flag behind.
void fuse_products(llvm::Function& function);

}  // namespace warpsan::compiler
