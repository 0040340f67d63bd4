#include "emu/compiler/instrument/summaries.h"

#include "emu/support/assertion.h"

namespace warpsan::compiler {

void summarise_kernel(KernelRecord& kernel, const Summaries& summaries, llvm::ArrayRef<llvm::Function*> address_taken,
                      const Options& options) {
  WARPSAN_CHECK(summaries.contains(kernel.entry));
  // Code in another file may do anything. To expect asynchronous operations of it would slow every such kernel down, so
  // those are refused when they come.
  constexpr std::uint32_t kAllTraits = ~emu::KernelCode::kAsynchronous;
  llvm::SetVector<const llvm::Function*> reached;
  llvm::SetVector<const Variables::Info*> shared;
  reached.insert(kernel.entry);
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const auto found = summaries.find(reached[i]);
    if (found == summaries.end()) {
      kernel.traits |= kAllTraits;
      continue;
    }
    const FunctionSummary& summary = found->second;
    kernel.traits |= summary.traits | (summary.calls_through_pointer && options.relocatable ? kAllTraits : 0);
    kernel.local_bytes += summary.local_bytes;
    shared.insert(summary.shared_variables.begin(), summary.shared_variables.end());
    reached.insert(summary.callees.begin(), summary.callees.end());
    if (summary.calls_through_pointer) reached.insert(address_taken.begin(), address_taken.end());
  }
  for (const Variables::Info* variable : shared) {
    kernel.shared_variables.push_back(variable->record);
    kernel.static_shared_bytes += variable->size;
  }
}

}  // namespace warpsan::compiler
