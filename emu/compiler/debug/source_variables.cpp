// Keeps the user's lines and variables visible through inlining, and announces each variable to observers.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugProgramInstruction.h>

#include "emu/abi/debug_records.h"
#include "emu/compiler/debug/debug.h"
#include "emu/compiler/debug/parameter_flow.h"
#include "emu/compiler/debug/source_types.h"
#include "emu/compiler/instrument/unset_locals.h"
#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/notes.h"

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

// Whether the local is a number or a pointer that only its own name reads and writes. Builtins need constants from
// enumerations, and a call through a pointer should still be inlined, so neither of those may be hidden.
bool is_plain_scalar(const llvm::AllocaInst& local, const llvm::DILocalVariable& variable) {
  const llvm::DIType* type = without_aliases(variable.getType());
  if (type == nullptr || variable.isArtificial()) return false;
  const bool points_to_data = is_pointer(type) && !llvm::isa_and_nonnull<llvm::DISubroutineType>(pointee_of(type));
  if (!llvm::isa<llvm::DIBasicType>(type) && !points_to_data) return false;
  return llvm::all_of(local.uses(), [&](const llvm::Use& use) {
    auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    if (user->isLifetimeStartOrEnd() || marks_unset_local(*user)) return true;
    const bool is_access =
        llvm::isa<llvm::LoadInst>(user) || (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1);
    return is_access && !user->isVolatile() && llvm::getLoadStoreType(user) == local.getAllocatedType();
  });
}

void note_accesses(llvm::AllocaInst& local, const DbgVariableRecord& declaration) {
  for (llvm::User* user : llvm::to_vector(local.users())) {
    auto* access = llvm::cast<llvm::Instruction>(user);
    if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(access)) continue;
    const bool reads = llvm::isa<llvm::LoadInst>(access);
    Builder builder(reads ? access->getNextNode() : access);
    builder.SetCurrentDebugLocation(access->getDebugLoc() ? access->getDebugLoc() : declaration.getDebugLoc());
    const Note note{reads ? Note::Kind::reading : Note::Kind::assignment,
                    {reads ? access : access->getOperand(0)},
                    declaration.getVariable()};
    llvm::Instruction* noted = note.emit(builder);
    if (reads) access->replaceUsesWithIf(noted, [&](const llvm::Use& use) { return use.getUser() != noted; });
  }
}

// This conversion is done in integers, where nothing would show that it has overflowed.
void note_fp8_conversions(llvm::Function& function) {
  for (llvm::CallInst* call : instructions_of<llvm::CallInst>(function)) {
    if (!callee_name(call).contains("__nv_cvt_double_to_fp8")) continue;
    Builder builder(call->getNextNode());
    builder.SetCurrentDebugLocation(call->getDebugLoc());
    Note{Note::Kind::fp8_conversion, {call->getArgOperand(0), call, call->getArgOperand(2)}}.emit(builder);
  }
}

// A pinned address keeps its local in memory, where gdb can follow a pointer to it and see it whole.
void pin_variable(DbgVariableRecord& record) {
  auto* local = llvm::dyn_cast_or_null<llvm::AllocaInst>(record.getAddress());
  if (record.getAddress() == nullptr) return;
  if (local == nullptr || local->getAllocatedType()->isAggregateType()) {
    pin(*record.getMarker()->MarkedInstr, record.getAddress());
    return;
  }
  if (is_plain_scalar(*local, *record.getVariable())) return note_accesses(*local, record);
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

  // All notes come before any record.
  void expose(llvm::Instruction& at, const Note& note, SlotReads& reads) {
    noted_.insert(note.variable);
    builder_.SetInsertPoint(&at);
    Value* slot = slot_for(*note.variable, at.getDebugLoc(), at);
    if (note.kind == Note::Kind::reading) return reads.add(at, *builder_.CreateLoad(at.getType(), slot));
    builder_.SetCurrentDebugLocation({});
    builder_.CreateStore(note.values.front(), slot);
  }

  void expose(DbgVariableRecord& record, llvm::Instruction& next) {
    Value* location = record.hasArgList() ? nullptr : record.getVariableLocationOp(0);
    const bool usable =
        location != nullptr && !llvm::isa<llvm::UndefValue>(location) && !record.getExpression()->isComplex();
    const llvm::DIType* type = without_aliases(record.getVariable()->getType());
    builder_.SetInsertPoint(&next);
    // A __grid_constant__ parameter is declared before its address is worked out.
    auto* made = llvm::dyn_cast_or_null<llvm::Instruction>(location);
    if (made != nullptr && made->getParent() == next.getParent() && !made->comesBefore(&next))
      builder_.SetInsertPoint(made->getNextNode());
    builder_.SetCurrentDebugLocation({});
    if (record.isDbgDeclare()) {
      if (usable && type != nullptr) announce(record, type, location, nullptr);
      return;
    }
    if (usable && type != nullptr && bytes_of(type) > 0) {
      Value* slot = slot_for(*record.getVariable(), record.getDebugLoc(), next);
      const auto fragment = record.getExpression()->getFragmentInfo();
      if (!noted_.contains(record.getVariable())) {
        builder_.CreateAlignedStore(location, at(slot, fragment ? fragment->OffsetInBits / 8 : 0), llvm::Align(1));
        builder_.CreateStore(builder_.getInt64(emu::kCopyMark), at(slot, llvm::alignTo(bytes_of(type), 8)));
      }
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

  // It has room for a kCopyMark.
  Value* slot_for(llvm::DILocalVariable& variable, const llvm::DILocation* use, llvm::Instruction& next) {
    llvm::AllocaInst*& slot = slots_[{&variable, use->getInlinedAt()}];
    if (slot != nullptr) return slot;
    const std::uint64_t bytes = llvm::alignTo(bytes_of(without_aliases(variable.getType())), 8);
    const std::uint64_t mark_bytes = noted_.contains(&variable) ? 0 : sizeof emu::kCopyMark;
    slot = new llvm::AllocaInst(llvm::ArrayType::get(builder_.getInt8Ty(), bytes + mark_bytes), 0, nullptr,
                                llvm::Align(bytes > 8 ? 16 : 8), "", function_.getEntryBlock().begin());
    auto* declared =
        llvm::DILocation::get(function_.getContext(), variable.getLine(), 0, variable.getScope(), use->getInlinedAt());
    auto* declaration = DbgVariableRecord::createDVRDeclare(
        slot, &variable, llvm::DIExpression::get(function_.getContext(), {}), declared);
    next.getParent()->insertDbgRecordBefore(declaration, next.getIterator());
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
  llvm::DenseSet<const llvm::DILocalVariable*> noted_;  // their slots are the variables themselves, and no copies
};

}  // namespace

void prepare_for_debugging(llvm::Module& module, const Options& options) {
  Tables tables(module, options);
  for (llvm::Function* function : definitions_of(module)) {
    note_access_types(*function);
    note_fp8_conversions(*function);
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
    for (llvm::CallInst* call : instructions_of<llvm::CallInst>(*function)) Note::unpin(*call);
    for (llvm::CallInst* call : calls_to(*function, Marker::pin)) call->eraseFromParent();
    // Shared variables are replaced where instructions use them, and a record is no instruction.
    for (DbgVariableRecord* record : variable_records(*function)) {
      Value* value = record->hasArgList() ? nullptr : record->getVariableLocationOp(0);
      if (!llvm::isa_and_nonnull<llvm::ConstantExpr, llvm::GlobalValue>(value)) continue;
      record->replaceVariableLocationOp(
          value, new llvm::FreezeInst(value, "", function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca()));
    }
  }
}

void SlotReads::connect() const {
  for (const auto& [reading, load] : reads_) {
    if (reading != nullptr) reading->replaceAllUsesWith(load);
  }
}

SlotReads expose_variables(llvm::Function& function, bool is_kernel, Tables& tables) {
  Exposer exposer(function, is_kernel, tables);
  // An inserted instruction takes over the records before it, so each record's place is noted first.
  std::vector<std::pair<DbgVariableRecord*, llvm::Instruction*>> places;
  for (DbgVariableRecord* record : variable_records(function))
    places.emplace_back(record, record->getMarker()->MarkedInstr);
  SlotReads reads;
  for (llvm::Instruction* instruction : instructions_of(function)) {
    const std::optional<Note> note = Note::from(*instruction);
    if (note && note->variable != nullptr) exposer.expose(*instruction, *note, reads);
  }
  for (const auto& [record, next] : places) {
    if (!tables.is_library(record->getVariable()->getScope()->getSubprogram()->getFile()))
      exposer.expose(*record, *next);
  }
  return reads;
}

}  // namespace warpsan::compiler
