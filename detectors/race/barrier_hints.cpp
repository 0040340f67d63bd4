#include "detectors/race/barrier_hints.h"

#include <algorithm>
#include <vector>

namespace warpsan::detect {
namespace {

// Walks the sites' chains of inlined calls inwards from the kernel, and returns their lines in the first function of
// the user's where those differ. A barrier has to go into that function. Empty if there is none.
std::vector<unsigned> parting_lines(std::initializer_list<const emu::Site*> sites) {
  std::vector<std::vector<const emu::Frame*>> chains;
  for (const emu::Site* site : sites) {
    auto& chain = chains.emplace_back();
    for (const emu::Frame* frame = site->frame; frame != nullptr; frame = frame->caller) {
      if (!frame->library) chain.push_back(frame);
    }
  }
  while (std::ranges::none_of(chains, [](const auto& chain) { return chain.empty(); })) {
    const emu::Frame& first = *chains.front().back();
    std::vector<unsigned> lines;
    for (auto& chain : chains) {
      if (std::string_view(chain.back()->function) != first.function) return {};
      lines.push_back(chain.back()->line);
      chain.pop_back();
    }
    if (std::ranges::min(lines) != std::ranges::max(lines)) return lines;
  }
  return {};
}

// Both accesses came after each of the barriers. If one stands between their lines, a loop has come round again.
std::string place_for_barrier(const RaceSide& current, const RaceSide& previous,
                              std::initializer_list<const emu::Site*> barriers) {
  for (const emu::Site* barrier : barriers) {
    if (!stands_between(barrier, current, previous)) continue;
    const std::vector<unsigned> lines = parting_lines({current.place.site, previous.place.site, barrier});
    const auto [first, last] = std::minmax(lines[0], lines[1]);
    return fmt::format("after line {}, before the loop comes back to line {}", last, first);
  }
  return between(current, previous);
}

}  // namespace

std::string between(const RaceSide& current, const RaceSide& previous) {
  std::vector<unsigned> lines = parting_lines({current.place.site, previous.place.site});
  if (lines.empty()) lines = {locate(current.place).line, locate(previous.place).line};
  const auto [first, last] = std::ranges::minmax(lines);
  if (first == last) return fmt::format("between the read and the write of line {}", first);
  return fmt::format("between lines {} and {}", first, last);
}

bool on_one_line(const RaceSide& one, const RaceSide& other) { return line_of(one.place) == line_of(other.place); }

bool stands_above(const RaceSide& first, const RaceSide& second) {
  const std::vector<unsigned> lines = parting_lines({first.place.site, second.place.site});
  return !lines.empty() && lines[0] < lines[1];
}

bool stands_between(const emu::Site* site, const RaceSide& one, const RaceSide& other) {
  if (site == nullptr) return false;
  const std::vector<unsigned> lines = parting_lines({one.place.site, other.place.site, site});
  return !lines.empty() && std::min(lines[0], lines[1]) < lines[2] && lines[2] < std::max(lines[0], lines[1]);
}

std::string barrier_hint(const CurrentAccess& access, const RaceSide& current, const RaceSide& previous) {
  const BlockState& state = state_of(*access.lane);
  const std::string place = place_for_barrier(
      current, previous, {state.last_barrier, state.last_warp_barrier(*access.lane, previous.owner.thread)});
  const bool same_warp = current.owner.warp() == previous.owner.warp();
  const emu::Site branch{.frame = current.place.site->divergent_branch};
  const bool divergent = branch.frame != nullptr && branch.frame == previous.place.site->divergent_branch;

  if (divergent) {
    std::string hint = fmt::format(
        "a barrier is missing {}, but both accesses depend on the condition at {}. Unless that is the same for "
        "all threads, none can go there yet: take all threads through that point, guard each access by itself, and "
        "put __syncthreads() outside the guards.",
        place, line_of({&branch}));
    if (same_warp)
      hint +=
          "\nIf only lanes of one warp share this data, __syncwarp() with a mask of those that get there is enough.";
    return hint;
  }
  if (!same_warp) {
    return fmt::format(
        "add __syncthreads() {}, where every thread of the block reaches it.\n"
        "__syncwarp() would not be enough, because these threads are in different warps.",
        place);
  }
  if (access.activity->block.count() <= emu::kWarpSize)
    return fmt::format("add __syncwarp() {}, with a mask that names both lanes.", place);
  return fmt::format(
      "add __syncthreads() {}, where every thread of the block reaches it. If only lanes of one warp "
      "share this data, __syncwarp() with a mask that names them is enough.",
      place);
}

}  // namespace warpsan::detect
