#include "emu/compiler/ptx/emitter.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <array>
#include <bit>

namespace warpsan::ptx {

std::optional<Type> Type::named(std::string_view name) {
  if (name == "pred") return kPredicate;
  if (name == "tf32") return Type{Kind::tf32, 32};
  llvm::StringRef rest = name;
  Type type;
  if (rest.consume_back("x2")) type.lanes = 2;
  if (rest == "bf16") return Type{Kind::bfloat, 16, type.lanes};
  const std::size_t kind = std::string_view("busf").find(rest.empty() ? ' ' : rest.front());
  if (kind == std::string_view::npos || rest.drop_front().getAsInteger(10, type.bits)) return std::nullopt;
  type.kind = static_cast<Kind>(kind);
  const bool known = std::has_single_bit(type.bits) && type.bits >= (type.is_float() ? 16 : 8) &&
                     type.bits <= (type.kind == Kind::bits ? 128 : 64);
  return known && (type.lanes == 1 || (type.is_float() && type.bits == 16)) ? std::optional(type) : std::nullopt;
}

llvm::AllocaInst* Registers::new_slot(llvm::Type* type) const {
  Builder entry(&function->getEntryBlock(), function->getEntryBlock().begin());
  llvm::AllocaInst* slot = entry.CreateAlloca(type);
  // A predicated write keeps the old value, which must not be one that the optimiser may reason about.
  entry.SetInsertPointPastAllocas(function);
  entry.SetCurrentDebugLocation({});
  entry.CreateStore(llvm::Constant::getNullValue(type), slot);
  return slot;
}

bool Emitter::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

std::optional<std::size_t> Emitter::take_any(std::initializer_list<std::string_view> choices) {
  const auto found = std::ranges::find_first_of(modifiers_, choices);
  if (found == modifiers_.end()) return std::nullopt;
  const std::size_t index = std::ranges::find(choices, *found) - choices.begin();
  modifiers_.erase(found);
  return index;
}

std::size_t Emitter::take_one(std::initializer_list<std::string_view> choices) {
  if (const auto index = take_any(choices)) return *index;
  throw Unsupported("the forms known have ." + llvm::join(choices, " or ."));
}

void Emitter::take_prefixed(std::string_view prefix) {
  std::erase_if(modifiers_, [&](const std::string& modifier) { return modifier.starts_with(prefix); });
}

Type Emitter::peek_type() const {
  for (const std::string& modifier : modifiers_) {
    if (const auto type = Type::named(modifier)) return *type;
  }
  throw Unsupported("a type is missing or unknown");
}

Type Emitter::take_type() {
  const Type type = peek_type();
  modifiers_.erase(
      std::ranges::find_if(modifiers_, [](const std::string& name) { return Type::named(name).has_value(); }));
  return type;
}

void Emitter::finish() const {
  if (!modifiers_.empty()) throw Unsupported("." + modifiers_.front() + " is not known here");
}

const Operand& Emitter::operand(std::size_t index) const {
  if (index >= operand_count()) throw Unsupported("an operand is missing");
  return statement_.operands[index];
}

llvm::ArrayRef<Operand> Emitter::elements(std::size_t index) const {
  const Operand& whole = operand(index);
  return whole.kind == Operand::Kind::vector ? llvm::ArrayRef(whole.elements) : llvm::ArrayRef(whole);
}

std::uint64_t Emitter::immediate(std::size_t index) const {
  if (operand(index).kind != Operand::Kind::integer) throw Unsupported("an operand must be a constant");
  return operand(index).value;
}

const Registers::Binding* Emitter::find(const std::string& name) const {
  for (const auto& scope : llvm::reverse(registers_.scopes)) {
    if (const auto found = scope.find(name); found != scope.end()) return &found->second;
  }
  return nullptr;
}

// Null unless it is one of the registers that have an x, a y and a z.
Value* Emitter::read_index(llvm::StringRef name, llvm::StringRef axis) {
  if (!llvm::is_contained({"x", "y", "z"}, axis)) return nullptr;
  const auto of_launch = [&](llvm::StringRef which) {
    return call_foreign(("llvm.nvvm.read.ptx.sreg." + which + "." + axis).str(), b.getInt32Ty());
  };
  if (llvm::is_contained({"%tid", "%ntid", "%ctaid", "%nctaid"}, name)) return of_launch(name.drop_front());
  if (!llvm::is_contained({"%cluster_nctaid", "%cluster_ctaid", "%clusterid", "%nclusterid"}, name)) return nullptr;
  static constexpr std::array kExtents = {Register::cluster_width, Register::cluster_height, Register::cluster_depth};
  Value* extent = field(special(kExtents.at(axis.front() - 'x')), 0, 32);
  if (name == "%cluster_nctaid") return extent;
  if (name == "%cluster_ctaid") return b.CreateURem(of_launch("ctaid"), extent);
  return b.CreateUDiv(of_launch(name == "%clusterid" ? "ctaid" : "nctaid"), extent);
}

Value* Emitter::read_special(const Operand& source) {
  static const llvm::StringMap<Register> kRegisters = {{"%laneid", Register::lane},
                                                       {"%warpid", Register::warp},
                                                       {"%smid", Register::multiprocessor},
                                                       {"%nsmid", Register::multiprocessor_count},
                                                       {"%gridid", Register::grid_id},
                                                       {"%cluster_ctarank", Register::cluster_rank},
                                                       {"%is_explicit_cluster", Register::explicit_cluster},
                                                       {"%clock", Register::clock},
                                                       {"%clock64", Register::clock},
                                                       {"%globaltimer", Register::nanoseconds},
                                                       {"%globaltimer_lo", Register::nanoseconds},
                                                       {"%dynamic_smem_size", Register::dynamic_shared_bytes},
                                                       {"%total_smem_size", Register::total_shared_bytes}};
  const llvm::StringRef name = source.name;
  if (const auto found = kRegisters.find(name); found != kRegisters.end()) return special(found->second);
  if (name == "%clock_hi") return field(special(Register::clock), 32, 32);
  if (name == "%globaltimer_hi") return field(special(Register::nanoseconds), 32, 32);
  if (name == "WARP_SZ") return b.getInt32(32);
  if (name == "%nwarpid") return b.getInt32(64);
  if (name == "%cluster_nctarank") {
    return b.CreateMul(b.CreateMul(special(Register::cluster_width), special(Register::cluster_height)),
                       special(Register::cluster_depth));
  }
  if (Value* index = read_index(name, source.selector)) return index;
  if (name.starts_with("%lanemask_")) {
    Value* own = b.CreateShl(b.getInt32(1), lane());
    Value* below = b.CreateSub(own, b.getInt32(1));
    if (name.ends_with("_eq")) return own;
    if (name.ends_with("_lt")) return below;
    if (name.ends_with("_le")) return b.CreateOr(below, own);
    if (name.ends_with("_ge")) return b.CreateNot(below);
    if (name.ends_with("_gt")) return b.CreateNot(b.CreateOr(below, own));
  }
  throw Unsupported("'" + source.name + "' is not a known register");
}

Value* Emitter::read_register(const Operand& source) {
  const Registers::Binding* element = find_element(source);
  const Registers::Binding* binding = element != nullptr ? element : find(source.name);
  if (binding == nullptr) return read_special(source);
  if (element == nullptr && !source.selector.empty())
    throw Unsupported("." + source.selector + " is not known on a register here");
  if (!binding->is_slot) return binding->value;
  return b.CreateLoad(llvm::cast<llvm::AllocaInst>(binding->value)->getAllocatedType(), binding->value);
}

Value* Emitter::as_integer(Value* value) {
  if (value->getType()->isPointerTy()) return b.CreatePtrToInt(value, b.getInt64Ty());
  const unsigned bits = value->getType()->getPrimitiveSizeInBits().getFixedValue();
  if (bits == 0) throw Unsupported("an operand is not a scalar");
  return b.CreateBitCast(value, b.getIntNTy(bits));
}

// A literal is a number, to be converted, only where a float or double is wanted. Elsewhere it gives the bits.
Value* Emitter::literal(const Operand& source, Type type) {
  const bool single = source.kind == Operand::Kind::float32;
  const bool integer = source.kind == Operand::Kind::integer;
  const bool numeric = integer ? type.is_float() && type.bits >= 32 : type.bits == (single ? 64 : 32);
  if (!numeric) return b.getInt(llvm::APInt(64, source.value).sextOrTrunc(type.total_bits()));
  auto number = std::bit_cast<double>(source.value);
  if (single) number = std::bit_cast<float>(static_cast<std::uint32_t>(source.value));
  if (integer) number = static_cast<double>(static_cast<std::int64_t>(source.value));
  if (type.bits == 64) return b.getInt64(std::bit_cast<std::uint64_t>(number));
  return b.getInt32(std::bit_cast<std::uint32_t>(static_cast<float>(number)));
}

Value* Emitter::read(const Operand& source, Type type) {
  switch (source.kind) {
    case Operand::Kind::name: {
      Value* value = b.CreateZExtOrTrunc(as_integer(read_register(source)), b.getIntNTy(type.total_bits()));
      return source.negated ? b.CreateNot(value) : value;
    }
    case Operand::Kind::vector: {
      const auto count = static_cast<unsigned>(source.elements.size());
      if (type.total_bits() % count != 0) throw Unsupported("a vector does not fit its type");
      llvm::SmallVector<Value*> parts;
      for (const Operand& part : source.elements)
        parts.push_back(read(part, {Type::Kind::bits, type.total_bits() / count}));
      return concatenate(parts);
    }
    case Operand::Kind::address:
    case Operand::Kind::pair: throw Unsupported("an operand is not a value");
    default: return literal(source, type);
  }
}

void Emitter::store(Value* value, Value* slot) {
  if (guard_ != nullptr) value = b.CreateSelect(guard_, value, b.CreateLoad(value->getType(), slot));
  b.CreateStore(value, slot);
}

void Emitter::write(const Operand& destination, Value* value, bool is_signed) {
  if (destination.kind == Operand::Kind::pair) return write(destination.elements.front(), value, is_signed);
  if (destination.kind == Operand::Kind::vector) {
    Value* whole = as_integer(value);
    const unsigned bits = whole->getType()->getIntegerBitWidth() / destination.elements.size();
    if (bits == 0) throw Unsupported("a vector does not fit its type");
    for (const auto& [i, part] : llvm::enumerate(destination.elements)) write(part, field(whole, i * bits, bits));
    return;
  }
  if (destination.name == "_") return;
  const Registers::Binding* binding = destination.selector.empty() ? find(destination.name) : find_element(destination);
  if (destination.kind != Operand::Kind::name || binding == nullptr || !binding->is_slot) {
    throw Unsupported("a destination is not a whole register");
  }
  llvm::Type* type = llvm::cast<llvm::AllocaInst>(binding->value)->getAllocatedType();
  if (value->getType() != type) {
    const unsigned bits = type->isPointerTy() ? 64 : type->getPrimitiveSizeInBits().getFixedValue();
    if (bits == 0) throw Unsupported("an operand is not a scalar");
    value = b.CreateBitOrPointerCast(b.CreateIntCast(as_integer(value), b.getIntNTy(bits), is_signed), type);
  }
  store(value, binding->value);
}

void Emitter::write_paired(Value* predicate) {
  if (operand(0).kind == Operand::Kind::pair) write(operand(0).elements.back(), predicate);
}

Value* Emitter::carry() {
  if (registers_.carry == nullptr) throw Unsupported("no earlier instruction of the function sets the carry flag");
  return b.CreateLoad(b.getInt1Ty(), registers_.carry);
}

void Emitter::set_carry(Value* carry) {
  if (registers_.carry == nullptr) registers_.carry = registers_.new_slot(b.getInt1Ty());
  store(carry, registers_.carry);
}

Value* Emitter::call(Builtin builtin, llvm::ArrayRef<Value*> arguments) {
  return compiler::emit_call(b, builtin, arguments);
}

Value* Emitter::call(MathCall function, llvm::ArrayRef<Value*> arguments) {
  llvm::CallInst* call = compiler::emit_call(b, function, arguments);
  call->setDoesNotAccessMemory();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return call;
}

Value* Emitter::call_foreign(llvm::StringRef name, llvm::Type* result, llvm::ArrayRef<Value*> arguments) {
  llvm::SmallVector<llvm::Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  llvm::Module& module = *registers_.function->getParent();
  llvm::CallInst* call =
      b.CreateCall(module.getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)), arguments);
  call->setDoesNotThrow();
  return call;
}

Value* Emitter::field(Value* value, unsigned first, unsigned count) {
  return b.CreateZExtOrTrunc(first == 0 ? value : b.CreateLShr(value, first), b.getIntNTy(count));
}

Value* Emitter::concatenate(llvm::ArrayRef<Value*> low_to_high) {
  unsigned bits = 0;
  for (const Value* part : low_to_high) bits += part->getType()->getIntegerBitWidth();
  llvm::Type* whole = b.getIntNTy(bits);
  Value* result = b.CreateZExt(low_to_high.front(), whole);
  for (unsigned i = 1, shift = 0; i < low_to_high.size(); ++i) {
    shift += low_to_high[i - 1]->getType()->getIntegerBitWidth();
    result = b.CreateOr(result, b.CreateShl(b.CreateZExt(low_to_high[i], whole), shift));
  }
  return result;
}

Value* Emitter::clamp(Value* wide_signed, Type to) {
  const unsigned bits = wide_signed->getType()->getIntegerBitWidth();
  if (bits <= to.bits) throw Unsupported("saturation is not known for this type");
  const llvm::APInt least = to.is_signed() ? llvm::APInt::getSignedMinValue(to.bits).sext(bits) : llvm::APInt(bits, 0);
  const llvm::APInt greatest = llvm::APInt::getLowBitsSet(bits, to.is_signed() ? to.bits - 1 : to.bits);
  Value* raised = b.CreateBinaryIntrinsic(llvm::Intrinsic::smax, wide_signed, b.getInt(least));
  return b.CreateBinaryIntrinsic(llvm::Intrinsic::smin, raised, b.getInt(greatest));
}

}  // namespace warpsan::ptx
