#include "emu/compiler/idle_blocks.h"

#include "emu/compiler/progressions.h"

namespace warpsan::compiler {
namespace {

using llvm::Value;

// Of the twelve numbers of __warpsan_index.
constexpr unsigned kFirstOfBlock = 3;

// A load that has a check comes after a mark, which is a call.
bool has_no_effect(const llvm::BasicBlock& block) {
  return llvm::all_of(block, [](const llvm::Instruction& each) {
    return each.isLifetimeStartOrEnd() || index_read_by(&each) ||
           !(llvm::isa<llvm::CallBase, llvm::UnreachableInst>(each) || each.mayHaveSideEffects());
  });
}

bool only_returns(const llvm::BasicBlock* block, unsigned depth = 0) {
  constexpr unsigned kLongestPath = 4;
  return depth < kLongestPath && has_no_effect(*block) &&
         llvm::all_of(
             llvm::successors(block), [&](const llvm::BasicBlock* next) { return only_returns(next, depth + 1); });
}

// What the kernel's values are from one thread of a block to the next, in terms of the test's arguments.
class ThreadLeaves {
 public:
  ThreadLeaves(const llvm::Function& kernel, const llvm::Function& test, Builder& builder)
      : kernel_(&kernel), test_(&test), builder_(&builder) {}

  std::optional<Progression> operator()(Value* value) const {
    if (llvm::isa<llvm::ConstantData>(value)) return Progression{value};
    if (const std::optional<unsigned> which = index_read_by(value)) {
      if (*which == 0) return Progression{builder_->getInt32(0), builder_->getInt32(1)};
      if (*which >= kFirstOfBlock) return Progression{geometry(*which - kFirstOfBlock)};
    }
    auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
    llvm::APInt offset(64, 0);
    if (load == nullptr || load->getPointerOperand()->stripAndAccumulateConstantOffsets(
                               kernel_->getDataLayout(), offset, true) != kernel_->getArg(0)) {
      return std::nullopt;
    }
    Value* parameter = builder_->CreateConstGEP1_64(builder_->getInt8Ty(), test_->getArg(0), offset.getZExtValue());
    return Progression{builder_->CreateAlignedLoad(load->getType(), parameter, llvm::Align(1))};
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
  Progressions progressions(builder, leaves);
  const std::optional<Progression> left = progressions.of(guard->getOperand(0));
  const std::optional<Progression> right = progressions.of(guard->getOperand(1));
  if (!left || !right) {
    test->eraseFromParent();
    return nullptr;
  }
  Value* threads = builder.CreateZExt(leaves.geometry(0), builder.getInt64Ty());
  Value* idle = progressions.holds_throughout(idle_if_true ? guard->getPredicate() : guard->getInversePredicate(),
                                              *left, *right, threads);
  builder.CreateRet(builder.CreateAnd(idle, progressions.are_exact(threads)));
  return test;
}

}  // namespace warpsan::compiler
