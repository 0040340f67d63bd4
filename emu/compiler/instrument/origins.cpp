#include "emu/compiler/instrument/origins.h"

#include "emu/compiler/instrument/byte_moves.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/marks.h"

namespace warpsan::compiler {

using llvm::APInt;
using llvm::Instruction;
using llvm::Value;

namespace {

bool is_arithmetic(const Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    return is_pure_library_function(callee_name(call)) ||
           (llvm::isa<llvm::IntrinsicInst>(call) && call->doesNotAccessMemory());
  }
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst, llvm::GetElementPtrInst,
                   llvm::SelectInst, llvm::PHINode, llvm::FreezeInst, llvm::ExtractValueInst, llvm::InsertValueInst,
                   llvm::ExtractElementInst, llvm::InsertElementInst, llvm::ShuffleVectorInst>(instruction);
}

// Adds all that the values reach through instructions that `passes`.
void spread(llvm::DenseSet<const Value*>& values, bool (*passes)(const Instruction&)) {
  std::vector<const Value*> pending(values.begin(), values.end());
  while (!pending.empty()) {
    const Value* value = pending.back();
    pending.pop_back();
    for (const llvm::User* user : value->users()) {
      if (!values.contains(user) && passes(*llvm::cast<Instruction>(user))) {
        values.insert(user);
        pending.push_back(user);
      }
    }
  }
}

// `size` bytes that are each like the one byte of `byte`.
ValueShadow repeat(Instruction& at, const ValueShadow& byte, unsigned size) {
  Builder builder(&at);
  ValueShadow result = ValueShadow::computed_from(byte.any(builder), size);
  for (ValueShadow::Part& part : result.parts) {
    part.computed = llvm::any_of(byte.parts, [](const ValueShadow::Part& each) { return each.computed; });
    part.unread = llvm::any_of(byte.parts, [](const ValueShadow::Part& each) { return each.unread; });
  }
  return result;
}

int offset_of_member(llvm::Type* aggregate, llvm::ArrayRef<unsigned> indices, const llvm::DataLayout& layout) {
  llvm::SmallVector<Value*> path;
  llvm::Type* number = llvm::Type::getInt32Ty(aggregate->getContext());
  path.push_back(llvm::ConstantInt::get(number, 0));
  for (const unsigned index : indices) path.push_back(llvm::ConstantInt::get(number, index));
  return static_cast<int>(layout.getIndexedOffsetInType(aggregate, path));
}

}  // namespace

Origins::Origins(llvm::Function& function, RuntimeCalls& runtime,
                 llvm::function_ref<bool(Instruction&)> may_produce_undefined)
    : runtime_(runtime), layout_(function.getDataLayout()) {
  for (const llvm::Argument& argument : function.args()) maybe_undefined_.insert(&argument);
  for (Instruction& instruction : llvm::instructions(function)) {
    if (is_call_to(&instruction, Marker::unset)) maybe_unread_.insert(&instruction);
    if (can_have_origin(instruction.getType()) && may_produce_undefined(instruction))
      maybe_undefined_.insert(&instruction);
  }
  maybe_moved_ = maybe_undefined_;
  spread(maybe_undefined_, is_arithmetic);
  for (const Value* value : maybe_undefined_) {
    const auto* instruction = llvm::dyn_cast<Instruction>(value);
    if (instruction != nullptr && combines_values(*instruction)) maybe_moved_.insert(value);
  }
  spread(maybe_moved_, moves_bytes);
  spread(maybe_unread_, moves_bytes);
}

void Origins::note_load_from_local(const llvm::LoadInst& load) {
  loaded_from_locals_.insert(&load);
  for (const llvm::User* user : load.users()) {
    if (llvm::isa<llvm::ZExtInst>(user)) loaded_from_locals_.insert(user);
  }
}

unsigned Origins::size_of(const Value* value) const {
  return can_have_origin(value->getType()) ? layout_.getTypeStoreSize(value->getType()).getFixedValue() : 0;
}

ValueShadow Origins::read_by(Instruction& reader, Value* value) {
  ValueShadow shadow = shadow_of(value);
  Builder builder(&reader);
  for (ValueShadow::Part& part : shadow.parts) {
    if (std::exchange(part.unread, false))
      part.origin = runtime_.call(builder, Entry::read_value, {runtime_.site(reader), part.origin});
  }
  return shadow;
}

bool Origins::propagate(Instruction& instruction) {
  if (!is_arithmetic(instruction)) return false;
  if (!maybe_undefined_.contains(&instruction) || keeps_neighbours(instruction)) return true;
  if (Value* word = word_cleared_by(instruction); word != nullptr && is_local_word(word)) return true;
  set(&instruction, moves_bytes(instruction) ? move(instruction) : compute(instruction));
  return true;
}

// Programs fill a local one field at a time, with no first value. As with bit-fields, that is taken to define its
// bytes.
bool Origins::is_local_word(Value* value) const {
  return maybe_unread_.contains(value) || loaded_from_locals_.contains(value);
}

ValueShadow Origins::move(Instruction& instruction) {
  Value* first = instruction.getOperand(0);
  const unsigned size = size_of(&instruction);
  const auto constant = [&] { return llvm::cast<llvm::ConstantInt>(instruction.getOperand(1))->getValue(); };
  ValueShadow result;
  switch (instruction.getOpcode()) {
    case Instruction::PHI: return join(llvm::cast<llvm::PHINode>(instruction));
    case Instruction::Select: return choose(llvm::cast<llvm::SelectInst>(instruction));
    case Instruction::And: return mask(instruction, constant());
    case Instruction::Shl:
    case Instruction::LShr: return shift(instruction, constant().getLimitedValue(8 * size));
    case Instruction::Or: result = shadow_of(first); return result += shadow_of(instruction.getOperand(1));
    case Instruction::Mul: return repeat(instruction, shadow_of(first), size);
    case Instruction::ExtractValue: {
      const auto& member = llvm::cast<llvm::ExtractValueInst>(instruction);
      return shadow_of(first).slice(offset_of_member(first->getType(), member.getIndices(), layout_), size);
    }
    case Instruction::InsertValue: {
      auto& member = llvm::cast<llvm::InsertValueInst>(instruction);
      const int offset = offset_of_member(first->getType(), member.getIndices(), layout_);
      Value* inserted = member.getInsertedValueOperand();
      result = shadow_of(first).without(offset, size_of(inserted));
      return result += shadow_of(inserted).slice(0, size_of(inserted), offset);
    }
    case Instruction::ExtractElement:
    case Instruction::InsertElement:
    case Instruction::ShuffleVector: return move_elements(instruction);
    default: return shadow_of(first).slice(0, size);
  }
}

ValueShadow Origins::move_elements(Instruction& instruction) {
  Value* vector = instruction.getOperand(0);
  const auto* type = llvm::cast<llvm::FixedVectorType>(vector->getType());
  const auto count = static_cast<int>(type->getNumElements());
  const auto step = static_cast<int>(layout_.getTypeStoreSize(type->getElementType()));
  const auto offset_in = [&](unsigned operand) {
    return step *
           static_cast<int>(llvm::cast<llvm::ConstantInt>(instruction.getOperand(operand))->getLimitedValue(count));
  };
  if (llvm::isa<llvm::ExtractElementInst>(instruction)) return shadow_of(vector).slice(offset_in(1), step);
  ValueShadow result;
  if (llvm::isa<llvm::InsertElementInst>(instruction)) {
    result = shadow_of(vector).without(offset_in(2), step);
    return result += shadow_of(instruction.getOperand(1)).slice(0, step, offset_in(2));
  }
  int to = 0;
  for (const int from : llvm::cast<llvm::ShuffleVectorInst>(instruction).getShuffleMask()) {
    if (from >= 0) result += shadow_of(instruction.getOperand(from / count)).slice(from % count * step, step, to);
    to += step;
  }
  return result;
}

// A byte that is cleared is defined. So is one that is partly cleared in order to put a field there.
ValueShadow Origins::mask(Instruction& instruction, const APInt& kept) {
  const unsigned size = size_of(&instruction);
  const auto byte_of_mask = [&](unsigned byte) { return kept.extractBitsAsZExtValue(8, 8 * byte); };
  const bool makes_room = is_local_word(instruction.getOperand(0)) && 2 * kept.popcount() >= kept.getBitWidth() &&
                          instruction.hasOneUse() && instruction.user_back()->getOpcode() == Instruction::Or;
  const bool computes = !makes_room && llvm::any_of(llvm::seq(size), [&](unsigned byte) {
    return byte_of_mask(byte) != 0 && byte_of_mask(byte) != 0xff;
  });
  Value* operand = instruction.getOperand(0);
  ValueShadow result = computes ? read_by(instruction, operand).as_computed() : shadow_of(operand);
  for (unsigned byte = 0; byte < size; ++byte) {
    if (makes_room ? byte_of_mask(byte) != 0xff : byte_of_mask(byte) == 0) result = result.without(byte, 1);
  }
  return result;
}

// After a shift by part of a byte, each byte is taken to be as defined as the one that its first bits come from.
ValueShadow Origins::shift(Instruction& instruction, unsigned bits) {
  Value* operand = instruction.getOperand(0);
  const ValueShadow shadow = bits % 8 == 0 ? shadow_of(operand) : read_by(instruction, operand).as_computed();
  const auto bytes = static_cast<int>(bits / 8);
  return shadow.slice(instruction.getOpcode() == Instruction::Shl ? -bytes : bytes, size_of(&instruction));
}

ValueShadow Origins::join(llvm::PHINode& phi) {
  Builder builder(&phi);
  const auto add_phi = [&](unsigned offset, unsigned bytes) {
    phis_.push_back({&phi, builder.CreatePHI(builder.getInt32Ty(), phi.getNumIncomingValues()), offset, bytes});
    return phis_.back().origin;
  };
  if (!maybe_moved_.contains(&phi)) return ValueShadow::computed_from(add_phi(0, size_of(&phi)), size_of(&phi));
  ValueShadow result;
  for_each_word(size_of(&phi), [&](unsigned offset, unsigned bytes) {
    result += ValueShadow::exact(add_phi(offset, bytes), bytes, maybe_unread_.contains(&phi)).moved_to(offset);
  });
  return result;
}

void Origins::complete_phis() {
  for (const Phi& phi : phis_) {
    for (const auto& [value, block] : llvm::zip(phi.value->incoming_values(), phi.value->blocks())) {
      // A phi may name one block twice, and must then have one value for it.
      if (phi.origin->getBasicBlockIndex(block) >= 0) {
        phi.origin->addIncoming(phi.origin->getIncomingValueForBlock(block), block);
        continue;
      }
      Builder builder(block->getTerminator());
      const ValueShadow word = shadow_of(value).slice(static_cast<int>(phi.offset), phi.bytes);
      phi.origin->addIncoming(maybe_moved_.contains(phi.value) ? word.origin(builder, phi.bytes) : word.any(builder),
                              block);
    }
  }
}

ValueShadow Origins::choose(llvm::SelectInst& select) {
  Builder builder(&select);
  Value* condition = select.getCondition();
  const unsigned size = size_of(&select);
  const ValueShadow if_true = shadow_of(select.getTrueValue()), if_false = shadow_of(select.getFalseValue());
  const auto chosen = [&](Value* one, Value* other) {
    return one == other ? one : builder.CreateSelect(condition, one, other);
  };
  Value* undecided = read_by(select, condition).any(builder);
  if (!maybe_moved_.contains(&select) || (if_true.is_defined() && if_false.is_defined())) {
    Value* one = if_true.any(builder);
    return ValueShadow::computed_from(merge_origins(builder, undecided, chosen(one, if_false.any(builder))), size);
  }
  ValueShadow result = ValueShadow::computed_from(undecided, size);
  for_each_word(size, [&](unsigned offset, unsigned bytes) {
    Value* one = if_true.slice(static_cast<int>(offset), bytes).origin(builder, bytes);
    Value* other = if_false.slice(static_cast<int>(offset), bytes).origin(builder, bytes);
    result += ValueShadow::exact(chosen(one, other), bytes, maybe_unread_.contains(&select)).moved_to(offset);
  });
  return result;
}

ValueShadow Origins::compute(Instruction& instruction) {
  Builder builder(&instruction);
  llvm::SmallVector<ValueShadow, 3> operands;
  for (Value* operand : instruction.operands()) operands.push_back(read_by(instruction, operand));

  // Anything but a vector of whole bytes is one element.
  const auto count_of = [](const Value* value) {
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
    return vector != nullptr && has_whole_byte_elements(vector) ? vector->getNumElements() : 1;
  };
  const unsigned count = llvm::isa<llvm::InsertElementInst>(instruction) ? 1 : count_of(&instruction);
  const unsigned step = size_of(&instruction) / count;
  ValueShadow result;
  for (unsigned element = 0; element < count; ++element) {
    llvm::SmallVector<Value*, 3> origins;
    for (const auto& [operand, shadow] : llvm::zip(instruction.operand_values(), operands)) {
      const unsigned bytes = size_of(operand) / count;
      const bool is_parallel = count > 1 && count_of(operand) == count;
      origins.push_back((is_parallel ? shadow.slice(static_cast<int>(element * bytes), bytes) : shadow).any(builder));
    }
    result += ValueShadow::computed_from(unless_absorbed(instruction, origins), step).moved_to(element * step);
  }
  return result;
}

// Merges the operands' origins. But x & 0 is 0 whatever x is, which is how code without branches drops a value.
Value* Origins::unless_absorbed(Instruction& instruction, llvm::ArrayRef<Value*> origins) {
  Builder builder(&instruction);
  Value* merged = builder.getInt32(0);
  for (Value* origin : origins) merged = merge_origins(builder, merged, origin);
  const bool is_and = instruction.getOpcode() == Instruction::And && instruction.getType()->isIntegerTy();
  const bool is_logical_or = instruction.getOpcode() == Instruction::Or && instruction.getType()->isIntegerTy(1);
  if (!is_and && !is_logical_or) return merged;
  for (const unsigned side : {0, 1}) {
    if (is_defined_origin(origins[1 - side])) continue;
    Value* operand = instruction.getOperand(side);
    Value* absorbs = is_and ? builder.CreateIsNull(operand) : operand;
    if (!is_defined_origin(origins[side])) absorbs = builder.CreateAnd(absorbs, builder.CreateIsNull(origins[side]));
    merged = builder.CreateSelect(absorbs, builder.getInt32(0), merged);
  }
  return merged;
}

void Origins::use(Instruction& user, Value* value) {
  Builder builder(&user);
  use_origin(user, read_by(user, value).any(builder));
}

void Origins::use_origin(Instruction& user, Value* origin) {
  if (is_defined_origin(origin)) return;
  Builder builder(&user);
  runtime_.call(builder, Entry::use, {runtime_.site(user), origin});
}

}  // namespace warpsan::compiler
