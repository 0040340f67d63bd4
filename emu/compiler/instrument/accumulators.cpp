#include "emu/compiler/instrument/accumulators.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include "emu/compiler/instrument/provenance.h"
#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/marks.h"
#include "emu/compiler/ir/notes.h"

namespace warpsan::compiler {
namespace {

constexpr unsigned kRegisterBytes = 4;

llvm::Value* without_mark(llvm::Value* address) {
  const std::optional<Mark> mark = Mark::behind(address);
  return (mark ? mark->address() : address)->stripPointerCasts();
}

llvm::Value* without_casts(llvm::Value* value) {
  while (llvm::isa<llvm::BitCastInst>(value)) value = llvm::cast<llvm::Instruction>(value)->getOperand(0);
  return value;
}

// Whether the value only goes into a product, or back to where it was loaded from.
bool only_passes_through(llvm::Value& value, llvm::LoadInst& load) {
  return llvm::all_of(value.users(), [&](llvm::User* user) {
    if (llvm::isa<llvm::BitCastInst>(user)) return only_passes_through(*user, load);
    auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    return store != nullptr ? without_mark(store->getPointerOperand()) == without_mark(load.getPointerOperand())
                            : is_call_to(user, Builtin::set_matrix_register);
  });
}

bool only_passes_through(llvm::StoreInst& store) {
  llvm::Value* value = without_casts(store.getValueOperand());
  auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
  return load != nullptr ? without_mark(load->getPointerOperand()) == without_mark(store.getPointerOperand())
                         : is_call_to(value, Builtin::matrix_register);
}

// With -G, a pointer that is kept in a variable passes through notes, which are still pinned.
void bypass_pointers_to_locals(llvm::Function& function) {
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    for (llvm::Instruction& each : *block) {
      if (Note::is_reading(each) && each.getType()->isPointerTy() &&
          llvm::isa<llvm::AllocaInst>(strip_offsets(each.getOperand(0))))
        each.replaceAllUsesWith(each.getOperand(0));
    }
  }
}

class AccumulatorGuards {
 public:
  explicit AccumulatorGuards(llvm::Function& function) : layout_(function.getDataLayout()) {}

  // Replaces the marks. Those of one product are in one block, and mostly make up one range.
  void hold(llvm::ArrayRef<llvm::CallInst*> marks) {
    while (!marks.empty()) {
      const auto [base, first] = split_address(*marks.front());
      const auto continues = [&](std::size_t count) {
        return marks[count]->getParent() == marks.front()->getParent() &&
               split_address(*marks[count]) ==
                   std::pair(base, first + std::int64_t{kRegisterBytes} * static_cast<std::int64_t>(count));
      };
      std::size_t count = 1;
      while (count < marks.size() && continues(count)) ++count;
      llvm::Value* address = marks.front()->getArgOperand(0);
      if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(strip_offsets(address))) {
        numbers_.try_emplace(local, numbers_.size() + 1);
        Builder builder(marks[count - 1]);
        announce(builder, SyncOp::hold_accumulators, address, builder.getInt32(count * kRegisterBytes));
      }
      for (llvm::CallInst* mark : marks.take_front(count)) mark->eraseFromParent();
      marks = marks.drop_front(count);
    }
  }

  void guard(llvm::Instruction& access) {
    Builder builder(&access);
    const auto touch = [&](llvm::Value* address, llvm::Value* bytes) {
      announce(builder, SyncOp::touch_accumulators, address, builder.CreateZExtOrTrunc(bytes, builder.getInt32Ty()));
    };
    const auto size_of = [&](llvm::Value* value) {
      return builder.getInt32(layout_.getTypeStoreSize(value->getType()));
    };
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&access)) {
      if (holds_any(load->getPointerOperand()) && !only_passes_through(*load, *load))
        touch(load->getPointerOperand(), size_of(load));
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) {
      if (holds_any(store->getPointerOperand()) && !only_passes_through(*store))
        touch(store->getPointerOperand(), size_of(store->getValueOperand()));
    } else if (auto* bytes = llvm::dyn_cast<llvm::MemIntrinsic>(&access)) {
      if (holds_any(bytes->getRawDest())) touch(bytes->getRawDest(), bytes->getLength());
      auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(bytes);
      if (copy != nullptr && holds_any(copy->getRawSource())) touch(copy->getRawSource(), copy->getLength());
    }
  }

 private:
  [[nodiscard]] bool holds_any(llvm::Value* address) const { return numbers_.contains(strip_offsets(address)); }

  [[nodiscard]] std::pair<const llvm::Value*, std::int64_t> split_address(const llvm::CallInst& mark) const {
    llvm::APInt offset(64, 0);
    const llvm::Value* base = mark.getArgOperand(0)->stripAndAccumulateConstantOffsets(layout_, offset, true);
    return {base, offset.getSExtValue()};
  }

  // A place has the local's number in its high half. It is made of indices, so that no address escapes.
  void announce(Builder& builder, SyncOp op, llvm::Value* address, llvm::Value* bytes) {
    llvm::Value* const local = strip_offsets(address);
    llvm::Value* place = builder.getInt64(std::uint64_t{numbers_.lookup(local)} << 32);
    for (; address != local; address = llvm::cast<llvm::User>(address)->getOperand(0)) {
      if (llvm::isa<llvm::GEPOperator>(address))
        place = builder.CreateAdd(place, llvm::emitGEPOffset(&builder, layout_, llvm::cast<llvm::User>(address), true));
    }
    const auto code = [&](auto enumerator) { return builder.getInt8(static_cast<std::uint8_t>(enumerator)); };
    emit_call(builder, Builtin::sync_step,
              {code(op), builder.CreateIntToPtr(place, builder.getPtrTy()), bytes, builder.getInt32(0),
               code(Order::relaxed), code(Scope::thread)});
  }

  const llvm::DataLayout& layout_;
  llvm::DenseMap<const llvm::Value*, unsigned> numbers_;  // of the locals that hold accumulators
};

}  // namespace

bool guard_accumulators(llvm::Function& function) {
  const std::vector<llvm::CallInst*> marks = calls_to(function, Marker::accumulator);
  if (marks.empty()) return false;
  bypass_pointers_to_locals(function);
  AccumulatorGuards guards(function);
  guards.hold(marks);
  for (llvm::Instruction* instruction : instructions_of(function)) guards.guard(*instruction);
  return true;
}

}  // namespace warpsan::compiler
