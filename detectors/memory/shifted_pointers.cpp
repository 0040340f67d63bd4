#include "detectors/memory/shifted_pointers.h"

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>

#include "emu/abi/entry_points.h"
#include "emu/core/memory/objects.h"
#include "emu/support/spin_lock.h"

namespace warpsan::detect {
namespace {

// A pointer this close to an object is taken to belong to it.
constexpr std::uintptr_t kNearBytes = 256;
// A program that makes more has long finished with the first.
constexpr std::size_t kMostShiftedPointers = std::size_t{1} << 16;

struct ShiftedPointers {
  SpinLock lock;
  std::atomic<bool> exist = false;
  std::map<std::uintptr_t, const emu::Object*> origins;
};

bool is_in_or_near(std::uintptr_t pointer, const emu::Object& object) {
  return pointer - object.begin + kNearBytes <= object.size + 2 * kNearBytes;
}

}  // namespace

bool has_shifted_pointers() { return immortal<ShiftedPointers>().exist; }

const emu::Object* origin_of_shifted(const void* pointer) {
  auto& shifted = immortal<ShiftedPointers>();
  if (!shifted.exist) return nullptr;
  const std::scoped_lock guard(shifted.lock);
  const auto found = shifted.origins.find(reinterpret_cast<std::uintptr_t>(pointer));
  return found != shifted.origins.end() ? found->second : nullptr;
}

// Which pointer the access was made through is not known, but the launch's arguments mostly tell.
const emu::Object* intended_object(const emu::Launch& launch, const emu::Object* apparent, std::uintptr_t address) {
  auto& shifted = immortal<ShiftedPointers>();
  if (!shifted.exist) return apparent;
  const std::scoped_lock guard(shifted.lock);
  const emu::Object* passed = nullptr;
  bool has_ordinary_pointer = false;
  for (std::size_t offset = 0; offset + sizeof address <= launch.kernel->parameter_bytes; offset += sizeof address) {
    std::uintptr_t word = 0;
    std::memcpy(&word, launch.parameters.data() + offset, sizeof word);
    if (!is_in_or_near(word, *apparent)) continue;
    const auto found = shifted.origins.find(word);
    if (found == shifted.origins.end()) {
      has_ordinary_pointer = true;
    } else if (passed = found->second; passed->contains(address, 1)) {
      return passed;
    }
  }
  if (has_ordinary_pointer) return apparent;
  // The pointer may have been loaded from memory.
  for (auto each = shifted.origins.lower_bound(apparent->begin - kNearBytes);
       each != shifted.origins.end() && is_in_or_near(each->first, *apparent); ++each) {
    if (each->second->contains(address, 1)) return each->second;
  }
  return passed != nullptr ? passed : apparent;
}

extern "C" void __warpsan_on_host_shift(const void* base, const void* result) {
  const emu::Object* origin = origin_of_shifted(base);
  if (origin == nullptr) origin = emu::find_object(base);
  const auto pointer = reinterpret_cast<std::uintptr_t>(result);
  if (origin == nullptr || is_in_or_near(pointer, *origin)) return;
  auto& shifted = immortal<ShiftedPointers>();
  const std::scoped_lock guard(shifted.lock);
  if (shifted.origins.size() == kMostShiftedPointers) shifted.origins.clear();
  shifted.origins[pointer] = origin;
  shifted.exist = true;
}

}  // namespace warpsan::detect
