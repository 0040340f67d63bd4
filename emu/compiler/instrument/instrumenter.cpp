#include "emu/compiler/instrument/instrumenter.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/failure.h"
#include "emu/support/assertion.h"

namespace warpsan::compiler {

using llvm::Instruction;
using llvm::Value;

namespace {

// The origins of arguments and results must cross a call without changing its signature. So the caller and the callee
// keep them in the shadow of local memory, at these small addresses, which no real local has.
constexpr unsigned kResultSlot = 1;
constexpr unsigned kFirstArgumentSlot = 2;

std::vector<Instruction*> in_dependency_order(llvm::Function& function) {
  llvm::EliminateUnreachableBlocks(function);
  std::vector<Instruction*> result;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    for (Instruction& instruction : *block) result.push_back(&instruction);
  }
  return result;
}

// The optimiser may delete whatever follows a use of an undefined value, checks included. A GPU mostly gives zero.
void define_unwritten_locals(llvm::Function& function) {
  for (Instruction& instruction : llvm::instructions(function)) {
    for (llvm::Use& operand : instruction.operands()) {
      if (llvm::isa<llvm::UndefValue>(operand) && can_have_origin(operand->getType()))
        operand.set(llvm::Constant::getNullValue(operand->getType()));
    }
  }
}

// The linker defines __start_NAME and __stop_NAME for each section.
llvm::Constant* section_bound(llvm::Module& module, llvm::StringRef prefix) {
  llvm::Constant* bound =
      module.getOrInsertGlobal((prefix + kDeviceSection).str(), llvm::Type::getInt8Ty(module.getContext()));
  llvm::cast<llvm::GlobalVariable>(bound)->setVisibility(llvm::GlobalValue::HiddenVisibility);
  return bound;
}

}  // namespace

Instrumenter::Instrumenter(llvm::Function& function, bool is_kernel, Tables& tables, const Variables& variables)
    : function_(function),
      is_kernel_(is_kernel),
      instructions_(in_dependency_order(function)),
      runtime_(function, tables),
      provenance_(runtime_, variables),
      origins_(function, runtime_, [this](Instruction& instruction) { return may_produce_undefined(instruction); }) {}

Instrumenter::Result Instrumenter::run() {
  choose_inlined_checks();
  if (is_kernel_) {
    read_parameters_for_block();
  } else {
    Builder& prologue = runtime_.prologue();
    Value* stack_pointer = prologue.CreateStackSave();
    runtime_.call(prologue, Entry::check_stack,
                  {runtime_.site(*llvm::cast<Instruction>(stack_pointer)), stack_pointer});
    for (llvm::Argument& argument : function_.args()) {
      if (can_have_origin(argument.getType()))
        origins_.set(&argument, receive_origin(prologue, kFirstArgumentSlot + argument.getArgNo()));
    }
  }
  // Sites are numbered in the order of the source, which the scheduler uses to bring a warp's lanes back together.
  for (llvm::CallInst* call : instructions_of<llvm::CallInst>(function_)) {
    if (is_call_to(call, Builtin::active_mask) || is_call_to(call, Builtin::print)) runtime_.site(*call);
  }
  for (Instruction* instruction : instructions_) visit(*instruction);
  origins_.complete_phis();
  provenance_.publish_escaping_locals(function_, instructions_);
  summary_.shared_variables = provenance_.place_shared_variables(function_);
  for (const auto& [old, with] : llvm::reverse(replacements_)) replace(*old, with);
  define_unwritten_locals(function_);
  WARPSAN_CHECK(calls_to(function_, Marker::access).empty());
  return {std::move(summary_), runtime_.finish()};
}

// All lanes see the same parameters, so their loads move to the block's prologue.
void Instrumenter::read_parameters_for_block() {
  for (Instruction* instruction : instructions_) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction);
    if (load == nullptr) continue;
    llvm::APInt offset(64, 0);
    if (load->getPointerOperand()->stripAndAccumulateConstantOffsets(function_.getDataLayout(), offset, true) !=
        function_.getArg(0))
      continue;
    Builder& builder = runtime_.block_prologue();
    load->setOperand(0, builder.CreateConstGEP1_64(builder.getInt8Ty(), function_.getArg(0), offset.getZExtValue()));
    load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(function_.getContext(), {}));
    load->moveBefore(&*builder.GetInsertPoint());
  }
}

bool Instrumenter::may_produce_undefined(Instruction& instruction) {
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    return Mark::behind(load->getPointerOperand()) || is_local(load->getPointerOperand());
  }
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr && (is_call_to(call, Builtin::warp) || calls_device_function(*call));
}

void Instrumenter::visit(Instruction& instruction) {
  if (origins_.propagate(instruction)) return;
  if (const auto mark = Mark::from(&instruction)) {
    check(*mark);
  } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    visit_load(*load);
  } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    visit_store(*store);
  } else if (auto* bytes = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    visit_bytes(*bytes);
  } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    if (const std::optional<Builtin> builtin = builtin_called_by(call)) {
      lower_builtin(*call, *builtin);
    } else if (calls_device_function(*call)) {
      visit_call(*call);
    } else if (const llvm::StringRef name = callee_name(call); is_our_symbol(name) && !is_math_symbol(name)) {
      fail(exit_status::kDoesNotCompile, "device code calls '" + name.str() + "', which is not a builtin of warpsan");
    }
  } else if (llvm::isa<llvm::BranchInst, llvm::SwitchInst>(instruction)) {
    origins_.use(instruction, origins_.of(instruction.getOperand(0)));
  } else if (auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&instruction)) {
    Builder builder(exit);
    if (exit->getReturnValue() != nullptr) pass_origin(builder, kResultSlot, exit->getReturnValue());
  } else if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    summary_.grows_stack |= !local->isStaticAlloca();
    summary_.local_bytes += local->getAllocationSize(function_.getDataLayout()).value_or(llvm::TypeSize::getFixed(0));
  }
}

void Instrumenter::visit_call(llvm::CallInst& call) {
  Builder builder(&call);
  if (auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand())) {
    summary_.callees.insert(callee);
  } else {
    summary_.calls_through_pointer = true;
    llvm::Module& module = *function_.getParent();
    origins_.use(call, origins_.of(call.getCalledOperand()));
    runtime_.call(builder, Entry::check_callee,
                  {runtime_.site(call), call.getCalledOperand(), section_bound(module, "__start_"),
                   section_bound(module, "__stop_")});
  }
  for (llvm::Use& argument : call.args()) pass_origin(builder, kFirstArgumentSlot + argument.getOperandNo(), argument);
  if (can_have_origin(call.getType())) {
    builder.SetInsertPoint(call.getNextNode());
    origins_.set(&call, receive_origin(builder, kResultSlot));
  }
}

void Instrumenter::pass_origin(Builder& builder, unsigned slot, Value* value) {
  if (!can_have_origin(value->getType())) return;
  Value* address = builder.CreateIntToPtr(builder.getInt64(slot), builder.getPtrTy());
  runtime_.call(builder, Entry::set_local_origin, {address, builder.getInt64(1), origins_.of(value)});
}

Value* Instrumenter::receive_origin(Builder& builder, unsigned slot) {
  Value* address = builder.CreateIntToPtr(builder.getInt64(slot), builder.getPtrTy());
  return runtime_.call(builder, Entry::local_origin, {address, builder.getInt64(1)});
}

}  // namespace warpsan::compiler
