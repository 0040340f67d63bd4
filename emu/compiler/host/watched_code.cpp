#include "emu/compiler/host/watched_code.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/names.h"
#include "emu/compiler/records/tables.h"

namespace warpsan::compiler {
namespace {

// Whether a function that is only declared leaves the program's state alone. Mathematics may set errno.
bool is_harmless(const llvm::Function& function) {
  const auto is_real = [](const llvm::Type* type) { return type->isFloatingPointTy(); };
  const llvm::StringRef name = function.getName();
  const bool is_mathematics = function.doesNotThrow() && !name.starts_with("_Z") && !function.arg_empty() &&
                              is_real(function.getArg(0)->getType()) && is_real(function.getReturnType()) &&
                              llvm::none_of(function.args(), [](auto& each) { return each.getType()->isPointerTy(); });
  return function.onlyReadsMemory() || is_mathematics ||
         llvm::is_contained({"memcmp", "bcmp", "strcmp", "strlen"}, name);
}

class CodeWatcher {
 public:
  CodeWatcher(llvm::Module& module, const Options& options) : module_(module), tables_(module, options) {}

  void run(llvm::Function& marker) {
    for (llvm::User* user : llvm::make_early_inc_range(marker.users())) {
      auto* call = llvm::cast<llvm::CallInst>(user);
      llvm::Function* root = call->getFunction();
      if (watched_.try_emplace(root, root).second) pending_.push_back(root);
      call->eraseFromParent();
    }
    while (!pending_.empty()) instrument(*pending_.pop_back_val());
  }

 private:
  llvm::Function* watched_copy_of(llvm::Function& function) {
    if (llvm::Function* known = watched_.lookup(&function)) return known;
    llvm::ValueToValueMapTy values;
    llvm::Function* copy = llvm::CloneFunction(&function, values);
    copy->setName(function.getName() + ".watched");
    copy->setLinkage(llvm::GlobalValue::InternalLinkage);
    copy->setComdat(nullptr);
    pending_.push_back(copy);
    return watched_[&function] = copy;
  }

  void instrument(llvm::Function& function) {
    is_users_ = function.getSubprogram() != nullptr && !tables_.is_library(function.getSubprogram()->getFile());
    for (llvm::Instruction* at : instructions_of(function)) {
      if (at->isAtomic()) {
        if (at->mayWriteToMemory() && !llvm::isa<llvm::LoadInst>(at)) announce_unseen(*at);
      } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(at)) {
        announce(*at, load->getPointerOperand(), size_of(load->getType()), emu::SiteKind::read);
      } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(at)) {
        announce(*at, store->getPointerOperand(), size_of(store->getValueOperand()->getType()), emu::SiteKind::write);
      } else if (at->isIntDivRem()) {
        announce_division_by_zero(*at);
      } else if (auto* bytes = llvm::dyn_cast<llvm::MemIntrinsic>(at)) {
        if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(bytes))
          announce(*at, copy->getRawSource(), copy->getLength(), emu::SiteKind::read);
        announce(*at, bytes->getRawDest(), bytes->getLength(), emu::SiteKind::write);
      } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(at);
                 call != nullptr && !llvm::isa<llvm::IntrinsicInst>(at)) {
        follow(*call);
      }
    }
  }

  void follow(llvm::CallBase& call) {
    auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
    // A kernel is known by its stub's address.
    if (callee != nullptr && !callee->isDeclaration() && !callee->isInterposable() &&
        !is_launch_stub(callee->getName())) {
      call.setCalledOperand(watched_copy_of(*callee));
    } else if (callee == nullptr || !is_harmless(*callee)) {
      announce_unseen(call);
    }
  }

  llvm::Value* size_of(llvm::Type* type) {
    return llvm::ConstantInt::get(llvm::Type::getInt64Ty(module_.getContext()), stored_size(module_, type));
  }

  void announce(llvm::Instruction& at, llvm::Value* pointer, llvm::Value* size, emu::SiteKind kind) {
    const llvm::Value* base = llvm::getUnderlyingObject(pointer);
    const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(base);
    if (llvm::isa<llvm::AllocaInst>(base) || (global != nullptr && global->isConstant()) ||
        pointer->getType()->getPointerAddressSpace() != 0)
      return;
    Builder builder(&at);
    // Each thread has its own instance of a thread's variable, so it is like a library's state: positions may share it.
    const bool is_shared =
        is_users_ && !llvm::isa<llvm::IntrinsicInst>(base) && (global == nullptr || !global->isThreadLocal());
    llvm::Constant* site = is_shared ? tables_.site(at) : llvm::ConstantPointerNull::get(builder.getPtrTy());
    emit_call(
        builder, Entry::on_watched_access,
        {pointer, builder.CreateZExt(size, builder.getInt64Ty()), builder.getInt8(static_cast<unsigned>(kind)), site});
  }

  // A probe may give an operator operands that the program's own order never would.
  static void announce_division_by_zero(llvm::Instruction& division) {
    llvm::Value* divisor = division.getOperand(1);
    if (llvm::isa<llvm::Constant>(divisor) || !divisor->getType()->isIntegerTy()) return;
    llvm::Instruction* if_zero =
        llvm::SplitBlockAndInsertIfThen(Builder(&division).CreateIsNull(divisor), &division, false);
    announce_unseen(*if_zero);
  }

  static void announce_unseen(llvm::Instruction& at) {
    Builder builder(&at);
    emit_call(builder, Entry::on_watched_unseen);
  }

  llvm::Module& module_;
  Tables tables_;
  llvm::DenseMap<llvm::Function*, llvm::Function*> watched_;  // for each function, the one that announces
  llvm::SmallVector<llvm::Function*> pending_;
  bool is_users_ = false;  // of the function that is being instrumented
};

}  // namespace

void watch_host_functors(llvm::Module& module, const Options& options) {
  if (llvm::Function* marker = module.getFunction("__warpsan_watch_caller")) CodeWatcher(module, options).run(*marker);
}

}  // namespace warpsan::compiler
