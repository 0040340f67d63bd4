#include "detectors/memory/frees.h"

#include "detectors/findings/words.h"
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

}  // namespace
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
