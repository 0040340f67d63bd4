#include "emu/compiler/vectorise/divergence.h"

#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PassInstrumentation.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/vectorise/warp_markers.h"

namespace warpsan::compiler {
namespace {

// LLVM asks a target where divergence starts.
class WarpTarget : public llvm::TargetTransformInfoImplCRTPBase<WarpTarget> {
 public:
  explicit WarpTarget(const llvm::DataLayout& layout) : TargetTransformInfoImplCRTPBase(layout) {}

  static bool hasBranchDivergence(const llvm::Function* /*function*/ = nullptr) { return true; }

  // A plain read is not among these: lanes that give it one address get one value, and one origin.
  static bool isSourceOfDivergence(const llvm::Value* value) {
    using enum WarpMarker;
    return llvm::isa<llvm::AllocaInst>(value) || is_call_to(value, Marker::begin_lane) ||
           llvm::is_contained({lane_id, thread_index, volatile_read, write, atomic, load_local, primitive, active_mask},
                              marker_called_by(value));
  }
};

bool brings_data(const llvm::Value* value) {
  using enum WarpMarker;
  return llvm::isa<llvm::LoadInst>(value) ||
         llvm::is_contained({read, volatile_read, atomic, load_local}, marker_called_by(value));
}

}  // namespace

Divergence::Divergence(llvm::Function& function) {
  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  analyses.registerPass([] { return llvm::CycleAnalysis(); });
  analyses.registerPass([] { return llvm::UniformityInfoAnalysis(); });
  analyses.registerPass([] {
    return llvm::TargetIRAnalysis(
        [](const llvm::Function& each) { return llvm::TargetTransformInfo(WarpTarget(each.getDataLayout())); });
  });
  const llvm::UniformityInfo& uniformity = analyses.getResult<llvm::UniformityInfoAnalysis>(function);

  std::vector<const llvm::Value*> pending;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const llvm::Value* value = &instruction;
    if (!uniformity.isDivergent(value)) continue;
    varying_.insert(value);
    if (brings_data(value) && from_data_.insert(value).second) pending.push_back(value);
  }
  while (!pending.empty()) {
    const llvm::Value* value = pending.back();
    pending.pop_back();
    for (const llvm::User* user : value->users()) {
      if (from_data_.insert(user).second) pending.push_back(user);
    }
  }
}

}  // namespace warpsan::compiler
