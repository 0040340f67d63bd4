#include "detectors/memory/frees.h"

#include <cstring>

#include "detectors/shadow/shadow.h"
#include "emu/core/events/hooks.h"

namespace warpsan::detect {

const char* deallocator_for(emu::Family family) {
  switch (family) {
    case emu::Family::device: return "cudaFree";
    case emu::Family::host: return "cudaFreeHost";
    case emu::Family::registered: return "cudaHostUnregister";
    case emu::Family::device_heap: return "free or delete in device code";
    case emu::Family::reservation: return "cuMemAddressFree";
    case emu::Family::physical: return "cuMemUnmap and cuMemRelease";
    default: return nullptr;
  }
}

namespace {

Explanation explain_bad_free(std::uintptr_t address, const emu::Object* object) {
  if (object == nullptr) return {"no CUDA allocation is at this address.", "free host memory with free or delete."};
  if (object->freed) return {"the memory has already been freed.", "free it once, and clear the pointer."};
  if (deallocator_for(object->family) == nullptr)
    return {fmt::format("this is {}, which cannot be freed.", name_of(*object)), "remove the call."};
  if (address != object->begin) {
    return {fmt::format("the pointer is at offset {} of its allocation, not at the start.",
                        static_cast<std::int64_t>(address - object->begin)),
            "pass the pointer that the allocator returned."};
  }
  return {fmt::format("the memory came from {}.", object->allocator),
          fmt::format("release it with {}.", deallocator_for(object->family))};
}

void report_overtaken_use(const CurrentAccess& free, Epoch use, AccessClass type, std::uintptr_t address) {
  const EpochOwner owner(use);
  const Activity& user = *owner.activity;
  if (user.muted) return;
  const emu::Site& site = site_of(use);
  const Place place = place_in(user, &site);
  count_finding({.kind = Kind::use_after_free, .first = place}, [&](Finding& finding) {
    finding.message = fmt::format("{} of {} in {} may come after {}", name_of(type),
                                  name_of_element(*free.object, address, site.size), name_of(user), free.activity->api);
    finding.locations.push_back(
        locate(place, role_of(type), "", fmt::format("{} by {}", name_of(type), name_of(owner))));
    add_object(finding, *free.object);
    finding.locations.push_back(locate({free.activity->site}, Role::free, "it is freed here"));
    add_activity(finding, user);
    finding.why = fmt::format(
        "{} does not wait for the device when the memory is stream-ordered, and the host has not waited for {}.",
        free.activity->api, name_of(user));
    if (user.stream != nullptr)
      finding.hint =
          fmt::format("synchronise with {} first, or free the memory there with cudaFreeAsync.", name_of(*user.stream));
  });
}

void check_slot_before(const CurrentAccess& free, const Shadow::Slot& slot) {
  slot.for_each_access([&](Epoch use, AccessClass type) {
    if (!free.happens_after(use) && !EpochOwner(use).activity->allocates)
      report_overtaken_use(free, use, type, slot.address);
  });
}

bool is_among_arguments(const emu::Launch& launch, const emu::Object& object) {
  for (std::size_t offset = 0; offset + sizeof(void*) <= launch.parameters.size(); offset += sizeof(void*)) {
    std::uintptr_t word = 0;
    std::memcpy(&word, &launch.parameters[offset], sizeof word);
    if (object.contains(word, 0)) return true;
  }
  return false;
}

}  // namespace

void check_uses_before(const CurrentAccess& free) {
  const emu::Object& object = *free.object;
  Shadow& shadow = *shadow_of(object);
  prepare_logs_for_write(object, *free.activity, *free.clock);
  const auto is_settled = [&](const LineAccess& use) { return free.order_of(use.epoch) == OrderedFor::activity; };
  Shadow::for_each_line(object.begin, object.size, [&](std::uintptr_t line, std::uintptr_t begin, std::uintptr_t end) {
    bool is_clear = false;
    shadow.try_peek_line(line, [&](LineAccesses accesses) { is_clear = std::ranges::all_of(accesses, is_settled); });
    if (!is_clear)
      shadow.for_each_slot(begin, end - begin, false, [&](const Shadow::Slot& slot) { check_slot_before(free, slot); });
  });
}

std::optional<Explanation> explain_stale_graph_address(const UncheckedAccess& access, const emu::Object& object) {
  const emu::Replay& replay = access.activity.replay;
  if (replay.number == 0 || !emu::was_released_since(object, replay.releases_before)) return std::nullopt;
  if (access.lane != nullptr && !is_among_arguments(access.lane->block->execution->launch, object)) return std::nullopt;
  return Explanation{fmt::format("a graph keeps the addresses that its nodes were given. This memory was freed after "
                                 "that, and replay {} of the graph still uses it.",
                                 replay.number),
                     "keep the memory for as long as the graph is launched, or capture the graph again once the memory "
                     "has been replaced."};
}

}  // namespace warpsan::detect

namespace warpsan::emu::hooks {

using namespace detect;

void on_bad_free(const void* address, const Object* object, const char* deallocator, const Site* site) {
  const Lane* lane = __warpsan_current_lane;
  if (lane != nullptr && is_muted(*lane)) return;
  const Place place = lane != nullptr ? place_of(*lane, *site) : Place{site};
  count_finding({.kind = Kind::invalid_free, .first = place}, [&](Finding& finding) {
    const bool again = object != nullptr && object->freed;
    finding.message = fmt::format("{} by {}", again ? "double free" : "invalid free", deallocator);
    finding.locations.push_back(locate(place, Role::call, "", lane != nullptr ? name_of(*lane) : ""));
    if (object != nullptr) add_object(finding, *object);
    if (lane != nullptr) add_activity(finding, *state_of(*lane).activity);
    Explanation explanation = explain_bad_free(reinterpret_cast<std::uintptr_t>(address), object);
    finding.why = std::move(explanation.why);
    finding.hint = std::move(explanation.hint);
  });
}

}  // namespace warpsan::emu::hooks
