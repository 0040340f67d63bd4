#include "emu/compiler/instrument/collectives.h"

#include <llvm/Demangle/Demangle.h>
#include <warpsan/operations.h>

#include <cstdlib>
#include <memory>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/records/tables.h"

namespace warpsan::compiler {
namespace {

enum class Team : std::uint8_t { none, warp, block };

// For a member of one of the classes whose documents ask for a barrier before their storage is used again.
Team team_of(const llvm::Function& function) {
  if (!function.getName().contains("3cub")) return Team::none;
  const std::string mangled = function.getName().split('.').first.str();  // retargeting has added an ending
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(mangled.c_str()) || !demangler.isFunction() || demangler.isCtorOrDtor())
    return Team::none;
  const std::unique_ptr<char, decltype(&std::free)> context(demangler.getFunctionDeclContextName(nullptr, nullptr),
                                                            std::free);
  const auto [space, name] = llvm::StringRef(context != nullptr ? context.get() : "").split('<').first.rsplit("::");
  if (!space.contains("cub")) return Team::none;
  if (llvm::is_contained({"WarpExchange", "WarpLoad", "WarpReduce", "WarpScan", "WarpStore"}, name)) return Team::warp;
  return llvm::is_contained({"BlockAdjacentDifference", "BlockDiscontinuity", "BlockExchange", "BlockHistogram",
                             "BlockLoad", "BlockRadixSort", "BlockReduce", "BlockScan", "BlockShuffle", "BlockStore"},
                            name)
             ? Team::block
             : Team::none;
}

class CollectiveMarker {
 public:
  CollectiveMarker(llvm::Module& module, const Options& options) : tables_(module, options) {}

  void mark_calls_in(llvm::Function& function) {
    if (function.getSubprogram() == nullptr || tables_.is_library(function.getSubprogram()->getFile())) return;
    for (llvm::CallInst* call : instructions_of<llvm::CallInst>(function)) {
      llvm::Function* callee = call->getCalledFunction();
      const Team team = callee != nullptr ? team_of(*callee) : Team::none;
      if (team != Team::none && has_barrier(*callee)) mark(*call, team);
    }
  }

 private:
  // The user's own functors do not count.
  bool has_barrier(llvm::Function& function) {
    if (const auto [known, is_new] = barriers_.try_emplace(&function, false); !is_new) return known->second;
    if (function.getSubprogram() != nullptr && !tables_.is_library(function.getSubprogram()->getFile())) return false;
    const bool found = llvm::any_of(instructions_of<llvm::CallInst>(function), [&](llvm::CallInst* call) {
      if (is_call_to(call, Builtin::warp)) return constant_argument<WarpOp>(*call, 0) == WarpOp::sync;
      // __syncthreads() is still clang's intrinsic, and __syncwarp() hands its operation to a function that others
      // share.
      const llvm::StringRef name = callee_name(call);
      return name.starts_with("llvm.nvvm.barrier0") || name.contains("__syncwarp") ||
             is_call_to(call, Builtin::barrier) ||
             (call->getCalledFunction() != nullptr && has_barrier(*call->getCalledFunction()));
    });
    return barriers_[&function] = found;
  }

  static void mark(llvm::CallInst& call, Team team) {
    const unsigned self = call.hasStructRetAttr() ? 1 : 0;
    if (call.arg_size() <= self || !call.getArgOperand(self)->getType()->isPointerTy()) return;
    // Each of these classes begins with a reference to its storage.
    Builder builder(&call);
    llvm::Value* storage = builder.CreateLoad(builder.getPtrTy(), call.getArgOperand(self));
    emit_call(builder, Builtin::enter_collective, storage);
    builder.SetInsertPoint(call.getNextNode());
    builder.SetCurrentDebugLocation(call.getDebugLoc());
    emit_call(builder, Builtin::leave_collective, {storage, builder.getInt1(team == Team::block)});
  }

  Tables tables_;
  llvm::DenseMap<const llvm::Function*, bool> barriers_;
};

}  // namespace

void mark_collectives(llvm::Module& module, const Options& options) {
  CollectiveMarker marker(module, options);
  for (llvm::Function* function : definitions_of(module)) marker.mark_calls_in(*function);
}

}  // namespace warpsan::compiler
