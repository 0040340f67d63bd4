#include "emu/compiler/ir/marks.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "emu/compiler/ir/callees.h"
#include "emu/support/assertion.h"

namespace warpsan::compiler {
namespace {

constexpr llvm::StringLiteral kPollsMetadata = "warpsan.polls";
constexpr llvm::StringLiteral kFormMetadata = "warpsan.form";
constexpr llvm::StringLiteral kBranchMetadata = "warpsan.divergent";
constexpr llvm::StringLiteral kWriteBackMetadata = "warpsan.written_back";
constexpr llvm::StringLiteral kKeepsNeighboursMetadata = "warpsan.keeps_neighbours";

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

void set_keeps_neighbours(llvm::Instruction& clearing) {
  clearing.setMetadata(kKeepsNeighboursMetadata, llvm::MDNode::get(clearing.getContext(), {}));
}

bool keeps_neighbours(const llvm::Instruction& instruction) {
  return instruction.hasMetadata(kKeepsNeighboursMetadata);
}

void set_polls(llvm::CallInst& read) {
  WARPSAN_CHECK(Mark::from(&read) || is_call_to(&read, Builtin::atomic) || is_call_to(&read, Builtin::wide_atomic));
  read.setMetadata(kPollsMetadata, llvm::MDNode::get(read.getContext(), {}));
}

bool polls(const llvm::Instruction& read) { return read.hasMetadata(kPollsMetadata); }

void set_form(llvm::Instruction& access, emu::SiteForm form) {
  llvm::LLVMContext& context = access.getContext();
  auto* number = llvm::ConstantInt::get(llvm::Type::getInt8Ty(context), static_cast<std::uint8_t>(form));
  access.setMetadata(kFormMetadata, form != emu::SiteForm::ordinary
                                        ? llvm::MDNode::get(context, llvm::ConstantAsMetadata::get(number))
                                        : nullptr);
}

emu::SiteForm form_of(const llvm::Instruction& access) {
  const llvm::MDNode* node = access.getMetadata(kFormMetadata);
  if (node == nullptr) return emu::SiteForm::ordinary;
  return static_cast<emu::SiteForm>(llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(0))->getZExtValue());
}

void set_write_back(llvm::Instruction& read, const llvm::Instruction& write) {
  read.setMetadata(kWriteBackMetadata, write.getDebugLoc().get());
}

const llvm::DILocation* write_back_of(const llvm::Instruction& read) {
  return llvm::cast_or_null<llvm::DILocation>(read.getMetadata(kWriteBackMetadata));
}

// A branch that the optimiser has made may have no line, where its condition still has.
void set_divergent_branch(llvm::Instruction& access, const llvm::Instruction& branch) {
  const auto* condition = llvm::dyn_cast<llvm::Instruction>(branch.getOperand(0));
  const bool has_line = branch.getDebugLoc() && branch.getDebugLoc().getLine() != 0;
  access.setMetadata(kBranchMetadata, (has_line || condition == nullptr ? branch : *condition).getDebugLoc().get());
}

const llvm::DILocation* divergent_branch_of(const llvm::Instruction& access) {
  return llvm::cast_or_null<llvm::DILocation>(access.getMetadata(kBranchMetadata));
}

}  // namespace warpsan::compiler
