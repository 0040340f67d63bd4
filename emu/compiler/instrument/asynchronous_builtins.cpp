// Replaces the builtins of mbarriers, bulk copies and wgmma with calls into the runtime, which checks their operands.
// Each gets a site for every kind of access that it makes.

#include "emu/compiler/instrument/instrumenter.h"

namespace warpsan::compiler {

using emu::Site;
using emu::SiteForm;
using emu::SiteKind;
using llvm::Value;

namespace {

constexpr std::uint8_t kUpdateFlags = Site::kReadsToo | Site::kResultDropped;

// The steps of an mbarrier never race with each other, whatever their scopes.
SiteTraits access_to_mbarrier(bool writes, SiteForm form) {
  constexpr std::uint8_t kBytes = sizeof(std::uint64_t);
  return {writes ? SiteKind::atomic_write : SiteKind::atomic_read,
          kBytes,
          Scope::system,
          writes ? kUpdateFlags : std::uint8_t{0},
          kBytes,
          form};
}

SiteTraits site_of_sync_step(const llvm::CallInst& call) {
  const SyncOp op = constant_argument<SyncOp>(call, 0).value_or(SyncOp::arrive);
  return op <= SyncOp::wait_for_phase ? access_to_mbarrier(op != SyncOp::wait_for_phase, SiteForm::mbarrier)
                                      : SiteTraits{};
}

SiteTraits write_of_copy(const llvm::CallInst& call, unsigned reduction_index, SiteForm form) {
  if (constant_argument<Reduction>(call, reduction_index) == Reduction::none)
    return {.kind = SiteKind::write, .scope = Scope::system, .flags = Site::kCopy, .form = form};
  return {.kind = SiteKind::atomic_write, .scope = Scope::device, .flags = kUpdateFlags, .form = form};
}

SiteTraits read_of(SiteForm form) {
  return {.kind = SiteKind::read, .scope = Scope::system, .flags = Site::kCopy, .form = form};
}

}  // namespace

Value* Instrumenter::lower_asynchronous(Builder& builder, llvm::CallInst& call, Builtin builtin) {
  constexpr unsigned kReductionOfCopy = 6, kReductionOfStore = 5;
  const SiteTraits first = builtin == Builtin::sync_step        ? site_of_sync_step(call)
                           : builtin == Builtin::matrix_product ? read_of(SiteForm::matrix_product)
                                                                : access_to_mbarrier(true, SiteForm::barrier_signal);
  llvm::SmallVector<Value*> arguments = {runtime_.site(call, first)};
  llvm::append_range(arguments, call.args());
  const auto add_site = [&](SiteTraits traits) { arguments.push_back(runtime_.site(call, traits)); };
  if (builtin == Builtin::async_store) add_site(write_of_copy(call, kReductionOfStore, SiteForm::async_store));
  if (builtin == Builtin::bulk_copy || builtin == Builtin::tensor_copy) {
    add_site(read_of(SiteForm::bulk_copy));
    add_site(write_of_copy(call, kReductionOfCopy, SiteForm::bulk_copy));
  }
  if (builtin == Builtin::tensor_copy) add_site(read_of(SiteForm::ordinary));
  return runtime_.call(builder, entry_of(builtin), arguments);
}

// An undefined value may go into a product. The results that depend on it are then undefined too.
Value* Instrumenter::lower_matrix_register(Builder& builder, llvm::CallInst& call, Builtin builtin) {
  Value* index = call.getArgOperand(0);
  if (builtin == Builtin::set_matrix_register) {
    Value* bits = call.getArgOperand(1);
    // Not read_by(): accumulators that the product replaces are often unset, and that would cost a call for each.
    return runtime_.call(builder, Entry::rt_set_matrix_register, {index, bits, origins_.shadow_of(bits).any(builder)});
  }
  Value* origin = runtime_.call(builder, Entry::matrix_register_origin, index);
  origins_.set(&call, ValueShadow::computed_from(origin, origins_.size_of(&call)));
  return runtime_.call(builder, Entry::rt_matrix_register, index);
}

}  // namespace warpsan::compiler
