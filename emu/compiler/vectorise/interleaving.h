// Interleaves a warp's locals (emu/abi/warp.h). An array that all lanes index alike, such as a register tile in a loop
// that was not unrolled, then costs one vector load or store for each word.
//
// A local whose address the compiler cannot follow stays in its lane's frame, where the runtime can find it.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

#include <optional>

#include "emu/compiler/records/tables.h"

namespace warpsan::compiler {

// If the pointer is a constant offset from a local, or from the result of a local's check, how it is aligned, up to a
// word.
std::optional<unsigned> alignment_in_local(llvm::Value* pointer);

class Interleaving {
 public:
  // Chooses the locals, and gives them their own checks. The entry points must not have been inlined yet.
  explicit Interleaving(llvm::Function& function);

  // Once they have been, turns every access to those locals into markers. Returns the bytes that each lane needs.
  std::uint64_t finish();

 private:
  llvm::Function& function_;
  llvm::SetVector<llvm::AllocaInst*> locals_;
  std::uint64_t spare_bytes_ = 0;  // see emu::kSpareInterleavedLocal
};

}  // namespace warpsan::compiler
