#include "emu/compiler/ir/llvm_passes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "emu/compiler/ir/failure.h"

namespace warpsan::compiler {
namespace {

constexpr llvm::StringLiteral kTriple = "x86_64-pc-linux-gnu";

// Checks take most of a kernel's time, and no loop with one can be vectorised. So this is the part of -O2 that tidies
// them up, at a fraction of its compile time.
constexpr llvm::StringLiteral kDevicePipeline =
    "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,jump-threading,simplifycfg,"
    "loop-mssa(loop-rotate,licm),early-cse<memssa>,adce,simplifycfg";

// The same for code that is to run a warp at a time. It threads no jumps, since lanes that have parted only meet again
// where their paths join.
constexpr llvm::StringLiteral kLanePipeline =
    "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(loop-rotate,licm),"
    "early-cse<memssa>,adce,simplifycfg,lower-switch,loop-simplify,lcssa";
constexpr llvm::StringLiteral kWarpPipeline = "mem2reg,instsimplify,early-cse,simplifycfg,loop-mssa(licm),adce";

constexpr llvm::StringLiteral kHoistingPipeline = "loop-mssa(licm,loop-rotate,licm),early-cse<memssa>,loop(indvars)";
constexpr llvm::StringLiteral kVectorisingPipeline =
    "loop-mssa(licm,loop-idiom),inject-tli-mappings,loop-vectorize,instcombine<no-verify-fixpoint>,simplifycfg";

// instsimplify does not follow a field through a struct within a struct, and a pointer to a local that is returned in
// one, as in CuTe's tensors, would keep that local in memory. Returns whether it has uncovered such a pointer.
bool forward_nested_fields(llvm::Function& function) {
  bool has_found_pointer = false;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* field = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction);
    if (field == nullptr || field->use_empty() || field->getType()->isAggregateType()) continue;
    llvm::Value* inserted = llvm::FindInsertedValue(field->getAggregateOperand(), field->getIndices());
    if (inserted == nullptr) continue;
    field->replaceAllUsesWith(inserted);
    has_found_pointer |= inserted->getType()->isPointerTy();
  }
  return has_found_pointer;
}

std::unique_ptr<llvm::TargetMachine> make_target() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeX86AsmParser();
  const auto set_option = [](llvm::StringRef name, llvm::StringRef value) {
    llvm::cl::getRegisteredOptions().at(name)->addOccurrence(0, "", value);
  };
  // In all but "huge" functions, CodeGenPrepare starts again from the top after most changes, which is quadratic.
  set_option("cgpp-huge-func", "100");
  // So are moving integers into AVX-512's mask registers, and the register allocator's search for regions to split.
  set_option("disable-x86-domain-reassignment", "true");
  set_option("grow-region-complexity-budget", "300");
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(kTriple, error);
  if (target == nullptr) fail(exit_status::kInternal, error);
  llvm::TargetOptions options;
  options.UseInitArray = true;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(kTriple, "x86-64", "", options, llvm::Reloc::PIC_));
}

llvm::PipelineTuningOptions tuning() {
  llvm::PipelineTuningOptions options;
  options.LoopUnrolling = options.LoopVectorization = options.SLPVectorization = false;
  return options;
}

}  // namespace

struct LlvmPasses::State {
  State() {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
    llvm::cantFail(builder.parsePassPipeline(simplify, "sroa<preserve-cfg>,instsimplify"));
    llvm::cantFail(builder.parsePassPipeline(optimise, kDevicePipeline));
    llvm::cantFail(builder.parsePassPipeline(optimise_lane, kLanePipeline));
    llvm::cantFail(builder.parsePassPipeline(optimise_warp, kWarpPipeline));
    llvm::cantFail(builder.parsePassPipeline(hoist, kHoistingPipeline));
    llvm::cantFail(builder.parsePassPipeline(vectorise, kVectorisingPipeline));
  }

  // Our passes change functions behind the analyses' backs, so none is kept.
  void run(llvm::FunctionPassManager& passes, llvm::Function& function) {
    passes.run(function, functions);
    functions.clear(function, function.getName());
  }
  void run(llvm::ModulePassManager passes, llvm::Module& module) {
    passes.run(module, modules);
    modules.clear();
  }

  std::unique_ptr<llvm::TargetMachine> target = make_target();
  llvm::PassBuilder builder{target.get(), tuning()};
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::FunctionPassManager simplify, optimise, optimise_lane, optimise_warp, hoist, vectorise;
};

LlvmPasses::LlvmPasses(std::string processor) : processor_(std::move(processor)), state_(std::make_unique<State>()) {}
LlvmPasses::~LlvmPasses() = default;

void LlvmPasses::retarget(llvm::Module& module) const {
  module.setTargetTriple(kTriple);
  module.setDataLayout(state_->target->createDataLayout());
}

void LlvmPasses::retarget(llvm::Function& function) const {
  function.removeFnAttr("target-features");
  function.removeFnAttr("tune-cpu");
  function.addFnAttr("target-cpu", processor_);
}

void LlvmPasses::simplify(llvm::Function& function) {
  do {
    state_->run(state_->simplify, function);
  } while (forward_nested_fields(function));
  if (function.size() == 1) return;
  llvm::removeUnreachableBlocks(function);
  for (llvm::BasicBlock& block : llvm::make_early_inc_range(function)) llvm::MergeBlockIntoPredecessor(&block);
}

void LlvmPasses::optimise_device(llvm::Function& function) { state_->run(state_->optimise, function); }

void LlvmPasses::optimise_lane(llvm::Function& function) { state_->run(state_->optimise_lane, function); }

void LlvmPasses::optimise_warp(llvm::Function& function) { state_->run(state_->optimise_warp, function); }

void LlvmPasses::optimise_host(llvm::Module& module, unsigned level) {
  using Level = llvm::OptimizationLevel;
  state_->run(level == 0 ? state_->builder.buildO0DefaultPipeline(Level::O0)
                         : state_->builder.buildPerModuleDefaultPipeline(level == 1 ? Level::O1 : Level::O2),
              module);
}

void LlvmPasses::hoist_invariants(llvm::Function& function) { state_->run(state_->hoist, function); }

void LlvmPasses::vectorise(llvm::Function& function) { state_->run(state_->vectorise, function); }

void LlvmPasses::remove_unused(llvm::Module& module) {
  llvm::ModulePassManager passes;
  llvm::cantFail(state_->builder.parsePassPipeline(passes, "globaldce"));
  state_->run(std::move(passes), module);
}

void LlvmPasses::write_object(llvm::Module& module, llvm::raw_pwrite_stream& output) {
  llvm::legacy::PassManager passes;
  if (state_->target->addPassesToEmitFile(passes, output, nullptr, llvm::CodeGenFileType::ObjectFile, true)) {
    fail(exit_status::kInternal, "LLVM cannot write an object file");
  }
  passes.run(module);
}

}  // namespace warpsan::compiler
