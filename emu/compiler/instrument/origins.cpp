#include "emu/compiler/instrument/origins.h"

#include "emu/compiler/ir/device_code.h"

namespace warpsan::compiler {

using llvm::Instruction;
using llvm::Value;

namespace {

bool is_arithmetic(const Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    return is_pure_library_function(callee_name(call)) ||
           (llvm::isa<llvm::IntrinsicInst>(call) && call->doesNotAccessMemory());
  }
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst, llvm::GetElementPtrInst,
                   llvm::SelectInst, llvm::PHINode, llvm::FreezeInst, llvm::ExtractValueInst, llvm::ExtractElementInst,
                   llvm::InsertElementInst, llvm::ShuffleVectorInst>(instruction);
}

}  // namespace

bool is_defined_origin(const Value* origin) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(origin);
  return constant != nullptr && constant->isNullValue();
}

Value* merge_origins(Builder& builder, Value* first, Value* second) {
  if (is_defined_origin(first) || first == second) return second;
  return is_defined_origin(second) ? first : builder.CreateBinaryIntrinsic(llvm::Intrinsic::umax, first, second);
}

Origins::Origins(llvm::Function& function, RuntimeCalls& runtime,
                 llvm::function_ref<bool(Instruction&)> may_produce_undefined)
    : runtime_(runtime) {
  std::vector<const Value*> pending;
  const auto note = [&](const Value* value) {
    if (maybe_undefined_.insert(value).second) pending.push_back(value);
  };
  for (const llvm::Argument& argument : function.args()) note(&argument);
  for (Instruction& instruction : llvm::instructions(function)) {
    if (can_have_origin(instruction.getType()) && may_produce_undefined(instruction)) note(&instruction);
  }
  while (!pending.empty()) {
    const Value* value = pending.back();
    pending.pop_back();
    for (const llvm::User* user : value->users()) {
      if (is_arithmetic(*llvm::cast<Instruction>(user))) note(user);
    }
  }
}

Value* Origins::of(Value* value) {
  Value* origin = origins_.lookup(value);
  return origin != nullptr ? origin : llvm::ConstantInt::get(llvm::Type::getInt32Ty(value->getContext()), 0);
}

bool Origins::propagate(Instruction& instruction) {
  if (!is_arithmetic(instruction)) return false;
  if (!may_be_undefined(&instruction)) return true;
  Builder builder(&instruction);
  if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
    set(phi, builder.CreatePHI(builder.getInt32Ty(), phi->getNumIncomingValues()));
    phis_.push_back(phi);
  } else if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&instruction);
             select != nullptr && select->getCondition()->getType()->isIntegerTy()) {
    Value* chosen =
        builder.CreateSelect(select->getCondition(), of(select->getTrueValue()), of(select->getFalseValue()));
    set(select, merge_origins(builder, of(select->getCondition()), chosen));
  } else {
    Value* origin = builder.getInt32(0);
    for (Value* operand : instruction.operands()) origin = merge_origins(builder, origin, of(operand));
    set(&instruction, origin);
  }
  return true;
}

void Origins::use(Instruction& user, Value* origin) {
  if (is_defined_origin(origin)) return;
  Builder builder(&user);
  runtime_.call(builder, Entry::use, {runtime_.site(user), origin});
}

void Origins::complete_phis() {
  for (llvm::PHINode* phi : phis_) {
    for (llvm::Use& each : phi->incoming_values()) {
      llvm::cast<llvm::PHINode>(of(phi))->addIncoming(of(each), phi->getIncomingBlock(each));
    }
  }
}

}  // namespace warpsan::compiler
