// The pass translate-ptx: turns inline PTX into plain IR and calls of the builtins in <warpsan/builtins.h>.
//
// Later passes then check an `ld` or an `atom` as they would the C++ that means the same. parser.h splits an asm
// statement into instructions, and each opcode has a handler in one of the tables that emitter.h declares.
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
