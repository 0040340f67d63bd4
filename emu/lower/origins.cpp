#include "emu/lower/origins.h"

#include "emu/lower/retarget.h"

namespace warpsan::lower {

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

bool is_zero(const Value* origin) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(origin);
  return constant != nullptr && constant->isNullValue();
}

Value* merge(Builder& builder, Value* first, Value* second) {
  if (is_zero(first) || first == second) return second;
  return is_zero(second) ? first : builder.CreateBinaryIntrinsic(llvm::Intrinsic::umax, first, second);
}

}  // namespace

Origins::Origins(llvm::Function& function, RuntimeCalls& runtime, llvm::function_ref<bool(Instruction&)> is_source)
    : runtime_(runtime) {
  std::vector<const Value*> pending;
  const auto suspect = [&](const Value* value) {
    if (suspects_.insert(value).second) pending.push_back(value);
  };
  for (const llvm::Argument& argument : function.args()) suspect(&argument);
  for (Instruction& instruction : llvm::instructions(function)) {
    if (can_have_origin(instruction.getType()) && is_source(instruction)) suspect(&instruction);
  }
  while (!pending.empty()) {
    const Value* value = pending.back();
    pending.pop_back();
    for (const llvm::User* user : value->users()) {
      if (is_arithmetic(*llvm::cast<Instruction>(user))) suspect(user);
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
    set(select, merge(builder, of(select->getCondition()), chosen));
  } else {
    Value* origin = builder.getInt32(0);
    for (Value* operand : instruction.operands()) origin = merge(builder, origin, of(operand));
    set(&instruction, origin);
  }
  return true;
}

void Origins::use(Instruction& user, Value* origin) {
  if (is_zero(origin)) return;
  Builder builder(&user);
  runtime_.call(builder, "__warpsan_use", {runtime_.site(user), origin});
}

void Origins::complete_phis() {
  for (llvm::PHINode* phi : phis_) {
    for (llvm::Use& each : phi->incoming_values()) {
      llvm::cast<llvm::PHINode>(of(phi))->addIncoming(of(each), phi->getIncomingBlock(each));
    }
  }
}

}  // namespace warpsan::lower
