#include "emu/compiler/instrument/locals.h"

#include "emu/abi/origin.h"
#include "emu/compiler/instrument/unset_locals.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/marks.h"

namespace warpsan::compiler {

using llvm::AllocaInst;
using llvm::Instruction;
using llvm::Value;

namespace {

// So that a pointer just outside one local is not a pointer to its neighbour.
constexpr std::uint64_t kGapBytes = 32;
// More than any stack has, and little enough that sums of it do not wrap.
constexpr std::uint64_t kHugeBytes = std::uint64_t{1} << 40;

bool is_static_local(const Value* value) {
  const auto* local = llvm::dyn_cast<AllocaInst>(value);
  return local != nullptr && local->isStaticAlloca();
}

std::uint64_t declared_size(const AllocaInst& local) {
  return local.getAllocationSize(local.getDataLayout()).value_or(llvm::TypeSize::getFixed(0));
}

// Whether a pointer that the instruction is given can come back in a way that the compiler cannot follow.
bool lets_escape(const Instruction& instruction, const llvm::Use& pointer) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) return calls_device_function(*call);
  if (llvm::isa<llvm::StoreInst>(instruction)) return pointer.getOperandNo() == 0;
  return llvm::isa<llvm::PtrToIntInst, llvm::InsertValueInst, llvm::InsertElementInst>(instruction);
}

// Whether nothing is written through the pointer but constants, and copies from the `sources` that this adds.
bool is_only_copied_to(Value& pointer, llvm::SmallVectorImpl<Value*>& sources) {
  return llvm::all_of(pointer.uses(), [&](const llvm::Use& use) {
    auto* user = llvm::cast<Instruction>(use.getUser());
    if (llvm::isa<llvm::GetElementPtrInst>(user) || Mark::from(user)) return is_only_copied_to(*user, sources);
    if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(user)) {
      if (&use == &copy->getRawDestUse()) sources.push_back(copy->getRawSource());
      return true;
    }
    if (const auto* fill = llvm::dyn_cast<llvm::MemSetInst>(user)) return llvm::isa<llvm::Constant>(fill->getValue());
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(user))
      return llvm::isa<llvm::Constant>(store->getValueOperand());
    return llvm::isa<llvm::LoadInst>(user) || user->isLifetimeStartOrEnd();
  });
}

// Whether the local is marked as unset from end to end. That comes before any other access.
bool is_filled_whole(const AllocaInst& local) {
  return llvm::any_of(local.users(), [&](const llvm::User* user) {
    const auto* fill = llvm::dyn_cast<llvm::MemSetInst>(user);
    return fill != nullptr && marks_unset_local(*fill) && declared_size(local) % 4 == 0 &&
           fill->getLength() == llvm::ConstantInt::get(fill->getLength()->getType(), declared_size(local));
  });
}

}  // namespace

Locals::Locals(llvm::Function& function, llvm::ArrayRef<Instruction*> instructions, RuntimeCalls& runtime,
               Provenance& provenance, const Value* parameters)
    : function_(function), instructions_(instructions), runtime_(runtime), provenance_(provenance) {
  for (Instruction* instruction : instructions) {
    auto* local = llvm::dyn_cast<AllocaInst>(instruction);
    if (local == nullptr) continue;
    locals_.push_back(local);
    declared_bytes_ += declared_size(*local);
  }
  find_always_defined(parameters);
}

// Those that hold only constants and a kernel's parameters. Most are the padding of structs, which SROA leaves behind.
void Locals::find_always_defined(const Value* parameters) {
  llvm::DenseMap<const Value*, llvm::SmallVector<Value*>> sources;
  for (AllocaInst* local : locals_) {
    if (local->isStaticAlloca() && is_only_copied_to(*local, sources[local])) always_defined_.insert(local);
  }
  const auto is_defined = [&](Value* source) {
    const Value* base = strip_offsets(source);
    return base == parameters || is_literal(base) || always_defined_.contains(base);
  };
  for (bool changed = true; std::exchange(changed, false);) {
    for (const AllocaInst* local : locals_) {
      if (always_defined_.contains(local) && !llvm::all_of(sources[local], is_defined))
        changed = always_defined_.erase(local);
    }
  }
}

bool Locals::has_shadow(Value* pointer) {
  if (always_defined_.contains(strip_offsets(pointer))) return false;
  if (const auto mark = Mark::behind(pointer)) return provenance_.target_of(pointer).kind == Target::Kind::local;
  // An access with no mark may choose between several locals and literals, as one through std::max's result does.
  const llvm::SmallVector<Value*> roots = roots_of(pointer);
  return llvm::any_of(roots, is_static_local) &&
         llvm::all_of(roots, [](const Value* root) { return is_static_local(root) || is_literal(root); });
}

Value* Locals::shadow_of(Builder& builder, Value* pointer) {
  return builder.CreatePtrAdd(builder.CreateAddrSpaceCast(pointer, builder.getPtrTy()), distance_for(pointer));
}

Value* Locals::distance_for(Value* pointer) {
  llvm::Type* number = llvm::Type::getInt64Ty(function_.getContext());
  if (const Target target = provenance_.target_of(pointer); target.kind == Target::Kind::local)
    return llvm::ConstantInt::get(number, emu::distance_to_shadow(target.size));
  Value* base = strip_offsets(pointer);
  if (Value* known = distances_.lookup(base)) return known;
  if (auto* phi = llvm::dyn_cast<llvm::PHINode>(base)) {
    auto* distance = llvm::PHINode::Create(number, phi->getNumIncomingValues(), "", phi->getIterator());
    distances_[base] = distance;
    for (llvm::Use& each : phi->incoming_values())
      distance->addIncoming(distance_for(each), phi->getIncomingBlock(each));
    return distance;
  }
  Value* distance = nullptr;
  if (auto* select = llvm::dyn_cast<llvm::SelectInst>(base)) {
    Value* if_true = distance_for(select->getTrueValue());
    distance = Builder(select).CreateSelect(select->getCondition(), if_true, distance_for(select->getFalseValue()));
  } else {
    auto* literal = llvm::cast<llvm::GlobalVariable>(base);
    auto* zeros = new llvm::GlobalVariable(*function_.getParent(), literal->getValueType(), true,
                                           llvm::GlobalValue::PrivateLinkage,
                                           llvm::Constant::getNullValue(literal->getValueType()));
    zeros->setAlignment(literal->getAlign());
    distance = runtime_.prologue().CreatePtrDiff(runtime_.prologue().getInt8Ty(), zeros, literal);
  }
  return distances_[base] = distance;
}

void Locals::take_as_set(llvm::CallInst& call) {
  Builder builder(&call);
  for (Value* argument : call.args()) {
    if (!argument->getType()->isPointerTy()) continue;
    for (Value* root : roots_of(argument)) {
      if (!is_static_local(root)) continue;
      const std::uint64_t bytes = emu::distance_to_shadow(declared_size(*llvm::cast<AllocaInst>(root)));
      builder.CreateMemSet(shadow_of(builder, root), builder.getInt8(0), bytes, llvm::Align(4));
    }
  }
}

llvm::SetVector<Value*> Locals::escaping_roots() {
  llvm::SetVector<Value*> roots;
  for (Instruction* instruction : instructions_) {
    for (llvm::Use& operand : instruction->operands()) {
      if (!operand->getType()->isPointerTy() || !lets_escape(*instruction, operand)) continue;
      for (Value* root : roots_of(operand)) roots.insert(root);
    }
  }
  return roots;
}

std::uint64_t Locals::finish() {
  if (locals_.empty()) return 0;
  const llvm::SetVector<Value*> escaping = escaping_roots();
  const auto needs_finding = [&](AllocaInst* local) {
    return !local->isStaticAlloca() || escaping.contains(local) || provenance_.has_object(local);
  };
  if (llvm::any_of(locals_, needs_finding))
    pop_at_exits(runtime_.call(runtime_.prologue(), Entry::innermost_local, {}));
  std::uint64_t bytes = 0;
  for (AllocaInst* local : locals_) {
    if (always_defined_.contains(local)) {
      bytes += declared_size(*local);
    } else if (local->isStaticAlloca()) {
      bytes += add_shadow(*local, needs_finding(local));
    } else {
      add_dynamic_shadow(*local);
    }
  }
  return bytes;
}

std::uint64_t Locals::add_shadow(AllocaInst& local, bool escapes) {
  Builder& prologue = runtime_.prologue();
  const std::uint64_t distance = emu::distance_to_shadow(declared_size(local));
  if (!is_filled_whole(local)) prologue.CreateMemSet(shadow_of(prologue, &local), prologue.getInt8(0), distance, {});
  if (escapes) runtime_.call(prologue, Entry::push_local, provenance_.object_of(&local));

  const std::uint64_t bytes = distance + (escapes ? std::max(distance, kGapBytes) : distance);
  local.setAllocatedType(llvm::ArrayType::get(prologue.getInt8Ty(), bytes));
  local.setOperand(0, prologue.getInt32(1));
  local.setAlignment(std::max(local.getAlign(), llvm::Align(4)));
  // With lifetime markers, two locals might share an address.
  for (llvm::User* user : llvm::make_early_inc_range(local.users())) {
    if (llvm::cast<Instruction>(user)->isLifetimeStartOrEnd()) llvm::cast<Instruction>(user)->eraseFromParent();
  }
  return bytes;
}

// For what alloca() gives.
void Locals::add_dynamic_shadow(AllocaInst& local) {
  Builder builder(&local);
  Value* bytes = builder.CreateMul(builder.CreateZExt(local.getArraySize(), builder.getInt64Ty()),
                                   builder.getInt64(local.getDataLayout().getTypeAllocSize(local.getAllocatedType())));
  bytes = builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, bytes, builder.getInt64(kHugeBytes));
  Value* distance = builder.CreateAnd(builder.CreateAdd(bytes, builder.getInt64(3)), ~std::uint64_t{3});
  Value* total = builder.CreateAdd(builder.CreateShl(distance, 1), builder.getInt64(kGapBytes));
  runtime_.call(builder, Entry::check_stack,
                {runtime_.site(local), builder.CreatePtrAdd(builder.CreateStackSave(), builder.CreateNeg(total))});
  local.setAllocatedType(builder.getInt8Ty());
  local.setOperand(0, total);
  local.setAlignment(std::max(local.getAlign(), llvm::Align(16)));

  auto* object = llvm::cast<Instruction>(provenance_.object_of(&local));
  builder.SetInsertPoint(local.getNextNode());
  builder.CreateMemSet(builder.CreatePtrAdd(&local, distance), builder.getInt8(0), distance, {});
  Tables& tables = runtime_.tables();
  llvm::Constant* variable = tables.variable({.type = builder.getInt8Ty()});
  runtime_.call_without_lane(builder, Entry::describe_local, {object, &local, variable});
  runtime_.call_without_lane(builder, Entry::resize_local, {object, bytes});
  runtime_.call(builder, Entry::push_local, object);
}

// A function that was inlined gives back what it got from alloca() by restoring the stack pointer.
void Locals::pop_at_exits(Value* outermost) {
  for (Instruction* instruction : instructions_) {
    Value* saved = nullptr;
    if (llvm::isa<llvm::ReturnInst>(instruction)) {
      saved = outermost;
    } else if (callee_name(instruction).starts_with("llvm.stackrestore")) {
      Builder at_save(llvm::cast<Instruction>(instruction->getOperand(0)));
      saved = runtime_.call(at_save, Entry::innermost_local, {});
    }
    Builder builder(instruction);
    if (saved != nullptr) runtime_.call(builder, Entry::restore_locals, saved);
  }
}

}  // namespace warpsan::compiler
