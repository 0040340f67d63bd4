#include "detectors/race/causes.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "detectors/findings/operand_sites.h"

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

std::string between(const RaceSide& current, const RaceSide& previous) {
  std::vector<unsigned> lines = parting_lines({current.place.site, previous.place.site});
  if (lines.empty()) lines = {locate(current.place).line, locate(previous.place).line};
  const auto [first, last] = std::ranges::minmax(lines);
  if (first == last) return fmt::format("between the read and the write of line {}", first);
  return fmt::format("between lines {} and {}", first, last);
}

// Both accesses came after each of the barriers. If one stands between their lines, a loop has come round again.
std::string place_for_barrier(const RaceSide& current, const RaceSide& previous,
                              std::initializer_list<const emu::Site*> barriers) {
  for (const emu::Site* barrier : barriers) {
    const std::vector<unsigned> lines = barrier != nullptr
                                            ? parting_lines({current.place.site, previous.place.site, barrier})
                                            : std::vector<unsigned>();
    if (lines.empty()) continue;
    const auto [first, last] = std::minmax(lines[0], lines[1]);
    if (first < lines[2] && lines[2] < last)
      return fmt::format("after line {}, before the loop comes back to line {}", last, first);
  }
  return between(current, previous);
}

bool on_one_line(const RaceSide& current, const RaceSide& previous) {
  return line_of(current.place) == line_of(previous.place);
}

constexpr const char* kOwnElementHint =
    "give each thread its own element, let only one thread write, or use an atomic such as atomicAdd.";

Explanation explain_scopes(const CurrentAccess& access, const RaceSide& current, const RaceSide& previous) {
  const Scope narrower = std::min(current.type.scope, previous.type.scope);
  if (narrower <= Scope::block && access.lane != nullptr && previous.owner.activity->kind != Activity::Kind::host) {
    return {fmt::format("both accesses are atomic, but one has {} scope, which does not include the other thread.",
                        narrower == Scope::block ? "block" : "thread"),
            "use device scope on both sides: atomicAdd rather than atomicAdd_block, or cuda::thread_scope_device."};
  }
  return {"both accesses are atomic, but one has device scope, which includes neither the host nor another device.",
          "use system scope on both sides: atomicAdd_system, or cuda::thread_scope_system."};
}

// If the thread tried to synchronise through a flag, the piece that the attempt lacks.
std::optional<Explanation> explain_flag(const CurrentAccess& access, const RaceSide& previous) {
  if (access.lane == nullptr) return std::nullopt;
  const BlockState& state = state_of(*access.lane);
  ThreadSync sync = state.sync;
  if (const ThreadState* own = state.find(*access.lane)) sync.join(own->sync);
  const emu::Site* read = state.last_release_read != nullptr ? state.last_release_read : state.last_flag_read;
  const std::string flag = read != nullptr ? " at " + line_of({read}) : "";

  VectorClock observed;
  sync.observed.add_to(observed, Scope::system);
  if (happens_before(previous.owner, observed)) {
    return Explanation{
        fmt::format(
            "the other thread released its {} and this thread read the flag{}, but that read is relaxed, and no "
            "fence of a wide enough scope follows it. Both sides need theirs.",
            name_of(previous.type), flag),
        "add the reader's fence: __threadfence() after reading the flag, or load it with memory_order_acquire."};
  }
  if (happens_before(previous.owner, sync.out_of_scope)) {
    return Explanation{
        fmt::format("the two threads meet at the flag read{}, but a fence or atomic on the way has a scope that does "
                    "not include both of them.",
                    flag),
        "widen the scope: __threadfence() rather than __threadfence_block(), and device-scope atomics "
        "(system scope if the host or another device takes part)."};
  }
  if (state.last_flag_read == nullptr || state.last_flag_read == access.site ||
      access.shares_block_with(previous.owner))
    return std::nullopt;
  if (!previous.owner.activity->releases) {
    if (previous.owner.activity != access.activity) return std::nullopt;
    return Explanation{
        fmt::format("this block read a flag or counter{}, but atomics and volatile accesses are relaxed: without "
                    "fences they order no other access.",
                    flag),
        "add the writer's fence and the reader's: __threadfence() before setting the flag, and again after reading "
        "it."};
  }
  return Explanation{
      fmt::format("this block read a flag or counter{}, but no release that it picked up there covers the other "
                  "thread's {}, or this thread is not ordered after the one that read it.",
                  flag, name_of(previous.type)),
      "check the writer's fence: it must come after the access (and after __syncthreads(), if another thread sets "
      "the flag) and before the flag is set. Other threads of the reading block need a barrier after the acquire."};
}

Explanation explain_within_block(const CurrentAccess& access, const RaceSide& current, const RaceSide& previous) {
  const BlockState& state = state_of(*access.lane);
  const bool same_warp = current.owner.warp() == previous.owner.warp();
  Explanation result;
  result.why = state.last_barrier == nullptr
                   ? "neither thread has passed a block barrier since the kernel began"
                   : fmt::format("both accesses come after the barrier at {}, with no other between them",
                                 line_of({state.last_barrier}));
  result.why += ", so nothing says which is first.";
  if (same_warp)
    result.why +=
        "\nSharing a warp orders nothing, and neither do shuffles or votes: since Volta, lanes may run apart.";
  if (current.type.is_volatile() && previous.type.is_volatile())
    result.why += " `volatile` does not keep them in step.";

  if (on_one_line(current, previous) && current.type.writes() && previous.type.writes()) {
    result.hint = kOwnElementHint;
    return result;
  }
  const std::string place = place_for_barrier(
      current, previous, {state.last_barrier, state.last_warp_barrier(*access.lane, previous.owner.thread)});
  if (!same_warp) {
    result.hint = fmt::format(
        "add __syncthreads() {}, where every thread of the block reaches it.\n"
        "__syncwarp() would not be enough, because these threads are in different warps.",
        place);
  } else if (access.activity->block.count() <= emu::kWarpSize) {
    result.hint = fmt::format("add __syncwarp() {}, with a mask that names both lanes.", place);
  } else {
    result.hint = fmt::format(
        "add __syncthreads() {}, where every thread of the block reaches it. If only lanes of one warp "
        "share this data, __syncwarp() with a mask that names them is enough.",
        place);
  }
  if (on_one_line(current, previous))
    result.hint += "\nIf the threads mean to update one value together, use an atomic such as atomicAdd.";
  return result;
}

Explanation explain_between_blocks(const RaceSide& current, const RaceSide& previous) {
  Explanation result{
      "the threads are in different blocks. Blocks run in any order, and __syncthreads() holds only within one."};
  result.hint =
      on_one_line(current, previous)
          ? kOwnElementHint
          : fmt::format(
                "split the kernel in two {}, write to a separate buffer, or use grid.sync() in a cooperative launch.",
                between(current, previous));
  return result;
}

Explanation explain_between_activities(const Activity& current, const Activity& previous) {
  if (current.kind == Activity::Kind::host && previous.kind == Activity::Kind::host) {
    return {"the two host threads have not synchronised with each other.",
            "join the thread, or use a mutex or an atomic."};
  }
  if (current.kind == Activity::Kind::host) {
    Explanation result{
        fmt::format("{} runs asynchronously on {}, and this host thread has not waited for it.", name_of(previous),
                    name_of(*previous.stream)),
        "synchronise first: cudaStreamSynchronize on that stream, cudaEventSynchronize, or cudaDeviceSynchronize."};
    if (current.host_thread != previous.host_thread)
      result.why += " Joining the thread that queued it does not wait for it either.";
    return result;
  }
  if (previous.kind == Activity::Kind::host) {
    return {fmt::format(
                "nothing puts the host's access before {}: it was made after that was queued, or by another thread.",
                name_of(current)),
            "make the host's access before queuing the work, or wait for the work first."};
  }
  Explanation result{
      fmt::format("{} runs on {} and {} on {}, and nothing makes either wait for the other.", name_of(previous),
                  name_of(*previous.stream), name_of(current), name_of(*current.stream)),
      "use one stream, or record an event after the first (cudaEventRecord) and make the second stream wait "
      "for it (cudaStreamWaitEvent)."};
  using enum emu::Stream::Kind;
  const auto either_is = [&](emu::Stream::Kind kind) {
    return current.stream->kind == kind || previous.stream->kind == kind;
  };
  if (either_is(legacy) && either_is(non_blocking))
    result.why += " A non-blocking stream does not synchronise with the default stream.";
  if (either_is(per_thread)) result.why += " A per-thread default stream does not synchronise with other streams.";
  if (either_is(graph)) result.hint = "add an edge between the two nodes, or order the graph's launch with an event.";
  return result;
}

Explanation explain_dependent_launch(const Activity& current, const Activity& previous) {
  return {fmt::format("{} is a programmatic dependent launch, so it may start while {} is still running, and this "
                      "thread has not yet called cudaGridDependencySynchronize(). A trigger orders nothing.",
                      name_of(current), name_of(previous)),
          "call cudaGridDependencySynchronize() before this access, in every thread that makes it, or launch without "
          "cudaLaunchAttributeProgrammaticStreamSerialization."};
}

// Whether waiting for the kernel before would have ordered the two.
bool precedes_dependency_wait(const CurrentAccess& access, const RaceSide& previous) {
  if (access.lane == nullptr) return false;
  const std::optional<WatermarkedClock>& dependency = state_of(*access.lane).operation->dependency;
  return dependency && happens_before(previous.owner, dependency->clock);
}

bool is_library_call_in_default_stream(const RaceSide& side) {
  const emu::Stream* stream = side.owner.activity->stream;
  return stream != nullptr && stream->kind == emu::Stream::Kind::legacy && !through_operand(*side.place.site).empty();
}

}  // namespace

Explanation explain_race(const CurrentAccess& access, const RaceSide& current, const RaceSide& previous) {
  if (previous.type.kind == emu::SiteKind::async_write) {
    return {"an asynchronous copy owns its destination until the thread that began it has waited for it.",
            "wait first (cooperative_groups::wait, or the pipeline's or barrier's wait), then pass a barrier if other "
            "threads use the data."};
  }
  if (current.owner.activity == previous.owner.activity && access.in_call()) {
    const Contract& contract = *access.activity->contract;
    const ContractRule& rule = contract.rules[current.owner.role() * contract.role_count + previous.owner.role()];
    return {fmt::format(
                "{}\nA parallel algorithm makes these accesses in no fixed order, so a right answer proves nothing.",
                rule.rule),
            rule.hint};
  }
  if (current.type.is_relaxed() && previous.type.is_relaxed() &&
      std::min(current.type.scope, previous.type.scope) != Scope::system) {
    return explain_scopes(access, current, previous);
  }
  if (precedes_dependency_wait(access, previous))
    return explain_dependent_launch(*current.owner.activity, *previous.owner.activity);
  if (const auto flag = explain_flag(access, previous)) return *flag;
  if (current.owner.activity != previous.owner.activity) {
    Explanation result = explain_between_activities(*current.owner.activity, *previous.owner.activity);
    if (is_library_call_in_default_stream(current) || is_library_call_in_default_stream(previous))
      result.why += " A library's handle uses the default stream until it is given another.";
    return result;
  }

  Explanation result = access.shares_block_with(previous.owner) ? explain_within_block(access, current, previous)
                                                                : explain_between_blocks(current, previous);
  if (current.type.is_atomic() != previous.type.is_atomic())
    result.why += "\nAn atomic is safe only against other atomics.";
  return result;
}

}  // namespace warpsan::detect
