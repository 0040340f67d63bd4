#include "emu/compiler/instrument/unset_locals.h"

#include <llvm/IR/DebugInfo.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/records/tables.h"

namespace warpsan::compiler {
namespace {

constexpr llvm::StringLiteral kLocalNameMetadata = "warpsan.local";
// A local with more runs of members than this is filled whole.
constexpr std::size_t kMostRuns = 16;

struct Run {
  std::uint64_t offset, bytes;
};

// Adds the bytes that are not padding. Padding that stayed unwritten would slow every copy of its struct.
void add_runs(llvm::Type* type, std::uint64_t offset, const llvm::DataLayout& layout, std::vector<Run>& runs) {
  if (auto* members = llvm::dyn_cast<llvm::StructType>(type)) {
    for (const auto& [index, member] : llvm::enumerate(members->elements()))
      add_runs(member, offset + layout.getStructLayout(members)->getElementOffset(index), layout, runs);
  } else if (type->isArrayTy() && type->getArrayElementType()->isAggregateType()) {
    llvm::Type* element = type->getArrayElementType();
    for (std::uint64_t i = 0; i < type->getArrayNumElements() && runs.size() <= kMostRuns; ++i)
      add_runs(element, offset + i * layout.getTypeAllocSize(element), layout, runs);
  } else {
    if (runs.empty() || runs.back().offset + runs.back().bytes != offset) runs.push_back({offset, 0});
    runs.back().bytes += layout.getTypeAllocSize(type);
  }
}

// The instruction after which the local exists.
llvm::Instruction* start_of(llvm::AllocaInst& local) {
  for (llvm::User* user : local.users()) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(user);
    if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::lifetime_start) return call;
  }
  return local.getParent()->getFirstNonPHIOrDbgOrAlloca()->getPrevNode();
}

// Whether the first thing that happens to the local sets all of it, as for most.
bool is_set_at_once(const llvm::AllocaInst& local, const llvm::Instruction& start, std::uint64_t size) {
  for (const llvm::Instruction* next = start.getNextNode(); next != nullptr; next = next->getNextNode()) {
    if (!llvm::is_contained(next->operand_values(), &local)) continue;
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(next))
      return store->getPointerOperand() == &local && store->getValueOperand()->getType() == local.getAllocatedType();
    const auto* bytes = llvm::dyn_cast<llvm::MemIntrinsic>(next);
    const auto* length = bytes != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(bytes->getLength()) : nullptr;
    return length != nullptr && bytes->getRawDest() == &local && length->getZExtValue() == size;
  }
  return false;
}

llvm::Value* emit_marker(Builder& builder, llvm::StringRef name) {
  llvm::CallInst* marker = emit_pure_call(builder, Marker::unset);
  llvm::LLVMContext& context = builder.getContext();
  marker->setMetadata(kLocalNameMetadata, llvm::MDNode::get(context, llvm::MDString::get(context, name)));
  return marker;
}

void fill_variable(llvm::AllocaInst& local, llvm::StringRef name, const llvm::DebugLoc& where) {
  const llvm::DataLayout& layout = local.getDataLayout();
  const std::uint64_t size = layout.getTypeAllocSize(local.getAllocatedType());
  llvm::Instruction* start = start_of(local);
  const bool may_be_empty_class = size == 1 && local.getAllocatedType()->isStructTy();
  if (size == 0 || may_be_empty_class || is_set_at_once(local, *start, size)) return;

  std::vector<Run> runs;
  add_runs(local.getAllocatedType(), 0, layout, runs);
  if (runs.size() > kMostRuns) runs = {{0, size}};
  Builder builder(start->getNextNode());
  builder.SetCurrentDebugLocation(where);
  llvm::Value* unset = emit_marker(builder, name);
  for (const Run& run : runs) {
    llvm::Value* first = run.offset != 0 ? builder.CreatePtrAdd(&local, builder.getInt64(run.offset)) : &local;
    builder.CreateMemSet(first, unset, run.bytes, llvm::commonAlignment(local.getAlign(), run.offset));
  }
}

void mark_locals_of(llvm::Function& function) {
  for (llvm::AllocaInst* local : instructions_of<llvm::AllocaInst>(function)) {
    if (local->isArrayAllocation()) {
      if (!local->getAllocatedType()->isIntegerTy(8)) continue;
      Builder builder(local->getNextNode());
      builder.SetCurrentDebugLocation(local->getDebugLoc());
      builder.CreateMemSet(local, emit_marker(builder, ""), local->getArraySize(), llvm::Align(1));
    } else if (const auto declarations = llvm::findDVRDeclares(local); !declarations.empty()) {
      const llvm::DbgVariableRecord& declaration = *declarations.front();
      if (!declaration.getVariable()->isParameter())
        fill_variable(*local, declaration.getVariable()->getName(), declaration.getDebugLoc());
    } else if (local->getName() == "retval" && !local->getAllocatedType()->isAggregateType()) {
      // A function that ends without a return gives what is here.
      llvm::DISubprogram* source = function.getSubprogram();
      fill_variable(*local, "", llvm::DILocation::get(function.getContext(), source->getLine(), 0, source));
    }
  }
}

}  // namespace

void mark_unset_locals(llvm::Module& module, const Options& options) {
  Tables tables(module, options);
  for (llvm::Function* function : definitions_of(module)) {
    const llvm::DISubprogram* source = function->getSubprogram();
    if (source != nullptr && !tables.is_library(source->getFile())) mark_locals_of(*function);
  }
}

llvm::StringRef name_of_unset_local(const llvm::CallInst& marker) {
  WARPSAN_CHECK(is_call_to(&marker, Marker::unset));
  return llvm::cast<llvm::MDString>(marker.getMetadata(kLocalNameMetadata)->getOperand(0))->getString();
}

bool marks_unset_local(const llvm::Instruction& instruction) {
  const auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&instruction);
  return is_call_to(fill != nullptr ? fill->getValue() : &instruction, Marker::unset);
}

}  // namespace warpsan::compiler
