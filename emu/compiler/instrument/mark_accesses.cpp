#include "emu/compiler/instrument/mark_accesses.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/marks.h"

namespace warpsan::compiler {

using llvm::Value;

namespace {

// The size of a local, or of a literal or a kernel's parameters that are only read. No other thread can race on these.
std::optional<std::uint64_t> private_size(const Value* base, const llvm::DataLayout& layout, bool write) {
  if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(base)) {
    if (local->isStaticAlloca()) return local->getAllocationSize(layout)->getFixedValue();
  } else if (!write && is_literal(base)) {
    return layout.getTypeAllocSize(llvm::cast<llvm::GlobalVariable>(base)->getValueType());
  } else if (const auto* buffer = llvm::dyn_cast<llvm::Argument>(base); !write && buffer != nullptr) {
    if (buffer->getDereferenceableBytes() != 0) return buffer->getDereferenceableBytes();
  }
  return std::nullopt;
}

// Whether the access is certainly aligned and inside such a variable.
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

// Clang stores to a bit-field with a load, a mask and a store. That load does not use the bits that it reads.
bool begins_bit_field_store(const llvm::LoadInst& load) {
  namespace match = llvm::PatternMatch;
  if (!load.hasOneUse() || !match::match(load.user_back(), match::m_And(match::m_Value(), match::m_ConstantInt())))
    return false;
  const auto* merged = llvm::dyn_cast_or_null<llvm::BinaryOperator>(load.user_back()->getUniqueUndroppableUser());
  if (merged == nullptr || merged->getOpcode() != llvm::Instruction::Or) return false;
  const auto* store = llvm::dyn_cast_or_null<llvm::StoreInst>(merged->getUniqueUndroppableUser());
  return store != nullptr && store->getPointerOperand() == load.getPointerOperand();
}

class AccessMarker {
 public:
  // `parameters` is a kernel's parameter buffer, or null.
  AccessMarker(llvm::Module& module, const llvm::Argument* parameters) : module_(module), parameters_(parameters) {}

  // A marked access loses its alignment, because its check reports a misaligned address and the access must not trap.
  void visit(llvm::Instruction& instruction) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      const unsigned flags =
          (load->isVolatile() ? Mark::kVolatile : 0) | (begins_bit_field_store(*load) ? Mark::kKeepsNeighbours : 0);
      if ((flags & Mark::kKeepsNeighbours) != 0) set_keeps_neighbours(*load->user_back());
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

 private:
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
    const bool loads_a_parameter =
        llvm::getUnderlyingObject(address) == parameters_ && parameters_->getDereferenceableBytes() == 0;
    if (loads_a_parameter ||
        needs_no_check(address, size, required, (flags & Mark::kWrite) != 0, module_.getDataLayout())) {
      return false;
    }
    Builder builder(llvm::cast<llvm::Instruction>(address.getUser()));
    const Mark mark = Mark::emit(builder, address, size, required, flags);
    address.set(builder.CreateAddrSpaceCast(mark.call(), address->getType()));
    return true;
  }

  llvm::Module& module_;
  const llvm::Argument* parameters_;
};

}  // namespace

void mark_accesses(llvm::Function& function, bool is_kernel) {
  AccessMarker marker(*function.getParent(), is_kernel ? function.getArg(0) : nullptr);
  for (llvm::Instruction* instruction : instructions_of(function)) marker.visit(*instruction);
}

bool drop_needless_marks(llvm::Function& function) {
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

}  // namespace warpsan::compiler
