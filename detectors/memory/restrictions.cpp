#include "detectors/memory/restrictions.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

#include "detectors/findings/operand_sites.h"
#include "detectors/findings/words.h"
#include "detectors/memory/mappings.h"
#include "detectors/shadow/definedness.h"
#include "emu/core/memory/permissions.h"

namespace warpsan::detect {
namespace {

// The live allocations of one stream whose writes are deferred.
struct DeferredAllocations {
  std::map<std::uint64_t, emu::Object*> by_sequence;
  std::uint64_t followed = UINT64_MAX;  // the operation that is running follows those up to this one
};

struct Watched {
  ActivityPin<> allocation;  // if its write is deferred
  std::uint32_t allocation_site_id = 0;
  // For the operation that is running:
  bool is_foreign = false;
  bool is_unallocated = false;
};

struct Restrictions {
  SpinLock lock;
  std::unordered_map<emu::Object*, Watched> watched;
  std::map<std::uint64_t, DeferredAllocations> deferred;  // by timeline
  // The device and the version of the permissions that Watched::is_foreign is for.
  std::optional<std::pair<int, std::uint64_t>> foreign_for;
};

Restrictions& restrictions() { return immortal<Restrictions>(); }

std::atomic<bool> uses_second_device = false;  // there has been an object on a device other than the first
std::atomic<bool> watches_devices = false;     // all device memory is watched, from the next operation after that
std::atomic<bool> has_deferred_write = false;

bool belongs_to_a_device(const emu::Object& object) {
  return (object.space == Space::global || object.space == Space::constant) && object.shadow != nullptr &&
         object.family != emu::Family::device_heap;
}

void start_watching_devices() {
  if (watches_devices.exchange(true)) return;
  emu::for_each_live_object(watch_object);
}

// The next three need the lock.
void set_restriction(emu::Object& object, bool Watched::* reason, bool on) {
  Watched& entry = restrictions().watched.at(&object);
  if (std::exchange(entry.*reason, on) != on) validate_every_access(object, entry.is_foreign || entry.is_unallocated);
}

void restrict_foreign_objects(int device) {
  const std::pair view(device, emu::permissions_version());
  if (std::exchange(restrictions().foreign_for, view) == view) return;
  for (const auto& [object, entry] : restrictions().watched) {
    const emu::Permission permission = emu::permission_of(device, *object, object->begin, object->size);
    set_restriction(*object, &Watched::is_foreign, permission.protection != emu::Protection::read_write);
  }
}

// Visits only the allocations that either this operation follows or the last one did, and not both.
void restrict_unallocated_objects(const VectorClock& clock) {
  for (auto& [timeline, stream] : restrictions().deferred) {
    const std::uint64_t followed = clock.at(timeline);
    const auto [low, high] = std::minmax({followed, std::exchange(stream.followed, followed)});
    for (auto each = stream.by_sequence.upper_bound(low); each != stream.by_sequence.end() && each->first <= high;
         ++each)
      set_restriction(*each->second, &Watched::is_unallocated, each->first > followed);
  }
}

void report_forbidden(const UncheckedAccess& access, const emu::Object& object, const std::string& memory,
                      Explanation explanation) {
  if (access.lane != nullptr ? is_muted(*access.lane) : access.activity.muted) return;
  const Place place = place_in(access.activity, &access.site);
  count_finding({.kind = Kind::invalid_pointer, .first = place, .variable = object.variable}, [&](Finding& finding) {
    const AccessClass type{access.site.kind, access.site.scope};
    const std::string who = access.lane != nullptr ? detect::name_of(*access.lane) : name_of(access.activity);
    finding.message = fmt::format("{} of {} in {}", name_of(type), memory, name_of(access.activity));
    finding.locations.push_back(
        locate(place, role_of(type), "",
               fmt::format("{}-byte {} by {}{}", access.size, name_of(type), who, through_operand(access.site))));
    add_object(finding, object);
    add_activity(finding, access.activity);
    finding.why = std::move(explanation.why);
    finding.hint = std::move(explanation.hint);
  });
}

Explanation explain_denial(int device, const emu::Object& object, emu::Permission permission) {
  if (!permission.is_by_range) {
    return {fmt::format("the kernel runs on device {}, which has no peer access to device {}.", device, object.device),
            fmt::format("run it on device {0}, or call cudaDeviceEnablePeerAccess({0}, 0) while device {1} is current.",
                        object.device, device)};
  }
  const char* allowed = permission.protection == emu::Protection::read_only ? "may only read" : "has no access to";
  const std::string why = fmt::format(
      "the kernel runs on device {}, which {} this memory. Peer access does not cover it.", device, allowed);
  if (object.family == emu::Family::reservation)
    return {why, fmt::format("give device {} access with cuMemSetAccess.", device)};
  if (object.recurs)
    return {why,
            fmt::format("give device {} access in the allocation's node, or to its pool before the capture.", device)};
  return {why, fmt::format("give device {} access to the pool with cudaMemPoolSetAccess.", device)};
}

bool may_device_use(const UncheckedAccess& access, const emu::Object& object) {
  const int device = access.activity.stream->device;
  const emu::Permission permission = emu::permission_of(device, object, access.address, access.size);
  const bool writes = AccessClass{access.site.kind}.writes();
  if (permission.protection >= (writes ? emu::Protection::read_write : emu::Protection::read_only)) return true;
  const bool is_virtual = object.family == emu::Family::reservation;
  report_forbidden(
      access, object,
      is_virtual ? "virtual memory that its device may not use" : fmt::format("device {}'s memory", object.device),
      explain_denial(device, object, permission));
  return false;
}

// Puts the allocation's write into the cells that the access is about to meet, unless something has written them since.
void record_deferred_write(const UncheckedAccess& access, const emu::Object& object) {
  Epoch write;
  {
    const std::scoped_lock guard(restrictions().lock);
    const auto found = restrictions().watched.find(const_cast<emu::Object*>(&object));
    if (found == restrictions().watched.end() || !found->second.is_unallocated) return;
    write = epoch_at(found->second.allocation.get()->first_tick).at_site(found->second.allocation_site_id);
  }
  add_first_write(object, access.address, access.size, write);
}

}  // namespace

void watch_object(emu::Object& object) {
  if (object.device != 0) uses_second_device = true;
  if (!watches_devices || !belongs_to_a_device(object)) return;
  const std::scoped_lock guard(restrictions().lock);
  restrictions().watched.try_emplace(&object);
  restrictions().foreign_for.reset();
}

void unwatch_object(emu::Object& object) {
  Restrictions& all = restrictions();
  const std::scoped_lock guard(all.lock);
  const auto entry = all.watched.extract(&object);
  if (entry.empty()) return;
  validate_every_access(object, false);
  if (const Activity* allocation = entry.mapped().allocation.get()) {
    auto& by_sequence = all.deferred.at(allocation->timeline).by_sequence;
    by_sequence.erase(allocation->sequence);
    if (by_sequence.empty()) all.deferred.erase(allocation->timeline);
    has_deferred_write = !all.deferred.empty();
  }
}

void defer_allocation_write(emu::Object& object, const Activity& allocation, const emu::Site& site) {
  Restrictions& all = restrictions();
  const std::scoped_lock guard(all.lock);
  Watched& entry = all.watched[&object];
  // A graph may have allocated it again, while the free between has not run yet.
  if (entry.allocation.get() != nullptr) return;
  entry.allocation = ActivityPin(&allocation);
  entry.allocation_site_id = site.id;
  DeferredAllocations& stream = all.deferred[allocation.timeline];
  stream.by_sequence[allocation.sequence] = &object;
  set_restriction(object, &Watched::is_unallocated, allocation.sequence > stream.followed);
  has_deferred_write = true;
}

void restrict_objects_for(const emu::Operation& operation) {
  const OperationState& state = state_of(operation);
  const int device = operation.stream->device;
  if (device != 0 || uses_second_device) start_watching_devices();
  if (!watches_devices && !has_deferred_write) return;

  const std::scoped_lock guard(restrictions().lock);
  if (watches_devices && state.activity->computes) restrict_foreign_objects(device);
  restrict_unallocated_objects(state.happened_before.clock);
}

bool is_permitted(const UncheckedAccess& access, const emu::Object& object) {
  if (object.shadow == nullptr) return true;
  if (object.family == emu::Family::reservation && !is_mapped_for(access, object)) return false;
  if (object.family == emu::Family::registered && access.activity.kind != Activity::Kind::host &&
      AccessClass{access.site.kind}.writes() && poison_in(object, access.address, access.size, Poison::read_only)) {
    report_forbidden(access, object, "read-only host memory",
                     {"the memory was registered with cudaHostRegisterReadOnly.",
                      "register it without that flag, or write to other memory."});
    return false;
  }
  if (watches_devices && access.activity.computes && belongs_to_a_device(object) && !may_device_use(access, object))
    return false;
  if (has_deferred_write && object.fast_size == 0) record_deferred_write(access, object);
  return true;
}

}  // namespace warpsan::detect
