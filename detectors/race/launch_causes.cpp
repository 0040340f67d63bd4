#include "detectors/race/launch_causes.h"

namespace warpsan::detect {
namespace {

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

}  // namespace

std::optional<Explanation> explain_launch_order(const CurrentAccess& access, const RaceSide& current,
                                                const RaceSide& previous) {
  if (precedes_dependency_wait(access, previous))
    return explain_dependent_launch(*current.owner.activity, *previous.owner.activity);
  return std::nullopt;
}

}  // namespace warpsan::detect
