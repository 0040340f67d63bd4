#include "emu/compiler/ir/marks.h"

#include <llvm/Analysis/ValueTracking.h>

#include "emu/compiler/ir/callees.h"
#include "emu/support/assertion.h"

namespace warpsan::compiler {
namespace {

constexpr llvm::StringLiteral kPollsMetadata = "warpsan.polls";

}  // namespace

Mark Mark::emit(llvm::IRBuilderBase& builder, llvm::Value* address, llvm::Value* size, unsigned alignment,
                unsigned flags) {
  WARPSAN_CHECK(llvm::isPowerOf2_32(alignment));
  return Mark(
      emit_call(builder, Marker::access, {address, size, builder.getInt32(alignment), builder.getInt32(flags)}));
}

std::optional<Mark> Mark::from(llvm::Value* value) {
  if (!is_call_to(value, Marker::access)) return std::nullopt;
  return Mark(llvm::cast<llvm::CallInst>(value));
}

std::optional<Mark> Mark::behind(llvm::Value* pointer) { return from(llvm::getUnderlyingObject(pointer)); }

void set_polls(llvm::CallInst& read) {
  WARPSAN_CHECK(Mark::from(&read) || is_call_to(&read, Builtin::atomic));
  read.setMetadata(kPollsMetadata, llvm::MDNode::get(read.getContext(), {}));
}

bool polls(const llvm::Instruction& read) { return read.hasMetadata(kPollsMetadata); }

}  // namespace warpsan::compiler
