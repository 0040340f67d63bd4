// Adds the calls that tell observers what a lane does: the `debug_` entry points of emu/abi/entry_points.def.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InlineAsm.h>

#include "emu/abi/debug_records.h"
#include "emu/compiler/debug/debug.h"
#include "emu/compiler/debug/source_types.h"
#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/ir/marks.h"

namespace warpsan::compiler {

using emu::SiteKind;
using emu::ValueType;
using llvm::Value;

namespace {

// Several records may stand between two instructions. This turns each label into an instruction at its very place, so
// that code inserted for a variable's record lands on the right side of each line.
void turn_labels_into_markers(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    std::vector<llvm::DbgRecord*> records;
    for (llvm::DbgRecord& record : instruction->getDbgRecordRange()) records.push_back(&record);
    for (llvm::DbgRecord* record : records) record->removeFromParent();
    Builder builder(instruction);
    for (llvm::DbgRecord* record : records) {
      if (!llvm::isa<llvm::DbgLabelRecord>(record)) {
        instruction->getParent()->insertDbgRecordBefore(record, instruction->getIterator());
        continue;
      }
      builder.SetCurrentDebugLocation(record->getDebugLoc());
      emit_call(builder, Marker::line);
      record->deleteRecord();
    }
  }
}

ValueType value_type_of(llvm::Type* type) {
  type = type->getScalarType();
  if (type->isPointerTy()) return {ValueType::Kind::pointer, 8};
  const std::uint64_t bits = type->getPrimitiveSizeInBits().getFixedValue();
  if (bits == 0 || bits > 64 || !llvm::isPowerOf2_64(bits)) return {};
  if (type->isBFloatTy()) return {ValueType::Kind::brain_floating, 2};
  if (bits <= 8) return {ValueType::Kind::unsigned_integer, 1};
  return {type->isIntegerTy() ? ValueType::Kind::integer : ValueType::Kind::floating,
          static_cast<std::uint8_t>((bits + 7) / 8)};
}

// Builtins take and return plain bits. The casts on either side tell what those stood for.
ValueType type_behind_bits(Value* operand, Value* result) {
  ValueType type{ValueType::Kind::integer, 8};
  const auto consider = [&](llvm::Type* seen) {
    const ValueType candidate = value_type_of(seen);
    if (type.is_integer() && candidate.size != 0) type = candidate;
  };
  const auto keeps_bits = [](const Value* value) {
    return llvm::isa<llvm::ZExtInst, llvm::TruncInst, llvm::BitCastInst, llvm::PtrToIntInst, llvm::IntToPtrInst>(value);
  };
  while (result->hasOneUse() && keeps_bits(result->user_back())) {
    result = result->user_back();
    consider(result->getType());
  }
  while (keeps_bits(operand) && !llvm::isa<llvm::TruncInst>(operand)) {
    operand = llvm::cast<llvm::Instruction>(operand)->getOperand(0);
    consider(operand->getType());
  }
  return type;
}

class Hooks {
 public:
  Hooks(llvm::Function& function, Tables& tables)
      : tables_(tables), access_types_(*function.getParent()), builder_(function.getContext()) {
    for (const llvm::CallInst* step : calls_to(function, Builtin::sync_step)) {
      const SyncOp op = constant_argument<SyncOp>(*step, 0).value_or(SyncOp::arrive);
      if (op >= SyncOp::product_fence && op <= SyncOp::product_start) warpgroup_steps_.insert(step->getDebugLoc());
    }
  }

  void visit(llvm::Instruction& instruction) {
    const std::optional<Builtin> builtin = builtin_called_by(&instruction);
    if (const auto mark = Mark::from(&instruction)) {
      visit_access(*mark);
    } else if (is_call_to(&instruction, Marker::line)) {
      visit_line(instruction);
    } else if (builtin == Builtin::atomic) {
      visit_atomic(llvm::cast<llvm::CallInst>(instruction));
    } else if (builtin == Builtin::async_copy) {
      announce(instruction, SiteKind::read, instruction.getOperand(1), instruction.getOperand(2), {});
      announce(instruction, SiteKind::write, instruction.getOperand(0), instruction.getOperand(2), {});
      after(instruction).call(Entry::debug_written, {});
    } else if (builtin == Builtin::warp) {
      ValueType type = as_declared(type_behind_bits(instruction.getOperand(2), &instruction), instruction);
      if (warpgroup_steps_.contains(instruction.getDebugLoc())) type = {};
      before(instruction)
          .call(Entry::debug_warp_operand, {tables_.site(instruction), kind(type), builder_.getInt8(type.size)});
      visit_wait(instruction);
    } else if (llvm::is_contained(
                   {Builtin::barrier, Builtin::grid_sync, Builtin::active_mask, Builtin::print, Builtin::sync_step,
                    Builtin::bulk_copy, Builtin::tensor_copy, Builtin::async_store, Builtin::matrix_product},
                   builtin)) {
      visit_wait(instruction);
    }
  }

  void enter(llvm::Instruction& first) {
    before(first).builder_.SetCurrentDebugLocation({});
    call(Entry::debug_position, {tables_.site(*first.getFunction()->getEntryBlock().begin())});
  }

 private:
  Hooks& before(llvm::Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    return *this;
  }

  Hooks& after(llvm::Instruction& instruction) {
    builder_.SetInsertPoint(instruction.getNextNode());
    builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
    return *this;
  }

  void call(Entry hook, llvm::ArrayRef<Value*> arguments) {
    emit_call(builder_, hook, arguments);
    if (hook == Entry::debug_line || hook == Entry::debug_position || hook == Entry::debug_access)
      emit_stop_pad(builder_);
  }

  // The source's type for a builtin's operand, if that is known and fits.
  [[nodiscard]] ValueType as_declared(ValueType seen, const llvm::Instruction& builtin) const {
    const ValueType declared = access_types_.at(builtin.getDebugLoc());
    return declared.size != 0 && declared.size <= seen.size ? declared : seen;
  }

  Value* kind(ValueType type) { return builder_.getInt8(static_cast<std::uint8_t>(type.kind)); }

  // Sites are made in the order of the code, by which the scheduler keeps a warp together.
  void visit_line(llvm::Instruction& marker) {
    // Having no location keeps this call ahead of the line's breakpoint.
    before(marker).builder_.SetCurrentDebugLocation({});
    call(Entry::debug_line_ahead, {tables_.site(marker, {.size = 1})});
    before(marker).call(Entry::debug_line, {tables_.site(marker, {.size = 1})});
    marker.eraseFromParent();
  }

  void visit_wait(llvm::Instruction& wait) {
    before(wait).call(Entry::debug_position, {tables_.site(wait)});
    after(wait).call(Entry::debug_position, {tables_.site(wait)});
  }

  // An alignment of 0 stands for the size.
  void announce(llvm::Instruction& at, SiteKind site_kind, Value* address, Value* size, ValueType type,
                unsigned alignment = 0, ValueLayout fields = {}) {
    auto* local = llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(address, 0));
    if (local != nullptr && !local->isStaticAlloca()) local = nullptr;
    Value* none = llvm::ConstantPointerNull::get(builder_.getPtrTy());
    Value* described = none;
    if (!fields.empty()) {
      fields.emplace_back();
      described = tables_.string({reinterpret_cast<const char*>(fields.data()), fields.size() * sizeof fields.front()});
    }
    constexpr unsigned kWidestAccess = 16;
    const SiteTraits traits = {.kind = site_kind,
                               .alignment = static_cast<std::uint8_t>(std::min(alignment, kWidestAccess))};
    before(at).call(Entry::debug_access,
                    {tables_.site(at, traits), address, builder_.CreateZExt(size, builder_.getInt64Ty()), kind(type),
                     builder_.getInt8(type.size), local != nullptr ? describe_local(*local, tables_) : none,
                     local != nullptr ? local : none, described});
  }

  // SROA may have split a copy into several loads or stores, which all follow the mark in its block.
  void visit_access(const Mark& mark) {
    llvm::Instruction* last = mark.call();
    std::optional<ValueType> common;
    for (llvm::Instruction* next = last; next != nullptr; next = next->getNextNode()) {
      const auto* bytes = llvm::dyn_cast<llvm::MemIntrinsic>(next);
      Value* pointer = bytes != nullptr ? bytes->getRawDest() : llvm::getLoadStorePointerOperand(next);
      const auto owner = pointer != nullptr ? Mark::behind(pointer) : std::nullopt;
      if (!owner || owner->call() != mark.call()) continue;
      last = next;
      const ValueType type = bytes != nullptr ? ValueType{} : value_type_of(llvm::getLoadStoreType(next));
      common = !common || *common == type ? type : ValueType{};
      if (!mark.has(Mark::kCopy)) break;
    }
    const ValueType declared = access_types_.at(mark.call()->getDebugLoc());
    // A macro may have other accesses at the same place.
    const bool fits = mark.has(Mark::kCopy) || (common && common->is_integer() && common->size == declared.size);
    if (declared.size != 0 && fits) common = declared;
    const bool writes = mark.has(Mark::kWrite);
    if (common && common->kind == ValueType::Kind::mbarrier && !writes) common.reset();
    announce(*mark.call(), writes ? SiteKind::write : SiteKind::read, mark.address(), mark.size(),
             common.value_or(ValueType{}),
             std::max(mark.alignment(), access_types_.wide_alignment_at(mark.call()->getDebugLoc())),
             declared.size == 0 && mark.has(Mark::kCopy) ? access_types_.layout_at(mark.call()->getDebugLoc())
                                                         : ValueLayout());
    if (writes) after(*last).call(Entry::debug_written, {});
  }

  void visit_atomic(llvm::CallInst& atomic) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(atomic.getArgOperand(3));
    const auto* size = llvm::dyn_cast<llvm::ConstantInt>(atomic.getArgOperand(4));
    if (constant == nullptr || size == nullptr) return;
    const auto op = static_cast<AtomicOp>(constant->getZExtValue());
    ValueType type = type_behind_bits(atomic.getArgOperand(1), &atomic);
    if (op >= AtomicOp::add_float)
      type.kind = op <= AtomicOp::max_float ? ValueType::Kind::floating : ValueType::Kind::bytes;
    type.size = size->getZExtValue();
    type = as_declared(type, atomic);
    announce(atomic, op == AtomicOp::load ? SiteKind::atomic_read : SiteKind::atomic_write, atomic.getArgOperand(0),
             atomic.getArgOperand(4), type);
    if (op == AtomicOp::add_float || op >= AtomicOp::add_half2) visit_float_atomic(atomic, op, size->getZExtValue());
    if (op != AtomicOp::load) after(atomic).call(Entry::debug_written, {});
  }

  void visit_float_atomic(llvm::CallInst& atomic, AtomicOp op, unsigned size) {
    using enum emu::FloatFormat;
    const bool is_wide = op == AtomicOp::add_float && size > 2;
    emu::FloatFormat format = op == AtomicOp::add_bfloat16 ? bf16 : f16;
    if (is_wide) format = size == sizeof(double) ? f64 : f32;
    before(atomic).call(Entry::float_atomic,
                        {tables_.site(atomic), builder_.getInt8(static_cast<std::uint8_t>(format)),
                         builder_.getInt32(is_wide ? 1 : size / 2), atomic.getArgOperand(0), atomic.getArgOperand(1)});
  }

  Tables& tables_;
  AccessTypes access_types_;
  Builder builder_;
  llvm::DenseSet<const llvm::DILocation*> warpgroup_steps_;  // their votes only hold a warp together
};

}  // namespace

void emit_stop_pad(llvm::IRBuilderBase& builder) {
  static_assert(emu::kStopPadOffset == 2);
  // jmp past the pad; nop; call *%r11
  const char* code = ".byte 0xeb, 4, 0x90, 0x41, 0xff, 0xd3";
  builder.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(builder.getVoidTy(), false), code, "", true));
}

SlotReads add_debug_hooks(llvm::Function& function, bool is_kernel, Tables& tables) {
  if (function.getSubprogram() == nullptr) return {};
  turn_labels_into_markers(function);
  add_float_hooks(function, tables);
  SlotReads reads = expose_variables(function, is_kernel, tables);
  Hooks hooks(function, tables);
  hooks.enter(*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (llvm::Instruction* instruction : instructions_of(function)) hooks.visit(*instruction);
  return reads;
}

}  // namespace warpsan::compiler
