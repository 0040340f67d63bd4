// Turns inline PTX into plain IR and calls of the builtins in <warpsan/builtins.h>.
#pragma once

namespace llvm {
class Module;
}

namespace warpsan::ptx {

// Replaces every inline-asm call in a device module that clang has just produced. What replaces a call keeps its debug
// location. An instruction that is not understood becomes a call of __warpsan_unsupported that names it.
// Uses of threadIdx and its kin become reads of their special registers.
void translate_inline_ptx(llvm::Module& module);

}  // namespace warpsan::ptx
