// Each asm statement's operands and registers become stack slots, which the pass inline soon promotes to values.
#include "emu/compiler/ptx/translate.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "emu/compiler/ptx/builtin_variables.h"
#include "emu/compiler/ptx/emitter.h"

namespace warpsan::ptx {
namespace {

const llvm::InlineAsm& assembly_of(const llvm::CallInst& call) {
  return *llvm::cast<llvm::InlineAsm>(call.getCalledOperand());
}

std::vector<llvm::CallInst*> asm_calls(llvm::Function& function) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call != nullptr && call->isInlineAsm()) calls.push_back(call);
  }
  return calls;
}

// The instruction as the user wrote it, on one line.
std::string describe(const Statement& statement) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(statement.text, words);
  std::string text = llvm::join(words, " ");
  std::ranges::replace(text, '$', '%');
  return "the PTX instruction '" + text + "'";
}

// nvcc puts a constant input into one register for a whole basic block, and so does clang. What a statement assigns to
// that register is there for the later statements too, and CuTe's changes to tensor maps count on it.
using AssignedConstants = std::map<const Value*, llvm::AllocaInst*>;

class AsmTranslator {
 public:
  AsmTranslator(llvm::CallInst& call, Registers& registers, AssignedConstants& assigned_constants)
      : call_(call), registers_(registers), assigned_constants_(assigned_constants), b_(&call) {}

  void translate() {
    registers_.new_block = [this] { return new_block(); };
    bind_operands();
    statements_ = parse(assembly_of(call_).getAsmString(), constants_);
    give_slots_to_assigned_inputs();
    for (std::size_t i = 0; i < statements_.size(); ++i) {
      try {
        translate(i);
      } catch (const Unsupported& problem) {
        const std::string feature = describe(statements_[i]) + " (" + problem.what() + ")";
        Emitter(b_, registers_, statements_[i]).call(Builtin::unsupported, b_.CreateGlobalString(feature));
      }
    }
    mark_accumulators();
    replace_call();
  }

 private:
  Registers::Binding& operand(std::size_t number) { return registers_.scopes.front()["$" + std::to_string(number)]; }

  // Outputs are numbered first. An input that is tied to one, as "+r" gives, is its initial value.
  void bind_operands() {
    std::erase_if(registers_.scopes.front(), [](const auto& entry) { return entry.first.starts_with('$'); });
    auto* tuple = llvm::dyn_cast<llvm::StructType>(call_.getType());
    unsigned next_argument = 0;
    for (const llvm::InlineAsm::ConstraintInfo& constraint : assembly_of(call_).ParseConstraints()) {
      if (constraint.Type == llvm::InlineAsm::isClobber) continue;
      const std::size_t number = constants_.size();
      constants_.emplace_back();
      if (!constraint.hasArg()) {
        outputs_.push_back(
            registers_.new_slot(tuple != nullptr ? tuple->getElementType(outputs_.size()) : call_.getType()));
        operand(number) = {outputs_.back(), true};
        continue;
      }
      Value* argument = call_.getArgOperand(next_argument++);
      if (constraint.isIndirect) continue;  // PTX has no memory operands, so a use of this one is refused
      operand(number) = {argument, false};
      if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(argument);
          constant != nullptr && constant->getBitWidth() <= 64) {
        constants_.back() = constant->getBitWidth() == 1 ? constant->getZExtValue() : constant->getSExtValue();
        // Pasted into a floating-point instruction, a register's bits would be read as a number.
        if (constraint.Codes.front() != "n" && constraint.Codes.front() != "i") constants_.back().reset();
        if (const auto assigned = assigned_constants_.find(constant);
            assigned != assigned_constants_.end() && !constants_.back())
          operand(number) = {assigned->second, true};
      }
      if (std::size_t tied = 0; !llvm::StringRef(constraint.Codes.front()).getAsInteger(10, tied)) {
        Operand output;
        output.name = "$" + std::to_string(tied);
        Emitter(b_, registers_, kNoStatement).write(output, argument);
        operand(number) = operand(tied);
      }
    }
  }

  // PTX may use an input's register as a temporary.
  void give_slots_to_assigned_inputs() {
    const auto give_slot = [&](const Operand& destination) {
      const auto found = registers_.scopes.front().find(destination.name);
      if (destination.kind != Operand::Kind::name || found == registers_.scopes.front().end() || found->second.is_slot)
        return;
      llvm::AllocaInst* slot = registers_.new_slot(found->second.value->getType());
      b_.CreateStore(found->second.value, slot);
      if (llvm::isa<llvm::ConstantInt>(found->second.value)) assigned_constants_[found->second.value] = slot;
      found->second = {slot, true};
    };
    for (const Statement& statement : statements_) {
      if (statement.operands.empty()) continue;
      give_slot(statement.operands.front());
      for (const Operand& element : statement.operands.front().elements) give_slot(element);
    }
  }

  void translate(std::size_t index) {
    const Statement& statement = statements_[index];
    switch (statement.kind) {
      case Statement::Kind::malformed: throw Unsupported(statement.name);
      case Statement::Kind::open_scope: registers_.scopes.emplace_back(); break;
      case Statement::Kind::close_scope:
        if (registers_.scopes.size() > 1) registers_.scopes.pop_back();
        break;
      case Statement::Kind::label: continue_in(label_block(index)); break;
      case Statement::Kind::registers: declare(statement); break;
      case Statement::Kind::instruction: execute(index); break;
    }
  }

  void declare(const Statement& statement) {
    Emitter e(b_, registers_, statement);
    const auto vector = e.take_any({"v2", "v4"});
    llvm::Type* type = b_.getIntNTy(e.take_type().total_bits());
    e.finish();
    for (const Operand& name : statement.operands) {
      if (!vector) registers_.scopes.back()[name.name] = {registers_.new_slot(type), true};
      // A vector's elements are registers of their own. Nothing stands for the whole.
      for (const char element : std::string_view("xyzw", vector ? 2U << *vector : 0))
        registers_.scopes.back()[name.name + '.' + element] = {registers_.new_slot(type), true};
    }
  }

  void execute(std::size_t index) {
    const Statement& statement = statements_[index];
    Emitter e(b_, registers_, statement);
    Value* guard = statement.guard ? e.read(*statement.guard, kPredicate) : nullptr;
    const Handler integer = integer_handlers().lookup(statement.name);
    const Handler floating = float_handlers().lookup(statement.name);
    if (statement.name == "bra") {
      e.take("uni");
      llvm::BasicBlock* target = label_block(find_label(index, e.operand(0).name));
      branch_if(guard != nullptr ? guard : b_.getTrue(), target, new_block());
    } else if (integer != nullptr || floating != nullptr) {
      e.guard_writes(guard);
      (floating == nullptr || (integer != nullptr && !e.peek_type().is_float()) ? integer : floating)(e);
    } else {
      execute_effect(e, guard);
    }
    e.finish();
  }

  void execute_effect(Emitter& e, Value* guard) {
    Handler handler = memory_handlers().lookup(e.opcode());
    if (handler == nullptr) handler = collective_handlers().lookup(e.opcode());
    if (handler == nullptr) throw Unsupported("the opcode is not known");
    if (guard == nullptr) return handler(e);
    llvm::BasicBlock* after = new_block();
    branch_if(b_.CreateNot(guard), after, new_block());
    const auto rejoin = llvm::make_scope_exit([&] { continue_in(after); });
    handler(e);
  }

  // The label that a branch at `from` means: the nearest one whose scope holds the branch.
  std::size_t find_label(std::size_t from, const std::string& name) const {
    for (const int direction : {-1, 1}) {
      int depth = 0;  // of the scopes entered on the way
      for (std::size_t i = from; i < statements_.size(); i += direction) {
        const Statement::Kind kind = statements_[i].kind;
        if (kind == Statement::Kind::open_scope) depth = std::max(0, depth + direction);
        if (kind == Statement::Kind::close_scope) depth = std::max(0, depth - direction);
        if (kind == Statement::Kind::label && depth == 0 && statements_[i].name == name) return i;
      }
    }
    throw Unsupported("the label is not in the same asm statement");
  }

  // All new code is emitted at the end of an unfinished block, once the statement has any control flow.
  llvm::BasicBlock* new_block() {
    if (rest_ == nullptr) {
      llvm::BasicBlock* head = call_.getParent();
      rest_ = head->splitBasicBlock(&call_);
      head->getTerminator()->eraseFromParent();
      b_.SetInsertPoint(head);
    }
    return llvm::BasicBlock::Create(b_.getContext(), "", registers_.function, rest_);
  }

  llvm::BasicBlock* label_block(std::size_t index) {
    llvm::BasicBlock*& block = labels_[index];
    if (block == nullptr) block = new_block();
    return block;
  }

  void continue_in(llvm::BasicBlock* block) {
    b_.CreateBr(block);
    b_.SetInsertPoint(block);
  }

  void branch_if(Value* condition, llvm::BasicBlock* target, llvm::BasicBlock* otherwise) {
    b_.CreateCondBr(condition, target, otherwise);
    b_.SetInsertPoint(otherwise);
  }

  // Clang stores each output to its variable. See instrument/accumulators.h.
  void mark_accumulators() {
    const std::vector<std::string> names = std::exchange(registers_.accumulators, {});
    // A statement that also waits has done with them.
    const auto waits = [](const Statement& each) {
      return each.name == "wgmma" && llvm::is_contained(each.modifiers, "wait_group");
    };
    if (names.empty() || llvm::any_of(statements_, waits)) return;
    for (llvm::User* user : call_.users()) {
      const auto* output = llvm::dyn_cast<llvm::ExtractValueInst>(user);
      if (output == nullptr || !llvm::is_contained(names, "$" + std::to_string(output->getIndices().front()))) continue;
      if (auto* store = llvm::dyn_cast_or_null<llvm::StoreInst>(user->getUniqueUndroppableUser())) {
        Builder after(store->getNextNode());
        after.SetCurrentDebugLocation(call_.getDebugLoc());
        compiler::emit_call(after, compiler::Marker::accumulator, store->getPointerOperand());
      }
    }
  }

  void replace_call() {
    if (rest_ != nullptr) b_.CreateBr(rest_);
    b_.SetInsertPoint(&call_);
    if (!outputs_.empty()) {
      Value* result = llvm::PoisonValue::get(call_.getType());
      for (const auto& [i, slot] : llvm::enumerate(outputs_)) {
        Value* output = b_.CreateLoad(slot->getAllocatedType(), slot);
        result = call_.getType()->isStructTy() ? b_.CreateInsertValue(result, output, i) : output;
      }
      call_.replaceAllUsesWith(result);
    }
    call_.eraseFromParent();
  }

  inline static const Statement kNoStatement;

  llvm::CallInst& call_;
  Registers& registers_;
  AssignedConstants& assigned_constants_;
  Builder b_;
  std::vector<std::optional<std::int64_t>> constants_;
  std::vector<llvm::AllocaInst*> outputs_;
  std::vector<Statement> statements_;
  std::map<std::size_t, llvm::BasicBlock*> labels_;
  llvm::BasicBlock* rest_ = nullptr;  // what followed the call, once its block has been split
};

struct CarryUse {
  bool reads_callers = false;  // its first use of the flag is a read
  bool leaves_set = false;     // its last use of the flag is a write
};

CarryUse carry_use(llvm::Function& function) {
  CarryUse use;
  bool written = false;
  for (const llvm::CallInst* call : asm_calls(function)) {
    for (const Statement& statement : parse(assembly_of(*call).getAsmString())) {
      if (llvm::is_contained({"addc", "subc", "madc"}, statement.name)) use = {use.reads_callers || !written, false};
      if (llvm::is_contained(statement.modifiers, "cc")) written = use.leaves_set = true;
    }
  }
  return use;
}

// Big-number code wraps add.cc and addc in a function each, and counts on the flag surviving from one call to the next.
// Inlining those functions brings each chain into one function, where the flag is a local.
void inline_carry_chains(llvm::Module& module) {
  constexpr int kMaxDepth = 8;
  for (int depth = 0; depth < kMaxDepth; ++depth) {
    bool needed = false;
    std::vector<llvm::CallBase*> calls;
    for (llvm::Function& function : module) {
      const CarryUse use = carry_use(function);
      if (!use.reads_callers && !use.leaves_set) continue;
      for (llvm::User* user : function.users()) {
        auto* call = llvm::dyn_cast<llvm::CallBase>(user);
        if (call == nullptr || call->getCalledFunction() != &function) continue;
        calls.push_back(call);
        needed = needed || use.reads_callers;
      }
    }
    if (!needed) return;
    for (llvm::CallBase* call : calls) {
      llvm::InlineFunctionInfo info;
      llvm::InlineFunction(*call, info);
    }
  }
}

}  // namespace

void translate_inline_ptx(llvm::Module& module) {
  translate_builtin_variables(module);
  inline_carry_chains(module);
  for (llvm::Function& function : module) {
    Registers registers(function);
    // Translation splits blocks.
    std::vector<std::pair<llvm::CallInst*, const llvm::BasicBlock*>> calls;
    for (llvm::CallInst* call : asm_calls(function)) calls.emplace_back(call, call->getParent());
    std::map<const llvm::BasicBlock*, AssignedConstants> assigned_constants;
    for (const auto& [call, block] : calls) AsmTranslator(*call, registers, assigned_constants[block]).translate();
  }
}

}  // namespace warpsan::ptx
