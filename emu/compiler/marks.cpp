#include "emu/compiler/marks.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "emu/compiler/ir.h"
#include "emu/compiler/retarget.h"

namespace warpsan::compiler {

using llvm::Value;

namespace {

constexpr llvm::StringLiteral kMark = "warpsan.mark";
// Inlining gives bounds, barrier identities and call stacks, so it stops only where compile time would explode.
constexpr unsigned kLargeCallee = 400;
constexpr unsigned kLargeCaller = 40000;
// Copies of copies grow exponentially, so a file has one allowance for those that its device functions make of the
// largest.
constexpr unsigned kHugeCallee = 2000;
constexpr unsigned kMostHugeCopies = 40000;

std::optional<std::uint64_t> private_size(const Value* base, const llvm::DataLayout& layout, bool write) {
  if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(base)) {
    if (const auto size = local->getAllocationSize(layout)) return size->getFixedValue();
  } else if (!write && is_literal(base)) {
    return layout.getTypeAllocSize(llvm::cast<llvm::GlobalVariable>(base)->getValueType());
  }
  return std::nullopt;
}

bool needs_no_check(const Value* address, const Value* size, unsigned alignment, bool write,
                    const llvm::DataLayout& layout, unsigned depth = 0) {
  const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(size);
  if (bytes == nullptr) return false;
  llvm::APInt offset(layout.getIndexTypeSizeInBits(address->getType()), 0);
  const Value* base = address->stripAndAccumulateConstantOffsets(layout, offset, true);
  if (const auto limit = private_size(base, layout, write)) {
    return offset.ule(*limit) && bytes->getZExtValue() <= *limit - offset.getZExtValue() && offset.urem(alignment) == 0;
  }
  // Functions such as std::max return a reference to one of two locals.
  if (depth > 3 || !offset.isZero() || !llvm::isa<llvm::PHINode, llvm::SelectInst>(base)) return false;
  const auto choices =
      llvm::drop_begin(llvm::cast<llvm::User>(base)->operands(), llvm::isa<llvm::SelectInst>(base) ? 1 : 0);
  return llvm::all_of(
      choices, [&](const Value* each) { return needs_no_check(each, size, alignment, write, layout, depth + 1); });
}

bool begins_bit_field_store(const llvm::LoadInst& load) {
  namespace match = llvm::PatternMatch;
  if (!load.hasOneUse() || !match::match(load.user_back(), match::m_And(match::m_Value(), match::m_ConstantInt())))
    return false;
  const auto* merged = llvm::dyn_cast_or_null<llvm::BinaryOperator>(load.user_back()->getUniqueUndroppableUser());
  if (merged == nullptr || merged->getOpcode() != llvm::Instruction::Or) return false;
  const auto* store = llvm::dyn_cast_or_null<llvm::StoreInst>(merged->getUniqueUndroppableUser());
  return store != nullptr && store->getPointerOperand() == load.getPointerOperand();
}

class Marker {
 public:
  Marker(llvm::Function& function, const Value* parameters) : module_(*function.getParent()), parameters_(parameters) {
    for (llvm::Instruction* instruction : instructions_of(function)) visit(*instruction);
  }

 private:
  void visit(llvm::Instruction& instruction) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      const unsigned flags =
          (load->isVolatile() ? Mark::kVolatile : 0) | (begins_bit_field_store(*load) ? Mark::kKeepsNeighbours : 0);
      if (mark(load->getOperandUse(0), load->getType(), load->getAlign(), flags)) load->setAlignment(llvm::Align(1));
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      const unsigned flags = Mark::kWrite | (store->isVolatile() ? Mark::kVolatile : 0);
      if (mark(store->getOperandUse(1), store->getValueOperand()->getType(), store->getAlign(), flags))
        store->setAlignment(llvm::Align(1));
    } else if (auto* bytes = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      visit_bytes(*bytes);
    } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      for (unsigned i = 0; i < call->arg_size(); ++i) {
        if (call->isByValArgument(i)) copy_argument(*call, i);
      }
    }
  }

  void visit_bytes(llvm::MemIntrinsic& bytes) {
    const unsigned flags = Mark::kCopy | (bytes.isVolatile() ? Mark::kVolatile : 0);
    auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&bytes);
    if (copy != nullptr &&
        mark(copy->getRawSourceUse(), copy->getLength(), copy->getSourceAlign().valueOrOne(), flags)) {
      copy->setSourceAlignment(llvm::Align(1));
    }
    if (mark(bytes.getRawDestUse(), bytes.getLength(), bytes.getDestAlign().valueOrOne(), flags | Mark::kWrite)) {
      bytes.setDestAlignment(llvm::Align(1));
    }
  }

  // Passing an object by value reads it, with no instruction to show for it.
  void copy_argument(llvm::CallInst& call, unsigned index) {
    Value* source = call.getArgOperand(index);
    if (llvm::isa<llvm::AllocaInst>(source)) return;
    llvm::Type* type = call.getParamByValType(index);
    const llvm::Align alignment = call.getParamAlign(index).valueOrOne();
    auto* copy = new llvm::AllocaInst(type, 0, nullptr, alignment, "", call.getFunction()->getEntryBlock().begin());
    call.setArgOperand(index, copy);
    visit(*Builder(&call).CreateMemCpy(copy, alignment, source, llvm::Align(1), stored_size(module_, type)));
  }

  bool mark(llvm::Use& address, llvm::Type* type, llvm::Align alignment, unsigned flags) {
    Value* size = llvm::ConstantInt::get(llvm::Type::getInt64Ty(module_.getContext()), stored_size(module_, type));
    return mark(address, size, alignment, flags | (type->isAggregateType() ? Mark::kCopy : 0));
  }

  bool mark(llvm::Use& address, Value* size, llvm::Align alignment, unsigned flags) {
    // Clang raises an access's alignment to that of the object when it knows the object. A GPU asks for no more than
    // the size of the access, up to 16.
    unsigned required = std::min<std::uint64_t>(alignment.value(), 16);
    if (const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(size); bytes != nullptr && !bytes->isZero()) {
      required = llvm::MinAlign(required, bytes->getZExtValue());
    }
    if (llvm::getUnderlyingObject(address) == parameters_ ||
        needs_no_check(address, size, required, (flags & Mark::kWrite) != 0, module_.getDataLayout())) {
      return false;
    }
    Builder builder(llvm::cast<llvm::Instruction>(address.getUser()));
    llvm::CallInst* call = call_external(
        builder, kMark, builder.getPtrTy(),
        {builder.CreateAddrSpaceCast(address, builder.getPtrTy()), builder.CreateZExt(size, builder.getInt64Ty()),
         builder.getInt32(required), builder.getInt32(flags)});
    address.set(builder.CreateAddrSpaceCast(call, address->getType()));
    return true;
  }

  llvm::Module& module_;
  const Value* parameters_;
};

class Inliner {
 public:
  Inliner(llvm::ArrayRef<llvm::Function*> kernels, const Options& options, Passes& passes)
      : kernels_(kernels.begin(), kernels.end()), options_(options), passes_(passes) {}

  // Callees first, so that each body is simplified once and copied small.
  void flatten(llvm::Function& function) {
    if (const auto [known, added] = states_.try_emplace(&function); !added) {
      if (known->second.size == 0) known->second.recursive = true;
      return;
    }
    adopt_gpu_semantics(function);
    Marker(function, kernels_.contains(&function) ? function.getArg(0) : nullptr);
    // Simplifying may turn a call through a pointer into a direct one.
    for (bool first = true; inline_calls(function) || first; first = false) {
      drop_needless_marks(function);
      do {
        if (!options_.debug) drop_value_records(function);
        passes_.simplify(function);
      } while (drop_needless_marks(function));
    }
    if (!options_.debug) drop_value_records(function);
    states_[&function].size = function.getInstructionCount();
  }

 private:
  struct State {
    unsigned size = 0;  // 0 until the function is flat
    bool recursive = false;
  };

  bool inline_calls(llvm::Function& function) {
    bool changed = false;
    unsigned size = function.getInstructionCount();
    for (llvm::CallInst* call : instructions_of<llvm::CallInst>(function)) {
      llvm::Function* callee = call->getCalledFunction();
      if (callee == nullptr || callee->isDeclaration() || callee->isInterposable() || callee->isVarArg()) continue;
      flatten(*callee);
      const State state = states_[callee];
      if (state.recursive || (state.size > kLargeCallee && size > kLargeCaller)) continue;
      const bool only_moves = callee->hasOneUse() && callee->isDiscardableIfUnused();
      if (state.size > kHugeCallee && !only_moves && !kernels_.contains(&function)) {
        if (huge_copies_ + state.size > kMostHugeCopies) continue;
        huge_copies_ += state.size;
      }
      llvm::InlineFunctionInfo info;
      if (llvm::InlineFunction(*call, info).isSuccess()) {
        size += state.size;
        changed = true;
      }
    }
    return changed;
  }

  static bool drop_needless_marks(llvm::Function& function) {
    bool changed = false;
    for (llvm::CallInst* call : instructions_of<llvm::CallInst>(function)) {
      const auto mark = Mark::from(call);
      if (mark && needs_no_check(mark->address(), mark->size(), mark->alignment(), mark->has(Mark::kWrite),
                                 function.getDataLayout())) {
        replace(*call, mark->address());
        changed = true;
      }
    }
    return changed;
  }

  llvm::SmallPtrSet<llvm::Function*, 16> kernels_;
  const Options& options_;
  Passes& passes_;
  llvm::DenseMap<llvm::Function*, State> states_;
  unsigned huge_copies_ = 0;
};

}  // namespace

std::optional<Mark> Mark::from(Value* value) {
  if (callee_name(value) != kMark) return std::nullopt;
  return Mark(llvm::cast<llvm::CallInst>(value));
}

std::optional<Mark> Mark::behind(Value* pointer) { return from(llvm::getUnderlyingObject(pointer)); }

bool is_literal(const Value* value) {
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(value);
  return global != nullptr && global->isConstant() && global->hasDefinitiveInitializer();
}

void drop_value_records(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    for (llvm::DbgRecord& record : llvm::make_early_inc_range(instruction.getDbgRecordRange())) {
      auto* variable = llvm::dyn_cast<llvm::DbgVariableRecord>(&record);
      const auto* local = variable != nullptr && variable->isDbgDeclare()
                              ? llvm::dyn_cast_or_null<llvm::AllocaInst>(variable->getAddress())
                              : nullptr;
      if (local == nullptr || !local->getAllocatedType()->isAggregateType()) record.eraseFromParent();
    }
  }
}

void mark_and_inline(llvm::Module& module, llvm::ArrayRef<llvm::Function*> kernels, const Options& options,
                     Passes& passes) {
  passes.remove_unused(module);
  Inliner inliner(kernels, options, passes);
  for (llvm::Function* function : definitions_of(module)) inliner.flatten(*function);
  passes.remove_unused(module);
}

}  // namespace warpsan::compiler
