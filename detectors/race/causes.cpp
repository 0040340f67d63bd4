#include "detectors/race/causes.h"

#include <algorithm>
#include <optional>

#include "detectors/findings/operand_sites.h"
#include "detectors/race/async_causes.h"
#include "detectors/race/barrier_hints.h"
#include "detectors/race/call_causes.h"
#include "detectors/race/cluster_causes.h"
#include "detectors/race/launch_causes.h"

namespace warpsan::detect {
namespace {

constexpr const char* kOwnElementHint =
    "give each thread its own element, let only one thread write, or use an atomic such as atomicAdd.";

Explanation explain_scopes(const CurrentAccess& access, const RaceSide& current, const RaceSide& previous) {
  const Scope narrower = std::min(current.type.scope, previous.type.scope);
  if (narrower == Scope::system) {
    return {
        "both accesses are atomic, but in pinned memory a device's read-modify-write is not atomic against the host's: "
        "cudaDevAttrHostNativeAtomicSupported is 0.",
        "allocate it with cudaMallocManaged, or give each side a counter of its own."};
  }
  if (narrower <= Scope::cluster && access.lane != nullptr && previous.owner.activity->kind != Activity::Kind::host) {
    return {fmt::format("both accesses are atomic, but one has {} scope, which does not include the other thread.",
                        narrower == Scope::cluster ? "cluster"
                        : narrower == Scope::block ? "block"
                                                   : "thread"),
            "use device scope on both sides: atomicAdd rather than atomicAdd_block, or cuda::thread_scope_device."};
  }
  return {"both accesses are atomic, but one has device scope, which includes neither the host nor another device.",
          "use system scope on both sides: atomicAdd_system, or cuda::thread_scope_system."};
}

// If the thread tried to synchronise through a flag, the piece that the attempt lacks.
std::optional<Explanation> explain_flag(const CurrentAccess& access, const RaceSide& previous) {
  if (access.lane == nullptr) return std::nullopt;
  BlockState& state = state_of(*access.lane);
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
  if (state.last_flag_read == nullptr && state.last_reduction != nullptr && previous.owner.activity->releases) {
    return Explanation{
        fmt::format("the red at {} is no read, so a fence after it acquires nothing.", line_of({state.last_reduction})),
        "read the flag with atom or ld, until it has the value that the other thread stores, and then fence."};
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
  result.hint = barrier_hint(access, current, previous);
  if (access.object->space != Space::shared && access.activity->grid.count() > 1)
    result.hint += "\nIf other blocks share these elements too, no barrier is enough: write to a separate buffer.";
  return result;
}

Explanation explain_between_blocks(const RaceSide& current, const RaceSide& previous) {
  Explanation result{
      "the threads are in different blocks. Blocks run in any order, and __syncthreads() holds only within one."};
  if (!on_one_line(current, previous)) {
    result.hint = fmt::format(
        "split the kernel in two {}, write to a separate buffer, or use grid.sync() in a cooperative launch.",
        between(current, previous));
  } else {
    result.hint = current.type.writes() && previous.type.writes() ? kOwnElementHint
                                                                  : "read from one buffer and write to another.";
  }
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
  if (previous.outlasts_its_call) {
    result.why += fmt::format(
        " {} from pageable memory returns once it has read its source, and writes the device's "
        "memory later.",
        previous.api);
  }
  if (either_is(per_thread)) result.why += " A per-thread default stream does not synchronise with other streams.";
  if (either_is(graph)) result.hint = "add an edge between the two nodes, or order the graph's launch with an event.";
  return result;
}

Explanation explain_non_coherent_read(const emu::Site& read) {
  const std::string why =
      "is non-coherent: it may come from a cache that no write of the running launch reaches, "
      "whatever barriers lie between.";
  if (read.form == emu::SiteForm::restrict_parameter) {
    return {
        "the kernel writes this memory through another pointer. A read through a const __restrict__ parameter " + why,
        "remove __restrict__ from the parameter, or pass buffers that do not overlap."};
  }
  return {"a read by __ldg, ld.global.nc or a texture " + why,
          "read data that the launch writes with a plain load, and order that after the write."};
}

// The run may have put the access inside the copy's time or after it. That makes no difference to the cause.
std::optional<Explanation> explain_async_copy(const CurrentAccess& access, const RaceSide& current,
                                              const RaceSide& previous) {
  const auto is = [](const RaceSide& side, emu::SiteForm form) { return side.place.site->form == form; };
  if (previous.type.kind == emu::SiteKind::async_write || is(previous, emu::SiteForm::async_destination) ||
      is(current, emu::SiteForm::async_destination)) {
    return Explanation{
        "an asynchronous copy owns its destination until a wait covers it, and neither a commit nor a barrier is such "
        "a "
        "wait. cp.async.wait_group and wait_all cover only the calling thread's copies.",
        "wait for the copy before this access: with the pipeline's or barrier's wait in each thread that uses the "
        "data, or "
        "with the copying thread's own wait and then a barrier."};
  }
  if (is(current, emu::SiteForm::async_source) && access.ends_async_read) {
    return Explanation{
        "an asynchronous copy may read its source at any time until a wait covers it.",
        "wait for the copy before its source is written again, and then pass a barrier if another thread writes it."};
  }
  return std::nullopt;
}

// If the threads meant to meet at a split barrier.
std::optional<Explanation> explain_split_barrier(const CurrentAccess& access, const RaceSide& current,
                                                 const RaceSide& previous) {
  if (access.lane == nullptr) return std::nullopt;
  if (current.place.site->form == emu::SiteForm::mbarrier || previous.place.site->form == emu::SiteForm::mbarrier) {
    return Explanation{
        "one thread uses an mbarrier while nothing orders that against the thread which initialises it, or reuses its "
        "memory.",
        "after mbarrier.init, pass a block barrier before any other thread arrives or waits there."};
  }
  const BlockState& state = state_of(*access.lane);
  if (!stands_between(state.last_split_wait, current, previous) &&
      !state.split_barriers.has_arrival_after(previous.owner))
    return std::nullopt;
  return Explanation{
      "a split barrier puts what a thread did before it arrived ahead of what follows a successful wait for that same "
      "phase, and orders nothing else.",
      "put the first access before its thread's arrival, and the second after a wait for that phase. A wait with the "
      "wrong parity returns at once, and a buffer that is filled again needs a second barrier for its readers."};
}

// Each of two threads reads the location and writes it back.
bool is_lost_update(const RaceSide& read, const RaceSide& write) {
  return write.type.writes() && read.place.site->written_back != nullptr &&
         read.place.site->written_back == write.place.site->frame;
}

// The start of a compare-and-swap loop, or a test that spares an update: a plain read, and below it an atomic.
bool is_read_ahead_of_an_atomic(const RaceSide& read, const RaceSide& update) {
  return read.type.kind == emu::SiteKind::read && update.type.kind == emu::SiteKind::atomic_write &&
         (stands_above(read, update) || on_one_line(read, update));
}

bool is_library_call_in_default_stream(const RaceSide& side) {
  const emu::Stream* stream = side.owner.activity->stream;
  return stream != nullptr && stream->kind == emu::Stream::Kind::legacy && !through_operand(*side.place.site).empty();
}

}  // namespace

Explanation explain_race(const CurrentAccess& access, const RaceSide& current, const RaceSide& previous) {
  if (current.owner.activity == previous.owner.activity && !access.in_call()) {
    if (const auto operation = explain_async_operation(access, current, previous)) return *operation;
    if (const auto copy = explain_async_copy(access, current, previous)) return *copy;
    // A barrier would help if the read were to come first.
    if (emu::is_non_coherent(access.site->form) &&
        (access.happens_after(previous.epoch) || stands_above(previous, current)))
      return explain_non_coherent_read(*access.site);
    if (emu::is_non_coherent(previous.place.site->form) && stands_above(current, previous))
      return explain_non_coherent_read(*previous.place.site);
    if (const auto cluster = explain_within_cluster(access, current, previous)) return *cluster;
    if (const auto split = explain_split_barrier(access, current, previous)) return *split;
  }
  if (current.owner.activity == previous.owner.activity && access.in_call()) return explain_call(current, previous);
  // Two volatile accesses have system scope, and race only by assuming lock step.
  if (current.type.is_relaxed() && previous.type.is_relaxed() &&
      (std::min(current.type.scope, previous.type.scope) != Scope::system ||
       (current.type.is_atomic() && previous.type.is_atomic()))) {
    return explain_scopes(access, current, previous);
  }
  if (const auto launch = explain_launch_order(access, current, previous)) return *launch;
  if (current.owner.activity == previous.owner.activity &&
      (is_read_ahead_of_an_atomic(current, previous) || is_read_ahead_of_an_atomic(previous, current))) {
    return {
        "other threads update this memory atomically while it is read with a plain load. An atomic is safe only "
        "against other atomics.",
        "if any recent value will do, make the read an atomic load: "
        "cuda::atomic_ref<T, cuda::thread_scope_device>(x).load(cuda::memory_order_relaxed). If it needs the value "
        "from before or after all the updates, order it against them."};
  }
  if (const auto flag = explain_flag(access, previous)) return *flag;
  if (current.owner.activity != previous.owner.activity) {
    Explanation result = explain_between_activities(*current.owner.activity, *previous.owner.activity);
    if (is_library_call_in_default_stream(current) || is_library_call_in_default_stream(previous))
      result.why += " A library's handle uses the default stream until it is given another.";
    if (const char* hint = hint_for_shared_role(current, previous)) result.hint = hint;
    return result;
  }

  Explanation result = access.shares_block_with(previous.owner) ? explain_within_block(access, current, previous)
                                                                : explain_between_blocks(current, previous);
  if (is_lost_update(current, previous) || is_lost_update(previous, current)) {
    result.why += "\nBoth threads read this element and write it back, so an update can be lost.";
    result.hint = "update it with an atomic such as atomicAdd, or give each thread its own element.";
  }
  if (current.type.is_atomic() != previous.type.is_atomic())
    result.why += "\nAn atomic is safe only against other atomics.";
  return result;
}

}  // namespace warpsan::detect
