#include "detectors/access/transfers.h"

#include <algorithm>

#include "detectors/findings/collector.h"
#include "detectors/happens_before/host_thread.h"
#include "detectors/memory/validity.h"
#include "detectors/race/record.h"
#include "detectors/race/report.h"
#include "emu/core/events/hooks.h"

namespace warpsan::detect {

using emu::SiteKind;

namespace {

// Marking a larger stream-ordered allocation would touch shadow memory that the program may never need.
constexpr std::size_t kMarkedAllocationBytes = std::size_t{16} << 20;

// One side of a copy.
class Side {
 public:
  Side(const emu::Operation& operation, const emu::Region& region, const emu::Extent& extent, SiteKind kind)
      : watch_(watch_of(operation)),
        site_(access_site(operation.site, kind)),
        region_(region),
        extent_(extent),
        object_(emu::find_object(region.start)) {}

  [[nodiscard]] bool admitted() const {
    if (object_ == nullptr) return true;
    const std::size_t span = row(extent_.height - 1, extent_.depth - 1) + extent_.width - row(0, 0);
    const Attempt attempt{*watch_.activity, nullptr, site_, row(0, 0), span};
    if (object_->variable != nullptr && object_->variable->literal && site_.kind == SiteKind::write) {
      report_invalid_pointer(attempt, object_);
      return false;
    }
    if (!admit(attempt, *object_)) return false;
    // Spare capacity is still the program's memory, so the copy goes ahead.
    if (watch_.call != nullptr && !watch_.call->internal) is_within_vector(attempt, *object_);
    return true;
  }

  // Returns the row's unwritten parts.
  std::vector<Run> read(std::size_t y, std::size_t z, bool wants_unwritten) const {
    return access(y, z) && wants_unwritten ? unwritten_runs(*object_, row(y, z), extent_.width) : std::vector<Run>();
  }

  void write(std::size_t y, std::size_t z, const std::vector<Run>& unwritten = {}) const {
    access(y, z);
    for (const Run& run : unwritten) mark_unwritten(*object_, row(y, z) + run.offset, run.bytes);
  }

  // Only the first rows are compared. A Thrust call judges its own overlaps.
  void check_apart_from(const Side& other) const {
    const auto [low, high] = std::minmax({row(0, 0), other.row(0, 0)});
    if (tracked() && watch_.call == nullptr && low != high && high - low < extent_.width)
      report_overlapping_copy(*watch_.activity, *object_, high);
  }

  [[nodiscard]] bool tracked() const { return object_ != nullptr && object_->shadow != nullptr; }

 private:
  [[nodiscard]] std::uintptr_t row(std::size_t y, std::size_t z) const {
    return reinterpret_cast<std::uintptr_t>(region_.start) + z * region_.slice_pitch + y * region_.row_pitch;
  }

  bool access(std::size_t y, std::size_t z) const {
    if (!tracked()) return false;
    Accessor accessor(*watch_.activity, watch_.knowledge, site_, *object_);
    record(accessor, row(y, z), extent_.width);
    return accessor.met_unwritten;
  }

  const OperationWatch& watch_;
  const emu::Site& site_;
  emu::Region region_;
  emu::Extent extent_;
  const emu::Object* object_;
};

bool is_empty(const emu::Extent& extent) { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }

struct Check {
  const emu::Operation& operation;

  bool operator()(const emu::Copy& copy) const {
    if (is_empty(copy.extent)) return false;
    ++counters().copies;
    const Side source(operation, copy.source, copy.extent, SiteKind::read);
    const Side destination(operation, copy.destination, copy.extent, SiteKind::write);
    const bool source_admitted = source.admitted();
    if (!destination.admitted()) return false;
    if (source_admitted) destination.check_apart_from(source);
    // After a bad source the destination still counts as written, so that one fault gives one report.
    for (std::size_t z = 0; z < copy.extent.depth; ++z) {
      for (std::size_t y = 0; y < copy.extent.height; ++y) {
        destination.write(y, z, source_admitted ? source.read(y, z, destination.tracked()) : std::vector<Run>());
      }
    }
    return source_admitted;
  }

  bool operator()(const emu::Fill& fill) const {
    const Side destination(operation, fill.destination, fill.extent, SiteKind::write);
    if (is_empty(fill.extent) || !destination.admitted()) return false;
    for (std::size_t z = 0; z < fill.extent.depth; ++z) {
      for (std::size_t y = 0; y < fill.extent.height; ++y) destination.write(y, z);
    }
    return true;
  }

  // Both count as writes of the whole object, so that a use on another stream must be ordered between them.
  bool operator()(const emu::Allocation& allocation) const {
    const emu::Object& object = *allocation.object;
    if (!object.freed && object.size != 0) {
      const std::size_t marked = std::min(object.size, kMarkedAllocationBytes);
      whole(object, marked).write(0, 0, {{0, marked}});
    }
    return true;
  }

  bool operator()(const emu::Free& free) const {
    if (free.object->freed) {
      emu::hooks::on_bad_free(free.object->data(), free.object, operation.api, operation.site);
      return false;
    }
    const OperationWatch& watch = watch_of(operation);
    const bool follows_everything = watch.knowledge.horizon() >= stamp_at(watch.activity->first_tick);
    if (!follows_everything) whole(*free.object, free.object->size).write(0, 0);
    return true;
  }

  bool operator()(const auto& /*other*/) const { return true; }

  [[nodiscard]] Side whole(const emu::Object& object, std::size_t bytes) const {
    return {operation, {static_cast<std::byte*>(object.data())}, {bytes}, SiteKind::write};
  }
};

}  // namespace

bool check_transfer(const emu::Operation& operation) { return std::visit(Check{operation}, operation.work); }

}  // namespace warpsan::detect
