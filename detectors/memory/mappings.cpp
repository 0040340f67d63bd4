#include "detectors/memory/mappings.h"

#include "detectors/happens_before/host_pause.h"
#include "detectors/memory/poison.h"
#include "detectors/shadow/shadow.h"
#include "emu/core/events/hooks.h"
#include "emu/core/memory/objects.h"

namespace warpsan::detect {

bool is_mapped_for(const UncheckedAccess& access, const emu::Object& reservation) {
  for (const Poison kind : {Poison::unmapped, Poison::never_mapped, Poison::no_access, Poison::read_only}) {
    if (kind == Poison::read_only && !AccessClass{access.site.kind}.writes()) continue;
    if (const auto range = poison_in(reservation, access.address, access.size, kind)) {
      report_unusable_mapping(access, reservation, *range);
      return false;
    }
  }
  return true;
}

}  // namespace warpsan::detect

namespace warpsan::emu::hooks {

using namespace detect;

void on_map(Object& reservation, std::uintptr_t address, std::size_t bytes, bool has_contents) {
  if (has_contents) shadow_of(reservation)->starts_written = true;
  on_protect(reservation, address, bytes, Protection::no_access);
}

void on_protect(Object& reservation, std::uintptr_t address, std::size_t bytes, Protection protection) {
  const auto* start = reinterpret_cast<const void*>(address);
  const UsingTicks using_ticks;
  switch (protection) {
    case Protection::never_mapped: return poison_tail(Poison::never_mapped, start, 0, bytes);
    case Protection::unmapped:
      poison_tail(Poison::unmapped, start, 0, bytes);
      return shadow_of(reservation)->forget_pages(address, bytes);
    case Protection::no_access: return poison_tail(Poison::no_access, start, 0, bytes);
    case Protection::read_only: return poison_tail(Poison::read_only, start, 0, bytes);
    case Protection::read_write: return poison_tail(Poison::no_access, start, bytes, bytes);
  }
}

}  // namespace warpsan::emu::hooks
