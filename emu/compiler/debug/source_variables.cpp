// Keeps the user's lines and variables visible through inlining, and announces each variable to observers.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugProgramInstruction.h>

#include "emu/abi/debug_records.h"
#include "emu/compiler/debug/debug.h"
#include "emu/compiler/debug/parameter_flow.h"
#include "emu/compiler/debug/source_types.h"
#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {

using llvm::DbgVariableRecord;
using llvm::Value;

namespace {

std::vector<DbgVariableRecord*> variable_records(llvm::Function& function) {
  std::vector<DbgVariableRecord*> records;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    for (DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) records.push_back(&record);
  }
  return records;
}

void pin(llvm::Instruction& before, Value* value) {
  Builder builder(&before);
  emit_call(builder, Marker::pin, value);
}

// A pinned address keeps its local in memory, where gdb can follow a pointer to it and see it whole.
void pin_variable(DbgVariableRecord& record) {
  auto* local = llvm::dyn_cast_or_null<llvm::AllocaInst>(record.getAddress());
  if (record.getAddress() == nullptr) return;
  if (local == nullptr || local->getAllocatedType()->isAggregateType()) {
    pin(*record.getMarker()->MarkedInstr, record.getAddress());
    return;
  }
  for (llvm::User* user : local->users()) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    if (store != nullptr && store->getPointerOperand() == local) pin(*store, store->getValueOperand());
  }
}

// Clang leaves a scope through shared code, which a hidden local steers.
bool steers_cleanup(const llvm::Instruction& instruction) {
  const Value* access = llvm::isa<llvm::SwitchInst>(instruction) ? instruction.getOperand(0) : &instruction;
  const Value* pointer = llvm::getLoadStorePointerOperand(access);
  return pointer != nullptr && pointer->getName().starts_with("cleanup.dest.slot");
}

// 0 for an instruction at which nobody would want to stop.
unsigned line_of(const llvm::Instruction& instruction) {
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&instruction);
  const bool silent = (branch != nullptr && branch->isUnconditional()) || instruction.isLifetimeStartOrEnd() ||
                      llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction) ||
                      is_call_to(&instruction, Marker::pin) || steers_cleanup(instruction);
  return silent || !instruction.getDebugLoc() ? 0 : instruction.getDebugLoc().getLine();
}

// The line that has been labelled last on every way into the block; 0 if they differ.
unsigned line_on_entry(const llvm::BasicBlock& block, unsigned depth = 0) {
  std::optional<unsigned> common;
  for (const llvm::BasicBlock* predecessor : llvm::predecessors(&block)) {
    unsigned line = 0;
    for (const llvm::Instruction& instruction : llvm::reverse(*predecessor)) {
      if (line == 0) line = line_of(instruction);
    }
    if (line == 0 && depth < 4) line = line_on_entry(*predecessor, depth + 1);
    if (common.value_or(line) != line) return 0;
    common = line;
  }
  return common.value_or(0);
}

void label_lines(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) {
    unsigned current = line_on_entry(block);
    for (llvm::Instruction& instruction : block) {
      const unsigned line = line_of(instruction);
      if (line == 0 || line == std::exchange(current, line)) continue;
      const llvm::DILocation* location = instruction.getDebugLoc();
      auto* label = llvm::DILabel::get(function.getContext(), location->getScope(), "line", location->getFile(), line);
      block.insertDbgRecordBefore(new llvm::DbgLabelRecord(label, location), instruction.getIterator());
    }
  }
}

class Exposer {
 public:
  Exposer(llvm::Function& function, bool is_kernel, Tables& tables)
      : function_(function),
        tables_(tables),
        flow_(is_kernel ? function.getArg(0) : nullptr),
        builder_(function.getContext()) {}

  void expose(DbgVariableRecord& record, llvm::Instruction& next) {
    Value* location = record.hasArgList() ? nullptr : record.getVariableLocationOp(0);
    const bool usable =
        location != nullptr && !llvm::isa<llvm::UndefValue>(location) && !record.getExpression()->isComplex();
    const llvm::DIType* type = without_aliases(record.getVariable()->getType());
    builder_.SetInsertPoint(&next);
    builder_.SetCurrentDebugLocation({});
    if (record.isDbgDeclare()) {
      if (usable && type != nullptr) announce(record, type, location, nullptr);
      return;
    }
    if (usable && type != nullptr && bytes_of(type) > 0) {
      Value* slot = slot_for(record, type);
      const auto fragment = record.getExpression()->getFragmentInfo();
      builder_.CreateAlignedStore(location, at(slot, fragment ? fragment->OffsetInBits / 8 : 0), llvm::Align(1));
      if (!fragment) announce(record, type, slot, location);
    }
    record.eraseFromParent();
  }

 private:
  struct NamedMemory {
    std::string name;
    const llvm::DIFile* file;
    unsigned line;
    const llvm::DIType* type;
    Value* address;
  };

  Value* at(Value* start, std::uint64_t offset) {
    return offset == 0 ? start : builder_.CreateConstGEP1_64(builder_.getInt8Ty(), start, offset);
  }

  Value* slot_for(DbgVariableRecord& record, const llvm::DIType* type) {
    llvm::AllocaInst*& slot = slots_[{record.getVariable(), record.getDebugLoc().getInlinedAt()}];
    if (slot != nullptr) return slot;
    llvm::BasicBlock& entry = function_.getEntryBlock();
    slot = new llvm::AllocaInst(llvm::ArrayType::get(builder_.getInt8Ty(), bytes_of(type)), 0, nullptr, llvm::Align(8),
                                "", entry.begin());
    auto* declaration = DbgVariableRecord::createDVRDeclare(
        slot, record.getVariable(), llvm::DIExpression::get(function_.getContext(), {}), record.getDebugLoc());
    declaration->insertBefore(&record);
    return slot;
  }

  // `value` is what a scalar has just been given; null for a variable that lives in memory.
  void announce(const DbgVariableRecord& record, const llvm::DIType* type, Value* address, Value* value) {
    const llvm::DILocalVariable& variable = *record.getVariable();
    NamedMemory named{variable.getName().str(), variable.getFile(), variable.getLine(), type, address};
    const bool is_first = announced_.insert({&variable, record.getDebugLoc().getInlinedAt()}).second;
    if (value != nullptr && value->getType()->isPointerTy() && (variable.isObjectPointer() || is_reference(type))) {
      named.type = pointee_of(type);
      named.address = value;
      if (variable.isObjectPointer()) return announce_members(named, "");
      if (named.type != nullptr) bind(named, flow_.is_copy_in(value, bytes_of(named.type)));
      return;
    }
    if (variable.isArtificial() || named.name.empty() || (!is_first && !is_pointer(type))) return;
    const bool of_kernel = flow_.is_kernel() && record.getDebugLoc().getInlinedAt() == nullptr;
    const bool passed =
        variable.isParameter() && (of_kernel || (value == nullptr && flow_.is_copy_in(address, bytes_of(type))));
    bind(named, passed, is_first);
    if (passed) announce_members(named, named.name + '.');
  }

  // All members of a functor, since its code names them bare; of a parameter, only the pointers.
  void announce_members(const NamedMemory& whole, const std::string& prefix) {
    for (const llvm::DIDerivedType* member : members_of(whole.type)) {
      const llvm::DIType* type = without_aliases(member->getBaseType());
      if (type == nullptr || member->getName().empty() || tables_.is_library(member->getFile())) continue;
      const bool is_empty = llvm::isa<llvm::DICompositeType>(type) &&
                            type->getTag() != llvm::dwarf::DW_TAG_array_type && bytes_of(type) == 1 &&
                            members_of(type).empty();
      if (is_empty || (!prefix.empty() && !is_pointer(type))) continue;
      const NamedMemory named{prefix + member->getName().str(), member->getFile(), member->getLine(), type,
                              at(whole.address, member->getOffsetInBits() / 8)};
      bind(named, flow_.is_copy_in(named.address, bytes_of(type)));
    }
  }

  void bind(const NamedMemory& named, bool from_parameters, bool unchanged = true) {
    using emu::Binding;
    const bool points = is_pointer(named.type) || is_reference(named.type);
    const unsigned flags = (points ? Binding::kPointer : 0) | (from_parameters ? Binding::kFromParameters : 0) |
                           (from_parameters && unchanged ? Binding::kUniform : 0);
    emit_call(builder_, Entry::debug_binding,
              {tables_.string(named.name), tables_.frame("", named.file, named.line), named.address,
               builder_.getInt32(points ? bytes_of(pointee_of(named.type)) : 0), builder_.getInt32(flags)});
  }

  using Instance = std::pair<const llvm::DILocalVariable*, const llvm::DILocation*>;

  llvm::Function& function_;
  Tables& tables_;
  ParameterFlow flow_;
  Builder builder_;
  llvm::DenseMap<Instance, llvm::AllocaInst*> slots_;
  llvm::DenseSet<Instance> announced_;
};

}  // namespace

void prepare_for_debugging(llvm::Module& module, const Options& options) {
  Tables tables(module, options);
  for (llvm::Function* function : definitions_of(module)) {
    note_access_types(*function);
    const llvm::DISubprogram* source = function->getSubprogram();
    if (source == nullptr || source->isArtificial() || tables.is_library(source->getFile())) {
      drop_value_records(*function);
      continue;
    }
    label_lines(*function);
    for (DbgVariableRecord* record : variable_records(*function)) pin_variable(*record);
  }
}

void remove_pins(llvm::Module& module) {
  for (llvm::Function* function : definitions_of(module)) {
    for (llvm::CallInst* call : instructions_of<llvm::CallInst>(*function)) {
      if (is_call_to(call, Marker::pin)) call->eraseFromParent();
    }
    // Shared variables are replaced where instructions use them, and a record is no instruction.
    for (DbgVariableRecord* record : variable_records(*function)) {
      Value* value = record->hasArgList() ? nullptr : record->getVariableLocationOp(0);
      if (!llvm::isa_and_nonnull<llvm::ConstantExpr, llvm::GlobalValue>(value)) continue;
      record->replaceVariableLocationOp(
          value, new llvm::FreezeInst(value, "", function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca()));
    }
  }
}

void expose_variables(llvm::Function& function, bool is_kernel, Tables& tables) {
  Exposer exposer(function, is_kernel, tables);
  // An inserted instruction takes over the records before it, so each record's place is noted first.
  std::vector<std::pair<DbgVariableRecord*, llvm::Instruction*>> places;
  for (DbgVariableRecord* record : variable_records(function))
    places.emplace_back(record, record->getMarker()->MarkedInstr);
  for (const auto& [record, next] : places) {
    if (!tables.is_library(record->getVariable()->getScope()->getSubprogram()->getFile()))
      exposer.expose(*record, *next);
  }
}

}  // namespace warpsan::compiler
