// The pass batch-strided-reads: checks a loop's reads a strided range at a time.
//
// Take a counted loop that synchronises with nothing, and a read in it whose address is an affine recurrence. All the
// addresses that it will read are known before the loop starts, and checking them early changes no verdict. So the loop
// gets a copy without those checks, and ahead of the copy one call for each read's range:
//
//   while (count = __warpsan_strided_read(first, step, iterations left, ...)) the copy, for `count` iterations;
//   the loop as it was, for the iterations that are left;
//
// The call returns 0 if any read of the range has a fault, or needs the general check. The original loop then runs, and
// makes the reports. The detector remembers ranges, so lanes that all read the same one pay for it only once.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

// For a function that has marks and no checks yet. With `interleave`, a loop with long strides yields between short
// ranges; see analysis/long_strides.h.
void batch_strided_reads(llvm::Function& function, bool interleave);

}  // namespace warpsan::compiler
