// Adds the calls by which --nan finds the operation that makes a NaN or an infinity (detectors/nan).
//
// Programs compute such values on purpose and then drop them, as in `total > 0 ? sum / total : 0`. So the call after an
// operation reports nothing yet. It returns a *maker*: the operation's site if it has made one, and otherwise null. A
// second call says that the value is kept, and reports its maker.
//
// Usually no choice can drop the value, and the second call follows the first at once. That is where a debugger should
// stop. Otherwise the maker travels beside the value, through arithmetic, choices and locals, until one of those is
// certain to be kept.
//
// One of CUDA's functions may be several instructions, and has choices of its own. All have the location of its call,
// and the maker always travels to the last of them.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <warpsan/math_calls.h>

#include "emu/compiler/debug/debug.h"
#include "emu/compiler/debug/float_flow.h"
#include "emu/compiler/debug/float_operations.h"
#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/notes.h"

namespace warpsan::compiler {

using llvm::Instruction;
using llvm::Value;

namespace {

// A select by which a function gives every NaN the same bits.
bool replaces_nans(const llvm::SelectInst& select) {
  const auto* test = llvm::dyn_cast<llvm::FCmpInst>(select.getCondition());
  return test != nullptr && test->getPredicate() == llvm::CmpInst::FCMP_UNO &&
         llvm::isa<llvm::Constant>(select.getTrueValue()) && select.getType()->isIntegerTy();
}

class FloatHooks {
 public:
  FloatHooks(llvm::Function& function, Tables& tables)
      : function_(function),
        tables_(tables),
        flow_(function),
        builder_(function.getContext()),
        none_(llvm::ConstantPointerNull::get(builder_.getPtrTy())) {}

  void add() {
    std::vector<Instruction*> code;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function_)) {
      for (Instruction& instruction : *block) code.push_back(&instruction);
    }
    for (Instruction* instruction : code) {
      if (std::optional<FloatOperation> operation = float_operation_of(*instruction)) {
        operations_.try_emplace(instruction, std::move(*operation));
        bearers_.insert(instruction);
        places_.insert(instruction->getDebugLoc());
      }
    }
    std::size_t planned = 0;
    while (planned < bearers_.size()) plan(*bearers_[planned++]);  // this adds more
    for (Instruction* instruction : code) emit(*instruction);
    for (const auto& [phi, makers] : phis_) {
      for (const llvm::Use& arm : phi->incoming_values())
        makers->addIncoming(maker_at(arm), phi->getIncomingBlock(arm));
    }
  }

 private:
  using Step = FloatFlow::Step;
  using Fate = FloatFlow::Fate;

  // Decides which of the value's uses get its maker, and whether it is reported here.
  void plan(Instruction& value) {
    const auto is_inner = [&](const llvm::Use& use) {
      const auto* user = llvm::cast<Instruction>(use.getUser());
      return flow_.step_of(use) == Step::compute && user->getDebugLoc() == value.getDebugLoc() &&
             !llvm::isa<llvm::PHINode>(user) && !user->use_empty();
    };
    const auto is_outer = [&](const llvm::Use& use) { return !is_inner(use) && flow_.step_of(use) != Step::test; };
    const bool ends_operation = llvm::any_of(value.uses(), is_outer) || llvm::none_of(value.uses(), is_inner);
    // A result that is only compared has had its effect. But a later test of it may be what drops it.
    const Fate fate = ends_operation ? flow_.fate_of(value) : Fate::chosen;
    const bool is_result =
        operations_.contains(&value) || (llvm::isa<llvm::SelectInst>(value) && places_.contains(value.getDebugLoc()));
    if (fate == Fate::consumed || (fate == Fate::tested && is_result)) {
      kept_.insert(&value);
      return;
    }
    for (const llvm::Use& use : value.uses()) {
      auto* user = llvm::cast<Instruction>(use.getUser());
      switch (flow_.step_of(use)) {
        case Step::test: break;
        case Step::compute:
          if (!user->use_empty() || operations_.contains(user)) bearers_.insert(user);
          break;
        case Step::spill: watch_locals_behind(destination_pointer_of(*user)); break;
        case Step::consume: consumers_.insert(user);
      }
    }
  }

  void watch_locals_behind(Value* pointer) {
    for (llvm::AllocaInst* local : flow_.locals_behind(pointer)) {
      if (!watched_.insert(local).second) continue;
      for (Instruction* access : flow_.accesses_to(local)) {
        local_accesses_.insert(access);
        if (llvm::isa<llvm::LoadInst>(access)) bearers_.insert(access);
        if (llvm::isa<llvm::MemTransferInst>(access)) watch_locals_behind(destination_pointer_of(*access));
      }
    }
  }

  Value* maker_at(const Value* operand) const {
    Value* maker = makers_.lookup(operand);
    return maker != nullptr ? maker : none_;
  }

  Value* first_maker_among(const Instruction& instruction) {
    Value* first = none_;
    for (const Value* operand : instruction.operand_values()) {
      Value* maker = maker_at(operand);
      if (maker != none_)
        first = first == none_ ? maker : builder_.CreateSelect(builder_.CreateIsNull(first), maker, first);
    }
    return first;
  }

  void keep(Value* maker) {
    if (maker == none_) return;
    emit_call(builder_, Entry::float_kept, maker);
    emit_stop_pad(builder_);
  }

  void move_after(Instruction& instruction) {
    builder_.SetInsertPoint(llvm::isa<llvm::PHINode>(instruction) ? instruction.getParent()->getFirstNonPHI()
                                                                  : instruction.getNextNode());
    builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
  }

  void emit(Instruction& instruction) {
    if (const std::optional<Note> note = Note::from(instruction); note && note->kind == Note::Kind::fp8_conversion)
      return emit_fp8_conversion(instruction, *note);
    if (consumers_.contains(&instruction)) {
      builder_.SetInsertPoint(&instruction);
      for (const Value* operand : instruction.operand_values()) keep(maker_at(operand));
    }
    if (local_accesses_.contains(&instruction) && !llvm::isa<llvm::LoadInst>(instruction)) emit_write(instruction);
    if (!bearers_.contains(&instruction)) return;
    move_after(instruction);
    Value* maker = maker_of(instruction);
    if (kept_.contains(&instruction)) {
      keep(maker);
    } else {
      makers_[&instruction] = maker;
    }
  }

  Value* maker_of(Instruction& value) {
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&value))
      return phis_.emplace_back(phi, llvm::PHINode::Create(none_->getType(), 2, "", phi->getIterator())).second;
    if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&value);
        select != nullptr && !replaces_nans(*select) && !select->getCondition()->getType()->isVectorTy())
      return builder_.CreateSelect(select->getCondition(), maker_at(select->getTrueValue()),
                                   maker_at(select->getFalseValue()));
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&value))
      return emit_call(builder_, Entry::float_loaded, {load->getPointerOperand(), size_of(load)});
    const auto found = operations_.find(&value);
    if (found == operations_.end()) return first_maker_among(value);
    const FloatOperation& operation = found->second;
    llvm::SmallVector<Value*> numbers = {operation.result.as_double(builder_)};
    for (const Number& operand : operation.operands) numbers.push_back(operand.as_double(builder_));
    return emit_result(value, operation.notation, builder_.getInt8(static_cast<std::uint8_t>(operation.format)),
                       numbers, first_maker_among(value));
  }

  // `numbers` are the result and then the operands.
  Value* emit_result(Instruction& at, llvm::StringRef notation, Value* format, llvm::SmallVector<Value*> numbers,
                     Value* maker) {
    numbers.resize(1 + FloatOperation::kMostOperands, llvm::ConstantFP::getZero(builder_.getDoubleTy()));
    return emit_call(
        builder_, Entry::float_result,
        {tables_.site(at), tables_.string(notation), format, numbers[0], numbers[1], numbers[2], numbers[3], maker});
  }

  Value* size_of(const Value* value) {
    return builder_.getInt64(stored_size(*function_.getParent(), value->getType()));
  }

  void emit_write(Instruction& write) {
    builder_.SetInsertPoint(&write);
    Value* destination = destination_pointer_of(write);
    const auto* bytes = llvm::dyn_cast<llvm::MemIntrinsic>(&write);
    Value* size = bytes != nullptr ? bytes->getLength() : size_of(write.getOperand(0));
    Value* maker = bytes != nullptr ? none_ : maker_at(write.getOperand(0));
    if (Value* source = source_pointer_of(write)) maker = emit_call(builder_, Entry::float_loaded, {source, size});
    if (flow_.locals_behind(destination).empty()) return keep(maker);
    emit_call(builder_, Entry::float_stored, {destination, size, maker});
  }

  // It is done in integers. E5M2 is the upper byte of a half, and E4M3 has one NaN and no infinity.
  void emit_fp8_conversion(Instruction& at, const Note& note) {
    constexpr std::uint32_t kMagnitude = 0x7f;
    builder_.SetInsertPoint(&at);
    Value* bits = builder_.CreateZExt(note.values[1], builder_.getInt32Ty());
    Value* is_e5m2 = builder_.CreateIsNotNull(note.values[2]);
    Value* is_nan = builder_.CreateICmpEQ(builder_.CreateAnd(bits, kMagnitude), builder_.getInt32(kMagnitude));
    bits = builder_.CreateSelect(builder_.CreateOr(is_e5m2, is_nan), builder_.CreateShl(bits, 8), builder_.getInt32(0));
    const Number result{bits, builder_.getInt8(static_cast<std::uint8_t>(Narrow::half))};
    Value* format = builder_.CreateSelect(is_e5m2, builder_.getInt8(static_cast<std::uint8_t>(emu::FloatFormat::e5m2)),
                                          builder_.getInt8(static_cast<std::uint8_t>(emu::FloatFormat::e4m3)));
    keep(emit_result(at, "the conversion of {}", format, {result.as_double(builder_), note.values[0]}, none_));
  }

  llvm::Function& function_;
  Tables& tables_;
  FloatFlow flow_;
  Builder builder_;
  llvm::Constant* none_;

  llvm::DenseMap<const Instruction*, FloatOperation> operations_;
  llvm::DenseSet<const llvm::DILocation*> places_;  // of those
  llvm::SetVector<Instruction*> bearers_;           // the values that have a maker
  llvm::DenseSet<const Instruction*> kept_, consumers_, local_accesses_;
  llvm::DenseSet<const llvm::AllocaInst*> watched_;  // makers go through these

  llvm::DenseMap<const Value*, Value*> makers_;  // of the bearers that are not kept
  std::vector<std::pair<llvm::PHINode*, llvm::PHINode*>> phis_;
};

}  // namespace

void add_float_hooks(llvm::Function& function, Tables& tables) { FloatHooks(function, tables).add(); }

}  // namespace warpsan::compiler
