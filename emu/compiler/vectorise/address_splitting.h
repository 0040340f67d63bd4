// Lets the pattern of an access such as a[row * n + k] be worked out once for its whole loop.
//
// The index is a varying part that the loop leaves alone, plus a uniform part. So the lanes keep their distances from
// each other, unless the 32-bit sum wraps for some and not for others. The program may not be assumed to avoid that,
// since an index that overflows is one of the faults to be found. It is ruled out at run time, by a test of lane 0's
// index.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include <optional>

#include "emu/compiler/vectorise/wide_values.h"

namespace warpsan::compiler {

struct SplitAddress {
  llvm::Value* base;      // uniform
  llvm::Value* offsets;   // varying, and the same in every iteration
  llvm::Value* is_exact;  // if not, their sum may differ from the address
};

// None if the pointer is not of that form in `loop`, or needs no splitting.
std::optional<SplitAddress> split_address(llvm::Value* pointer, const llvm::Loop& loop, Builder& builder,
                                          WideValues& values);

}  // namespace warpsan::compiler
