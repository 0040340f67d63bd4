#include "detectors/race/causes.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace warpsan::detect {
namespace {

using Kind = Activity::Kind;

// The lines, in one function of the user's, at which the sites' chains of inlined calls part. Empty if there are none.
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

std::string between(const RaceSide& now, const RaceSide& past) {
  std::vector<unsigned> lines = parting_lines({now.place.site, past.place.site});
  if (lines.empty()) lines = {locate(now.place).line, locate(past.place).line};
  const auto [first, last] = std::ranges::minmax(lines);
  if (first == last) return fmt::format("between the read and the write of line {}", first);
  return fmt::format("between lines {} and {}", first, last);
}

// Both accesses came after each of the barriers. If one stands between their lines, a loop has come round again.
std::string place_for_barrier(const RaceSide& now, const RaceSide& past,
                              std::initializer_list<const emu::Site*> barriers) {
  for (const emu::Site* barrier : barriers) {
    const std::vector<unsigned> lines =
        barrier != nullptr ? parting_lines({now.place.site, past.place.site, barrier}) : std::vector<unsigned>();
    if (lines.empty()) continue;
    const auto [first, last] = std::minmax(lines[0], lines[1]);
    if (first < lines[2] && lines[2] < last)
      return fmt::format("after line {}, before the loop comes back to line {}", last, first);
  }
  return between(now, past);
}

bool on_one_line(const RaceSide& now, const RaceSide& past) { return line_of(now.place) == line_of(past.place); }

constexpr const char* kOwnElementHint =
    "give each thread its own element, let only one thread write, or use an atomic such as atomicAdd.";

Explanation explain_scopes(const Accessor& accessor, const RaceSide& now, const RaceSide& past) {
  const Scope narrower = std::min(now.type.scope, past.type.scope);
  if (narrower <= Scope::block && accessor.lane != nullptr && past.party.activity->kind != Kind::host) {
    return {fmt::format("both accesses are atomic, but one has {} scope, which does not include the other thread.",
                        narrower == Scope::block ? "block" : "thread"),
            "use device scope on both sides: atomicAdd rather than atomicAdd_block, or cuda::thread_scope_device."};
  }
  return {"both accesses are atomic, but one has device scope, which includes neither the host nor another device.",
          "use system scope on both sides: atomicAdd_system, or cuda::thread_scope_system."};
}

// If the thread tried to synchronise through a flag, the piece that the attempt lacks.
std::optional<Explanation> explain_flag(const Accessor& accessor, const RaceSide& past) {
  if (accessor.lane == nullptr) return std::nullopt;
  const BlockWatch& watch = watch_of(*accessor.lane);
  ThreadSync sync = watch.sync;
  if (const LaneWatch* own = watch.find(*accessor.lane)) sync.join(own->sync);
  const emu::Site* read = watch.last_release_read != nullptr ? watch.last_release_read : watch.last_flag_read;
  const std::string flag = read != nullptr ? " at " + line_of({read}) : "";

  Clock observed;
  sync.observed.add_to(observed, Scope::system);
  if (knows(observed, past.party)) {
    return Explanation{
        fmt::format(
            "the other thread released its {} and this thread read the flag{}, but that read is relaxed, and no "
            "fence of a wide enough scope follows it. Both sides need theirs.",
            name_of(past.type), flag),
        "add the reader's fence: __threadfence() after reading the flag, or load it with memory_order_acquire."};
  }
  if (knows(sync.out_of_scope, past.party)) {
    return Explanation{
        fmt::format("the two threads meet at the flag read{}, but a fence or atomic on the way has a scope that does "
                    "not include both of them.",
                    flag),
        "widen the scope: __threadfence() rather than __threadfence_block(), and device-scope atomics "
        "(system scope if the host or another device takes part)."};
  }
  if (watch.last_flag_read == nullptr || watch.last_flag_read == accessor.site ||
      accessor.shares_block_with(past.party))
    return std::nullopt;
  if (!past.party.activity->releases) {
    if (past.party.activity != accessor.activity) return std::nullopt;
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
                  flag, name_of(past.type)),
      "check the writer's fence: it must come after the access (and after __syncthreads(), if another thread sets "
      "the flag) and before the flag is set. Other threads of the reading block need a barrier after the acquire."};
}

Explanation explain_within_block(const Accessor& accessor, const RaceSide& now, const RaceSide& past) {
  const BlockWatch& watch = watch_of(*accessor.lane);
  const bool same_warp = now.party.warp() == past.party.warp();
  Explanation result;
  result.why = watch.last_barrier == nullptr
                   ? "neither thread has passed a block barrier since the kernel began"
                   : fmt::format("both accesses come after the barrier at {}, with no other between them",
                                 line_of({watch.last_barrier}));
  result.why += ", so nothing says which is first.";
  if (same_warp)
    result.why +=
        "\nSharing a warp orders nothing, and neither do shuffles or votes: since Volta, lanes may run apart.";
  if (now.type.is_volatile() && past.type.is_volatile()) result.why += " `volatile` does not keep them in step.";

  if (on_one_line(now, past) && now.type.writes() && past.type.writes()) {
    result.hint = kOwnElementHint;
    return result;
  }
  const std::string place =
      place_for_barrier(now, past, {watch.last_barrier, watch.last_warp_barrier(*accessor.lane, past.party.thread)});
  if (!same_warp) {
    result.hint = fmt::format(
        "add __syncthreads() {}, where every thread of the block reaches it.\n"
        "__syncwarp() would not be enough, because these threads are in different warps.",
        place);
  } else if (accessor.activity->block.count() <= emu::kWarpSize) {
    result.hint = fmt::format("add __syncwarp() {}, with a mask that names both lanes.", place);
  } else {
    result.hint = fmt::format(
        "add __syncthreads() {}, where every thread of the block reaches it. If only lanes of one warp "
        "share this data, __syncwarp() with a mask that names them is enough.",
        place);
  }
  if (on_one_line(now, past))
    result.hint += "\nIf the threads mean to update one value together, use an atomic such as atomicAdd.";
  return result;
}

Explanation explain_between_blocks(const RaceSide& now, const RaceSide& past) {
  Explanation result{
      "the threads are in different blocks. Blocks run in any order, and __syncthreads() holds only within one."};
  result.hint =
      on_one_line(now, past)
          ? kOwnElementHint
          : fmt::format(
                "split the kernel in two {}, write to a separate buffer, or use grid.sync() in a cooperative launch.",
                between(now, past));
  return result;
}

Explanation explain_between_activities(const Activity& now, const Activity& past) {
  if (now.kind == Kind::host && past.kind == Kind::host) {
    return {"the two host threads have not synchronised with each other.",
            "join the thread, or use a mutex or an atomic."};
  }
  if (now.kind == Kind::host) {
    Explanation result{
        fmt::format("{} runs asynchronously on {}, and this host thread has not waited for it.", name_of(past),
                    name_of(*past.stream)),
        "synchronise first: cudaStreamSynchronize on that stream, cudaEventSynchronize, or cudaDeviceSynchronize."};
    if (now.host_thread != past.host_thread)
      result.why += " Joining the thread that queued it does not wait for it either.";
    return result;
  }
  if (past.kind == Kind::host) {
    return {fmt::format(
                "nothing puts the host's access before {}: it was made after that was queued, or by another thread.",
                name_of(now)),
            "make the host's access before queuing the work, or wait for the work first."};
  }
  Explanation result{
      fmt::format("{} runs on {} and {} on {}, and nothing makes either wait for the other.", name_of(past),
                  name_of(*past.stream), name_of(now), name_of(*now.stream)),
      "use one stream, or record an event after the first (cudaEventRecord) and make the second stream wait "
      "for it (cudaStreamWaitEvent)."};
  using enum emu::Stream::Kind;
  const auto either_is = [&](emu::Stream::Kind kind) { return now.stream->kind == kind || past.stream->kind == kind; };
  if (either_is(legacy) && either_is(non_blocking))
    result.why += " A non-blocking stream does not synchronise with the default stream.";
  if (either_is(per_thread)) result.why += " A per-thread default stream does not synchronise with other streams.";
  if (either_is(graph)) result.hint = "add an edge between the two nodes, or order the graph's launch with an event.";
  return result;
}

}  // namespace

Explanation explain_race(const Accessor& accessor, const RaceSide& now, const RaceSide& past) {
  if (past.type.kind == emu::SiteKind::async_write) {
    return {"an asynchronous copy owns its destination until the thread that began it has waited for it.",
            "wait first (cooperative_groups::wait, or the pipeline's or barrier's wait), then pass a barrier if other "
            "threads use the data."};
  }
  if (now.party.activity == past.party.activity && accessor.in_call()) {
    const Contract& contract = *accessor.activity->contract;
    const ContractRule& rule = contract.rules[now.party.role() * contract.role_count + past.party.role()];
    return {fmt::format(
                "{}\nA parallel algorithm makes these accesses in no fixed order, so a right answer proves nothing.",
                rule.rule),
            rule.hint};
  }
  if (now.type.is_relaxed() && past.type.is_relaxed() && std::min(now.type.scope, past.type.scope) != Scope::system) {
    return explain_scopes(accessor, now, past);
  }
  if (const auto flag = explain_flag(accessor, past)) return *flag;
  if (now.party.activity != past.party.activity)
    return explain_between_activities(*now.party.activity, *past.party.activity);

  Explanation result = accessor.shares_block_with(past.party) ? explain_within_block(accessor, now, past)
                                                              : explain_between_blocks(now, past);
  if (now.type.is_atomic() != past.type.is_atomic()) result.why += "\nAn atomic is safe only against other atomics.";
  return result;
}

}  // namespace warpsan::detect
