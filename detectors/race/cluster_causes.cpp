#include "detectors/race/cluster_causes.h"

#include "detectors/race/barrier_hints.h"

namespace warpsan::detect {

std::optional<Explanation> explain_within_cluster(const CurrentAccess& access, const RaceSide& current,
                                                  const RaceSide& previous) {
  // Atomics that race do so through their scopes.
  if (!access.shares_cluster_with(previous.owner) || access.shares_block_with(previous.owner) ||
      (current.type.is_relaxed() && previous.type.is_relaxed()))
    return std::nullopt;
  const BlockState& state = state_of(*access.lane);
  if (current.place.site->form == emu::SiteForm::mbarrier || previous.place.site->form == emu::SiteForm::mbarrier) {
    return Explanation{
        "one block uses an mbarrier while nothing orders that against the block which initialises it, or reuses its "
        "memory.",
        "after mbarrier.init, pass a cluster barrier before any other block uses it. If the arrival there is relaxed, "
        "put fence.mbarrier_init.release.cluster before it."};
  }
  const bool is_before_cluster_barrier = happens_before(previous.owner, state.cluster_barrier.outlived);
  if (!is_before_cluster_barrier && state.knows_as_performed(*access.lane, previous.owner)) {
    return Explanation{
        "the threads are in two blocks of a cluster, and meet at an mbarrier. But the arrival or the wait is relaxed, "
        "or has block scope (.cta, the default), and so makes no store of another block visible.",
        "use mbarrier.arrive.release.cluster, and mbarrier.try_wait.acquire.cluster."};
  }
  if (is_before_cluster_barrier) {
    return Explanation{
        fmt::format(
            "the threads are in two blocks of a cluster, and the cluster barrier at {} lies between their accesses. "
            "But the first thread's arrival there is relaxed, or the second has not waited.",
            line_of({state.cluster_barrier.last_wait})),
        "arrive with release semantics, which is the default, and wait in every thread that goes on to use the data."};
  }
  // A flag is the likelier cause.
  if (state.last_release_read != nullptr) return std::nullopt;
  const emu::Site* barrier = state.cluster_barrier.last_wait;
  Explanation result{
      fmt::format("the threads are in two blocks of a cluster, and {}. __syncthreads() holds only within one block.",
                  barrier != nullptr
                      ? fmt::format("the cluster barrier at {} does not lie between their accesses", line_of({barrier}))
                      : "this block has passed no cluster barrier")};
  result.hint = on_one_line(current, previous) && current.type.writes() && previous.type.writes()
                    ? "give each thread its own element, or use an atomic such as atomicAdd."
                    : fmt::format(
                          "add cluster.sync() {}, where every thread of the cluster reaches it. With a split barrier, "
                          "the first access goes before the arrival, and the second after the wait.",
                          between(current, previous));
  return result;
}

}  // namespace warpsan::detect
