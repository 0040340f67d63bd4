#include "emu/compiler/elide/idle_blocks.h"

#include "emu/compiler/analysis/affine_recurrences.h"
#include "emu/compiler/instrument/unset_locals.h"
#include "emu/compiler/ir/device_code.h"

namespace warpsan::compiler {
namespace {

using llvm::Value;

// A load that needs a check counts as an effect, through its mark, which is a call.
bool has_no_effect(const llvm::BasicBlock& block) {
  return llvm::all_of(block, [](const llvm::Instruction& each) {
    return each.isLifetimeStartOrEnd() || index_read_by(&each) || marks_unset_local(each) ||
           !(llvm::isa<llvm::CallBase, llvm::UnreachableInst>(each) || each.mayHaveSideEffects());
  });
}

bool only_returns(const llvm::BasicBlock* block, unsigned depth = 0) {
  constexpr unsigned kLongestPath = 4;
  return depth < kLongestPath && has_no_effect(*block) &&
         llvm::all_of(
             llvm::successors(block), [&](const llvm::BasicBlock* next) { return only_returns(next, depth + 1); });
}

// The kernel's inputs as recurrences over threadIdx.x. They are computed in the test, from its two arguments: the
// parameter buffer and the block's geometry.
class ThreadLeaves {
 public:
  ThreadLeaves(const llvm::Function& kernel, const llvm::Function& test, Builder& builder)
      : kernel_(&kernel), test_(&test), builder_(&builder) {}

  std::optional<Recurrence> operator()(Value* value) const {
    if (llvm::isa<llvm::ConstantData>(value)) return Recurrence{value};
    if (const std::optional<unsigned> which = index_read_by(value)) {
      if (*which == 0) return Recurrence{builder_->getInt32(0), builder_->getInt32(1)};
      if (*which >= kFirstIndexOfBlock) return Recurrence{geometry(*which - kFirstIndexOfBlock)};
    }
    auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
    llvm::APInt offset(64, 0);
    if (load == nullptr || load->getPointerOperand()->stripAndAccumulateConstantOffsets(
                               kernel_->getDataLayout(), offset, true) != kernel_->getArg(0)) {
      return std::nullopt;
    }
    Value* parameter = builder_->CreateConstGEP1_64(builder_->getInt8Ty(), test_->getArg(0), offset.getZExtValue());
    return Recurrence{builder_->CreateAlignedLoad(load->getType(), parameter, llvm::Align(1))};
  }

  [[nodiscard]] Value* geometry(unsigned index) const {
    llvm::Type* number = builder_->getInt32Ty();
    return builder_->CreateLoad(number, builder_->CreateConstGEP1_32(number, test_->getArg(1), index));
  }

 private:
  const llvm::Function *kernel_, *test_;
  Builder* builder_;
};

}  // namespace

llvm::Function* make_idle_test(llvm::Function& kernel) {
  auto* branch = llvm::dyn_cast<llvm::BranchInst>(kernel.getEntryBlock().getTerminator());
  auto* guard =
      branch != nullptr && branch->isConditional() ? llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition()) : nullptr;
  if (guard == nullptr || !guard->isRelational() || !guard->getOperand(0)->getType()->isIntegerTy() ||
      !has_no_effect(kernel.getEntryBlock())) {
    return nullptr;
  }
  const bool idle_if_true = only_returns(branch->getSuccessor(0));
  if (!idle_if_true && !only_returns(branch->getSuccessor(1))) return nullptr;

  Builder builder(kernel.getContext());
  auto* test = llvm::Function::Create(
      llvm::FunctionType::get(builder.getInt1Ty(), {builder.getPtrTy(), builder.getPtrTy()}, false),
      llvm::GlobalValue::InternalLinkage, "warpsan.is_idle", kernel.getParent());
  test->addRetAttr(llvm::Attribute::ZExt);
  builder.SetInsertPoint(llvm::BasicBlock::Create(kernel.getContext(), "", test));
  const ThreadLeaves leaves(kernel, *test, builder);
  AffineRecurrences recurrences(builder, leaves);
  const std::optional<Recurrence> left = recurrences.of(guard->getOperand(0));
  const std::optional<Recurrence> right = recurrences.of(guard->getOperand(1));
  if (!left || !right) {
    test->eraseFromParent();
    return nullptr;
  }
  Value* threads = builder.CreateZExt(leaves.geometry(0), builder.getInt64Ty());
  Value* idle = recurrences.holds_throughout(idle_if_true ? guard->getPredicate() : guard->getInversePredicate(), *left,
                                             *right, threads);
  builder.CreateRet(builder.CreateAnd(idle, recurrences.are_exact(threads)));
  return test;
}

}  // namespace warpsan::compiler
