#include "emu/compiler/vectorise/warp_markers.h"

#include <array>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/device_code.h"

namespace warpsan::compiler {

using llvm::CallInst;
using llvm::MemoryEffects;
using llvm::Value;

namespace {

constexpr llvm::StringLiteral kMarkerPrefix = "warpsan.warp.";
constexpr std::array<llvm::StringLiteral, 13> kMarkerNames = {
    "first_lane", "lane_id",    "thread_index", "resolve",   "read",        "volatile_read", "write",
    "atomic",     "load_local", "store_local",  "primitive", "active_mask", "pattern"};

void describe_effects(llvm::Function& function, WarpMarker marker) {
  using enum WarpMarker;
  function.setDoesNotThrow();
  if (marker == primitive || marker == active_mask) function.setConvergent();
  if (llvm::is_contained({first_lane, lane_id, thread_index, pattern}, marker)) {
    function.setDoesNotAccessMemory();
    function.addFnAttr(llvm::Attribute::Speculatable);
  } else if (marker == resolve) {
    function.setOnlyReadsMemory();
  } else if (marker == load_local || marker == store_local) {
    function.setMemoryEffects(
        MemoryEffects::inaccessibleMemOnly(marker == load_local ? llvm::ModRefInfo::Ref : llvm::ModRefInfo::ModRef));
  } else {
    return;
  }
  function.setWillReturn();
}

// The value that replaces a call of rt_register.
Value* read_register(Builder& builder, CallInst& call) {
  const auto* which = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(2));
  if (which == nullptr) return nullptr;
  if (static_cast<Register>(which->getZExtValue()) == Register::lane)
    return builder.CreateZExt(emit_marker(builder, WarpMarker::lane_id, builder.getInt32Ty()), call.getType());
  // Every other register is the same for a whole warp.
  call.setArgOperand(0, emit_marker(builder, WarpMarker::first_lane, builder.getPtrTy()));
  return nullptr;
}

// Null if the call stays.
Value* as_marker(CallInst& call) {
  Builder builder(&call);
  const auto without_lane = [&](WarpMarker marker) {
    return emit_marker(builder, marker, call.getType(), llvm::to_vector_of<Value*>(llvm::drop_begin(call.args())));
  };
  if (is_call_to(&call, Entry::lane)) return emit_marker(builder, WarpMarker::first_lane, call.getType());
  if (is_call_to(&call, Entry::rt_atomic)) return without_lane(WarpMarker::atomic);
  if (is_call_to(&call, Entry::rt_warp)) return without_lane(WarpMarker::primitive);
  if (is_call_to(&call, Entry::rt_active_mask)) return without_lane(WarpMarker::active_mask);
  if (is_call_to(&call, Entry::rt_register)) return read_register(builder, call);
  if (is_call_to(&call, Entry::rt_shared_window))
    call.setArgOperand(0, emit_marker(builder, WarpMarker::first_lane, builder.getPtrTy()));

  // In the block's prologue these two have any lane, and are the same for all.
  if (call.arg_empty() || !is_call_to(call.getArgOperand(0), Marker::begin_lane)) return nullptr;
  if (is_call_to(&call, Entry::resolve)) return without_lane(WarpMarker::resolve);
  if (!is_call_to(&call, Entry::fixed_index)) return nullptr;
  WARPSAN_CHECK(llvm::cast<llvm::ConstantInt>(call.getArgOperand(1))->getZExtValue() < kFirstIndexOfBlock);
  return without_lane(WarpMarker::thread_index);
}

}  // namespace

CallInst* emit_marker(Builder& builder, WarpMarker marker, llvm::Type* result, llvm::ArrayRef<Value*> arguments) {
  llvm::SmallVector<Value*> operands;
  llvm::SmallVector<llvm::Type*> parameters;
  for (Value* argument : arguments) {
    const bool is_pointer = argument->getType()->isPointerTy();
    operands.push_back(is_pointer ? builder.CreateAddrSpaceCast(argument, builder.getPtrTy()) : argument);
    parameters.push_back(operands.back()->getType());
  }
  // Reads and writes have a type for each length.
  const unsigned length = arguments.size() + (result->isStructTy() ? result->getStructNumElements() : 0);
  const std::string name =
      (kMarkerPrefix + kMarkerNames.at(static_cast<std::size_t>(marker)) + "." + llvm::Twine(length)).str();
  llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, llvm::FunctionType::get(result, parameters, false));
  describe_effects(*llvm::cast<llvm::Function>(callee.getCallee()), marker);
  return builder.CreateCall(callee, operands);
}

std::optional<WarpMarker> marker_called_by(const Value* value) {
  llvm::StringRef name = callee_name(value);
  if (!name.consume_front(kMarkerPrefix)) return std::nullopt;
  const auto* found = llvm::find(kMarkerNames, name.rsplit('.').first);
  WARPSAN_CHECK(found != kMarkerNames.end());
  return static_cast<WarpMarker>(found - kMarkerNames.begin());
}

bool is_wait(const llvm::Instruction& instruction) {
  const std::optional<WarpMarker> marker = marker_called_by(&instruction);
  return marker == WarpMarker::primitive || marker == WarpMarker::active_mask ||
         is_call_to(&instruction, Entry::pause) || is_call_to(&instruction, Entry::pass_to);
}

void mark_or_inline_entry_points(llvm::Function& function) {
  // From the last, so that each split of a block moves few instructions.
  const std::vector<CallInst*> calls = instructions_of<CallInst>(function);
  for (CallInst* call : llvm::reverse(calls)) {
    const llvm::Function* callee = call->getCalledFunction();
    if (Value* marker = as_marker(*call)) {
      replace(*call, marker);
    } else if (callee != nullptr && !callee->isDeclaration()) {
      inline_call(*call);
    }
  }
  // The optimiser must not give a wait to each of the paths that lead to it: the lanes would no longer meet there.
  for (CallInst* call : instructions_of<CallInst>(function)) {
    if (is_wait(*call)) call->setConvergent();
  }
}

}  // namespace warpsan::compiler
