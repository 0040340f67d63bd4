// A *note* carries a fact about some values from before inlining, where it is plain to see, to -G's hooks.
//
// Until the pass unpin-variables it is a call, which no pass can remove or see through. From then on it is an
// instruction that does nothing, so the analyses and the checks pass over it.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace warpsan::compiler {

struct Note {
  enum class Kind : std::uint8_t {
    assignment,      // `variable` is given the value
    reading,         // the value is read from `variable`. The note itself stands for it from here on
    fp8_conversion,  // the values are a double, its bits as an 8-bit float, and that one's interpretation
  };

  // Returns the note's instruction.
  llvm::Instruction* emit(llvm::IRBuilderBase& builder) const;
  // Empty unless the instruction is a note that has been unpinned.
  static std::optional<Note> from(const llvm::Instruction& instruction);
  // Does nothing unless the call is a note.
  static void unpin(llvm::CallInst& call);

  Kind kind{};
  llvm::SmallVector<llvm::Value*, 3> values;
  llvm::DILocalVariable* variable = nullptr;
};

}  // namespace warpsan::compiler
