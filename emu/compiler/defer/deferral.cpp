#include "emu/compiler/defer/deferral.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "emu/compiler/analysis/resource_limits.h"
#include "emu/compiler/defer/lean_debug_info.h"
#include "emu/compiler/ir/device_code.h"
#include "emu/compiler/ir/failure.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/compiler/records/variables.h"

namespace warpsan::compiler {
namespace {

// Sizes are Reach's estimates. A batch takes about twice as long to lower as the compiler takes to start, so running
// all of a file's kernels costs at most half as much again as lowering them at once.
constexpr std::uint64_t kBatchSize = 1500;
// A file with no more than this is lowered at once. Most programs that are this small launch all their kernels.
constexpr std::uint64_t kSmallFile = 3 * kBatchSize;
// What a kernel costs besides its instructions.
constexpr std::uint64_t kKernelOverhead = 40;

constexpr llvm::StringLiteral kBatchAttribute = "warpsan-batch";
constexpr llvm::StringLiteral kLibraryFolders = "warpsan.library_folders";

struct Candidate {
  KernelRecord* kernel;
  std::uint64_t size;
  llvm::SetVector<llvm::Function*> functions;
};

std::vector<Candidate> kernels_that_stand_alone(std::vector<KernelRecord>& kernels, Reach& reach) {
  std::vector<Candidate> candidates;
  for (KernelRecord& kernel : kernels) {
    if (kernel.entry == nullptr || !kernel.entry->use_empty()) continue;
    // Its refusal must not wait for its launch.
    if (may_pass_shared_memory_limit(*kernel.entry, reach)) continue;
    llvm::SetVector<llvm::Function*> functions = reach.functions_of(*kernel.entry);
    if (llvm::all_of(functions, [&](llvm::Function* each) { return reach.uses_of(*each).stands_alone; }))
      candidates.push_back({&kernel, kKernelOverhead + reach.inlined_size(*kernel.entry), std::move(functions)});
  }
  return candidates;
}

// A large kernel gets a batch of its own. The small ones fill batches in the order of their symbols.
void assign_batches(const std::vector<Candidate>& candidates) {
  std::uint32_t batches = 0, open_batch = 0;
  std::uint64_t open_size = kBatchSize;
  for (const Candidate& candidate : candidates) {
    if (candidate.size >= kBatchSize) {
      candidate.kernel->batch = ++batches;
    } else {
      if (open_size >= kBatchSize) std::tie(open_batch, open_size) = std::pair(++batches, 0);
      open_size += candidate.size;
      candidate.kernel->batch = open_batch;
    }
    candidate.kernel->entry->addFnAttr(kBatchAttribute, std::to_string(candidate.kernel->batch));
  }
}

std::vector<llvm::GlobalValue*> mark_imported_variables(const std::vector<Candidate>& candidates, Reach& reach) {
  std::vector<llvm::GlobalValue*> marked;
  for (const Candidate& candidate : candidates) {
    for (llvm::Function* function : candidate.functions) {
      for (llvm::GlobalVariable* variable : reach.uses_of(*function).variables) {
        if (is_literal(variable) || variable->getAddressSpace() == kSharedAddressSpace ||
            variable->hasAttribute(kUsedByDeferredKernels))
          continue;
        WARPSAN_CHECK(variable->hasName());
        variable->addAttribute(kUsedByDeferredKernels);
        marked.push_back(variable);
      }
    }
  }
  return marked;
}

DeferredCode serialise(llvm::Module& module, const Options& options) {
  llvm::LLVMContext& context = module.getContext();
  llvm::NamedMDNode* folders = module.getOrInsertNamedMetadata(kLibraryFolders);
  for (const std::string& folder : options.library_folders)
    folders->addOperand(llvm::MDNode::get(context, llvm::MDString::get(context, folder)));
  // Without this, the reader would drop all debug information.
  module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  DeferredCode code;
  llvm::raw_svector_ostream stream(code.bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  folders->eraseFromParent();
  module.getModuleFlagsMetadata()->eraseFromParent();
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(stream.str()));
  code.digest = llvm::utohexstr(hash.high64, true, 16) + llvm::utohexstr(hash.low64, true, 16);
  return code;
}

template <class T>
T value_or_fail(llvm::Expected<T> result, const std::string& path) {
  if (!result) fail(exit_status::kInternal, path + ": " + llvm::toString(result.takeError()));
  return std::move(*result);
}

// Leaves only `wanted`, and the variables that they use.
void drop_all_but(llvm::Module& module, const llvm::SetVector<llvm::Function*>& wanted, LlvmPasses& passes) {
  for (llvm::Function& function : module) {
    if (!wanted.contains(&function)) function.deleteBody();
  }
  if (llvm::Error error = module.materializeAll()) fail(exit_status::kInternal, llvm::toString(std::move(error)));
  if (llvm::GlobalVariable* used = module.getNamedGlobal("llvm.compiler.used")) used->eraseFromParent();
  for (llvm::GlobalAlias& alias : module.aliases()) alias.setLinkage(llvm::GlobalValue::InternalLinkage);
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.isDeclaration()) continue;
    variable.setLinkage(llvm::GlobalValue::InternalLinkage);
    if (!is_literal(&variable)) variable.setInitializer(llvm::UndefValue::get(variable.getValueType()));
  }
  for (llvm::Function* function : wanted) {
    if (!function->hasFnAttribute(kBatchAttribute)) function->setLinkage(llvm::GlobalValue::InternalLinkage);
    passes.retarget(*function);
  }
  passes.remove_unused(module);
}

}  // namespace

DeferredCode defer_kernels(llvm::Module& module, std::vector<KernelRecord>& kernels, Reach& reach,
                           const Options& options) {
  if (options.kernel_timing == KernelTiming::build) return {};
  const std::vector<Candidate> candidates = kernels_that_stand_alone(kernels, reach);
  std::uint64_t total = 0;
  for (const Candidate& candidate : candidates) total += candidate.size;
  if (total <= (options.kernel_timing == KernelTiming::launch ? 0 : kSmallFile)) return {};

  assign_batches(candidates);
  llvm::appendToCompilerUsed(module, mark_imported_variables(candidates, reach));
  make_debug_info_lean(module);
  DeferredCode code = serialise(module, options);
  for (const Candidate& candidate : candidates) std::exchange(candidate.kernel->entry, nullptr)->eraseFromParent();
  return code;
}

Batch load_batch(const std::string& path, llvm::LLVMContext& context, Options& options, LlvmPasses& passes) {
  auto file = value_or_fail(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path)), path);
  // As an import, like ThinLTO's, so that debug information is read only as functions refer to it.
  Batch batch{value_or_fail(llvm::getOwningLazyBitcodeModule(std::move(file), context, true, true), path)};
  Reach reach;
  llvm::SetVector<llvm::Function*> wanted;
  for (llvm::Function& function : *batch.module) {
    if (function.getFnAttributeAsParsedInteger(kBatchAttribute) != options.batch) continue;
    batch.kernels.push_back({.symbol = function.getName().rsplit(kDeviceSuffix).first.str(), .entry = &function});
    wanted.set_union(reach.functions_of(function));
  }
  if (batch.kernels.empty()) fail(exit_status::kUsage, path + " has no batch " + std::to_string(options.batch));
  drop_all_but(*batch.module, wanted, passes);

  llvm::NamedMDNode* folders = batch.module->getOrInsertNamedMetadata(kLibraryFolders);
  for (const llvm::MDNode* folder : folders->operands())
    options.library_folders.push_back(llvm::cast<llvm::MDString>(folder->getOperand(0))->getString().str());
  folders->eraseFromParent();
  return batch;
}

}  // namespace warpsan::compiler
