// mbarrier.init is an ordinary store to the checks. This note lets a trace and the debugger tell it from others.
#pragma once

#include <llvm/IR/Instruction.h>
#include <llvm/IR/Metadata.h>

namespace warpsan::compiler {

inline constexpr llvm::StringLiteral kMbarrierInitNote = "warpsan.mbarrier_init";

inline void set_initialises_mbarrier(llvm::Instruction& store) {
  store.setMetadata(kMbarrierInitNote, llvm::MDNode::get(store.getContext(), {}));
}
inline bool initialises_mbarrier(const llvm::Instruction& store) { return store.hasMetadata(kMbarrierInitNote); }

}  // namespace warpsan::compiler
