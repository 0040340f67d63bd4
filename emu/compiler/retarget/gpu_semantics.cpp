#include "emu/compiler/retarget/gpu_semantics.h"

#include <llvm/ADT/StringSwitch.h>

#include <map>
#include <optional>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {

using llvm::Instruction;
using llvm::Value;

namespace {

// A GPU converts to at least 32 bits, saturating, and then truncates.
Value* saturate(Builder& builder, llvm::CastInst& cast) {
  llvm::Type* result = cast.getType();
  llvm::Type* wide = result->getScalarSizeInBits() < 32 ? result->getWithNewBitWidth(32) : result;
  const auto id = cast.getOpcode() == Instruction::FPToSI ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat;
  Value* source = cast.getOperand(0);
  Value* converted = builder.CreateIntrinsic(id, {wide, source->getType()}, source);
  // NaN becomes 0 only from float to 32 bits. Otherwise it becomes the value with only its top bit set.
  if (wide->getScalarSizeInBits() == 64 || source->getType()->getScalarType()->isDoubleTy()) {
    Value* top_bit = llvm::ConstantInt::get(wide, llvm::APInt::getSignMask(wide->getScalarSizeInBits()));
    converted = builder.CreateSelect(builder.CreateFCmpUNO(source, source), top_bit, converted);
  }
  return builder.CreateTrunc(converted, result);
}

// A GPU shifts everything out, where x86 takes the count modulo the width.
Value* clamp_shift(Builder& builder, llvm::BinaryOperator& shift) {
  llvm::Type* type = shift.getType();
  Value* count = shift.getOperand(1);
  Value* highest = llvm::ConstantInt::get(type, type->getScalarSizeInBits() - 1);
  Value* shifted = builder.CreateBinOp(shift.getOpcode(), shift.getOperand(0),
                                       builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, count, highest));
  if (shift.getOpcode() == Instruction::AShr) return shifted;
  return builder.CreateSelect(builder.CreateICmpULE(count, highest), shifted, llvm::Constant::getNullValue(type));
}

// A GPU does not trap. Dividing by zero gives all ones, and the least integer over -1 wraps.
Value* guard_division(Builder& builder, llvm::BinaryOperator& division) {
  llvm::Type* type = division.getType();
  const auto opcode = division.getOpcode();
  Value* dividend = division.getOperand(0);
  Value* divisor = division.getOperand(1);
  Value* all_ones = llvm::Constant::getAllOnesValue(type);
  Value* by_zero = builder.CreateIsNull(divisor);
  Value* traps = by_zero;
  if (opcode == Instruction::SDiv || opcode == Instruction::SRem) {
    Value* least = llvm::ConstantInt::get(type, llvm::APInt::getSignMask(type->getScalarSizeInBits()));
    traps = builder.CreateOr(
        traps, builder.CreateAnd(builder.CreateICmpEQ(divisor, all_ones), builder.CreateICmpEQ(dividend, least)));
  }
  Value* safe = builder.CreateSelect(traps, llvm::ConstantInt::get(type, 1), divisor);
  return builder.CreateSelect(by_zero, all_ones, builder.CreateBinOp(opcode, dividend, safe));
}

Value* code(Builder& builder, auto enumerator) { return builder.getInt8(static_cast<std::uint8_t>(enumerator)); }

Value* order_of(Builder& builder, llvm::AtomicOrdering ordering) {
  return builder.getInt8(static_cast<std::uint8_t>(llvm::toCABI(ordering)));
}

Value* unsupported(Builder& builder, const llvm::Twine& feature, llvm::Type* result) {
  emit_call(builder, Builtin::unsupported, builder.CreateGlobalString(feature.str()));
  return result->isVoidTy() ? nullptr : llvm::Constant::getNullValue(result);
}

// `operand` gives the type, even for a load.
Value* atomic(Builder& builder, Value* address, Value* operand, Value* expected, AtomicOp op,
              llvm::AtomicOrdering order) {
  llvm::Type* type = operand->getType();
  const std::uint64_t size = stored_size(*builder.GetInsertBlock()->getModule(), type);
  if (size > 8) return unsupported(builder, "an atomic operation on more than 8 bytes", type);
  Value* old = emit_call(builder, Builtin::atomic,
                         {builder.CreateAddrSpaceCast(address, builder.getPtrTy()), bits_of(builder, operand),
                          expected != nullptr ? bits_of(builder, expected) : builder.getInt64(0), code(builder, op),
                          builder.getInt32(size), order_of(builder, order), code(builder, Scope::system)});
  if (type->isPointerTy()) return builder.CreateIntToPtr(old, type);
  return builder.CreateBitCast(builder.CreateTrunc(old, builder.getIntNTy(type->getPrimitiveSizeInBits())), type);
}

Value* read_modify_write(Builder& builder, llvm::AtomicRMWInst& update) {
  using Rmw = llvm::AtomicRMWInst;
  static const std::map<Rmw::BinOp, AtomicOp> kOps = {
      {Rmw::Xchg, AtomicOp::exchange},     {Rmw::Add, AtomicOp::add},        {Rmw::Sub, AtomicOp::add},
      {Rmw::And, AtomicOp::bit_and},       {Rmw::Or, AtomicOp::bit_or},      {Rmw::Xor, AtomicOp::bit_xor},
      {Rmw::Max, AtomicOp::max_signed},    {Rmw::Min, AtomicOp::min_signed}, {Rmw::UMax, AtomicOp::max_unsigned},
      {Rmw::UMin, AtomicOp::min_unsigned}, {Rmw::FAdd, AtomicOp::add_float}, {Rmw::FSub, AtomicOp::add_float},
      {Rmw::FMax, AtomicOp::max_float},    {Rmw::FMin, AtomicOp::min_float}};
  const auto op = kOps.find(update.getOperation());
  if (op == kOps.end())
    return unsupported(builder, "atomic " + Rmw::getOperationName(update.getOperation()), update.getType());
  Value* operand = update.getValOperand();
  if (update.getOperation() == Rmw::Sub) operand = builder.CreateNeg(operand);
  if (update.getOperation() == Rmw::FSub) operand = builder.CreateFNeg(operand);
  return atomic(builder, update.getPointerOperand(), operand, nullptr, op->second, update.getOrdering());
}

Value* compare_exchange(Builder& builder, llvm::AtomicCmpXchgInst& exchange) {
  Value* old = atomic(builder, exchange.getPointerOperand(), exchange.getNewValOperand(), exchange.getCompareOperand(),
                      AtomicOp::compare_exchange, exchange.getMergedOrdering());
  Value* pair = builder.CreateInsertValue(llvm::PoisonValue::get(exchange.getType()), old, 0);
  return builder.CreateInsertValue(pair, builder.CreateICmpEQ(old, exchange.getCompareOperand()), 1);
}

std::optional<Value*> lower_intrinsic(Builder& builder, llvm::IntrinsicInst& call) {
  llvm::StringRef name = callee_name(&call);
  if (name == "llvm.trap" || name == "llvm.debugtrap") return emit_call(builder, Builtin::trap);
  if (name == "llvm.assume") return nullptr;
  // The second argument of these would make the result poison for the least integer, or for zero.
  if (llvm::is_contained({llvm::Intrinsic::abs, llvm::Intrinsic::ctlz, llvm::Intrinsic::cttz}, call.getIntrinsicID()))
    call.setArgOperand(1, builder.getFalse());
  if (!name.consume_front("llvm.nvvm.")) return std::nullopt;
  if (name == "barrier0") {
    Value* zero = builder.getInt32(0);
    return emit_call(builder, Builtin::barrier, {code(builder, BarrierOp::sync), zero, zero, zero});
  }
  if (name == "read.ptx.sreg.warpsize") return builder.getInt32(32);
  const int vector = llvm::StringSwitch<int>(name.drop_back())
                         .Case("read.ptx.sreg.tid.", 0)
                         .Case("read.ptx.sreg.ntid.", 1)
                         .Case("read.ptx.sreg.ctaid.", 2)
                         .Case("read.ptx.sreg.nctaid.", 3)
                         .Default(-1);
  if (vector < 0 || name.back() == 'w') return unsupported(builder, "the NVVM intrinsic " + name, call.getType());
  return emit_pure_call(builder, Builtin::index, builder.getInt32(3 * vector + name.back() - 'x'));
}

// Clang folds an undefined operation on constants, such as 1 << 40, to poison, which would spread to all that it meets.
void replace_poison(Instruction& instruction) {
  for (llvm::Use& operand : instruction.operands()) {
    if (llvm::isa<llvm::PoisonValue>(operand) && !operand->getType()->isAggregateType() &&
        !operand->getType()->isVectorTy()) {
      operand.set(llvm::Constant::getNullValue(operand->getType()));
    }
  }
}

// Empty if the instruction stays. Otherwise the value that replaces it, which is null if it has none.
std::optional<Value*> lower(Builder& builder, Instruction& instruction) {
  if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) {
    return saturate(builder, llvm::cast<llvm::CastInst>(instruction));
  }
  if (auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&instruction)) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(binary->getOperand(1));
    if (binary->isShift() && (constant == nullptr || constant->uge(constant->getBitWidth())))
      return clamp_shift(builder, *binary);
    if (binary->isIntDivRem() && (constant == nullptr || constant->isZero() || constant->isMinusOne()))
      return guard_division(builder, *binary);
  }
  if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) return lower_intrinsic(builder, *call);
  if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) return read_modify_write(builder, *update);
  if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction))
    return compare_exchange(builder, *exchange);
  if (auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction)) {
    return emit_call(builder, Builtin::fence, {order_of(builder, fence->getOrdering()), code(builder, Scope::system)});
  }
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction); load != nullptr && load->isAtomic()) {
    return atomic(builder, load->getPointerOperand(), llvm::Constant::getNullValue(load->getType()), nullptr,
                  AtomicOp::load, load->getOrdering());
  }
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction); store != nullptr && store->isAtomic()) {
    return atomic(builder, store->getPointerOperand(), store->getValueOperand(), nullptr, AtomicOp::store,
                  store->getOrdering());
  }
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction); call != nullptr && call->isInlineAsm()) {
    return unsupported(builder, "inline assembly", call->getType());
  }
  if (llvm::isa<llvm::UnreachableInst>(instruction)) {
    const auto* before = llvm::dyn_cast_or_null<llvm::CallInst>(instruction.getPrevNode());
    if (before == nullptr || !before->doesNotReturn()) {
      emit_call(builder, Builtin::unreachable)->setDoesNotReturn();
    }
  }
  return std::nullopt;
}

}  // namespace

void adopt_gpu_semantics(llvm::Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    replace_poison(*instruction);
    Builder builder(instruction);
    if (const std::optional<Value*> replacement = lower(builder, *instruction)) replace(*instruction, *replacement);
  }
}

}  // namespace warpsan::compiler
