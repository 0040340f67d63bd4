// Uses of undefined values as findings.
#include "detectors/findings/words.h"
#include "detectors/uninitialized/origins.h"

namespace warpsan::detect {
namespace {

// False if no copy brought the bytes. A stream-ordered allocation is recorded as a write of unwritten bytes too.
bool add_copy(Finding& finding, const UndefinedSource& source) {
  if (source.copy <= kInitialWrite) return false;
  const EpochOwner owner(source.copy);
  const emu::Site& site = site_of(source.copy);
  const emu::Site* allocation = source.object->allocated_at;
  if (allocation != nullptr && site.frame == allocation->frame) return false;
  finding.locations.push_back(locate(place_in(*owner.activity, &site), Role::copy,
                                     "the unwritten bytes were copied there by this write",
                                     "write by " + name_of(owner)));
  return true;
}

void describe_unwritten_read(Finding& finding, const emu::Lane& lane, const emu::Site& load,
                             const UndefinedSource& source) {
  finding.message =
      fmt::format("use of {}, which nothing has written, in {}",
                  name_of_element(*source.object, source.address, load.size), name_of(*state_of(lane).activity));
  const AccessClass type{load.kind, load.scope};
  finding.locations.insert(finding.locations.begin(),
                           locate(place_of(lane, load), role_of(type), "",
                                  fmt::format("{} by {}", name_of(type), name_of(EpochOwner(source.epoch)))));
  const bool copied = add_copy(finding, source);
  add_object(finding, *source.object);
  if (copied) {
    finding.why = "the bytes were copied from a place that nothing had written, and copying leaves them unwritten.";
    finding.hint = "write all of the copy's source first, or copy only its written part and fill the rest with zeros.";
    return;
  }
  const bool shared = source.object->space == Space::shared;
  finding.why = shared ? "shared memory starts with whatever an earlier block left there."
                       : "an allocation starts with whatever was there before.";
  finding.hint =
      shared ? "write every element that is read, also for threads beyond the data's end, and pass a barrier."
             : "initialise it first, with cudaMemset, a copy or a kernel, and check that the size covers this element.";
}

void describe_absent_shuffle(Finding& finding, const emu::Lane& lane, const emu::Site& shuffle,
                             const UndefinedSource& source) {
  finding.message = fmt::format("use of a value shuffled from lane {}, which takes no part, in {}", source.absent_lane,
                                name_of(*state_of(lane).activity));
  finding.locations.insert(finding.locations.begin(), locate(place_of(lane, shuffle), Role::shuffle, "",
                                                             "shuffle by " + name_of(EpochOwner(source.epoch))));
  finding.why =
      "the source lane has exited, does not exist or is not in the mask, so the shuffle's result is undefined.";
  finding.hint =
      "keep every lane in the shuffle and give the idle ones a neutral value, or ignore the result when the source "
      "lane is idle.";
}

void describe_unset_local(Finding& finding, const emu::Lane& lane, const emu::Site& read,
                          const UndefinedSource& source) {
  const std::string name = source.local->name;
  const std::string activity = name_of(*state_of(lane).activity);
  finding.locations.insert(finding.locations.begin(), locate(place_of(lane, read), Role::read, "",
                                                             "read by " + name_of(EpochOwner(source.epoch))));
  finding.details["space"] = "local";
  const Place declaration{&source.local->site};
  if (name.empty()) {
    finding.message = fmt::format("use of a local value that nothing has set, in {}", activity);
    finding.locations.push_back(locate(declaration, Role::declaration, "it comes from here"));
    finding.why = "memory from alloca starts undefined, and so is the result of a function that ends without a return.";
    return;
  }
  finding.message = fmt::format("use of local variable '{}', which nothing has set, in {}", name, activity);
  finding.details["variable"] = name;
  finding.locations.push_back(locate(declaration, Role::declaration, fmt::format("'{}' is declared here", name)));
  finding.why = "a local variable starts with whatever its register or its place on the stack held before.";
  finding.hint =
      fmt::format("give '{}' a first value where it is declared, or set it on every path to this read.", name);
}

// Each variable that a line reads has a finding of its own, so that one which proves to be a race hides no other. An
// allocation is known by the place of its read, since one kernel may be given any number of them.
std::uint64_t variant_of(const UndefinedSource& source, const Place& read) {
  if (source.local != nullptr) return std::hash<std::string_view>()(source.local->name);
  if (source.object == nullptr) return 0;
  if (source.object->variable != nullptr) return std::hash<std::string_view>()(source.object->variable->name);
  const emu::Frame* frame = read.site->frame;
  while (frame != nullptr && frame->library) frame = frame->caller;
  return frame != nullptr ? frame->column : 0;
}

}  // namespace

void report_undefined_use(const emu::Lane& lane, const emu::Site& use, emu::Origin origin, Space stored_to) {
  const UndefinedSource* source = is_muted(lane) ? nullptr : undefined_source(lane, emu::site_id_in(origin));
  if (source == nullptr) return;
  using enum UndefinedSource::Kind;
  const bool is_result = stored_to != Space::none && stored_to != Space::shared;
  if (source->kind == local && !is_result && is_inside_cub(use, source->local->site.frame->caller)) return;

  const emu::Site& site = emu::site_by_id(lane.block->execution->launch.kernel, emu::site_id_in(origin));
  const Place first = place_of(lane, site);
  count_finding({.kind = source->kind == shuffle ? Kind::warp_mask : Kind::uninitialized_read,
                 .first = first,
                 .variant = variant_of(*source, first)},
                [&](Finding& finding) {
                  if (line_of(place_of(lane, use)) != line_of(first))
                    finding.locations.push_back(locate(place_of(lane, use), Role::use, "the value is used here"));
                  if (source->kind == memory) describe_unwritten_read(finding, lane, site, *source);
                  if (source->kind == shuffle) describe_absent_shuffle(finding, lane, site, *source);
                  if (source->kind == local) describe_unset_local(finding, lane, site, *source);
                  add_activity(finding, *state_of(lane).activity);
                });
}

}  // namespace warpsan::detect
