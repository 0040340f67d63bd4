#include "detectors/sync/report.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "detectors/findings/check_options.h"
#include "detectors/findings/words.h"
#include "detectors/sync/waits.h"
#include "emu/core/events/cluster_hooks.h"
#include "emu/core/events/hooks.h"
#include "emu/support/assertion.h"
#include "emu/support/bits.h"
#include "emu/support/strings.h"

namespace warpsan::detect {

using emu::Block;
using emu::Lane;
using emu::LaneState;

namespace {

const char* what_it_does(LaneState state) {
  switch (state) {
    case LaneState::block_barrier: return "waiting at a block barrier";
    case LaneState::counted_barrier: return "waiting at a counted barrier";
    case LaneState::grid_barrier: return "waiting at a grid barrier";
    case LaneState::warp_primitive: return "waiting for other lanes";
    case LaneState::stuck: return "polling memory that does not change";
    case LaneState::polling: return "polling";
    default: return "running a loop";
  }
}

// The threads that stand at one place for one reason.
struct Group {
  const Lane* first;
  std::uint64_t threads = 0, blocks = 0;
  const Block* last_block = nullptr;
};

// A non-zero `lanes_of_warp` picks only those lanes of `warp`.
void add_groups(std::vector<Group>& groups, const Block& block, std::uint32_t lanes_of_warp = 0, unsigned warp = 0) {
  for (const Lane& lane : block.lanes()) {
    if (!has_bit(block.warp(lane.warp()).live, lane.lane_id()) || lane.site == nullptr) continue;
    if (lanes_of_warp != 0 && (lane.warp() != warp || !has_bit(lanes_of_warp, lane.lane_id()))) continue;
    auto group = std::ranges::find_if(
        groups, [&](const Group& each) { return each.first->site == lane.site && each.first->state == lane.state; });
    if (group == groups.end()) group = groups.insert(group, {&lane});
    ++group->threads;
    if (std::exchange(group->last_block, &block) != &block) ++group->blocks;
  }
}

// Whether the live lanes of each warp all wait at one place.
bool no_warp_is_split(const Block& block) {
  return std::ranges::all_of(block.lanes(), [&](const Lane& lane) {
    const std::uint32_t live = block.warp(lane.warp()).live;
    return !has_bit(live, lane.lane_id()) ||
           lane.site == block.lanes()[lane.warp() * emu::kWarpSize + std::countr_zero(live)].site;
  });
}

Place where(const Lane& lane) { return place_of(lane, *lane.site); }

void add_locations(Finding& finding, const std::vector<Group>& groups, Role role) {
  for (const Group& group : groups) {
    finding.locations.push_back(
        locate(where(*group.first), role, fmt::format("others are {} here", what_it_does(group.first->state)),
               fmt::format("{}, from {}", counted(group.threads, "thread"), name_of(*group.first))));
  }
}

}  // namespace

void report_standstill(Kind kind, std::span<const emu::Execution* const> launches) {
  WARPSAN_CHECK(kind == Kind::deadlock || kind == Kind::timeout);
  std::vector<Group> groups;
  std::uint64_t unstarted = 0;
  for (const emu::Execution* launch : launches) {
    for (const emu::Block* block : launch->waiting_blocks()) add_groups(groups, *block);
    unstarted += launch->unstarted_blocks();
  }
  // Those in a loop are the likelier cause.
  std::ranges::sort(groups, std::greater(), [](const Group& group) { return group.first->state; });
  count_finding({.kind = kind}, [&](Finding& finding) {
    add_locations(finding, groups, Role::wait);
    for (const emu::Execution* launch : launches) add_activity(finding, *state_of(launch->operation).activity);
    finding.table.push_back({"threads", "blocks", "where", "state"});
    for (const Group& group : groups) {
      finding.table.push_back({grouped(group.threads), grouped(group.blocks), line_of(where(*group.first)),
                               what_it_does(group.first->state)});
    }
    if (unstarted != 0) finding.table.push_back({"", grouped(unstarted), "", "not started"});

    const std::string name =
        launches.empty() ? "the device's queue" : name_of(*state_of(launches.front()->operation).activity);
    if (kind == Kind::timeout) {
      finding.message = fmt::format("{} is still running after {} s", name, emu::settings().timeout_seconds);
      finding.hint = "look for a loop that cannot end, or raise --timeout.";
      return;
    }
    finding.message = fmt::format("deadlock in {}: no thread can proceed", name);
    finding.why = "every thread that is left waits for something that only another waiting thread could do.";
    if (unstarted != 0) finding.why += " The remaining blocks cannot start, because the device is full.";
    // In a pipeline each side waits for the other, and only both together show the cause.
    constexpr unsigned kMostCauses = 4;
    unsigned causes = 0;
    for (const Group& group : groups) {
      const Explanation cause = explain_wait(*group.first);
      if (cause.why.empty() || finding.why.find(cause.why) != std::string::npos) continue;
      finding.why += fmt::format("\nAt {}, {}", line_of(where(*group.first)), cause.why);
      if (finding.hint.find(cause.hint) == std::string::npos) finding.hint += (causes != 0 ? "\n" : "") + cause.hint;
      if (++causes == kMostCauses) break;
    }
  });
}

}  // namespace warpsan::detect

namespace warpsan::emu::hooks {

using namespace detect;

void on_barrier_divergence(const Block& block) {
  if (is_muted(block.lanes().front())) return;
  std::vector<Group> groups;
  add_groups(groups, block);
  const bool whole_warps = no_warp_is_split(block);
  const bool tolerated = whole_warps && check_options.whole_warp_warnings;
  count_finding(
      {.kind = Kind::barrier_divergence,
       .severity = tolerated ? report::Severity::warning : report::Severity::error,
       .first = where(*groups.front().first),
       .second = where(*groups.back().first)},
      [&](Finding& finding) {
        const Activity& activity = *state_of(block).activity;
        finding.message = fmt::format("threads of one block wait at different barriers in {}", name_of(activity));
        add_locations(finding, groups, Role::barrier);
        add_activity(finding, activity);
        finding.why =
            "every thread of a block that has not exited must reach the same barrier. A GPU may hang here, or let "
            "the groups pass as if they had met.";
        finding.hint =
            "move the barrier out of the condition, or make the condition and the loop's trip count the same for the "
            "whole block.";
        if (!whole_warps) return;
        finding.details["whole_warps"] = "true";
        finding.why +=
            "\nEach warp stays together here. GPUs have so far let such warps meet, and some programs rely on that.";
        if (!tolerated) finding.hint += "\nIf it is meant, --whole-warp-warnings makes this a warning.";
      });
}

void on_second_arrival(LaneGroup lanes, const Site& site) {
  const Lane& lane = lanes.first();
  if (is_muted(lane)) return;
  count_finding({.kind = Kind::barrier_divergence, .first = place_of(lane, site)}, [&](Finding& finding) {
    const Activity& activity = *state_of(lane).activity;
    finding.message =
        fmt::format("a thread arrives at the cluster's barrier twice without a wait, in {}", name_of(activity));
    finding.locations.push_back(locate(place_of(lane, site), Role::barrier, "", name_of(lane)));
    add_activity(finding, activity);
    finding.why = "each thread must follow its arrival with a wait before it arrives again.";
    finding.hint = "put barrier.cluster.wait between the two arrivals.";
  });
}

void on_lane_outside_its_mask(const Lane& lane) {
  if (is_muted(lane)) return;
  count_finding({.kind = Kind::warp_mask, .first = where(lane), .variant = 1}, [&](Finding& finding) {
    const Activity& activity = *state_of(lane).activity;
    finding.message = fmt::format("lane {} calls a warp primitive whose mask, {:#010x}, leaves it out, in {}",
                                  lane.lane_id(), lane.mask, name_of(activity));
    finding.locations.push_back(locate(where(lane), Role::call, "", name_of(lane)));
    add_activity(finding, activity);
    finding.why = "each calling lane must have its own bit set in the mask.";
    finding.hint =
        "compute the mask with __ballot_sync before the branch, or keep the other lanes from making the call.";
  });
}

void on_lanes_never_arrive(const Lane& lane, std::uint32_t absent) {
  if (is_muted(lane)) return;
  count_finding({.kind = Kind::warp_mask, .first = where(lane), .variant = 2}, [&](Finding& finding) {
    const Activity& activity = *state_of(lane).activity;
    finding.message = fmt::format("the mask {:#010x} names {}, which never made this call with it, in {}", lane.mask,
                                  name_of_lanes(absent), name_of(activity));
    finding.locations.push_back(locate(where(lane), Role::call, "", name_of(lane)));
    std::vector<Group> others;
    add_groups(others, *lane.block, absent, lane.warp());
    add_locations(finding, others, Role::wait);
    add_activity(finding, activity);
    finding.why = "every lane that a mask names must call the same primitive with the same mask, unless it has exited.";
    finding.hint =
        "make the call outside the branch, or name only the lanes that take it: compute the mask with __ballot_sync "
        "first.";
  });
}

}  // namespace warpsan::emu::hooks
