#include "detectors/memory/runaway.h"

#include "detectors/findings/words.h"
#include "emu/core/device/device.h"
#include "emu/support/strings.h"

namespace warpsan::detect {
namespace {

constexpr std::uint64_t kMostRejectedAccesses = std::uint64_t{1} << 22;

// Attached to a Block, which runs one block after another.
struct RejectedAccesses {
  std::uint64_t launch = 0, block = 0, count = 0;
};

}  // namespace

void count_rejected_access(emu::Lane& lane, const emu::Site& site) {
  emu::Block& block = *lane.block;
  auto& rejected = block.attachments.get<RejectedAccesses>();
  if (rejected.launch != block.execution->serial || rejected.block != block.number)
    rejected = {block.execution->serial, block.number};
  if (++rejected.count < kMostRejectedAccesses) return;
  const BlockState& state = state_of(lane);
  if (state.operation->probing) block.exit_lane(lane);

  // The accesses themselves are the error, unless they went unreported.
  const Activity& activity = *state.activity;
  const Place place = place_of(lane, site);
  count_finding({Kind::trap, activity.muted ? report::Severity::error : report::Severity::warning, place},
                [&](Finding& finding) {
                  finding.message = fmt::format("{} is stopped after {} invalid accesses by one block",
                                                name_of(activity), grouped(kMostRejectedAccesses));
                  finding.locations.push_back(locate(place, Role::failure, "", name_of(lane)));
                  add_activity(finding, activity);
                  finding.why =
                      "an invalid read gives zeros here, so the loop might never end. As on a GPU, every later CUDA "
                      "call fails until the device is reset.";
                });
  block.fail(emu::DeviceFailure::illegal_address);
}

}  // namespace warpsan::detect
