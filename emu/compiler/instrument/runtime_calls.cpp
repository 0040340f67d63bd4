#include "emu/compiler/instrument/runtime_calls.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <array>
#include <map>

#include "emu/compiler/ir/failure.h"
#include "emu/support/assertion.h"

namespace warpsan::compiler {
namespace {

bool is_inlined(Entry entry) {
  return kind_of(entry) == emu::EntryKind::inlined || kind_of(entry) == emu::EntryKind::invariant;
}

// The bitcode must define exactly the entry points that the table calls inlined, each with the table's type.
void check_against_table(llvm::Module& runtime) {
  for (const Entry entry : all_entries()) {
    const llvm::StringRef symbol = Callee(entry).symbol;
    const bool is_defined = runtime.getFunction(symbol) != nullptr && !declare(runtime, entry).isDeclaration();
    if (is_defined != is_inlined(entry)) {
      fail(exit_status::kInternal, runtime.getModuleIdentifier() + (is_defined ? " defines " : " does not define ") +
                                       symbol.str() + ", contrary to the table of entry points");
    }
  }
}

void mark_invariant_loads(llvm::Module& runtime) {
  for (const Entry entry : all_entries()) {
    if (kind_of(entry) != emu::EntryKind::invariant) continue;
    for (llvm::LoadInst* load : instructions_of<llvm::LoadInst>(declare(runtime, entry))) {
      load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(runtime.getContext(), {}));
    }
  }
}

// Each check adds branches, and several of LLVM's code generation passes take time that grows with the square of those.
// Code that is long enough to pass this limit also overflows the instruction cache, so calls cost it little.
constexpr std::size_t kMostInlinedChecks = 1500;

// Those of locals and of undefined values. The checks of other accesses have a limit of their own, in accesses.cpp.
bool is_check(llvm::CallInst* call) {
  using enum Entry;
  constexpr std::array kChecks = {
      check_bounds,     check_subscript,    use,          read_value,       local_origin, set_local_origin,
      any_local_origin, fill_local_origins, piece_origin, set_piece_origin, copy_origins};
  return llvm::any_of(kChecks, [&](Entry entry) { return is_call_to(call, entry); });
}

// The checks that must stay calls. Those in the deepest loops are the last to.
llvm::DenseSet<llvm::CallInst*> checks_past_the_limit(llvm::ArrayRef<llvm::CallInst*> calls) {
  const auto checks = llvm::to_vector(llvm::make_filter_range(calls, is_check));
  if (checks.size() <= kMostInlinedChecks) return {};
  const llvm::DominatorTree dominators(*checks.front()->getFunction());
  const llvm::LoopInfo loops(dominators);
  std::multimap<unsigned, llvm::CallInst*, std::greater<>> by_depth;
  for (llvm::CallInst* check : checks) by_depth.emplace(loops.getLoopDepth(check->getParent()), check);
  llvm::DenseSet<llvm::CallInst*> kept;
  for (llvm::CallInst* check : llvm::drop_begin(llvm::make_second_range(by_depth), kMostInlinedChecks))
    kept.insert(check);
  return kept;
}

}  // namespace

void link_runtime(llvm::Module& module, const Options& options) {
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> runtime = llvm::parseIRFile(options.runtime_bitcode, error, module.getContext());
  if (runtime == nullptr) fail(exit_status::kInternal, options.runtime_bitcode + ": " + error.getMessage().str());
  check_against_table(*runtime);
  mark_invariant_loads(*runtime);
  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(runtime->named_metadata())) node.eraseFromParent();
  if (llvm::GlobalVariable* used = runtime->getNamedGlobal("llvm.compiler.used")) used->eraseFromParent();

  // The linker would drop an inline function that nothing calls yet, so each is external while it is linked.
  std::vector<std::string> names;
  for (llvm::Function* function : definitions_of(*runtime)) {
    names.push_back(function->getName().str());
    function->setComdat(nullptr);
    function->setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
  if (llvm::Linker::linkModules(module, std::move(runtime)))
    fail(exit_status::kInternal, "cannot link the runtime's bitcode");
  for (const std::string& name : names) module.getFunction(name)->setLinkage(llvm::GlobalValue::InternalLinkage);
}

void inline_runtime_calls(std::vector<llvm::CallInst*> calls) {
  const llvm::DenseSet<llvm::CallInst*> kept = checks_past_the_limit(calls);
  llvm::erase_if(calls, [&](llvm::CallInst* call) { return kept.contains(call); });
  // From the last, so that each split of a block moves few instructions.
  for (llvm::CallInst* call : llvm::reverse(calls)) inline_call(*call);
}

RuntimeCalls::RuntimeCalls(llvm::Function& function, Tables& tables)
    : tables_(tables), block_prologue_(function.getContext()), prologue_(function.getContext()) {
  // Inlining splits blocks, and a local must stay in the first one.
  llvm::BasicBlock& entry = function.getEntryBlock();
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(entry)) {
    auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (local != nullptr && local->isStaticAlloca() && local != &entry.front()) local->moveBefore(&entry.front());
  }
  prologue_.SetInsertPointPastAllocas(&function);
  prologue_.SetCurrentDebugLocation({});
  end_of_prologue_ = prologue_.CreateIntrinsic(llvm::Intrinsic::donothing, {}, {});
  prologue_.SetInsertPoint(end_of_prologue_);
  any_lane_ = call_without_lane(prologue_, Entry::lane, {});
  llvm::CallInst* marker = emit_call(prologue_, Marker::begin_lane, any_lane_);
  marker->setCannotDuplicate();
  lane_ = marker;
  block_prologue_.SetInsertPoint(lane_);
}

llvm::CallInst* RuntimeCalls::call(Builder& builder, Entry entry, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Value*, 12> all = {lane_};
  llvm::append_range(all, arguments);
  return call_without_lane(builder, entry, all);
}

llvm::CallInst* RuntimeCalls::call_without_lane(Builder& builder, Entry entry, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::CallInst* call = emit_call(builder, entry, arguments);
  WARPSAN_CHECK(is_inlined(entry) != call->getCalledFunction()->isDeclaration());
  if (is_inlined(entry)) inlinable_.push_back(call);
  return call;
}

llvm::CallInst* RuntimeCalls::call_for_block(Entry entry, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Value*> all = {any_lane_};
  llvm::append_range(all, arguments);
  return call_without_lane(block_prologue_, entry, all);
}

bool RuntimeCalls::is_in_block_prologue(const llvm::Instruction& instruction) const {
  return instruction.getParent() == lane_->getParent() && instruction.comesBefore(lane_);
}

std::vector<llvm::CallInst*> RuntimeCalls::finish() {
  WARPSAN_CHECK(end_of_prologue_ != nullptr);
  std::exchange(end_of_prologue_, nullptr)->eraseFromParent();
  return std::move(inlinable_);
}

}  // namespace warpsan::compiler
