#include "emu/compiler/vectorise/address_patterns.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/vectorise/bit_string.h"
#include "emu/compiler/vectorise/warp_frame.h"
#include "emu/compiler/vectorise/warp_markers.h"

namespace warpsan::compiler {

using emu::AddressPattern;
using emu::WarpOperands;
using llvm::CallInst;
using llvm::Value;

namespace {

// Each inlined comparison adds two blocks to the function, so a long one leaves them to the runtime.
constexpr std::size_t kMostInlinedComparisons = 100;

// A pattern that is not interned stays in the caller's frame for as long as it is used. Most are used at once, by the
// next call that takes one, and those can share their place.
bool is_used_at_once(const CallInst& marker, const CallInst* next) {
  const auto is_at_once = [&, block = marker.getParent()](const llvm::User* user) {
    const auto* access = llvm::cast<llvm::Instruction>(user);
    return access->getParent() == block && llvm::isa<CallInst>(access) &&
           (next == nullptr || next->getParent() != block || access->comesBefore(next));
  };
  return llvm::all_of(marker.users(), [&](const llvm::User* field) {
    return field->getType()->isIntegerTy() ||
           (llvm::isa<llvm::ExtractValueInst>(field) && llvm::all_of(field->users(), is_at_once));
  });
}

Value* new_place(llvm::Function& function) {
  return new llvm::AllocaInst(
      llvm::ArrayType::get(llvm::Type::getInt8Ty(function.getContext()), sizeof(AddressPattern)), 0, nullptr,
      llvm::Align(alignof(AddressPattern)), "", function.getEntryBlock().begin());
}

// `last` is the address of the marker's element of WarpOperands::last_patterns.
void lower(CallInst& marker, Value* place, Value* last, bool compares_inline) {
  Builder builder(&marker);
  const llvm::Align alignment(alignof(AddressPattern));
  Value* offsets = builder.CreateFreeze(marker.getArgOperand(0));
  Value* first = builder.CreateExtractElement(offsets, std::uint64_t{0});
  Value* deltas = builder.CreateSub(offsets, builder.CreateVectorSplat(emu::kWarpSize, first));
  const auto look_up = [&] {
    builder.CreateAlignedStore(deltas, place, alignment);
    return emit_call(builder, Entry::warp_pattern, {place, last, marker.getArgOperand(1)});
  };
  if (!compares_inline) return replace(marker, join_leaves(builder, marker.getType(), {look_up(), first}));

  llvm::BasicBlock* before = builder.GetInsertBlock();
  Value* known = builder.CreateLoad(builder.getPtrTy(), last);
  Value* differences = builder.CreateXor(deltas, builder.CreateAlignedLoad(deltas->getType(), known, alignment));
  builder.SetInsertPoint(
      llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(builder.CreateOrReduce(differences)), &marker, false,
                                      llvm::MDBuilder(marker.getContext()).createUnlikelyBranchWeights()));
  CallInst* found = look_up();
  builder.SetInsertPoint(&marker);
  llvm::PHINode* pattern = builder.CreatePHI(builder.getPtrTy(), 2);
  pattern->addIncoming(known, before);
  pattern->addIncoming(found, found->getParent());
  replace(marker, join_leaves(builder, marker.getType(), {pattern, first}));
}

}  // namespace

void lower_patterns(llvm::Function& wide) {
  std::vector<CallInst*> markers = instructions_of<CallInst>(wide);
  llvm::erase_if(markers, [](const CallInst* call) { return marker_called_by(call) != WarpMarker::pattern; });
  std::vector<Value*> places;
  Value* shared_place = new_place(wide);
  for (const auto& [index, marker] : llvm::enumerate(markers))
    places.push_back(is_used_at_once(*marker, index + 1 < markers.size() ? markers[index + 1] : nullptr)
                         ? shared_place
                         : new_place(wide));

  Builder builder(&wide.getEntryBlock(), wide.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  WarpFrame frame(builder, wide.getArg(1));
  // From the last, so that each split of a block moves few instructions.
  for (const std::size_t index : llvm::reverse(llvm::seq(markers.size()))) {
    CallInst& marker = *markers[index];
    builder.SetInsertPoint(&marker);
    const bool repeats = llvm::cast<llvm::ConstantInt>(marker.getArgOperand(1))->isOne();
    lower(marker, places[index], frame.last_pattern(index % WarpOperands::kLastPatterns),
          repeats && markers.size() <= kMostInlinedComparisons);
  }
}

}  // namespace warpsan::compiler
