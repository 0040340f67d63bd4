#include <llvm/IR/DebugInfo.h>

#include "emu/compiler/debug.h"
#include "emu/compiler/function_lowering.h"
#include "emu/compiler/idle_blocks.h"
#include "emu/compiler/lane_loop.h"
#include "emu/compiler/ptx/translate.h"
#include "emu/compiler/retarget.h"
#include "emu/compiler/runs.h"
#include "emu/compiler/sides.h"

namespace warpsan::compiler {
namespace {

using Summaries = std::map<const llvm::Function*, FunctionSummary>;

// Gives the kernel the needs of every function that it may reach.
void summarise(KernelRecord& kernel, const Summaries& summaries, llvm::ArrayRef<llvm::Function*> pointed_to,
               const Options& options) {
  constexpr std::uint32_t kAnything = ~0U;
  llvm::SetVector<const llvm::Function*> reached;
  llvm::SetVector<const Variables::Info*> shared;
  reached.insert(kernel.entry);
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const auto found = summaries.find(reached[i]);
    if (found == summaries.end() || (found->second.calls_through_pointer && options.relocatable))
      kernel.traits = kAnything;
    if (found == summaries.end()) continue;
    const FunctionSummary& summary = found->second;
    kernel.traits |= summary.traits;
    kernel.local_bytes += summary.local_bytes;
    shared.insert(summary.shared_variables.begin(), summary.shared_variables.end());
    reached.insert(summary.callees.begin(), summary.callees.end());
    if (summary.calls_through_pointer) reached.insert(pointed_to.begin(), pointed_to.end());
  }
  for (const Variables::Info* variable : shared) {
    kernel.shared_variables.push_back(variable->record);
    kernel.static_shared_bytes += variable->size;
  }
}

}  // namespace

void lower_device_side(llvm::Module& module, const HostView& host, const Options& options, Passes& passes) {
  ptx::translate_inline_ptx(module);
  std::vector<KernelRecord> kernels = retarget_device_module(module, host, options, passes);
  std::vector<llvm::Function*> entries;
  for (const KernelRecord& kernel : kernels) {
    if (kernel.entry != nullptr) entries.push_back(kernel.entry);
  }
  if (options.debug) prepare_for_debugging(module, options);
  mark_and_inline(module, entries, options, passes);
  if (options.debug) remove_pins(module);

  const std::vector<llvm::Function*> functions = definitions_of(module);
  std::vector<llvm::Function*> pointed_to;
  llvm::copy_if(functions, std::back_inserter(pointed_to),
                [](const llvm::Function* each) { return each->hasAddressTaken(); });
  Tables tables(module, options);
  const Variables variables(module, tables, host, entries);
  add_inlined_calls(module, options);

  Summaries summaries;
  for (llvm::Function* function : functions) {
    const auto kernel = llvm::find_if(kernels, [&](const KernelRecord& each) { return each.entry == function; });
    tables.number_sites_for(kernel != kernels.end() ? &*kernel : nullptr);
    if (!options.debug) {
      if (kernel != kernels.end()) kernel->is_idle = make_idle_test(*function);
      check_reads_in_runs(*function, kernel != kernels.end());
    }
    FunctionLowering lowering(*function, kernel != kernels.end(), tables, variables, options);
    if (options.debug) add_debug_hooks(*function, kernel != kernels.end(), tables);
    summaries[function] = lowering.run();
  }

  for (KernelRecord& kernel : kernels) {
    kernel.host_stub = import_symbol(module, Side::host, kernel.symbol);
    if (kernel.entry != nullptr) {
      summarise(kernel, summaries, pointed_to, options);
      kernel.entry->setLinkage(llvm::GlobalValue::InternalLinkage);
      if (const llvm::DISubprogram* source = kernel.entry->getSubprogram()) {
        kernel.declared = tables.frame(source->getName(), source->getFile(), source->getLine());
      }
    }
  }

  if (options.debug) {
    finish_debug_info(module, functions, variables, tables);
  } else {
    llvm::StripDebugInfo(module);
    for (llvm::Function* function : functions) {
      passes.optimise_device(*function);
      sink_origin_merges(*function);
    }
  }
  std::vector<llvm::Constant*> records;
  for (KernelRecord& kernel : kernels) {
    if (kernel.entry != nullptr && !options.debug && summaries[kernel.entry].fits_a_frame()) run_in_lane_loop(kernel);
    records.push_back(tables.kernel(kernel));
  }
  for (llvm::Function* function : functions) run_on_fibers(*function);
  tables.register_module(records, variables.records());
  passes.remove_unused(module);
}

}  // namespace warpsan::compiler
