#include "emu/compiler/host/host_accesses.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emu/compiler/host/escapes.h"
#include "emu/compiler/host/library_folding.h"
#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/names.h"
#include "emu/compiler/records/tables.h"

namespace warpsan::compiler {

using emu::SiteKind;
using llvm::Instruction;
using llvm::Value;

namespace {

// Of the runtime API, cuBLAS or cuRAND, or of the driver API, whose names are like cuInit.
bool is_api_call(llvm::StringRef name) {
  if (name.starts_with("cuda") || name.starts_with("cublas") || name.starts_with("curand")) return true;
  return name.consume_front("cu") && !name.empty() && llvm::isUpper(name.front());
}

// The classes of <warpsan/cub/call.h>, which stand in for cub::Device*, are in this namespace.
bool is_cub_call(llvm::StringRef mangled_name) { return mangled_name.contains("15warpsan_checked"); }

bool is_deallocator(llvm::StringRef name) { return name == "free" || name == "realloc" || name.starts_with("_Zd"); }

// A batched copy goes on reading pageable memory after its call; see detectors/memory/pageable_sources.h.
bool has_batched_copies(const llvm::Module& module) {
  return llvm::any_of(module, [](const llvm::Function& each) {
    return each.getName().contains("MemcpyBatchAsync") || each.getName().contains("Memcpy3DBatchAsync");
  });
}

bool is_for_a_debugger(const llvm::Module& module) {
  return llvm::any_of(module.debug_compile_units(), [](const llvm::DICompileUnit* unit) {
    return unit->getEmissionKind() == llvm::DICompileUnit::FullDebug;
  });
}

class HostInstrumenter {
 public:
  HostInstrumenter(llvm::Module& module, const Options& options)
      : module_(module),
        options_(options),
        tables_(module, options),
        has_batches_(has_batched_copies(module)),
        lends_memory_(has_batches_ || may_register_memory(module)) {}

  void instrument_user_code() {
    for (llvm::Function* function : definitions_of(module_)) {
      if (!is_users(*function)) keep_copies(*function);
      if (!is_users(*function) || is_launch_stub(function->getName())) continue;
      outer_site_ = nullptr;
      if (function->getName().contains("omp_outlined")) bracket_openmp_region(*function);
      for (Instruction* instruction : instructions_of(*function)) {
        visit_access(*instruction);
        if (auto* call = llvm::dyn_cast<llvm::CallBase>(instruction)) record_call_site(*call);
      }
    }
  }

  void instrument_library_code() {
    for (llvm::Function* function : definitions_of(module_)) {
      for (Instruction* instruction : instructions_of(*function)) {
        const llvm::DILocation* where = instruction->getDebugLoc().get();
        const bool users =
            where != nullptr ? !tables_.is_library(where->getScope()->getSubprogram()->getFile()) : is_users(*function);
        if (!users) visit_access(*instruction);
      }
    }
  }

  void fold_libraries(LlvmPasses& passes) {
    const auto is_library = [&](const llvm::Function& each) {
      return each.getSubprogram() != nullptr && !is_users(each);
    };
    const auto simplify = [&](llvm::Function& function) {
      drop_needless_announcements(function);
      do {
        passes.simplify(function);
      } while (drop_needless_announcements(function));
    };
    fold_library_code(module_, is_library, simplify);
    passes.remove_unused(module_);
  }

 private:
  // After inlining, most announcements turn out to be of locals. Dropping those lets the locals become values.
  bool drop_needless_announcements(llvm::Function& function) const {
    bool changed = false;
    for (llvm::CallInst* call : calls_to(function, Entry::on_host_access)) {
      if (may_be_cuda_memory(call->getArgOperand(0))) continue;
      call->eraseFromParent();
      changed = true;
    }
    return changed;
  }

  // A library's copy of a range can race even if nothing reads the result. Made volatile, it survives the optimiser.
  static void keep_copies(llvm::Function& function) {
    for (llvm::MemTransferInst* copy : instructions_of<llvm::MemTransferInst>(function)) {
      if (!llvm::isa<llvm::Constant>(copy->getLength()))
        copy->setVolatile(llvm::ConstantInt::getTrue(copy->getContext()));
    }
  }

  bool is_users(const llvm::Function& function) {
    return function.getSubprogram() != nullptr && !tables_.is_library(function.getSubprogram()->getFile());
  }

  // Null if no frame of the instruction is the user's. The runtime then takes the line that called into the library.
  llvm::Constant* site(const Instruction& at) {
    for (const llvm::DILocation* where = at.getDebugLoc().get(); where != nullptr; where = where->getInlinedAt()) {
      if (!tables_.is_library(where->getFile())) return tables_.site(at);
    }
    return llvm::ConstantPointerNull::get(llvm::PointerType::get(module_.getContext(), 0));
  }

  // A local or a global of this file is ordinary memory, unless the file may register it with cudaHostRegister, or
  // make it the source of a batched copy.
  [[nodiscard]] bool may_be_cuda_memory(const Value* pointer) const {
    if (pointer->getType()->getPointerAddressSpace() != 0) return false;
    const Value* base = llvm::getUnderlyingObject(pointer);
    if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(base)) {
      return lends_memory_ && local->getAllocatedType()->isAggregateType();
    }
    if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(base)) {
      // Only another translation unit knows whether a variable that it defines is managed.
      return !global->isConstant() && !global->isThreadLocal() && (lends_memory_ || global->isDeclaration());
    }
    return !llvm::isa<llvm::Constant>(base) && !llvm::isa<llvm::IntrinsicInst>(base);
  }

  static Value* derived_from(Value* pointer) {
    while (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer)) pointer = element->getPointerOperand();
    return pointer;
  }

  void announce_string(llvm::CallBase& call, unsigned index) {
    Value* text = call.getArgOperand(index);
    if (!text->getType()->isPointerTy() || !may_be_cuda_memory(text)) return;
    Builder builder(&call);
    emit_call(builder, Entry::on_host_string, {text, site(call)});
  }

  void announce(Instruction& at, Value* pointer, Value* size, SiteKind kind) {
    if (!may_be_cuda_memory(pointer)) return;
    Builder builder(&at);
    emit_call(builder, Entry::on_host_access,
              {pointer, builder.CreateZExt(size, builder.getInt64Ty()), builder.getInt8(static_cast<unsigned>(kind)),
               site(at), derived_from(pointer)});
  }

  Value* size_of(llvm::Type* type) {
    return llvm::ConstantInt::get(llvm::Type::getInt64Ty(module_.getContext()), stored_size(module_, type));
  }

  // An atomic on any memory may order host threads. It releases before it takes effect, and acquires after.
  void announce_atomic(Instruction& at, Value* pointer, llvm::Type* type, SiteKind kind,
                       llvm::AtomicOrdering ordering) {
    if (pointer->getType()->getPointerAddressSpace() != 0) return;
    announce(at, pointer, size_of(type), kind);
    Builder builder(&at);
    Value* order = builder.getInt8(static_cast<unsigned>(llvm::toCABI(ordering)));
    const bool store = llvm::isa<llvm::StoreInst>(at);
    if (!llvm::isa<llvm::LoadInst>(at)) {
      emit_call(builder, Entry::on_host_publish, {pointer, order, builder.getInt1(store)});
    }
    builder.SetInsertPoint(at.getNextNode());
    if (const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&at)) {
      Value* on_failure = builder.getInt8(static_cast<unsigned>(llvm::toCABI(exchange->getFailureOrdering())));
      order = builder.CreateSelect(builder.CreateExtractValue(&at, 1), order, on_failure);
    }
    if (!store) emit_call(builder, Entry::on_host_observe, {pointer, order});
  }

  template <class Access>
  void visit_scalar(Access& access, llvm::Type* type, SiteKind plain, SiteKind volatile_kind, SiteKind atomic_kind) {
    Value* pointer = access.getPointerOperand();
    if (access.isAtomic()) {
      announce_atomic(access, pointer, type, atomic_kind, access.getOrdering());
    } else if (access.isVolatile() && may_be_cuda_memory(pointer)) {
      announce_atomic(access, pointer, type, volatile_kind, llvm::AtomicOrdering::Monotonic);
    } else {
      announce(access, pointer, size_of(type), plain);
    }
  }

  void visit_access(Instruction& at) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&at)) {
      visit_scalar(*load, load->getType(), SiteKind::read, SiteKind::volatile_read, SiteKind::atomic_read);
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&at)) {
      visit_scalar(*store, store->getValueOperand()->getType(), SiteKind::write, SiteKind::volatile_write,
                   SiteKind::atomic_write);
    } else if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&at)) {
      announce_atomic(at, update->getPointerOperand(), update->getType(), SiteKind::atomic_write,
                      update->getOrdering());
    } else if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&at)) {
      announce_atomic(at, exchange->getPointerOperand(), exchange->getNewValOperand()->getType(),
                      SiteKind::atomic_write, exchange->getMergedOrdering());
    } else if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&at)) {
      Builder builder(&at);
      emit_call(builder, Entry::on_host_fence,
                builder.getInt8(static_cast<unsigned>(llvm::toCABI(fence->getOrdering()))));
    } else if (auto* bytes = llvm::dyn_cast<llvm::MemIntrinsic>(&at)) {
      if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(bytes))
        announce(at, copy->getRawSource(), copy->getLength(), SiteKind::read);
      announce(at, bytes->getRawDest(), bytes->getLength(), SiteKind::write);
    } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(&at);
               call != nullptr && !llvm::isa<llvm::IntrinsicInst>(call)) {
      visit_external_call(*call);
    }
  }

  void visit_external_call(llvm::CallBase& call) {
    const llvm::Function* callee = call.getCalledFunction();
    if (callee == nullptr || !callee->isDeclaration()) return;
    const llvm::StringRef name = callee->getName();
    if (name == "strcpy" && call.arg_size() == 2) announce_string(call, 1);
    Builder builder(&call);
    if ((name == "memcmp" || name == "bcmp") && call.arg_size() == 3) {
      announce(call, call.getArgOperand(0), call.getArgOperand(2), SiteKind::read);
      announce(call, call.getArgOperand(1), call.getArgOperand(2), SiteKind::read);
    } else if (llvm::is_contained({"strlen", "puts", "fputs", "atoi", "atol", "atof", "strdup"}, name) &&
               !call.arg_empty()) {
      announce_string(call, 0);
    } else if ((name == "fread" || name == "fwrite") && call.arg_size() == 4) {
      announce(call, call.getArgOperand(0), builder.CreateMul(call.getArgOperand(1), call.getArgOperand(2)),
               name == "fread" ? SiteKind::write : SiteKind::read);
    } else if (name.starts_with("__kmpc_") || name.starts_with("omp_")) {
      synchronise_openmp(builder);
      if (llvm::isa<llvm::CallInst>(call)) {
        builder.SetInsertPoint(call.getNextNode());
        synchronise_openmp(builder);
      }
    } else if (!is_api_call(name) && !name.starts_with("__cuda") && !name.starts_with("__warpsan") &&
               !name.starts_with("__cxa") && !name.starts_with("_Zd") && !name.contains("printf") &&
               !is_launch_stub(name)) {
      // Code that we cannot see may write through any pointer that it is given.
      for (const llvm::Use& argument : call.args()) {
        if (argument->getType()->isPointerTy() && may_be_cuda_memory(argument) &&
            !llvm::isa<llvm::Constant>(argument)) {
          announce_escape(call, argument.getOperandNo());
        }
      }
    }
  }

  static void synchronise_openmp(Builder& builder) { emit_call(builder, Entry::on_host_openmp); }

  static void bracket_openmp_region(llvm::Function& function) {
    Builder builder(function.getContext());
    builder.SetInsertPointPastAllocas(&function);
    synchronise_openmp(builder);
    for (llvm::ReturnInst* exit : instructions_of<llvm::ReturnInst>(function)) {
      builder.SetInsertPoint(exit);
      synchronise_openmp(builder);
    }
  }

  bool needs_call_site(const llvm::CallBase& call) {
    if (call.isInlineAsm() || call.isMustTailCall() || llvm::isa<llvm::IntrinsicInst>(call)) return false;
    const auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
    if (callee == nullptr) return true;
    const llvm::StringRef name = callee->getName();
    if (is_launch_stub(name) || (has_batches_ && is_deallocator(name))) return true;
    if (name.starts_with("__warpsan_on_watched")) return false;
    if (callee->isDeclaration())
      return name.starts_with("cu") || name.starts_with("nv") || name.starts_with("__cuda") || name.contains("warpsan");
    if (is_users(*callee)) return false;
    // When the standard library is inlined, its accesses carry the user's line themselves.
    return options_.host_optimisation == 0 || has_batches_ || call.getFunction()->hasOptNone() ||
           name.contains("thrust") || name.contains("cub") || name.contains("cuda");
  }

  // Sets __warpsan_current_call_site for the length of the call, and then puts back what the function found there.
  void record_call_site(llvm::CallBase& call) {
    if (!needs_call_site(call)) return;
    Builder builder(module_.getContext());
    llvm::GlobalVariable* current = call_site_variable(module_);
    if (outer_site_ == nullptr) {
      builder.SetInsertPoint(call.getFunction()->getEntryBlock().getFirstInsertionPt());
      builder.SetCurrentDebugLocation({});
      outer_site_ = builder.CreateLoad(builder.getPtrTy(), current);
    }
    SiteTraits traits;
    const bool dropped = call.use_empty() && call.getType()->isIntegerTy(32) &&
                         (is_api_call(plain_name(callee_name(&call))) || is_cub_call(callee_name(&call)));
    if (dropped) traits.flags = emu::Site::kResultDropped;
    builder.SetInsertPoint(&call);
    builder.CreateStore(tables_.site(call, traits), current);

    Instruction* after = call.getNextNode();
    if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&call)) {
      llvm::BasicBlock* next = invoke->getNormalDest();
      if (next->getSinglePredecessor() == nullptr) next = llvm::SplitEdge(invoke->getParent(), next);
      after = &*next->getFirstInsertionPt();
    }
    builder.SetInsertPoint(after);
    builder.CreateStore(outer_site_, current);
  }

  llvm::Module& module_;
  const Options& options_;
  Tables tables_;
  const bool has_batches_, lends_memory_;
  Value* outer_site_ = nullptr;  // what the current function found in __warpsan_current_call_site
};

}  // namespace

bool may_register_memory(const llvm::Module& module) {
  return llvm::any_of(module, [](const llvm::Function& each) {
    return each.getName() == "cudaHostRegister" || each.getName().starts_with("cuMemHostRegister");
  });
}

// Each pass has its own tables, since optimising between them deletes the sites of dead code.

void instrument_host_user_code(llvm::Module& module, const Options& options) {
  HostInstrumenter(module, options).instrument_user_code();
}

void instrument_host_libraries(llvm::Module& module, const Options& options) {
  HostInstrumenter(module, options).instrument_library_code();
}

void fold_host_libraries(llvm::Module& module, const Options& options, LlvmPasses& passes) {
  if (options.host_optimisation == 0 && !is_for_a_debugger(module))
    HostInstrumenter(module, options).fold_libraries(passes);
}

}  // namespace warpsan::compiler
