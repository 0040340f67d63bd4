#include "emu/compiler/elide/write_sets.h"

#include <llvm/IR/PatternMatch.h>

#include "emu/compiler/instrument/provenance.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/marks.h"

namespace warpsan::compiler {
namespace {

// For a bulk or tensor copy.
bool may_copy_to_global_memory(const llvm::CallInst& copy) {
  constexpr auto kToGlobal = BulkDirection::shared_to_global;
  return constant_argument<BulkDirection>(copy, 5).value_or(kToGlobal) == kToGlobal;
}

// Null if the call writes nothing that is checked.
llvm::Value* pointer_written_by(llvm::CallInst& call) {
  if (const auto mark = Mark::from(&call)) return mark->has(Mark::kWrite) ? mark->address() : nullptr;
  const std::optional<Builtin> builtin = builtin_called_by(&call);
  bool writes = llvm::is_contained(
      {Builtin::async_copy, Builtin::free, Builtin::wide_atomic, Builtin::replace_in_tensor_map}, builtin);
  if (builtin == Builtin::atomic) writes = constant_argument<AtomicOp>(call, 3) != AtomicOp::load;
  if (builtin == Builtin::bulk_copy) writes = may_copy_to_global_memory(call);
  return writes ? call.getArgOperand(0) : nullptr;
}

// As PTX's shared addresses are: the block's window plus 32 bits.
bool is_in_shared_window(llvm::Value* root) {
  namespace match = llvm::PatternMatch;
  llvm::Value* window = root;
  match::match(root, match::m_IntToPtr(match::m_Add(match::m_PtrToInt(match::m_Value(window)), match::m_Value())));
  return is_call_to(window, Builtin::shared_window);
}

void add_root(WriteSetRecord& writes, llvm::Value* root, llvm::Function& kernel) {
  if (llvm::isa<llvm::AllocaInst, llvm::ConstantPointerNull, llvm::UndefValue>(root) || is_in_shared_window(root) ||
      is_call_to(root, Builtin::unchecked))
    return;
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(root)) {
    writes.has_variables |= variable->getAddressSpace() != kSharedAddressSpace;
    return;
  }
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(root);
  llvm::APInt offset(64, 0);
  if (load == nullptr || load->getPointerOperand()->stripAndAccumulateConstantOffsets(kernel.getDataLayout(), offset,
                                                                                      true) != kernel.getArg(0)) {
    writes.has_everything = true;
  } else if (!llvm::is_contained(writes.parameter_offsets, offset.getZExtValue())) {
    writes.parameter_offsets.push_back(offset.getZExtValue());
  }
}

}  // namespace

WriteSetRecord find_write_set(llvm::Function& kernel) {
  WriteSetRecord writes{.has_everything = false};
  for (llvm::CallInst* call : instructions_of<llvm::CallInst>(kernel)) {
    writes.has_everything |= calls_device_function(*call) || is_call_to(call, Builtin::device_runtime);
    writes.has_everything |= is_call_to(call, Builtin::tensor_copy) && may_copy_to_global_memory(*call);
    if (llvm::Value* pointer = pointer_written_by(*call)) {
      const llvm::SmallVector<llvm::Value*> roots = roots_of(pointer);
      for (llvm::Value* root : roots) add_root(writes, root, kernel);
      // An offset from nothing but null is an address in itself.
      writes.has_everything |= llvm::all_of(roots, llvm::IsaPred<llvm::ConstantPointerNull>);
    }
  }
  return writes;
}

}  // namespace warpsan::compiler
