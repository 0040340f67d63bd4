#include "emu/compiler/instrument/provenance.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Operator.h>

#include "emu/abi/object.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/marks.h"
#include "emu/support/assertion.h"

namespace warpsan::compiler {

using llvm::Value;

Value* strip_offsets(Value* pointer) {
  while (true) {
    // A bit cast of a pointer is a reading; see ir/notes.h.
    if (llvm::isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator, llvm::BitCastInst, llvm::FreezeInst>(pointer) ||
        Mark::from(pointer)) {
      pointer = llvm::cast<llvm::User>(pointer)->getOperand(0);
    } else {
      return pointer;
    }
  }
}

llvm::SmallVector<Value*> roots_of(Value* pointer) {
  llvm::SmallVector<Value*> roots;
  llvm::SmallSetVector<Value*, 8> seen;
  seen.insert(strip_offsets(pointer));
  for (std::size_t i = 0; i < seen.size(); ++i) {
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(seen[i])) {
      for (Value* each : phi->incoming_values()) seen.insert(strip_offsets(each));
    } else if (auto* select = llvm::dyn_cast<llvm::SelectInst>(seen[i])) {
      seen.insert(strip_offsets(select->getTrueValue()));
      seen.insert(strip_offsets(select->getFalseValue()));
    } else {
      roots.push_back(seen[i]);
    }
  }
  return roots;
}

namespace {

bool is_unchecked(const Value* root) { return is_call_to(root, Builtin::unchecked); }

}  // namespace

Target Provenance::target_of(Value* pointer) {
  const auto roots = roots_of(pointer);
  if (roots.empty()) return {};
  if (llvm::all_of(roots, is_unchecked)) return {Target::Kind::unchecked};
  const auto is_shared = [&](const Value* root) {
    return variables_.find(root) != nullptr && variables_.find(root)->shared;
  };
  if (llvm::all_of(roots, is_shared)) {
    return roots.size() == 1 ? Target{Target::Kind::shared, roots[0], variables_.find(roots[0])->size}
                             : Target{Target::Kind::shared};
  }
  if (roots.size() != 1) return {};
  if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(roots[0]); local != nullptr && local->isStaticAlloca()) {
    if (const auto size = local->getAllocationSize(local->getDataLayout())) return {Target::Kind::local, local, *size};
  }
  const Variables::Info* variable = variables_.find(roots[0]);
  if (variable != nullptr && variable->literal) return {Target::Kind::literal, roots[0], variable->size};
  return {};
}

llvm::Constant* Provenance::variable_of(const Target& target) {
  if (target.kind == Target::Kind::literal) return variables_.find(target.base)->record;
  WARPSAN_CHECK(target.kind == Target::Kind::local);
  llvm::Constant*& known = locals_[target.base];
  if (known == nullptr) known = describe_local(*llvm::cast<llvm::AllocaInst>(target.base), runtime_.tables());
  return known;
}

Value* Provenance::object_of(Value* pointer) {
  Value* base = strip_offsets(pointer);
  if (Value* known = objects_.lookup(base)) return known;
  Value* object = make_object(base);
  objects_[base] = object;
  return object;
}

// Where pointers merge, so do their objects. A pointer of unknown origin is looked up once, where it is defined.
Value* Provenance::make_object(Value* base) {
  Builder& prologue = runtime_.prologue();
  if (auto* phi = llvm::dyn_cast<llvm::PHINode>(base)) {
    auto* objects = llvm::PHINode::Create(prologue.getPtrTy(), phi->getNumIncomingValues(), "", phi->getIterator());
    objects_[base] = objects;
    for (llvm::Use& each : phi->incoming_values()) objects->addIncoming(object_of(each), phi->getIncomingBlock(each));
    return objects;
  }
  if (auto* select = llvm::dyn_cast<llvm::SelectInst>(base)) {
    Value* if_true = object_of(select->getTrueValue());
    Value* if_false = object_of(select->getFalseValue());
    return Builder(select).CreateSelect(select->getCondition(), if_true, if_false);
  }
  if (is_unchecked(base)) return runtime_.call_without_lane(prologue, Entry::unchecked_object, {});
  if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(base)) return make_local_object(*local);
  if (const Variables::Info* variable = variables_.find(base)) {
    return variable->shared ? runtime_.call_for_block(Entry::fixed_shared_object, variable->record)
                            : runtime_.call_without_lane(prologue, Entry::fixed_variable_object, variable->record);
  }
  if (llvm::isa<llvm::UndefValue>(base)) base = llvm::ConstantPointerNull::get(prologue.getPtrTy());
  auto* definition = llvm::dyn_cast<llvm::Instruction>(base);
  if (definition == nullptr || runtime_.is_in_block_prologue(*definition))
    return runtime_.call_for_block(Entry::resolve, base);
  Builder builder(definition->getNextNode());
  return runtime_.call(builder, Entry::resolve, base);
}

// What alloca() gives has its object beside it, which Locals fills in.
Value* Provenance::make_local_object(llvm::AllocaInst& local) {
  // An access through this object is judged by its address. Only its offset may make it misaligned, as for any other
  // local, and not where the frame happens to put the variable.
  local.setAlignment(std::max(local.getAlign(), llvm::Align(16)));
  Builder& prologue = runtime_.prologue();
  llvm::Type* type = llvm::ArrayType::get(prologue.getInt8Ty(), sizeof(emu::Object));
  auto* object =
      new llvm::AllocaInst(type, 0, nullptr, llvm::Align(alignof(emu::Object)), "",
                           local.isStaticAlloca() ? prologue.GetInsertBlock()->begin() : local.getIterator());
  if (const Target target = target_of(&local); target.kind == Target::Kind::local) {
    runtime_.call_without_lane(prologue, Entry::describe_local, {object, &local, variable_of(target)});
  }
  return object;
}

std::vector<const Variables::Info*> Provenance::place_shared_variables(llvm::Function& function) {
  llvm::MapVector<Value*, std::vector<llvm::Use*>> uses;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    for (llvm::Use& operand : instruction.operands()) {
      const Variables::Info* variable = llvm::isa<llvm::GlobalVariable>(operand) ? variables_.find(operand) : nullptr;
      if (variable != nullptr && variable->shared) uses[operand].push_back(&operand);
    }
  }
  std::vector<const Variables::Info*> found;
  for (const auto& [variable, operands] : uses) {
    Builder& prologue = runtime_.block_prologue();
    Value* address = runtime_.call_without_lane(prologue, Entry::fixed_address, object_of(variable));
    address = prologue.CreateAddrSpaceCast(address, variable->getType());
    for (llvm::Use* operand : operands) operand->set(address);
    found.push_back(variables_.find(variable));
  }
  return found;
}

}  // namespace warpsan::compiler
