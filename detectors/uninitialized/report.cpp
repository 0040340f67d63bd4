// Uses of undefined values as findings.
#include "detectors/findings/words.h"
#include "detectors/uninitialized/origins.h"

namespace warpsan::detect {
namespace {

void describe_unwritten_read(Finding& finding, const emu::Lane& lane, const emu::Site& load,
                             const UndefinedSource& source) {
  finding.message =
      fmt::format("use of {}, which nothing has written, in {}",
                  name_of_element(*source.object, source.address, load.size), name_of(*state_of(lane).activity));
  const AccessClass type{load.kind, load.scope};
  finding.locations.insert(finding.locations.begin(),
                           locate(place_of(lane, load), role_of(type), "",
                                  fmt::format("{} by {}", name_of(type), name_of(EpochOwner(source.epoch)))));
  add_object(finding, *source.object);
  const bool shared = source.object->space == Space::shared;
  finding.why =
      shared
          ? "shared memory starts with whatever an earlier block left there."
          : "an allocation starts with whatever was there before, and copying unwritten bytes leaves them unwritten.";
  finding.hint =
      shared ? "write every element that is read, also for threads beyond the data's end, and pass a barrier."
             : "initialise it first, with cudaMemset, a copy or a kernel, and check that the size covers this element.";
}

void describe_absent_shuffle(Finding& finding, const emu::Lane& lane, const emu::Site& shuffle,
                             const UndefinedSource& source) {
  finding.message = fmt::format("use of a value shuffled from lane {}, which takes no part, in {}", source.address,
                                name_of(*state_of(lane).activity));
  finding.locations.insert(finding.locations.begin(), locate(place_of(lane, shuffle), Role::shuffle, "",
                                                             "shuffle by " + name_of(EpochOwner(source.epoch))));
  finding.why =
      "the source lane has exited, does not exist or is not in the mask, so the shuffle's result is undefined.";
  finding.hint =
      "keep every lane in the shuffle and give the idle ones a neutral value, or ignore the result when the source "
      "lane is idle.";
}

}  // namespace

void report_undefined_use(const emu::Lane& lane, const emu::Site& use, emu::Origin origin) {
  if (is_muted(lane)) return;
  const BlockState& state = state_of(lane);
  const std::uint32_t id = origin >> 8;
  const emu::Site& source = emu::site_by_id(lane.block->execution->launch.kernel, id);
  const bool shuffle = source.kind == emu::SiteKind::other;
  count_finding({.kind = shuffle ? Kind::warp_mask : Kind::uninitialized_read, .first = place_of(lane, source)},
                [&](Finding& finding) {
                  if (line_of(place_of(lane, use)) != line_of(place_of(lane, source)))
                    finding.locations.push_back(locate(place_of(lane, use), Role::use, "the value is used here"));
                  (shuffle ? describe_absent_shuffle : describe_unwritten_read)(finding, lane, source,
                                                                                undefined_source(lane, id));
                  add_activity(finding, *state.activity);
                });
}

}  // namespace warpsan::detect
