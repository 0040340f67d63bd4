// The pass find-non-coherent-reads: finds the marks of reads that need not see what their own launch has written.
//
// A GPU serves some reads from a cache that writes do not reach. A program asks for that with __ldg, ld.global.nc or a
// texture, all of which come to __warpsan_non_coherent(). nvcc also chooses it for a kernel's __restrict__ parameter,
// if the kernel writes nothing through that.
//
// A parameter is left alone if it escapes, since a write through a copy of it would be legal.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

// For a function that has marks, after inlining. It removes the calls of the builtin.
void find_non_coherent_reads(llvm::Function& function);

}  // namespace warpsan::compiler
