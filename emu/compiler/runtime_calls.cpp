#include "emu/compiler/runtime_calls.h"

#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace warpsan::compiler {

void add_inlined_calls(llvm::Module& module, const Options& options) {
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> library = llvm::parseIRFile(options.inlined_calls, error, module.getContext());
  if (library == nullptr) fail(exit_status::kInternal, options.inlined_calls + ": " + error.getMessage().str());
  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(library->named_metadata())) node.eraseFromParent();
  if (llvm::GlobalVariable* used = library->getNamedGlobal("llvm.compiler.used")) used->eraseFromParent();

  std::vector<std::string> names;
  for (llvm::Function* function : definitions_of(*library)) {
    names.push_back(function->getName().str());
    function->setComdat(nullptr);
    function->setLinkage(llvm::GlobalValue::ExternalLinkage);
    if (!function->getName().starts_with("__warpsan_fixed_")) continue;
    for (llvm::LoadInst* load : instructions_of<llvm::LoadInst>(*function)) {
      load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(module.getContext(), {}));
    }
  }
  if (llvm::Linker::linkModules(module, std::move(library)))
    fail(exit_status::kInternal, "cannot link the inlined calls");
  for (const std::string& name : names) module.getFunction(name)->setLinkage(llvm::GlobalValue::InternalLinkage);
}

RuntimeCalls::RuntimeCalls(llvm::Function& function, Tables& tables)
    : module_(*function.getParent()),
      tables_(tables),
      block_prologue_(function.getContext()),
      prologue_(function.getContext()) {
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
  any_lane_ = call_without_lane(prologue_, "__warpsan_lane", {});
  llvm::CallInst* marker = call_external(prologue_, kBeginLane, prologue_.getPtrTy(), any_lane_);
  marker->setCannotDuplicate();
  lane_ = marker;
  block_prologue_.SetInsertPoint(lane_);
}

llvm::CallInst* RuntimeCalls::call_for_block(llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Value*> all = {any_lane_};
  llvm::append_range(all, arguments);
  return call_without_lane(block_prologue_, name, all);
}

bool RuntimeCalls::is_for_block(const llvm::Instruction& instruction) const {
  return instruction.getParent() == lane_->getParent() && instruction.comesBefore(lane_);
}

llvm::CallInst* RuntimeCalls::call(Builder& builder, llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments,
                                   llvm::Type* result) {
  llvm::SmallVector<llvm::Value*, 12> all = {lane_};
  llvm::append_range(all, arguments);
  return call_without_lane(builder, name, all, result);
}

llvm::CallInst* RuntimeCalls::call_without_lane(Builder& builder, llvm::StringRef name,
                                                llvm::ArrayRef<llvm::Value*> arguments, llvm::Type* result) {
  llvm::Function* callee = module_.getFunction(name);
  if (callee == nullptr)
    return call_external(builder, name, result != nullptr ? result : builder.getVoidTy(), arguments);

  if (callee->arg_size() != arguments.size())
    fail(exit_status::kInternal, "wrong number of arguments for " + name.str());
  llvm::SmallVector<llvm::Value*, 12> converted;
  for (const auto& [argument, type] : llvm::zip(arguments, callee->getFunctionType()->params())) {
    converted.push_back(type->isPointerTy() ? builder.CreateAddrSpaceCast(argument, type)
                                            : builder.CreateZExtOrTrunc(argument, type));
  }
  llvm::CallInst* call = builder.CreateCall(callee, converted);
  call->setDoesNotThrow();
  for (unsigned i = 0; i < converted.size(); ++i) {
    if (converted[i]->getType()->isIntegerTy(1) || converted[i]->getType()->isIntegerTy(8))
      call->addParamAttr(i, llvm::Attribute::ZExt);
  }
  if (!callee->isDeclaration()) inlinable_.push_back(call);
  return call;
}

void RuntimeCalls::inline_calls() {
  end_of_prologue_->eraseFromParent();
  // A function that copies structs of many fields may have thousands of these. Inlined, each adds a branch, and
  // allocating registers then takes minutes.
  constexpr std::ptrdiff_t kMostLocalStores = 1000;
  const auto is_local_store = [](llvm::CallInst* call) { return callee_name(call) == "__warpsan_set_local_origin"; };
  if (llvm::count_if(inlinable_, is_local_store) > kMostLocalStores) llvm::erase_if(inlinable_, is_local_store);

  // From the last, so that each split of a block moves few instructions.
  for (llvm::CallInst* call : llvm::reverse(inlinable_)) {
    llvm::InlineFunctionInfo info;
    llvm::InlineFunction(*call, info);
  }
}

}  // namespace warpsan::compiler
