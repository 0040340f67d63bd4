#include "emu/compiler/schedule/long_blocks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

#include <vector>

namespace warpsan::compiler {
namespace {

// In instructions.
constexpr std::size_t kLongRun = 2000;
constexpr std::size_t kPiece = 500;
// A piece that shares more values than this with the rest would cost more to call than it saves.
constexpr std::size_t kMostSharedValues = 64;

// The others belong to the function's own frame or control flow.
bool can_move(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    const llvm::Intrinsic::ID id = call->getIntrinsicID();
    return !call->isInlineAsm() && !call->isLifetimeStartOrEnd() && id != llvm::Intrinsic::stacksave &&
           id != llvm::Intrinsic::stackrestore && id != llvm::Intrinsic::frameaddress;
  }
  return !llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction) && !instruction.isTerminator();
}

struct Piece {
  llvm::Instruction *first, *last;
};

std::vector<Piece> pieces_of_long_runs(llvm::Function& function) {
  std::vector<Piece> pieces;
  std::vector<llvm::Instruction*> run;
  for (llvm::BasicBlock& block : function) {
    for (llvm::Instruction& instruction : block) {
      if (can_move(instruction)) {
        run.push_back(&instruction);
        continue;
      }
      for (std::size_t start = 0; run.size() >= kLongRun && start + kPiece <= run.size(); start += kPiece)
        pieces.push_back({run[start], run[start + kPiece - 1]});
      run.clear();
    }
  }
  return pieces;
}

}  // namespace

void outline_long_blocks(llvm::Function& function) {
  std::vector<llvm::BasicBlock*> blocks;
  // From the last, so that each split moves few instructions.
  const std::vector<Piece> pieces = pieces_of_long_runs(function);
  for (const auto [first, last] : llvm::reverse(pieces)) {
    last->getParent()->splitBasicBlock(last->getNextNode());
    blocks.push_back(first->getParent()->splitBasicBlock(first));
  }
  if (blocks.empty()) return;
  const llvm::CodeExtractorAnalysisCache analyses(function);
  for (llvm::BasicBlock* block : blocks) {
    llvm::CodeExtractor extractor{llvm::ArrayRef(block)};
    llvm::SetVector<llvm::Value*> inputs, outputs;
    extractor.findInputsOutputs(inputs, outputs, {});
    if (inputs.size() + outputs.size() > kMostSharedValues) continue;
    // Later passes know device code by its section.
    if (llvm::Function* piece = extractor.extractCodeRegion(analyses)) piece->setSection(function.getSection());
  }
}

}  // namespace warpsan::compiler
