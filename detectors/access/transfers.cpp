#include "detectors/access/transfers.h"

#include <algorithm>

#include "detectors/findings/words.h"
#include "detectors/happens_before/host_thread.h"
#include "detectors/memory/frees.h"
#include "detectors/memory/restrictions.h"
#include "detectors/memory/validity.h"
#include "detectors/race/record.h"
#include "detectors/race/report.h"
#include "detectors/shadow/definedness.h"
#include "detectors/uninitialized/tails.h"
#include "emu/core/events/hooks.h"

namespace warpsan::detect {

using emu::SiteKind;

namespace {

// The write of a larger stream-ordered allocation is deferred. Host code does not see such a write, so memory that it
// can reach has a higher limit.
constexpr std::size_t kMarkedDeviceBytes = std::size_t{4} << 10;
constexpr std::size_t kMarkedHostBytes = std::size_t{16} << 20;

// One side of a copy.
class Side {
 public:
  Side(const emu::Operation& operation, const emu::Region& region, const emu::Extent& extent, SiteKind kind)
      : state_(state_of(operation)),
        happened_before_(&state_.happened_before),
        site_(access_site(operation.site, kind)),
        region_(region),
        extent_(extent),
        object_(emu::find_object(region.start)) {}

  [[nodiscard]] bool is_valid() const {
    if (object_ == nullptr) return true;
    const std::size_t span = row(extent_.height - 1, extent_.depth - 1) + extent_.width - row(0, 0);
    const UncheckedAccess access{*state_.activity, nullptr, site_, row(0, 0), span};
    if (object_->variable != nullptr && object_->variable->literal && site_.kind == SiteKind::write) {
      report_invalid_pointer(access, object_);
      return false;
    }
    if (!validate(access, *object_)) return false;
    // Spare capacity is still the program's memory, so the copy goes ahead.
    if (state_.call != nullptr && !state_.call->internal) is_within_vector(access, *object_);
    return true;
  }

  // Its accesses then follow less than the operation does.
  void follow_only(const WatermarkedClock& clock) { happened_before_ = &clock; }

  // Returns the row's unwritten parts.
  std::vector<ByteRange> read(std::size_t y, std::size_t z, bool wants_unwritten) const {
    return access(y, z) && wants_unwritten ? unwritten_ranges(*object_, row(y, z), extent_.width)
                                           : std::vector<ByteRange>();
  }

  void write(std::size_t y, std::size_t z, const std::vector<ByteRange>& unwritten = {}) const {
    access(y, z);
    for (const ByteRange& range : unwritten) mark_unwritten(*object_, row(y, z) + range.offset, range.bytes);
  }

  // Only the first rows are compared. A Thrust call judges its own overlaps.
  void check_apart_from(const Side& other) const {
    const auto [low, high] = std::minmax({row(0, 0), other.row(0, 0)});
    if (tracked() && state_.call == nullptr && low != high && high - low < extent_.width)
      report_overlapping_copy(*state_.activity, *object_, high);
  }

  // For a source that has been read. A Thrust call's copies, and those of several rows, are not looked at.
  void check_tail_copied_to(const Side& destination) const {
    const bool to_host = !destination.tracked() || destination.object_->space == Space::pinned;
    if (tracked() && to_host && state_.call == nullptr && extent_.height == 1 && extent_.depth == 1)
      check_copied_tail(*state_.activity, site_, *object_, row(0, 0), extent_.width);
  }

  [[nodiscard]] bool tracked() const { return object_ != nullptr && object_->shadow != nullptr; }

 private:
  [[nodiscard]] std::uintptr_t row(std::size_t y, std::size_t z) const {
    return reinterpret_cast<std::uintptr_t>(region_.start) + z * region_.slice_pitch + y * region_.row_pitch;
  }

  bool access(std::size_t y, std::size_t z) const {
    if (!tracked()) return false;
    CurrentAccess current(*state_.activity, *happened_before_, site_, *object_);
    record(current, row(y, z), extent_.width);
    return current.met_unwritten;
  }

  const OperationState& state_;
  const WatermarkedClock* happened_before_;
  const emu::Site& site_;
  emu::Region region_;
  emu::Extent extent_;
  const emu::Object* object_;
};

bool is_empty(const emu::Extent& extent) { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }

void report_unset_condition(const Activity& test, const emu::Object& condition) {
  count_finding({.kind = Kind::uninitialized_read, .first = {test.site}}, [&](Finding& finding) {
    finding.message = "a conditional node tests a condition that this launch of its graph has not set";
    finding.locations.push_back(locate({test.site}, Role::read, "", "the node was added here"));
    finding.locations.push_back(locate({condition.allocated_at}, Role::allocation, "its handle was created here"));
    add_activity(finding, test);
    finding.why = "without cudaGraphCondAssignDefault, a handle's value is undefined at the start of each launch.";
    finding.hint =
        "create the handle with a default and cudaGraphCondAssignDefault, or call cudaGraphSetConditional on every "
        "path through a kernel that the node depends on.";
  });
}

struct Check {
  const emu::Operation& operation;

  bool operator()(const emu::Copy& copy) const {
    if (is_empty(copy.extent)) return false;
    ++counters().copies;
    Side source(operation, copy.source, copy.extent, SiteKind::read);
    if (std::optional<WatermarkedClock>& early = state_of(operation).at_submission; early && copy.reads_out_of_order) {
      early->raise_watermark();
      source.follow_only(*early);
    }
    const Side destination(operation, copy.destination, copy.extent, SiteKind::write);
    const bool source_is_valid = source.is_valid();
    if (!destination.is_valid()) return false;
    if (source_is_valid) destination.check_apart_from(source);
    // After a bad source the destination still counts as written, so that one fault gives one report.
    for (std::size_t z = 0; z < copy.extent.depth; ++z) {
      for (std::size_t y = 0; y < copy.extent.height; ++y) {
        destination.write(y, z, source_is_valid ? source.read(y, z, destination.tracked()) : std::vector<ByteRange>());
      }
    }
    if (source_is_valid) source.check_tail_copied_to(destination);
    return source_is_valid;
  }

  bool operator()(const emu::Fill& fill) const {
    const Side destination(operation, fill.destination, fill.extent, SiteKind::write);
    if (is_empty(fill.extent) || !destination.is_valid()) return false;
    for (std::size_t z = 0; z < fill.extent.depth; ++z) {
      for (std::size_t y = 0; y < fill.extent.height; ++y) destination.write(y, z);
    }
    return true;
  }

  // Both count as writes of the whole object, so that a use on another stream must be ordered between them.
  bool operator()(const emu::Allocation& allocation) const {
    emu::Object& object = *allocation.object;
    if (object.freed || object.size == 0) return true;
    if (object.size <= (object.space == Space::global ? kMarkedDeviceBytes : kMarkedHostBytes)) {
      whole(object).write(0, 0, {{0, object.size}});
    } else {
      defer_allocation_write(object, *state_of(operation).activity, access_site(operation.site, SiteKind::write));
    }
    return true;
  }

  bool operator()(const emu::Free& free) const {
    if (free.object->freed) {
      emu::hooks::on_bad_free(free.object->data(), free.object, operation.api, operation.site);
      return false;
    }
    const OperationState& state = state_of(operation);
    const bool is_after_everything = state.happened_before.watermark() >= epoch_at(state.activity->first_tick);
    if (is_after_everything) return true;
    const emu::Site& site = access_site(operation.site, SiteKind::write);
    if (operation.stream->kind == emu::Stream::Kind::host) {
      check_uses_before({*state.activity, state.happened_before, site, *free.object});
    } else {
      // Validating a byte brings out the allocation's write, if that is deferred and the free does not follow it.
      is_permitted({*state.activity, nullptr, site, free.object->begin, 1}, *free.object);
      whole(*free.object).write(0, 0);
    }
    return true;
  }

  bool operator()(const emu::ConditionUse& use) const {
    const emu::Object& object = *use.condition;
    const bool tests = use.kind == emu::ConditionUse::Kind::test;
    const Side condition = whole(object, tests ? SiteKind::read : SiteKind::write);
    if (!condition.is_valid()) return false;
    if (!tests) {
      condition.write(0, 0, {{0, object.size}});
    } else if (!condition.read(0, 0, true).empty()) {
      report_unset_condition(*state_of(operation).activity, object);
    }
    return true;
  }

  bool operator()(const auto& /*other*/) const { return true; }

  [[nodiscard]] Side whole(const emu::Object& object, SiteKind kind = SiteKind::write) const {
    return {operation, {static_cast<std::byte*>(object.data())}, {object.size}, kind};
  }
};

}  // namespace

bool check_transfer(const emu::Operation& operation) { return std::visit(Check{operation}, operation.work); }

}  // namespace warpsan::detect
