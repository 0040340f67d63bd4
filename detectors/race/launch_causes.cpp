#include "detectors/race/launch_causes.h"

namespace warpsan::detect {
namespace {

using StreamKind = emu::Stream::Kind;

Explanation explain_dependent_launch(const Activity& current, const Activity& previous) {
  const bool by_attribute = current.stream == previous.stream && current.replay.number == 0;
  return {fmt::format("{} is a programmatic dependent launch, so it may start while {} is still running, and this "
                      "thread has not yet called cudaGridDependencySynchronize(). A trigger orders nothing.",
                      name_of(current), name_of(previous)),
          fmt::format("call cudaGridDependencySynchronize() before this access, in every thread that makes it, or {}.",
                      by_attribute ? "launch without cudaLaunchAttributeProgrammaticStreamSerialization"
                                   : "make the dependency an ordinary event or edge")};
}

// Whether waiting for the kernel before would have ordered the two.
bool precedes_dependency_wait(const CurrentAccess& access, const RaceSide& previous) {
  if (access.lane == nullptr) return false;
  const std::optional<WatermarkedClock>& dependency = state_of(*access.lane).operation->dependency;
  return dependency && happens_before(previous.owner, dependency->clock);
}

Explanation explain_early_signal(const Activity& kernel, const Activity& other) {
  return {fmt::format("nothing makes {} wait for the end of {}. That kernel's programmatic or launch completion event, "
                      "or edge, is triggered while it still runs, and orders none of its accesses.",
                      name_of(other), name_of(kernel)),
          "wait for an ordinary event or edge. Only a kernel can use a programmatic one instead, and must then call "
          "cudaGridDependencySynchronize() before this access."};
}

Explanation explain_condition(const RaceSide& current, const RaceSide& previous) {
  const std::string memory = "the memory is the value of a conditional handle, and ";
  if (current.type.writes() && previous.type.writes()) {
    return {memory + "calls of cudaGraphSetConditional that may be concurrent are undefined.",
            "let one thread set it. If many threads decide, collect their votes with an atomic, and set the handle in "
            "a later kernel."};
  }
  return {memory + "nothing orders the kernel that sets it against the node that tests it.",
          "make the conditional node depend on that kernel, or put the kernel into the node's body."};
}

bool is_copy_of_batch(const Activity& activity) {
  return activity.stream != nullptr && activity.stream->kind == StreamKind::copy_of_batch;
}

// The branch of `trunk` that `stream` is, or descends from. Null if there is none.
const emu::Stream* branch_toward(const emu::Stream* stream, const emu::Stream* trunk) {
  while (stream != nullptr && stream->trunk != trunk) stream = stream->trunk;
  return trunk != nullptr ? stream : nullptr;
}

// Everything else in the parent's stream is ordered against its descendants, so one that races with them is the parent.
bool is_descendant(const Activity& child, const Activity& parent) {
  const emu::Stream* branch = branch_toward(child.stream, parent.stream);
  return branch != nullptr && branch->belongs_to_device_code();
}

Explanation explain_parent_and_child(const RaceSide& parent, const RaceSide& child) {
  const Activity& launched = *child.owner.activity;
  Explanation result{fmt::format(
      "{} was launched from device code under {}, and the two run at the same time. A child follows only what happened "
      "before its launch in the launching thread, and a parent cannot wait for its child: neither __syncthreads() nor "
      "a fence does.",
      name_of(launched), name_of(*parent.owner.activity))};
  const std::string before =
      "make the parent's access before the launch, with __syncthreads() between them if another thread of the block "
      "launches";
  const std::string tail =
      "a kernel launched into cudaStreamTailLaunch, which follows the whole parent and its children";
  result.hint = parent.type.writes()
                    ? fmt::format("{}. Or else move whichever access must come second into {}.", before, tail)
                    : fmt::format("to use the child's results, move this read into {}. To read the earlier value, {}.",
                                  tail, before);
  return result;
}

// Their streams are different branches of one parent's.
Explanation explain_siblings(const Activity& one, const emu::Stream& ones, const Activity& other,
                             const emu::Stream& others) {
  Explanation result{
      fmt::format("{} and {} both descend from one grid, ", name_of(other), name_of(one)),
      "launch both into one stream from cudaStreamCreateWithFlags, join their streams with an event, or launch the "
      "second into cudaStreamTailLaunch."};
  if (ones.kind == StreamKind::fire_and_forget || others.kind == StreamKind::fire_and_forget) {
    result.why += "and a launch into cudaStreamFireAndForget is ordered against none of its other children.";
  } else if (ones.kind == StreamKind::block_default && others.kind == StreamKind::block_default) {
    result.why += "but from different blocks of it. In device code each block has a NULL stream of its own.";
  } else if (ones.kind == StreamKind::thread_default && others.kind == StreamKind::thread_default) {
    result.why += "but from different threads of it, each of which has a cudaStreamPerThread of its own.";
  } else {
    result.why +=
        fmt::format("through {} and {}. No stream of device code waits for another, not even the NULL stream.",
                    name_of(others), name_of(ones));
  }
  return result;
}

Explanation explain_host_and_child(const Activity& child) {
  const emu::Stream* outermost = child.stream;
  while (outermost->trunk != nullptr) outermost = outermost->trunk;
  return {fmt::format("{} was launched from device code, under a kernel on {}, and this host thread has not waited for "
                      "it. That kernel ends only when its children have.",
                      name_of(child), name_of(*outermost)),
          "synchronise first: cudaStreamSynchronize on that stream, cudaEventSynchronize, or cudaDeviceSynchronize."};
}

std::optional<Explanation> explain_device_launches(const RaceSide& current, const RaceSide& previous) {
  const Activity& ours = *current.owner.activity;
  const Activity& theirs = *previous.owner.activity;
  if (ours.kind == Activity::Kind::host && theirs.stream != nullptr && theirs.stream->belongs_to_device_code())
    return explain_host_and_child(theirs);
  if (is_descendant(ours, theirs)) return explain_parent_and_child(previous, current);
  if (is_descendant(theirs, ours)) return explain_parent_and_child(current, previous);
  for (const emu::Stream* own = ours.stream; own != nullptr && own->belongs_to_device_code(); own = own->trunk) {
    if (const emu::Stream* other = branch_toward(theirs.stream, own->trunk))
      return explain_siblings(ours, *own, theirs, *other);
  }
  return std::nullopt;
}

std::optional<Explanation> explain_batch(const Activity& current, const Activity& previous) {
  if (!is_copy_of_batch(current) || previous.stream == nullptr) return std::nullopt;
  if (is_copy_of_batch(previous) && previous.stream->trunk == current.stream->trunk && previous.site == current.site) {
    return Explanation{"the copies of one batch run in no particular order, so none may depend on another.",
                       "put the copy that must come second into a later batch."};
  }
  if (previous.stream != current.stream->trunk && branch_toward(previous.stream, current.stream->trunk) == nullptr)
    return std::nullopt;
  return Explanation{fmt::format("with cudaMemcpySrcAccessOrderAny, a batched copy may read its source before earlier "
                                 "work in its stream has ended, such as {}.",
                                 name_of(previous)),
                     "use cudaMemcpySrcAccessOrderStream for a source that the stream's earlier work writes."};
}

// For a source that must be read before the call returns.
bool is_read_at_the_call(const RaceSide& side) {
  const Activity& activity = *side.owner.activity;
  return activity.stream != nullptr && activity.stream->kind == StreamKind::host && !side.type.writes();
}

}  // namespace

std::optional<Explanation> explain_launch_order(const CurrentAccess& access, const RaceSide& current,
                                                const RaceSide& previous) {
  const Activity& ours = *current.owner.activity;
  const Activity& theirs = *previous.owner.activity;
  if (precedes_dependency_wait(access, previous)) return explain_dependent_launch(ours, theirs);
  if (access.object->allocator == emu::ConditionUse::kAllocator) return explain_condition(current, previous);
  if (&ours == &theirs) return std::nullopt;
  if (const auto nested = explain_device_launches(current, previous)) return nested;
  if (const auto batch = explain_batch(ours, theirs)) return batch;
  if (is_read_at_the_call(current)) {
    return Explanation{fmt::format("with cudaMemcpySrcAccessOrderDuringApiCall, a batched copy reads its source at "
                                   "once, out of its stream's order, and the host has not waited for {}.",
                                   name_of(theirs)),
                       "use cudaMemcpySrcAccessOrderStream, or synchronise before the call."};
  }
  if (theirs.signals_early) return explain_early_signal(theirs, ours);
  return std::nullopt;
}

}  // namespace warpsan::detect
