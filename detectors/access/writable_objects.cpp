#include "detectors/access/writable_objects.h"

#include <cstring>
#include <span>

#include "detectors/memory/shifted_pointers.h"
#include "emu/core/memory/objects.h"

namespace warpsan::detect {

// A write is held to the object that its pointer lies in. One through any other pointer, null too, is judged by where
// it lands, and that may be anywhere.
WritableObjects writable_objects_of(const emu::Launch& launch) {
  const emu::WriteSet& writes = launch.kernel->code.writes;
  WritableObjects writable{.has_variables = writes.has_variables,
                           .has_everything = writes.has_everything || has_shifted_pointers()};
  for (const std::uint32_t offset : std::span(writes.parameter_offsets, writes.parameter_count)) {
    const void* pointer = nullptr;
    std::memcpy(&pointer, &launch.parameters.at(offset), sizeof pointer);
    const emu::Object* object = emu::find_object(pointer);
    if (object != nullptr && object->contains(reinterpret_cast<std::uintptr_t>(pointer), 0)) {
      writable.objects.push_back(object);
    } else {
      writable.has_everything = true;
    }
  }
  return writable;
}

}  // namespace warpsan::detect
