#include "emu/compiler/host/loop_versioning.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "emu/compiler/host/address_bounds.h"
#include "emu/compiler/host/host_accesses.h"
#include "emu/compiler/ir/callees.h"

namespace warpsan::compiler {
namespace {

// The operands of an announcement.
constexpr unsigned kAnnouncedAddress = 0, kAnnouncedSize = 1, kAnnouncedSite = 3, kAnnouncedBase = 4;

// In instructions. A larger loop is not copied, and only skips its announcements.
constexpr unsigned kLargestCopiedLoop = 500;

using Announcements = std::vector<llvm::CallInst*>;

struct LoopAnalyses {
  LoopAnalyses(llvm::Function& function, const llvm::TargetLibraryInfoImpl& c_library)
      : library(c_library, &function),
        assumptions(function),
        dominators(function),
        loops(dominators),
        evolution(function, library, assumptions, dominators, loops) {}

  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::ScalarEvolution evolution;
};

// Those that are in none of its inner loops.
Announcements own_announcements(const llvm::Loop& loop, const llvm::LoopInfo& loops) {
  Announcements found;
  for (llvm::BasicBlock* block : loop.blocks()) {
    if (loops.getLoopFor(block) != &loop) continue;
    for (llvm::Instruction& instruction : *block) {
      if (is_call_to(&instruction, Entry::on_host_access)) found.push_back(llvm::cast<llvm::CallInst>(&instruction));
    }
  }
  return found;
}

// Whether nothing in the nest can register memory or synchronise. Either would both read and write the runtime's state,
// which rules out arithmetic that only sets errno. Atomic and volatile accesses come with calls of their own.
bool is_self_contained(const llvm::Loop& nest) {
  for (llvm::BasicBlock* block : nest.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr || llvm::isa<llvm::IntrinsicInst>(call) || is_call_to(call, Entry::on_host_access)) continue;
      if (!call->onlyReadsMemory() && !call->onlyWritesMemory() && !call->onlyAccessesArgMemory()) return false;
    }
  }
  return true;
}

// Whether a counter can end the loop. One that only waits for memory to change must go on reading it.
bool is_counted(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  const auto is_counter = [&](const llvm::SCEV* value) {
    const auto* recurrence = llvm::dyn_cast<llvm::SCEVAddRecExpr>(value);
    return recurrence != nullptr && recurrence->getLoop() == &loop;
  };
  const auto depends_on_counter = [&](llvm::Value* value) {
    return evolution.isSCEVable(value->getType()) && llvm::SCEVExprContains(evolution.getSCEV(value), is_counter);
  };
  llvm::SmallVector<llvm::BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  return llvm::any_of(exiting,
                      [&](llvm::BasicBlock* block) {
                        const auto* branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
                        auto* test =
                            branch != nullptr ? llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition()) : nullptr;
                        return test != nullptr && llvm::any_of(test->operands(), depends_on_counter);
                      }) ||
         !llvm::isa<llvm::SCEVCouldNotCompute>(evolution.getSymbolicMaxBackedgeTakenCount(&loop));
}

// Tells the optimiser that the call leaves the program's memory alone. It can then hoist the loads on which addresses
// depend, such as that of a vector's pointer. Their announcements stay where they are.
void make_transparent(llvm::CallInst& announcement) {
  if (llvm::isa<llvm::ConstantPointerNull>(announcement.getArgOperand(kAnnouncedSite))) {
    // The runtime would read this variable, which is the program's memory too.
    Builder builder(&announcement);
    announcement.setArgOperand(kAnnouncedSite,
                               builder.CreateLoad(builder.getPtrTy(), call_site_variable(*announcement.getModule())));
  }
  announcement.setOnlyAccessesInaccessibleMemory();
  announcement.addFnAttr(llvm::Attribute::WillReturn);
  for (const unsigned pointer : {kAnnouncedAddress, kAnnouncedBase})
    announcement.addParamAttr(pointer, llvm::Attribute::NoCapture);
}

bool is_transparent(const llvm::CallInst* announcement) { return announcement->onlyAccessesInaccessibleMemory(); }

// Whether there was any announcement that a guard might cover.
bool make_announcements_transparent(LoopAnalyses& analyses) {
  bool any = false;
  for (const llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
    const Announcements announcements = own_announcements(*loop, analyses.loops);
    if (announcements.empty() || !is_self_contained(*loop) || !is_counted(*loop, analyses.evolution)) continue;
    for (llvm::CallInst* announcement : announcements) make_transparent(*announcement);
    any = true;
  }
  return any;
}

struct GuardedLoop {
  llvm::Loop* loop;
  Announcements covered;
  llvm::Value* is_pageable;  // the guard's answer
};

class LoopGuards {
 public:
  explicit LoopGuards(LoopAnalyses& analyses)
      : evolution_(analyses.evolution), counts_(evolution_), loops_(analyses.loops) {}

  // Emits a guard for those of the loop's own announcements that can be bounded, if there are any.
  std::optional<GuardedLoop> guard(llvm::Loop& loop) {
    if (!loop.isLoopSimplifyForm()) return std::nullopt;
    Announcements covered = own_announcements(loop, loops_);
    AddressBounds own_bounds(evolution_, counts_, loop);
    llvm::erase_if(covered, [&](llvm::CallInst* each) {
      return !is_transparent(each) || precision_of({each}, own_bounds) == Precision::unbounded;
    });
    if (covered.empty() || !is_self_contained(loop)) return std::nullopt;
    llvm::Value* is_pageable = emit_guard(covered, *outermost_nest(&loop, covered, precision_of(covered, own_bounds)));
    return GuardedLoop{&loop, std::move(covered), is_pageable};
  }

 private:
  const llvm::SCEV* address_of(const llvm::CallInst* call) {
    return evolution_.getSCEV(call->getArgOperand(kAnnouncedAddress));
  }
  const llvm::SCEV* size_of(const llvm::CallInst* call) {
    return evolution_.getSCEV(call->getArgOperand(kAnnouncedSize));
  }

  Precision precision_of(const Announcements& announcements, AddressBounds& bounds) {
    Precision worst = Precision::tight;
    for (const llvm::CallInst* each : announcements)
      worst = std::min({worst, bounds.precision_of_pointer(address_of(each)), bounds.precision_of(size_of(each))});
    return worst;
  }

  // The largest nest around the loop over which its announcements can still be bounded as well as `wanted`.
  const llvm::Loop* outermost_nest(const llvm::Loop* loop, const Announcements& announcements, Precision wanted) {
    for (const llvm::Loop* outer = loop->getParentLoop(); outer != nullptr; outer = outer->getParentLoop()) {
      if (!outer->isLoopSimplifyForm() || !is_self_contained(*outer)) break;
      AddressBounds bounds(evolution_, counts_, *outer);
      if (precision_of(announcements, bounds) < wanted) break;
      loop = outer;
    }
    return loop;
  }

  // One question to the runtime for each base pointer.
  llvm::Value* emit_guard(const Announcements& announcements, const llvm::Loop& nest) {
    AddressBounds bounds(evolution_, counts_, nest);
    llvm::MapVector<const llvm::SCEV*, AddressBounds::Interval> offsets_by_base;
    for (const llvm::CallInst* each : announcements) {
      const AddressBounds::Interval offsets = bounds.offsets_of(address_of(each), size_of(each));
      const auto [entry, is_new] = offsets_by_base.try_emplace(evolution_.getPointerBase(address_of(each)), offsets);
      if (!is_new) entry->second = bounds.hull(entry->second, offsets);
    }
    Builder& builder = bounds.builder();
    llvm::Value* all = bounds.are_valid();
    for (const auto& [base, offsets] : offsets_by_base) {
      llvm::CallInst* answer =
          emit_call(builder, Entry::is_host_range_pageable, {bounds.base_of(base), offsets.low, offsets.high});
      answer->setOnlyAccessesInaccessibleMemory();
      all = builder.CreateAnd(answer, all);
    }
    return all;
  }

  llvm::ScalarEvolution& evolution_;
  BackedgeCounts counts_;
  const llvm::LoopInfo& loops_;
};

bool is_worth_copying(const GuardedLoop& guarded, const llvm::LoopInfo& loops) {
  const llvm::Loop& loop = *guarded.loop;
  unsigned size = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) size += block->size();
  return loop.isInnermost() && loop.isSafeToClone() && size <= kLargestCopiedLoop &&
         own_announcements(loop, loops).size() == guarded.covered.size();
}

// The loop must be in LCSSA form, in which only the phis of its exit blocks use its values.
void add_unannounced_copy(const GuardedLoop& guarded) {
  const llvm::Loop& loop = *guarded.loop;
  llvm::BasicBlock* header = loop.getHeader();
  llvm::ValueToValueMapTy copy_of;
  llvm::SmallVector<llvm::BasicBlock*> copies;
  for (llvm::BasicBlock* block : loop.blocks())
    copy_of[block] = copies.emplace_back(llvm::CloneBasicBlock(block, copy_of, ".pageable", header->getParent()));
  llvm::remapInstructionsInBlocks(copies, copy_of);

  llvm::SmallVector<llvm::Loop::Edge> exits;
  loop.getExitEdges(exits);
  for (const auto& [from, to] : exits) {
    for (llvm::PHINode& phi : to->phis()) {
      llvm::Value* value = phi.getIncomingValueForBlock(from);
      llvm::Value* copy = copy_of.lookup(value);
      phi.addIncoming(copy != nullptr ? copy : value, llvm::cast<llvm::BasicBlock>(copy_of[from]));
    }
  }
  for (llvm::CallInst* announcement : guarded.covered)
    llvm::cast<llvm::CallInst>(copy_of[announcement])->eraseFromParent();
  llvm::ReplaceInstWithInst(
      loop.getLoopPreheader()->getTerminator(),
      llvm::BranchInst::Create(llvm::cast<llvm::BasicBlock>(copy_of[header]), header, guarded.is_pageable));
}

void skip_announcements(const GuardedLoop& guarded) {
  for (llvm::CallInst* announcement : guarded.covered) {
    announcement->moveBefore(llvm::SplitBlockAndInsertIfElse(guarded.is_pageable, announcement, false));
  }
}

// Whether any loop was copied.
bool version_loops(LoopAnalyses& analyses) {
  std::vector<GuardedLoop> copied, skipping;
  LoopGuards guards(analyses);
  for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (std::optional<GuardedLoop> guarded = guards.guard(*loop))
      (is_worth_copying(*guarded, analyses.loops) ? copied : skipping).push_back(std::move(*guarded));
  }
  // The analyses are out of date from here on. Copying one innermost loop leaves the blocks of the others as they are.
  for (const GuardedLoop& guarded : copied) add_unannounced_copy(guarded);
  for (const GuardedLoop& guarded : skipping) skip_announcements(guarded);
  return !copied.empty();
}

// Before the program's own constructors, which may start threads.
void announce_registration_at_start(llvm::Module& module) {
  Builder builder(module.getContext());
  auto* constructor = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                             llvm::GlobalValue::InternalLinkage, "warpsan.may_register", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", constructor));
  emit_call(builder, Entry::on_host_may_register);
  builder.CreateRetVoid();
  constexpr int kAfterTheStamp = 101;
  llvm::appendToGlobalCtors(module, constructor, kAfterTheStamp);
}

}  // namespace

void version_host_loops(llvm::Module& module, const Options& options, LlvmPasses& passes) {
  if (may_register_memory(module)) announce_registration_at_start(module);
  if (options.host_optimisation == 0) return;
  const llvm::TargetLibraryInfoImpl c_library((llvm::Triple(module.getTargetTriple())));
  for (llvm::Function* function : definitions_of(module)) {
    if (function->hasOptNone() || calls_to(*function, Entry::on_host_access).empty()) continue;
    const auto with_analyses = [&](bool (*step)(LoopAnalyses&)) {
      LoopAnalyses analyses(*function, c_library);
      return step(analyses);
    };
    if (!with_analyses(make_announcements_transparent)) continue;
    passes.hoist_invariants(*function);
    if (with_analyses(version_loops)) passes.vectorise(*function);
  }
}

}  // namespace warpsan::compiler
