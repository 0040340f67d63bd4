// Which object a pointer was derived from.
//
// An access is judged against that object, not against whatever lies at its address. So an index that is far out of
// bounds is a fault even when it lands in another allocation, which a red zone around each object would miss.
#pragma once

#include "emu/compiler/instrument/runtime_calls.h"
#include "emu/compiler/records/variables.h"

namespace warpsan::compiler {

// What is known at compile time about the memory that a pointer reaches.
struct Target {
  enum class Kind : std::uint8_t {
    unknown,
    shared,     // some shared variable
    local,      // one local of a known size
    literal,    // one literal
    unchecked,  // from __warpsan_unchecked()
  };
  Kind kind = Kind::unknown;
  llvm::Value* base = nullptr;  // the variable, if there is only one
  std::uint64_t size = 0;       // 0 for `extern __shared__`
};

// The pointer before any offset was added to it, or any mark passed it on.
llvm::Value* strip_offsets(llvm::Value* pointer);
// All that the pointer may have been derived from.
llvm::SmallVector<llvm::Value*> roots_of(llvm::Value* pointer);

class Provenance {
 public:
  Provenance(RuntimeCalls& runtime, const Variables& variables) : runtime_(runtime), variables_(variables) {}

  Target target_of(llvm::Value* pointer);
  // A value that holds the emu::Object, wherever `pointer` is available.
  llvm::Value* object_of(llvm::Value* pointer);
  [[nodiscard]] bool has_object(llvm::Value* base) const { return objects_.contains(base); }
  // The emu::Variable of a local or a literal.
  llvm::Constant* variable_of(const Target& target);

  // Replaces the function's uses of shared variables. Call it last. Returns those that it found.
  std::vector<const Variables::Info*> place_shared_variables(llvm::Function& function);

 private:
  llvm::Value* make_object(llvm::Value* base);
  llvm::Value* make_local_object(llvm::AllocaInst& local);

  RuntimeCalls& runtime_;
  const Variables& variables_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> objects_;
  llvm::DenseMap<llvm::Value*, llvm::Constant*> locals_;
};

}  // namespace warpsan::compiler
