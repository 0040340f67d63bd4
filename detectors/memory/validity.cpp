#include "detectors/memory/validity.h"

#include "detectors/memory/poison.h"
#include "detectors/memory/restrictions.h"
#include "detectors/memory/runaway.h"
#include "detectors/memory/shared_lifetimes.h"
#include "detectors/memory/shifted_pointers.h"
#include "emu/core/instructions/device_calls.h"
#include "emu/core/memory/pages.h"

namespace warpsan::detect {
namespace {

constexpr std::size_t kHarmlessBytes = std::size_t{1} << 30;

// Whether the lane is accessing one of a Thrust call's ranges, as opposed to running a functor.
bool is_a_range(const emu::Lane& lane) {
  const BlockState& state = state_of(lane);
  if (state.activity->kind != Activity::Kind::call || state.operation->call->internal) return false;
  return state.activity->contract->roles[EpochOwner(epoch_of(lane)).role()].range;
}

const emu::Object* valid_object(emu::Lane& lane, const emu::Site& site, const emu::Object& derived_from,
                                const void* address, std::size_t size) {
  if (size == 0) return &emu::local_memory;
  const emu::Object* object = derived_from.space != Space::none ? &derived_from : &emu::object_at(lane, address);
  const UncheckedAccess access{*state_of(lane).activity, &lane, site, reinterpret_cast<std::uintptr_t>(address), size};
  if (object == &emu::local_memory) {
    // Which local is meant is not known, but the access must at least stay among the thread's own.
    const std::uintptr_t offset = access.address - reinterpret_cast<std::uintptr_t>(lane.stack);
    const std::size_t limit = lane.block->execution->stack_bytes;
    if (offset <= limit && size <= limit - offset) return object;
    report_outside_local_memory(access);
    return nullptr;
  }
  if (object->space == Space::none) {
    report_invalid_pointer(access, nullptr);
    return nullptr;
  }
  if (object->freed || !object->contains(access.address, size))
    object = intended_object(lane.block->execution->launch, object, access.address);
  if (!validate(access, *object)) return nullptr;
  if (object->space == Space::constant && AccessClass{site.kind}.writes()) {
    report_invalid_pointer(access, object);
    return nullptr;
  }
  if ((access.address & (site.alignment - 1)) != 0) report_misaligned(access, *object);
  if (access.address + size > object->begin + object->fast_size && is_a_range(lane) &&
      !is_within_vector(access, *object))
    return nullptr;
  if (object->space == Space::shared && lane.block->cluster.block_at(address) != lane.block &&
      !emu::is_asynchronous(site.form))
    note_visit(lane, epoch_of(state_of(lane), lane, site), *object, access.address);
  return object;
}

}  // namespace

bool validate(const UncheckedAccess& access, const emu::Object& object) {
  if (object.freed) {
    report_use_after_free(access, object);
  } else if (!object.contains(access.address, access.size)) {
    report_out_of_bounds(access, object);
  } else if (poison_in(object, access.address, access.size, Poison::pool)) {
    report_outside_pool_block(access, object);
  } else {
    return is_permitted(access, object);
  }
  return false;
}

const emu::Object* validate(emu::Lane& lane, const emu::Site& site, const emu::Object& derived_from,
                            const void* address, std::size_t size) {
  const emu::Object* object = valid_object(lane, site, derived_from, address, size);
  if (object == nullptr) count_rejected_access(lane, site);
  return object;
}

bool is_within_vector(const UncheckedAccess& access, const emu::Object& object) {
  const auto poisoned = poison_in(object, access.address, access.size, Poison::spare_capacity);
  if (poisoned) report_past_vector_size(access, object, poisoned->owner, poisoned->begin);
  return !poisoned;
}

void* harmless_address(bool write) {
  static auto* const kPages = static_cast<std::byte*>(emu::reserve_pages(2 * kHarmlessBytes));
  return kPages + (write ? kHarmlessBytes : 0);
}

}  // namespace warpsan::detect
