#include "emu/compiler/pipeline/passes.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>

#include <list>

#include "emu/compiler/analysis/resource_limits.h"
#include "emu/compiler/debug/debug.h"
#include "emu/compiler/defer/deferral.h"
#include "emu/compiler/defer/function_arguments.h"
#include "emu/compiler/elide/early_waits.h"
#include "emu/compiler/elide/idle_blocks.h"
#include "emu/compiler/elide/met_requirements.h"
#include "emu/compiler/elide/origin_merges.h"
#include "emu/compiler/elide/strided_reads.h"
#include "emu/compiler/elide/write_sets.h"
#include "emu/compiler/host/child_kernels.h"
#include "emu/compiler/host/escapes.h"
#include "emu/compiler/host/host_accesses.h"
#include "emu/compiler/host/launchers.h"
#include "emu/compiler/host/locals.h"
#include "emu/compiler/host/loop_versioning.h"
#include "emu/compiler/host/shifted_pointers.h"
#include "emu/compiler/host/watched_code.h"
#include "emu/compiler/instrument/causes.h"
#include "emu/compiler/instrument/collectives.h"
#include "emu/compiler/instrument/inliner.h"
#include "emu/compiler/instrument/instrumenter.h"
#include "emu/compiler/instrument/mark_accesses.h"
#include "emu/compiler/instrument/non_coherent_reads.h"
#include "emu/compiler/instrument/unset_locals.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/failure.h"
#include "emu/compiler/ir/notes.h"
#include "emu/compiler/ptx/translate.h"
#include "emu/compiler/records/functors.h"
#include "emu/compiler/records/stamp.h"
#include "emu/compiler/retarget/float_functions.h"
#include "emu/compiler/retarget/floating_point.h"
#include "emu/compiler/retarget/gpu_semantics.h"
#include "emu/compiler/retarget/narrow_floats.h"
#include "emu/compiler/retarget/retarget.h"
#include "emu/compiler/retarget/shared_constants.h"
#include "emu/compiler/schedule/fibers.h"
#include "emu/compiler/schedule/long_blocks.h"
#include "emu/compiler/schedule/work_item_loop.h"
#include "emu/compiler/schedule/yields.h"
#include "emu/compiler/vectorise/vectorise.h"

namespace warpsan::compiler {
namespace {

// Null if the function is not a form of a kernel.
KernelRecord* kernel_of(Compilation& unit, const llvm::Function* function) {
  const auto found = llvm::find_if(
      unit.kernels, [&](const KernelRecord& each) { return each.entry == function || each.warps.entry == function; });
  return found != unit.kernels.end() ? &*found : nullptr;
}

bool is_warp_form(Compilation& unit, const llvm::Function* function) {
  const KernelRecord* kernel = kernel_of(unit, function);
  return kernel != nullptr && kernel->warps.entry == function;
}

std::vector<llvm::Function*> kernel_entries(const Compilation& unit) {
  std::vector<llvm::Function*> entries;
  for (const KernelRecord& kernel : unit.kernels) {
    if (kernel.entry != nullptr) entries.push_back(kernel.entry);
  }
  return entries;
}

// A pass that only visits each device function.
template <void (*kVisit)(llvm::Function&)>
void each_function(Compilation& unit) {
  for (llvm::Function* function : device_functions(*unit.device)) kVisit(*function);
}

// The same, where the visit is told whether the function is a kernel.
template <void (*kVisit)(llvm::Function&, bool)>
void each_function(Compilation& unit) {
  for (llvm::Function* function : device_functions(*unit.device))
    kVisit(*function, kernel_of(unit, function) != nullptr);
}

// A pass whose results bear on verdicts, which must be the same with -G.
template <void (*kRun)(Compilation&)>
void hiding_notes(Compilation& unit) {
  std::list<HiddenNotes> hidden;
  if (unit.options.debug) {
    for (llvm::Function* function : device_functions(*unit.device)) hidden.emplace_back(*function);
  }
  kRun(unit);
}

Instrumenter::Result instrument_with_hooks(llvm::Function& function, Instrumenter::Role role, Compilation& unit) {
  // The instrumenter puts other code in place of marks and builtins, and gives a stored value to its check. That code
  // must take the reading too, or it would not see a debugger's change.
  const auto is_passed_to_runtime = [](const llvm::Use& use) {
    return llvm::isa<llvm::CallInst, llvm::StoreInst>(use.getUser());
  };
  std::optional<HiddenNotes> hidden(std::in_place, function, is_passed_to_runtime);
  Instrumenter instrumenter(function, role, *unit.tables, *unit.variables);
  hidden.reset();

  // The hooks are made from the notes. The instrumenter has listed the function's own instructions by now, so it will
  // not check what they add.
  const SlotReads reads = add_debug_hooks(function, role == Instrumenter::Role::kernel, *unit.tables);

  hidden.emplace(function, is_passed_to_runtime);
  Instrumenter::Result result = instrumenter.run();
  hidden.reset();
  reads.connect();
  return result;
}

namespace run {

void take_registrations(Compilation& unit) {
  unit.host_view = compiler::take_registrations(*unit.host);
  if (unit.device != nullptr && !unit.options.relocatable) define_extern_variables(*unit.device, *unit.host);
  unit.llvm_passes.remove_unused(*unit.host);
}

void keep_launchers_plain(Compilation& unit) {
  if (unit.options.host_optimisation != 0) compiler::keep_launchers_plain(*unit.host);
}

void watch_host_functors(Compilation& unit) { compiler::watch_host_functors(*unit.host, unit.options); }

void vouch_for_functions(Compilation& unit) { compiler::vouch_for_functions(*unit.host); }

void announce_shifts(Compilation& unit) { compiler::announce_shifts(*unit.host, unit.options); }

void instrument_host_user(Compilation& unit) { instrument_host_user_code(*unit.host, unit.options); }

void optimise_host(Compilation& unit) { unit.llvm_passes.optimise_host(*unit.host, unit.options.host_optimisation); }

void instrument_host_libraries(Compilation& unit) { compiler::instrument_host_libraries(*unit.host, unit.options); }

void fold_host_libraries(Compilation& unit) {
  compiler::fold_host_libraries(*unit.host, unit.options, unit.llvm_passes);
}

void version_host_loops(Compilation& unit) { compiler::version_host_loops(*unit.host, unit.options, unit.llvm_passes); }

void apply_math_flags(Compilation& unit) {
  for (llvm::Function* function : definitions_of(*unit.device)) compiler::apply_math_flags(*function);
}

void announce_host_locals(Compilation& unit) { compiler::announce_host_locals(*unit.host); }

void stub_child_kernels(Compilation& unit) {
  compiler::stub_child_kernels(*unit.device, *unit.host, unit.host_view, unit.options.relocatable);
}

void translate_ptx(Compilation& unit) { ptx::translate_inline_ptx(*unit.device); }

void retarget(Compilation& unit) {
  check_constant_memory(*unit.device);
  unit.kernels = retarget_device_module(*unit.device, unit.host_view, unit.options, unit.llvm_passes);
}

void expand_shared_constants(Compilation& unit) { compiler::expand_shared_constants(*unit.device); }

void specialise_callers(Compilation& unit) { specialise_for_function_arguments(*unit.device); }

void find_functors(Compilation& unit) {
  for (KernelRecord& kernel : unit.kernels) {
    if (kernel.entry != nullptr) kernel.functor = find_functor(*kernel.entry, unit.reach);
  }
}

void mark_unset_locals(Compilation& unit) { compiler::mark_unset_locals(*unit.device, unit.options); }

void mark_collectives(Compilation& unit) { compiler::mark_collectives(*unit.device, unit.options); }

void defer_kernels(Compilation& unit) {
  unit.llvm_passes.remove_unused(*unit.device);
  unit.deferred = compiler::defer_kernels(*unit.device, unit.kernels, unit.reach, unit.options);
}

void pin_variables(Compilation& unit) { prepare_for_debugging(*unit.device, unit.options); }

void gpu_semantics(Compilation& unit) {
  // Headers bring many functions that no kernel calls, and no later pass should spend time on them.
  unit.llvm_passes.remove_unused(*unit.device);
  each_function<adopt_gpu_semantics>(unit);
}

void note_captured_this(Compilation& unit) { compiler::note_captured_this(*unit.device); }

void inline_functions(Compilation& unit) {
  inline_device_functions(*unit.device, kernel_entries(unit), unit.options, unit.llvm_passes);
}

void unpin_variables(Compilation& unit) { remove_pins(*unit.device); }

void check_shared_memory(Compilation& unit) {
  Reach after_inlining;
  for (llvm::Function* kernel : kernel_entries(unit)) compiler::check_shared_memory(*kernel, after_inlining);
}

void describe_variables(Compilation& unit) {
  unit.tables.emplace(*unit.device, unit.options);
  unit.variables.emplace(*unit.device, *unit.tables, unit.host_view, kernel_entries(unit), unit.options);
}

void find_early_waits(Compilation& unit) {
  for (KernelRecord& kernel : unit.kernels)
    kernel.waits_first = kernel.entry != nullptr && waits_before_global_accesses(*kernel.entry);
}

void find_idle_blocks(Compilation& unit) {
  for (llvm::Function* function : device_functions(*unit.device)) {
    if (KernelRecord* kernel = kernel_of(unit, function)) kernel->is_idle = make_idle_test(*function);
  }
}

void find_write_sets(Compilation& unit) {
  for (KernelRecord& kernel : unit.kernels) {
    if (kernel.entry != nullptr) kernel.writes = find_write_set(*kernel.entry);
  }
}

void copy_for_warps(Compilation& unit) {
  for (KernelRecord& kernel : unit.kernels) {
    if (kernel.entry != nullptr && !unit.options.warp_processor.empty()) compiler::copy_for_warps(kernel);
  }
}

void batch_strided_reads(Compilation& unit) {
  for (llvm::Function* function : device_functions(*unit.device)) {
    if (!is_warp_form(unit, function)) compiler::batch_strided_reads(*function, kernel_of(unit, function) != nullptr);
  }
}

void insert_yields(Compilation& unit) {
  for (llvm::Function* function : device_functions(*unit.device)) {
    const bool is_thread_form = kernel_of(unit, function) != nullptr && !is_warp_form(unit, function);
    compiler::insert_yields(*function, is_thread_form && !unit.options.debug);
  }
}

void link_runtime(Compilation& unit) { compiler::link_runtime(*unit.device, unit.options); }

void insert_checks(Compilation& unit) {
  const std::vector<llvm::Function*> functions = device_functions(*unit.device);
  llvm::copy_if(functions, std::back_inserter(unit.address_taken),
                [](const llvm::Function* each) { return each->hasAddressTaken(); });
  for (llvm::Function* function : functions) {
    KernelRecord* record = kernel_of(unit, function);
    unit.tables->number_sites_for(record);
    using enum Instrumenter::Role;
    const Instrumenter::Role role = record == nullptr              ? device_function
                                    : is_warp_form(unit, function) ? warp_form
                                                                   : kernel;
    Instrumenter::Result result = unit.options.debug
                                      ? instrument_with_hooks(*function, role, unit)
                                      : Instrumenter(*function, role, *unit.tables, *unit.variables).run();
    if (role == warp_form) continue;
    unit.summaries[function] = std::move(result.summary);
    unit.runtime_calls.push_back(std::move(result.inlinable_calls));
  }
}

void prepare_warp_forms(Compilation& unit) {
  for (KernelRecord& kernel : unit.kernels) {
    if (kernel.warps.entry != nullptr) prepare_warp_form(kernel.warps);
  }
}

void inline_runtime(Compilation& unit) {
  for (std::vector<llvm::CallInst*>& calls : std::exchange(unit.runtime_calls, {}))
    inline_runtime_calls(std::move(calls));
}

void import_variables(Compilation& unit) { unit.variables->import_variables(); }

void summarise_kernels(Compilation& unit) {
  for (KernelRecord& kernel : unit.kernels) {
    if (unit.options.batch == 0) kernel.host_stub = import_symbol(*unit.device, Side::host, kernel.symbol);
    if (kernel.entry == nullptr) continue;
    summarise_kernel(kernel, unit.summaries, unit.address_taken, unit.options);
    // From here on, only the kernel's record refers to it.
    kernel.entry->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

void locate_variables(Compilation& unit) {
  finish_debug_info(*unit.device, device_functions(*unit.device), *unit.variables, *unit.tables);
  if (unit.host != nullptr) describe_small_floats(*unit.host);
}

void vectorise(Compilation& unit) {
  for (KernelRecord& kernel : unit.kernels) {
    if (kernel.warps.entry != nullptr) compiler::vectorise(kernel.warps, unit.options, unit.llvm_passes);
    if (kernel.warps.entry != nullptr && unit.options.prefers_warps)
      std::exchange(kernel.entry, nullptr)->eraseFromParent();
  }
}

void optimise_device(Compilation& unit) {
  // The sites hold all that reports need.
  llvm::StripDebugInfo(*unit.device);
  for (llvm::Function* function : device_functions(*unit.device)) unit.llvm_passes.optimise_device(*function);
}

void work_item_loop(Compilation& unit) {
  for (KernelRecord& kernel : unit.kernels) {
    if (kernel.entry != nullptr && unit.summaries.at(kernel.entry).fits_a_frame()) make_work_item_loop(kernel);
  }
}

void register_module(Compilation& unit) {
  std::vector<llvm::Constant*> records;
  records.reserve(unit.kernels.size());
  for (const KernelRecord& kernel : unit.kernels) records.push_back(unit.tables->kernel(kernel));
  unit.tables->register_module(records, unit.variables->records(), unit.deferred);
  unit.llvm_passes.remove_unused(*unit.device);
}

void link_sides(Compilation& unit) {
  verify(*unit.device);
  compiler::link_sides(*unit.host, std::move(unit.device));
}

void stamp(Compilation& unit) { stamp_module(*unit.host, unit.options); }

}  // namespace run

using enum Pass::When;

constexpr Pass kPasses[] = {
    {"take-registrations", Side::host, always, "", "Find the kernels and variables that the host side names",
     run::take_registrations},
    {"keep-launchers-plain", Side::host, always, "", "Spend no optimisation on functions that only launch",
     run::keep_launchers_plain},
    {"watch-host-functors", Side::host, always, "", "Announce what the functors of Thrust's host calls touch",
     run::watch_host_functors},
    {"vouch-for-functions", Side::host, always, "", "Let other files see which functions are instrumented",
     run::vouch_for_functions},
    {"announce-shifts", Side::host, always, "", "Announce pointers that may have left their objects",
     run::announce_shifts},
    {"instrument-host-user", Side::host, always, "", "Announce the user's accesses, and record their call sites",
     run::instrument_host_user},
    {"optimise-host", Side::host, always, "", "Run LLVM's pipeline for --host-opt", run::optimise_host},
    {"instrument-host-libraries", Side::host, always, "", "Announce the accesses that are left in libraries",
     run::instrument_host_libraries},
    {"fold-host-libraries", Side::host, always, "", "Inline small library functions into each other at -O0",
     run::fold_host_libraries},
    {"version-host-loops", Side::host, always, "", "Copy loops without announcements, for pageable memory",
     run::version_host_loops},
    {"announce-host-locals", Side::host, always, "", "Give the bounds of local arrays, which a copy may overrun",
     run::announce_host_locals},

    {"stub-child-kernels", Side::device, always, "take-registrations",
     "Give stubs to kernels that device code launches", run::stub_child_kernels},
    {"apply-math-flags", Side::device, always, "", "Give effect to -ftz and -use_fast_math", run::apply_math_flags},
    {"translate-ptx", Side::device, always, "", "Turn inline PTX into IR and builtins", run::translate_ptx},
    {"retarget", Side::device, always, "", "Make the module one for the CPU, and drop promises to the optimiser",
     run::retarget},
    {"expand-shared-constants", Side::device, always, "retarget", "Build constants that hold shared addresses in place",
     run::expand_shared_constants},
    {"mark-unset-locals", Side::device, always, "retarget", "Fill the user's locals with bytes that stand for unset",
     run::mark_unset_locals},
    {"mark-collectives", Side::device, always, "retarget", "Bracket the user's calls of CUB's collectives",
     run::mark_collectives},
    {"specialise-callers", Side::device, without_debug, "retarget",
     "Copy helpers for each function that they are given to call", run::specialise_callers},
    {"find-functors", Side::device, always, "retarget", "Find the user's functor that a library's kernel runs",
     run::find_functors},
    {"defer-kernels", Side::device, without_debug, "retarget", "Leave large files' kernels for their first launch",
     run::defer_kernels},

    // A batch of deferred kernels starts here.
    {"pin-variables", Side::device, with_debug, "retarget", "Label source lines, and keep variables' values alive",
     run::pin_variables},
    {"gpu-semantics", Side::device, always, "retarget", "Give undefined arithmetic a GPU's result; atomics to builtins",
     run::gpu_semantics},
    {"mark-accesses", Side::device, always, "retarget", "Mark each access that may need a check",
     each_function<mark_accesses>},
    {"note-captured-this", Side::device, always, "mark-accesses", "Find accesses through a lambda's captured this",
     run::note_captured_this},
    {"inline", Side::device, always, "mark-accesses", "Inline device functions, and turn locals into values",
     run::inline_functions},
    {"unpin-variables", Side::device, with_debug, "pin-variables", "Remove the pins", run::unpin_variables},
    {"check-shared-memory", Side::device, always, "mark-accesses", "Refuse a kernel with too much static shared memory",
     run::check_shared_memory},
    {"fuse-products", Side::device, always, "retarget", "Decide which products are fused with a sum",
     each_function<fuse_products>},
    {"find-non-coherent-reads", Side::device, always, "mark-accesses", "Find reads that may miss their launch's writes",
     hiding_notes<each_function<find_non_coherent_reads>>},
    {"drop-met-requirements", Side::device, always, "retarget", "Drop checks of state spaces that cannot fail",
     hiding_notes<each_function<drop_met_requirements>>},
    {"describe-variables", Side::device, always, "retarget", "Emit a record for each variable",
     run::describe_variables},
    {"note-divergence", Side::device, always, "mark-accesses", "Find accesses that not all threads reach together",
     hiding_notes<each_function<note_divergence>>},
    {"note-updates", Side::device, always, "mark-accesses", "Link a read to the write that updates its address",
     hiding_notes<each_function<note_updates>>},
    {"find-early-waits", Side::device, always, "mark-accesses", "Find kernels that wait for their predecessor at once",
     hiding_notes<run::find_early_waits>},
    {"find-idle-blocks", Side::device, without_debug, "mark-accesses", "Make a test for blocks that would do nothing",
     run::find_idle_blocks},
    {"find-write-sets", Side::device, always, "mark-accesses", "Find the memory that each kernel can write",
     hiding_notes<run::find_write_sets>},
    {"copy-for-warps", Side::device, without_debug, "mark-accesses", "Copy each kernel that can run a warp at a time",
     run::copy_for_warps},
    {"batch-strided-reads", Side::device, without_debug, "mark-accesses", "Check a loop's reads a range at a time",
     run::batch_strided_reads},
    {"insert-yields", Side::device, always, "mark-accesses", "Find spin loops, and make long loops yield",
     hiding_notes<run::insert_yields>},
    {"link-runtime", Side::device, always, "describe-variables", "Add the runtime's inlined entry points",
     run::link_runtime},
    {"insert-checks", Side::device, always, "link-runtime", "Turn marks and builtins into runtime calls; -G's hooks",
     run::insert_checks},
    {"expand-narrow-floats", Side::device, without_debug, "retarget", "Convert half and bfloat16 without calls",
     each_function<expand_narrow_floats>},
    {"widen-float-functions", Side::device, always, "retarget", "Compute expf and its like as a warp's vectors do",
     each_function<widen_float_functions>},
    {"prepare-warp-forms", Side::device, without_debug, "insert-checks", "Join checks with accesses; interleave locals",
     run::prepare_warp_forms},
    {"inline-runtime", Side::device, always, "insert-checks", "Inline the fast paths", run::inline_runtime},
    {"import-variables", Side::device, always, "inline-runtime", "Take each variable's address from its record",
     run::import_variables},
    {"summarise-kernels", Side::device, always, "insert-checks", "Work out what each kernel needs from a launch",
     run::summarise_kernels},
    {"locate-variables", Side::device, with_debug, "insert-checks", "Tell a debugger where device variables are",
     run::locate_variables},
    {"vectorise", Side::device, without_debug, "prepare-warp-forms",
     "Make those copies run all of a warp's lanes at once", run::vectorise},
    {"optimise-device", Side::device, without_debug, "inline-runtime", "Tidy up the checks", run::optimise_device},
    {"sink-origin-merges", Side::device, without_debug, "retarget", "Track undefined values on slow paths only",
     each_function<sink_origin_merges>},
    {"work-item-loop", Side::device, without_debug, "inline-runtime", "Run a block's lanes in one loop, with no fibers",
     run::work_item_loop},
    {"switch-fibers", Side::device, always, "inline-runtime", "Elsewhere, switch fibers where a lane stops",
     each_function<switch_fibers>},
    {"outline-long-blocks", Side::device, without_debug, "retarget", "Keep code generation linear in a kernel's length",
     each_function<outline_long_blocks>},
    {"register-module", Side::device, always, "summarise-kernels", "Emit the kernels' records, and their registration",
     run::register_module},
    {"link-sides", Side::device, always, "take-registrations", "Move the device side into the host's module",
     run::link_sides},

    {"stamp", Side::host, always, "", "Add the hash of the ABI, and refer to the runtime weakly", run::stamp},
};

bool has_module(const Compilation& unit, Side side) {
  return (side == Side::host ? unit.host : unit.device) != nullptr;
}

}  // namespace

llvm::ArrayRef<Pass> all_passes() { return kPasses; }

std::vector<const Pass*> default_pipeline(const Compilation& compilation) {
  const Pass::When mode = compilation.options.debug ? with_debug : without_debug;
  std::vector<const Pass*> pipeline;
  llvm::ArrayRef<Pass> passes = kPasses;
  // A batch has been through the first passes, and has no host side to link. Its file's stamp vouches for it.
  if (compilation.options.batch != 0) {
    passes = passes.drop_until([](const Pass& pass) { return pass.run == run::pin_variables; })
                 .take_until([](const Pass& pass) { return pass.run == run::link_sides; });
  }
  for (const Pass& pass : passes) {
    if (has_module(compilation, pass.side) && (pass.when == always || pass.when == mode)) pipeline.push_back(&pass);
  }
  return pipeline;
}

std::vector<const Pass*> named_pipeline(const Compilation& compilation, llvm::ArrayRef<std::string> names) {
  std::vector<const Pass*> pipeline;
  for (const std::string& name : names) {
    const auto refuse = [&](const llvm::Twine& why) {
      fail(exit_status::kUsage, ("pass '" + llvm::Twine(name) + "' " + why).str());
    };
    const Pass* pass = llvm::find_if(kPasses, [&](const Pass& each) { return each.name == name; });
    if (pass == std::end(kPasses)) refuse("is not known; --list-passes gives the names");
    if (!has_module(compilation, pass->side)) refuse(pass->side == Side::host ? "needs --host" : "needs --device");
    // A later pass may consume an earlier one's results, so they can run in no other order.
    if (!pipeline.empty() && pass <= pipeline.back())
      refuse("cannot follow '" + pipeline.back()->name + "'; --list-passes gives the order");
    if (!pass->needs.empty() && llvm::none_of(pipeline, [&](const Pass* each) { return each->name == pass->needs; }))
      refuse("needs '" + pass->needs + "' to run before it");
    pipeline.push_back(pass);
  }
  return pipeline;
}

void verify(const llvm::Module& module) {
  if (llvm::verifyModule(module, &llvm::errs())) fail(exit_status::kInternal, "the lowered code is malformed");
}

}  // namespace warpsan::compiler
