// Races on the accumulators of a wgmma, which are registers, and so have no shadow.
//
// THE RULE. A product owns its accumulators until its warp's wait covers it, and only a later product may use them
// meanwhile. Between any other access to them and a product, and before a warp's first product, there must be a
// wgmma.fence (PTX ISA, wgmma.mma_async and wgmma.fence).
//
// THE METHOD. The compiler says which bytes of which local each product holds, and announces every other access to
// those locals (emu/compiler/instrument/accumulators.h). The lanes of a warp have the same registers, so each warp has
// one list.
//
// WHAT IT MISSES. Changes to the registers that hold A.
#include <algorithm>
#include <array>
#include <vector>

#include "detectors/findings/words.h"
#include "emu/core/events/cluster_hooks.h"

namespace warpsan::detect {
namespace {

// Bytes of a thread's locals, and the last instruction that had them.
struct RegisterUse {
  std::uintptr_t begin, end;
  const emu::Site* site;
  Epoch product;

  [[nodiscard]] bool overlaps(const RegisterUse& other) const { return begin < other.end && other.begin < end; }
};

struct WarpRegisters {
  std::vector<RegisterUse> held;     // by products that it has not waited for
  std::vector<RegisterUse> touched;  // since its last fence
  bool has_fenced = false;
};

struct BlockRegisters {
  Time launch;
  std::uint64_t block = 0;
  std::array<WarpRegisters, emu::kMaxThreadsPerBlock / emu::kWarpSize> warps;
};

WarpRegisters& registers_of(const emu::Lane& lane) {
  auto& all = lane.block->attachments.get<BlockRegisters>();
  const Time launch = state_of(lane).activity->first_time;
  if (all.launch != launch || all.block != lane.block->number) all = {launch, lane.block->number};
  return all.warps[lane.warp()];
}

// `access` is null if there is none.
void report_accumulators(const emu::Lane& lane, const emu::Site& product, const emu::Site* access,
                         const Explanation& explanation) {
  if (is_muted(lane)) return;
  const Place of_product = place_of(lane, product),
              of_access = access != nullptr ? place_of(lane, *access) : of_product;
  count_finding({.kind = Kind::race, .first = of_access, .second = of_product}, [&](Finding& finding) {
    const Activity& activity = *state_of(lane).activity;
    finding.message = fmt::format("data race on the accumulators of a wgmma in {}", name_of(activity));
    if (access != nullptr) finding.locations.push_back(locate(of_access, Role::read, "", "access by " + name_of(lane)));
    finding.locations.push_back(locate(of_product, Role::write, access != nullptr ? "it conflicts with this wgmma" : "",
                                       fmt::format("warp {} of {}", lane.warp(), name_of(*lane.block))));
    add_activity(finding, activity);
    finding.why = explanation.why;
    finding.hint = explanation.hint;
  });
}

void hold(const emu::Lane& lane, const RegisterUse& use) {
  WarpRegisters& registers = registers_of(lane);
  const auto touch =
      std::ranges::find_if(registers.touched, [&](const RegisterUse& each) { return each.overlaps(use); });
  if (touch != registers.touched.end() || !registers.has_fenced) {
    report_accumulators(
        lane, *use.site, touch != registers.touched.end() ? touch->site : nullptr,
        {"a wgmma accesses its registers asynchronously, so a wgmma.fence must come between it and the "
         "thread's own earlier accesses to them, and before a warp's first wgmma.",
         "put wgmma.fence.sync.aligned after the last access to the accumulators, and before the wgmma."});
  }
  std::erase_if(registers.held,
                [&](const RegisterUse& each) { return use.begin <= each.begin && each.end <= use.end; });
  registers.held.push_back({use.begin, use.end, use.site, state_of(lane).async_operations.last_product(lane).epoch});
}

void touch(const emu::Lane& lane, const RegisterUse& use) {
  WarpRegisters& registers = registers_of(lane);
  AsyncOperations& operations = state_of(lane).async_operations;
  std::erase_if(registers.held, [&](const RegisterUse& each) { return operations.has_awaited(lane, each.product); });
  for (const RegisterUse& held : registers.held) {
    if (!held.overlaps(use)) continue;
    const bool is_committed = operations.stage_of(EpochOwner(held.product)) != AsyncOperations::Stage::uncommitted;
    report_accumulators(
        lane, *held.site, use.site,
        {fmt::format("a wgmma owns its accumulators until wgmma.wait_group covers its group. This warp has {}.",
                     is_committed ? "committed it, but no wait has covered it yet"
                                  : "not committed it to a group, so no wait can cover it"),
         "put wgmma.commit_group and then wgmma.wait_group before this access, with a count that leaves only "
         "later groups pending."});
  }
  // A loop over the accumulators makes one range.
  const auto adjoining = std::ranges::find_if(
      registers.touched, [&](const RegisterUse& each) { return each.begin <= use.end && use.begin <= each.end; });
  if (adjoining == registers.touched.end()) return registers.touched.push_back(use);
  *adjoining = {std::min(adjoining->begin, use.begin), std::max(adjoining->end, use.end), use.site};
}

}  // namespace
}  // namespace warpsan::detect

namespace warpsan::emu::hooks {

void on_product_fence(LaneGroup warp) {
  detect::WarpRegisters& registers = detect::registers_of(warp.first());
  registers.has_fenced = true;
  registers.touched.clear();
}

// Every lane says what a product holds, and they need not be in step. So only the first is heard.
void on_accumulators(LaneGroup lanes, const SyncStep& step) {
  if (!has_bit(lanes.mask, 0) && step.op == SyncOp::hold_accumulators) return;
  const auto begin = reinterpret_cast<std::uintptr_t>(step.barrier);
  (step.op == SyncOp::hold_accumulators ? detect::hold : detect::touch)(lanes.first(),
                                                                        {begin, begin + step.count, step.site});
}

}  // namespace warpsan::emu::hooks
