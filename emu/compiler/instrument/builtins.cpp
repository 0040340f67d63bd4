// Replaces each builtin (ir/builtins.def) with a call into the runtime.

#include "emu/compiler/analysis/subscripts.h"
#include "emu/compiler/instrument/instrumenter.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/support/assertion.h"

namespace warpsan::compiler {

using emu::KernelCode;
using llvm::Value;

namespace {

bool may_release(const llvm::CallInst& call, unsigned order_index) {
  return constant_argument<Order>(call, order_index).value_or(Order::seq_cst) >= Order::release;
}

// What the call adds to the traits of a kernel that reaches it. An argument that is not a constant may be anything.
std::uint32_t traits_of(const llvm::CallInst& call, Builtin builtin) {
  switch (builtin) {
    case Builtin::barrier:
      return KernelCode::kBlockBarriers | (constant_argument<unsigned>(call, 3) == 0U ? 0 : KernelCode::kReleases);
    case Builtin::grid_sync: return KernelCode::kBlockBarriers;
    case Builtin::bulk_copy:
    case Builtin::tensor_copy:
    case Builtin::async_store:
    case Builtin::matrix_product: return KernelCode::kReleases | KernelCode::kAsynchronous;
    case Builtin::wide_atomic: return may_release(call, 6) ? KernelCode::kReleases : 0;
    case Builtin::sync_step:
    case Builtin::device_runtime:
    case Builtin::split_barrier: return KernelCode::kReleases;
    case Builtin::warp:
      return constant_argument<WarpOp>(call, 0).value_or(WarpOp::sync) == WarpOp::sync ? KernelCode::kWarpBarriers : 0;
    case Builtin::fence: return may_release(call, 0) ? KernelCode::kReleases : 0;
    case Builtin::atomic: return may_release(call, 5) ? KernelCode::kReleases : 0;
    default: return 0;
  }
}

}  // namespace

void Instrumenter::lower_builtin(llvm::CallInst& call, Builtin builtin) {
  const llvm::Function& declaration = declare(*call.getModule(), builtin);
  WARPSAN_CHECK(call.getFunctionType() == declaration.getFunctionType());
  summary_.traits |= traits_of(call, builtin);
  Builder builder(&call);
  llvm::SmallVector<Value*> arguments(call.args());
  const Entry entry = entry_of(builtin);

  // These do not count as a use of an undefined argument.
  switch (builtin) {
    case Builtin::unchecked: return replace_later(call, arguments[0]);
    case Builtin::index:
      return replace_later(call, index_read_by(&call) < kFirstIndexOfBlock ? runtime_.call(builder, entry, arguments)
                                                                           : runtime_.call_for_block(entry, arguments));
    case Builtin::note_polled: return replace_later(call, runtime_.call(builder, entry, arguments));
    case Builtin::warp: return replace_later(call, lower_warp(builder, call));
    case Builtin::strided_read: return replace_later(call, check_strided_read(builder, call));
    case Builtin::set_matrix_register:
    case Builtin::matrix_register: return replace_later(call, lower_matrix_register(builder, call, builtin));
    default: break;
  }

  for (Value* argument : arguments) origins_.use(call, argument);
  // A builtin that accesses memory gets a further site for each kind of access.
  const auto add_site = [&](emu::SiteKind kind, emu::SiteForm form = emu::SiteForm::ordinary) {
    arguments.push_back(
        runtime_.site(call, {.kind = kind, .scope = Scope::system, .flags = emu::Site::kCopy, .form = form}));
  };
  switch (builtin) {
    case Builtin::atomic: return replace_later(call, lower_atomic(builder, call));
    case Builtin::wide_atomic: return replace_later(call, lower_wide_atomic(builder, call));
    case Builtin::sync_step:
    case Builtin::bulk_copy:
    case Builtin::tensor_copy:
    case Builtin::async_store:
    case Builtin::matrix_product: return replace_later(call, lower_asynchronous(builder, call, builtin));
    case Builtin::print:
      // Printing a value uses it, and clang has put the values in a local.
      if (const Target values = provenance_.target_of(arguments[1]); values.kind == Target::Kind::local) {
        origins_.use_origin(call, runtime_.call(builder, Entry::load_local_origin,
                                                {runtime_.site(call), locals_.shadow_of(builder, values.base),
                                                 builder.getInt64(values.size)}));
      }
      add_site(emu::SiteKind::read);
      break;
    case Builtin::async_copy:
      add_site(emu::SiteKind::read, emu::SiteForm::async_source);
      add_site(emu::SiteKind::async_write);
      add_site(emu::SiteKind::write, emu::SiteForm::async_destination);
      break;
    case Builtin::replace_in_tensor_map: add_site(emu::SiteKind::write); break;
    case Builtin::check_elements: {
      const std::uint8_t size = constant_argument<std::uint8_t>(call, 2).value_or(0);
      WARPSAN_CHECK(size != 0);
      for (const emu::SiteKind kind : {emu::SiteKind::read, emu::SiteKind::write})
        arguments.push_back(runtime_.site(call, {kind, size, Scope::system, 0, size}));
      break;
    }
    case Builtin::require: arguments.insert(arguments.begin(), provenance_.object_of(arguments[0])); break;
    default: break;
  }
  arguments.insert(arguments.begin(), runtime_.site(call));
  replace_later(call, runtime_.call(builder, entry, arguments));
}

Value* Instrumenter::lower_atomic(Builder& builder, llvm::CallInst& call) {
  const auto op = constant_argument<AtomicOp>(call, 3);
  const auto size = constant_argument<std::uint8_t>(call, 4);
  const auto scope = constant_argument<Scope>(call, 6);
  if (!op || !size || !scope) return refuse_variable_atomic(builder, call);
  const bool reads_too = op > AtomicOp::exchange || (op == AtomicOp::exchange && !call.use_empty());
  const unsigned flags = (polls(call) ? emu::Site::kPolls : 0) | (reads_too ? emu::Site::kReadsToo : 0) |
                         (call.use_empty() ? emu::Site::kResultDropped : 0) |
                         (has_unsigned_index(call.getArgOperand(0)) ? emu::Site::kUnsignedIndex : 0);
  const auto kind = op == AtomicOp::load ? emu::SiteKind::atomic_read : emu::SiteKind::atomic_write;
  Value* address = call.getArgOperand(0);
  check_subscripts(call, address, {kind, *size}, nullptr);
  llvm::SmallVector<Value*> arguments = {
      runtime_.site(call, {kind, *size, *scope, static_cast<std::uint8_t>(flags), *size}),
      provenance_.object_of(address),
      address,
      call.getArgOperand(1),
      call.getArgOperand(2),
      call.getArgOperand(3),
      call.getArgOperand(5)};
  const bool shared = provenance_.target_of(address).kind == Target::Kind::shared;
  if (*size != 4 || !call.use_empty() || is_warp_form_) return runtime_.call(builder, Entry::rt_atomic, arguments);
  add_cells(arguments, builder, address, builder.getInt64(4), 4, true);
  return runtime_.call(builder, shared ? Entry::inlined_shared_atomic : Entry::inlined_atomic, arguments);
}

Value* Instrumenter::lower_wide_atomic(Builder& builder, llvm::CallInst& call) {
  enum Argument : std::uint8_t { kAddress, kOp = 5, kOrder, kScope };
  constexpr std::uint8_t kBytes = 16;
  const auto op = constant_argument<AtomicOp>(call, kOp);
  const auto scope = constant_argument<Scope>(call, kScope);
  if (!op || !scope) return refuse_variable_atomic(builder, call);
  const unsigned flags = (polls(call) ? emu::Site::kPolls : 0) | (op >= AtomicOp::exchange ? emu::Site::kReadsToo : 0);
  const auto kind = op == AtomicOp::load ? emu::SiteKind::atomic_read : emu::SiteKind::atomic_write;
  llvm::SmallVector<Value*> arguments = {
      runtime_.site(call, {kind, kBytes, *scope, static_cast<std::uint8_t>(flags), kBytes}),
      provenance_.object_of(call.getArgOperand(kAddress))};
  llvm::append_range(arguments, llvm::drop_end(call.args()));
  return runtime_.call(builder, Entry::rt_wide_atomic, arguments);
}

Value* Instrumenter::refuse_variable_atomic(Builder& builder, llvm::CallInst& call) {
  Value* feature = builder.CreateGlobalString("an atomic operation whose kind or scope is not a constant");
  runtime_.call(builder, Entry::rt_unsupported, {runtime_.site(call), feature});
  return builder.getInt64(0);
}

// An undefined value may be shuffled or voted on; the result is then undefined too.
Value* Instrumenter::lower_warp(Builder& builder, llvm::CallInst& call) {
  constexpr unsigned kValue = 2;
  llvm::SmallVector<Value*> arguments = {runtime_.site(call)};
  for (llvm::Use& argument : call.args()) {
    if (argument.getOperandNo() != kValue) origins_.use(call, argument);
    arguments.push_back(argument);
  }
  Value* operand = call.getArgOperand(kValue);
  const ValueShadow shadow = origins_.read_by(call, operand);
  // Bytes that only widen the operand are not followed, so that narrowing the result again costs nothing.
  const auto* widened = llvm::dyn_cast<llvm::ZExtInst>(operand);
  const unsigned bytes = origins_.size_of(widened != nullptr ? widened->getOperand(0) : operand);
  const WarpOp op = constant_argument<WarpOp>(call, 0).value_or(WarpOp::sync);
  const bool shuffles = op != WarpOp::sync && op <= WarpOp::shuffle_xor;
  arguments.push_back(shuffles ? shadow.origin(builder, bytes) : shadow.any(builder));
  Value* result = runtime_.call(builder, Entry::rt_warp, arguments);
  Value* origin = builder.CreateExtractValue(result, 1);
  origins_.set(&call, shuffles ? ValueShadow::exact(origin, bytes)
                               : ValueShadow::computed_from(origin, origins_.size_of(&call)));
  return builder.CreateExtractValue(result, 0);
}

}  // namespace warpsan::compiler
