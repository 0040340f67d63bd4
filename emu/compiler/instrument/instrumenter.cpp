#include "emu/compiler/instrument/instrumenter.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emu/compiler/instrument/inliner.h"
#include "emu/compiler/instrument/unset_locals.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/failure.h"
#include "emu/support/assertion.h"

namespace warpsan::compiler {

using llvm::Instruction;
using llvm::Value;

namespace {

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
      if (llvm::isa<llvm::UndefValue>(operand) && operand->getType()->isSingleValueType())
        operand.set(llvm::Constant::getNullValue(operand->getType()));
    }
  }
}

// Whether the call may write through a pointer with no store that can be seen, as va_start and the C library's frexp
// do.
bool writes_unseen(Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr || calls_device_function(*call) || Mark::from(&instruction)) return false;
  if (const std::optional<Builtin> builtin = builtin_called_by(call))
    return llvm::is_contained({Builtin::unchecked, Builtin::atomic, Builtin::wide_atomic, Builtin::device_runtime},
                              *builtin);
  return !llvm::isa<llvm::MemIntrinsic>(call) && !call->isLifetimeStartOrEnd();
}

// The linker defines __start_NAME and __stop_NAME for each section.
llvm::Constant* section_bound(llvm::Module& module, llvm::StringRef prefix) {
  llvm::Constant* bound =
      module.getOrInsertGlobal((prefix + kDeviceSection).str(), llvm::Type::getInt8Ty(module.getContext()));
  llvm::cast<llvm::GlobalVariable>(bound)->setVisibility(llvm::GlobalValue::HiddenVisibility);
  return bound;
}

}  // namespace

Instrumenter::Instrumenter(llvm::Function& function, Role role, Tables& tables, const Variables& variables)
    : function_(function),
      is_kernel_(role != Role::device_function),
      is_warp_form_(role == Role::warp_form),
      instructions_(in_dependency_order(function)),
      runtime_(function, tables),
      provenance_(runtime_, variables),
      locals_(function, instructions_, runtime_, provenance_, is_kernel_ ? function.getArg(0) : nullptr),
      origins_(function, runtime_, [this](Instruction& instruction) { return may_produce_undefined(instruction); }) {}

Instrumenter::Result Instrumenter::run() {
  if (!is_warp_form_) choose_inlined_checks();
  if (is_kernel_) {
    read_parameters_for_block();
  } else {
    Builder& prologue = runtime_.prologue();
    Value* stack_pointer = prologue.CreateStackSave();
    runtime_.call(prologue, Entry::check_stack,
                  {runtime_.site(*llvm::cast<Instruction>(stack_pointer)), stack_pointer});
    receive_origins(prologue, llvm::to_vector_of<Value*>(llvm::make_pointer_range(function_.args())));
  }
  // Sites are numbered in the order of the source, which the scheduler uses to bring a warp's lanes back together.
  for (llvm::CallInst* call : instructions_of<llvm::CallInst>(function_)) {
    if (is_call_to(call, Builtin::active_mask) || is_call_to(call, Builtin::print)) runtime_.site(*call);
  }
  for (Instruction* instruction : instructions_) visit(*instruction);
  origins_.complete_phis();
  summary_.local_bytes = locals_.finish();
  if (is_kernel_ && !summary_.fits_a_frame()) runtime_.call(runtime_.prologue(), Entry::reset_recursion, {});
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
    return Mark::behind(load->getPointerOperand()) || locals_.has_shadow(load->getPointerOperand());
  }
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr && (is_call_to(call, Builtin::warp) || is_call_to(call, Builtin::matrix_register) ||
                             is_call_to(call, Marker::unset) || calls_device_function(*call));
}

void Instrumenter::visit(Instruction& instruction) {
  if (writes_unseen(instruction)) locals_.take_as_set(llvm::cast<llvm::CallInst>(instruction));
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
    } else if (is_call_to(call, Marker::unset)) {
      visit_unset(*call);
    } else if (const llvm::StringRef name = callee_name(call); is_our_symbol(name) && !is_math_symbol(name)) {
      fail(exit_status::kDoesNotCompile, "device code calls '" + name.str() + "', which is not a builtin of warpsan");
    }
  } else if (llvm::isa<llvm::BranchInst, llvm::SwitchInst>(instruction)) {
    origins_.use(instruction, instruction.getOperand(0));
  } else if (auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&instruction)) {
    if (exit->getReturnValue() != nullptr) pass_origins(*exit, exit->getReturnValue());
  } else if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    summary_.grows_stack |= !local->isStaticAlloca();
    origins_.use(*local, local->getArraySize());
  }
}

void Instrumenter::visit_call(llvm::CallInst& call) {
  Builder builder(&call);
  if (auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand())) {
    summary_.callees.insert(callee);
  } else {
    summary_.calls_through_pointer = true;
    llvm::Module& module = *function_.getParent();
    origins_.use(call, call.getCalledOperand());
    runtime_.call(builder, Entry::check_callee,
                  {runtime_.site(call), call.getCalledOperand(), section_bound(module, "__start_"),
                   section_bound(module, "__stop_")});
  }
  count_recursion(call);
  pass_origins(call, llvm::to_vector_of<Value*>(call.args()));
  builder.SetInsertPoint(call.getNextNode());
  receive_origins(builder, &call);
}

// Only the locals that stay in memory here are counted, since a GPU's frame holds at least those.
void Instrumenter::count_recursion(llvm::CallInst& call) {
  const llvm::Function* callee = call.getCalledFunction();
  const bool may_recurse = callee != nullptr ? is_recursive(*callee) : function_.hasAddressTaken();
  if (is_kernel_ || !may_recurse || locals_.declared_bytes() == 0) return;
  Builder builder(&call);
  Value* bytes = builder.getInt32(locals_.declared_bytes());
  runtime_.call(builder, Entry::enter_recursion, {runtime_.site(call), bytes});
  builder.SetInsertPoint(call.getNextNode());
  runtime_.call(builder, Entry::leave_recursion, bytes);
}

// The origins of arguments and results must cross a call without changing its signature, so they go by way of the
// block.
void Instrumenter::pass_origins(Instruction& at, llvm::ArrayRef<Value*> values) {
  Builder builder(&at);
  unsigned word = 0;
  for (Value* value : values) {
    const ValueShadow shadow = origins_.read_by(at, value);
    for_each_word(origins_.size_of(value), [&](unsigned offset, unsigned bytes) {
      if (word == emu::kPassedOrigins) return;
      Value* origin = shadow.slice(static_cast<int>(offset), bytes).origin(builder, bytes);
      runtime_.call(builder, Entry::pass_origin, {builder.getInt32(word++), origin});
    });
  }
}

void Instrumenter::receive_origins(Builder& builder, llvm::ArrayRef<Value*> values) {
  unsigned word = 0;
  for (Value* value : values) {
    ValueShadow shadow;
    for_each_word(origins_.size_of(value), [&](unsigned offset, unsigned bytes) {
      if (word == emu::kPassedOrigins) return;
      Value* origin = runtime_.call(builder, Entry::passed_origin, builder.getInt32(word++));
      shadow += ValueShadow::exact(origin, bytes).moved_to(offset);
    });
    origins_.set(value, shadow);
  }
}

void Instrumenter::visit_unset(llvm::CallInst& marker) {
  Builder builder(&marker);
  llvm::Constant* site = runtime_.site(marker, {.local_name = runtime_.tables().string(name_of_unset_local(marker))});
  ValueShadow shadow;
  shadow.parts.push_back({.origin = runtime_.call_without_lane(builder, Entry::unset_origin, site),
                          .bytes = 1,
                          .spreads = true,
                          .unread = true});
  origins_.set(&marker, shadow);
  replace_later(marker, builder.getInt8(0));
}

}  // namespace warpsan::compiler
