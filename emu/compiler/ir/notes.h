// A *note* carries a fact about some values from before inlining, where it is plain to see, to -G's hooks.
//
// Until the pass unpin-variables it is a call, which no pass can remove or see through. From then on it is an
// instruction that does nothing. An analysis would still stop at it, or count it as a use, so it runs under
// HiddenNotes.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ValueHandle.h>

#include <optional>
#include <vector>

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
  // Pinned or not. Its first operand is the value.
  static bool is_reading(const llvm::Instruction& instruction);
  // Does nothing unless the call is a note.
  static void unpin(llvm::CallInst& call);

  Kind kind{};
  llvm::SmallVector<llvm::Value*, 3> values;
  llvm::DILocalVariable* variable = nullptr;
};

// While this lives, the function's values flow as they do without -G: what used a reading uses the value that was read,
// and no note about a variable uses a value. The function may be changed meanwhile.
class HiddenNotes {
 public:
  // The uses of readings for which `stays` holds are left as they are.
  explicit HiddenNotes(llvm::Function& function, llvm::function_ref<bool(const llvm::Use&)> stays = nullptr);
  HiddenNotes(const HiddenNotes&) = delete;
  HiddenNotes& operator=(const HiddenNotes&) = delete;
  ~HiddenNotes();

 private:
  struct BypassedUse {
    llvm::WeakVH user, reading;
    unsigned operand;
  };
  struct DetachedNote {
    llvm::WeakVH note;
    llvm::WeakTrackingVH value;
  };

  llvm::Function& function_;
  std::vector<BypassedUse> bypassed_;
  std::vector<DetachedNote> detached_;
};

}  // namespace warpsan::compiler
