#include "emu/compiler/vectorise/vectorise.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/vectorise/address_patterns.h"
#include "emu/compiler/vectorise/control_flow.h"
#include "emu/compiler/vectorise/interleaving.h"
#include "emu/compiler/vectorise/warp_calls.h"
#include "emu/compiler/vectorise/whole_accesses.h"

namespace warpsan::compiler {
namespace {

// Each lane needs a stack of its own for the first two. The last is for a library's contract, whose kernels have few
// threads, each with a long share of the work.
bool needs_threads(const llvm::Instruction& instruction) {
  const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return (local != nullptr && !local->isStaticAlloca()) || (call != nullptr && calls_device_function(*call)) ||
         is_call_to(&instruction, Builtin::tag);
}

// Whether the vectoriser can take the function's loops: each must have one way in, and one back edge.
bool has_simple_loops(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
  return !llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops) &&
         llvm::all_of(loops.getLoopsInPreorder(), [](const llvm::Loop* loop) { return loop->isLoopSimplifyForm(); });
}

// The lanes that come back from a wait may be fewer than those that went in, so a new mask starts there.
void end_blocks_at_waits(llvm::Function& function) {
  const std::vector<llvm::CallInst*> calls = instructions_of<llvm::CallInst>(function);
  for (llvm::CallInst* call : llvm::reverse(calls)) {
    if (is_wait(*call)) call->getParent()->splitBasicBlock(call->getNextNode());
  }
}

llvm::Function* declare_warp_form(llvm::Function& lane, const Options& options) {
  Builder builder(lane.getContext());
  auto* type = llvm::FunctionType::get(builder.getVoidTy(),
                                       {builder.getPtrTy(), builder.getPtrTy(), builder.getInt32Ty()}, false);
  auto* wide = llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, "", lane.getParent());
  wide->takeName(&lane);
  wide->setDoesNotThrow();
  wide->addFnAttr("target-cpu", options.warp_processor);
  wide->addFnAttr("prefer-vector-width", "512");
  return wide;
}

// As if every value had a place of its own, twice over.
std::uint64_t stack_bound_of(const llvm::Function& wide) {
  std::uint64_t bytes = 0;
  for (const llvm::Instruction& instruction : llvm::instructions(wide)) {
    const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    llvm::Type* type = local != nullptr ? local->getAllocatedType() : instruction.getType();
    if (type->isSized()) bytes += 2 * std::max<std::uint64_t>(stored_size(*wide.getParent(), type), sizeof(emu::Row));
  }
  return bytes;
}

}  // namespace

void copy_for_warps(KernelRecord& kernel) {
  if (kernel.entry->hasFnAttribute(kThreadsOnlyAttribute) ||
      llvm::any_of(llvm::instructions(*kernel.entry), needs_threads))
    return;
  llvm::ValueToValueMapTy copies;
  kernel.warps.entry = llvm::CloneFunction(kernel.entry, copies);
  kernel.warps.entry->setName(kernel.entry->getName() + ".warps");
  kernel.warps.entry->setLinkage(llvm::GlobalValue::InternalLinkage);
  kernel.warps.entry->setComdat(nullptr);
}

void prepare_warp_form(WarpRecord& warps) {
  llvm::Function& function = *warps.entry;
  llvm::stripDebugInfo(function);
  expand_short_copies(function);
  join_checks_with_accesses(function);
  Interleaving interleaving(function);
  mark_or_inline_entry_points(function);
  warps.interleaved_bytes = interleaving.finish();
}

void vectorise(WarpRecord& warps, const Options& options, LlvmPasses& passes) {
  llvm::Function& lane = *std::exchange(warps.entry, nullptr);
  passes.optimise_lane(lane);
  end_blocks_at_waits(lane);
  llvm::Function* wide = declare_warp_form(lane, options);
  try {
    if (!has_simple_loops(lane)) throw CannotVectorise{};
    emit_warp_form(lane, plan_runs(lane), *wide, warps);
    for (llvm::CallInst* pause : calls_to(*wide, Entry::warp_pause)) inline_call(*pause);
    passes.optimise_warp(*wide);
    lower_patterns(*wide);
    warps.stack_bytes = stack_bound_of(*wide);
    warps.entry = wide;
  } catch (const CannotVectorise&) {
    wide->eraseFromParent();
  }
  lane.eraseFromParent();
}

}  // namespace warpsan::compiler
