// The calls of <warpsan/builtins.h>.
#include "emu/compiler/function_lowering.h"

namespace warpsan::compiler {

using emu::Kernel;
using llvm::Value;

namespace {

template <class Enum>
std::optional<Enum> constant_argument(const llvm::CallInst& call, unsigned index) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(index));
  return constant != nullptr ? std::optional(static_cast<Enum>(constant->getZExtValue())) : std::nullopt;
}

bool may_release(const llvm::CallInst& call, unsigned order_index) {
  return constant_argument<Order>(call, order_index).value_or(Order::seq_cst) >= Order::release;
}

std::uint32_t traits_of(const llvm::CallInst& call, llvm::StringRef name) {
  if (name == "barrier") {
    return Kernel::kBlockBarriers | (constant_argument<unsigned>(call, 3) == 0U ? 0 : Kernel::kReleases);
  }
  if (name == "grid_sync") return Kernel::kBlockBarriers;
  if (name == "warp")
    return constant_argument<WarpOp>(call, 0).value_or(WarpOp::sync) == WarpOp::sync ? Kernel::kWarpBarriers : 0;
  const bool releases = (name == "fence" && may_release(call, 0)) || (name == "atomic" && may_release(call, 5));
  return releases ? Kernel::kReleases : 0;
}

}  // namespace

void FunctionLowering::lower_builtin(llvm::CallInst& call, llvm::StringRef name) {
  name.consume_front("__warpsan_");
  summary_.traits |= traits_of(call, name);
  Builder builder(&call);
  llvm::SmallVector<Value*> arguments(call.args());
  if (name == "unchecked") return retire(call, arguments[0]);
  if (name == "index") {
    const bool of_thread = constant_argument<unsigned>(call, 0) < 3U;
    return retire(call, of_thread ? runtime_.call(builder, "__warpsan_fixed_index", arguments)
                                  : runtime_.call_for_block("__warpsan_fixed_index", arguments));
  }
  if (name == "note_polled") return retire(call, runtime_.call(builder, "__warpsan_add_polled", arguments));
  if (name == "warp") return retire(call, lower_warp(builder, call));
  if (name == "read_run") return retire(call, check_run(builder, call));

  for (Value* argument : arguments) origins_.use(call, origins_.of(argument));
  if (name == "atomic") return retire(call, lower_atomic(builder, call));
  if (name == "vprintf") {
    if (const Target values = provenance_.target_of(arguments[1]); values.kind == Target::Kind::local) {
      origins_.use(call,
                   runtime_.call(builder, "__warpsan_local_origin", {values.base, builder.getInt64(values.size)}));
    }
  }
  // A builtin that accesses memory gets a site for each side.
  if (name == "async_copy" || name == "vprintf") {
    arguments.push_back(runtime_.site(call, {emu::SiteKind::read, 0, Scope::system, emu::Site::kCopy}));
  }
  if (name == "async_copy") {
    arguments.push_back(runtime_.site(call, {emu::SiteKind::async_write, 0, Scope::system, emu::Site::kCopy}));
    arguments.push_back(runtime_.site(call, {emu::SiteKind::write, 0, Scope::system, emu::Site::kCopy}));
  }
  arguments.insert(arguments.begin(), runtime_.site(call));
  retire(call, runtime_.call(builder, ("__warpsan_rt_" + name).str(), arguments, call.getType()));
}

Value* FunctionLowering::lower_atomic(Builder& builder, llvm::CallInst& call) {
  const auto op = constant_argument<AtomicOp>(call, 3);
  const auto size = constant_argument<std::uint8_t>(call, 4);
  const auto scope = constant_argument<Scope>(call, 6);
  if (!op || !size || !scope) {
    Value* feature = builder.CreateGlobalString("an atomic operation whose kind or scope is not a constant");
    runtime_.call(builder, "__warpsan_rt_unsupported", {runtime_.site(call), feature});
    return builder.getInt64(0);
  }
  const bool reads_too = op > AtomicOp::exchange || (op == AtomicOp::exchange && !call.use_empty());
  const unsigned flags = (polling_.contains(&call) ? emu::Site::kPolls : 0) | (reads_too ? emu::Site::kReadsToo : 0) |
                         (call.use_empty() ? emu::Site::kResultDropped : 0);
  const auto kind = op == AtomicOp::load ? emu::SiteKind::atomic_read : emu::SiteKind::atomic_write;
  Value* address = call.getArgOperand(0);
  llvm::SmallVector<Value*> arguments = {
      runtime_.site(call, {kind, *size, *scope, static_cast<std::uint8_t>(flags), *size}),
      provenance_.object_of(address),
      address,
      call.getArgOperand(1),
      call.getArgOperand(2),
      call.getArgOperand(3),
      call.getArgOperand(5)};
  const bool shared = provenance_.target_of(address).kind == Target::Kind::shared;
  if (*size != 4 || !call.use_empty()) return runtime_.call(builder, "__warpsan_rt_atomic", arguments);
  add_cells(arguments, builder, address, builder.getInt64(4), 4, true);
  return runtime_.call(builder, shared ? "__warpsan_inlined_shared_atomic" : "__warpsan_inlined_atomic", arguments);
}

// An undefined value may be shuffled or voted on; the result is then undefined too.
Value* FunctionLowering::lower_warp(Builder& builder, llvm::CallInst& call) {
  constexpr unsigned kValue = 2;
  llvm::SmallVector<Value*> arguments = {runtime_.site(call)};
  for (llvm::Use& argument : call.args()) {
    if (argument.getOperandNo() != kValue) origins_.use(call, origins_.of(argument));
    arguments.push_back(argument);
  }
  arguments.push_back(origins_.of(call.getArgOperand(kValue)));
  Value* result = runtime_.call(builder, "__warpsan_rt_warp", arguments);
  origins_.set(&call, builder.CreateExtractValue(result, 1));
  return builder.CreateExtractValue(result, 0);
}

}  // namespace warpsan::compiler
