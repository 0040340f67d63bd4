#include "detectors/memory/poison.h"

#include <warpsan/pool.h>

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <unordered_set>

#include "detectors/happens_before/host_pause.h"
#include "detectors/shadow/definedness.h"
#include "detectors/shadow/shadow.h"
#include "emu/core/memory/objects.h"

namespace warpsan::detect {
namespace {

// No two overlap.
struct PoisonedRanges {
  SpinLock lock;
  std::map<std::uintptr_t, PoisonedRange> by_end;
  std::unordered_set<const emu::Object*> always_validated;
};

PoisonedRanges& poisoned_ranges() { return immortal<PoisonedRanges>(); }

// The caller holds the lock.
void update_fast_size(emu::Object& object) {
  const auto& all = poisoned_ranges().by_end;
  const auto first = all.upper_bound(object.begin);
  const bool any = first != all.end() && first->first <= object.begin + object.size;
  const std::size_t unpoisoned = any ? first->second.begin - object.begin : object.size;
  set_fast_size(object, poisoned_ranges().always_validated.contains(&object) ? 0 : unpoisoned);
}

}  // namespace

std::optional<PoisonedRange> poison_in(const emu::Object& object, std::uintptr_t address, std::size_t size,
                                       Poison kind) {
  if (address + size <= object.begin + object.fast_size || object.shadow == nullptr ||
      !shadow_of(object)->has_poison[static_cast<unsigned>(kind)]) {
    return std::nullopt;
  }
  const std::scoped_lock guard(poisoned_ranges().lock);
  auto& all = poisoned_ranges().by_end;
  for (auto each = all.upper_bound(address); each != all.end() && each->second.begin < address + size; ++each) {
    if (each->second.kind == kind) return each->second;
  }
  return std::nullopt;
}

void poison_tail(Poison kind, const void* start, std::size_t used, std::size_t capacity) {
  emu::Object* object = emu::find_object(start);
  const auto begin = reinterpret_cast<std::uintptr_t>(start);
  if (object == nullptr || object->freed || object->shadow == nullptr || !object->contains(begin, capacity) ||
      capacity == 0)
    return;
  const std::uintptr_t end = begin + capacity;
  const std::scoped_lock guard(poisoned_ranges().lock);
  auto& all = poisoned_ranges().by_end;
  // What overlaps the range keeps only its parts outside.
  for (auto each = all.upper_bound(begin); each != all.end() && each->second.begin < end;) {
    const PoisonedRange old = each->second;
    if (each->first > end) {
      (each++)->second.begin = end;
    } else {
      each = all.erase(each);
    }
    if (old.begin < begin) all[begin] = old;
  }
  if (used < capacity) {
    all[end] = {begin + used, begin, kind};
    shadow_of(*object)->has_poison[static_cast<unsigned>(kind)] = true;
  }
  update_fast_size(*object);
}

void validate_every_access(emu::Object& object, bool on) {
  const std::scoped_lock guard(poisoned_ranges().lock);
  if (on) {
    poisoned_ranges().always_validated.insert(&object);
  } else {
    poisoned_ranges().always_validated.erase(&object);
  }
  update_fast_size(object);
}

void forget_poison(const emu::Object& object) {
  if (object.shadow == nullptr || std::ranges::none_of(shadow_of(object)->has_poison, std::identity())) return;
  const std::scoped_lock guard(poisoned_ranges().lock);
  auto& all = poisoned_ranges().by_end;
  all.erase(all.upper_bound(object.begin), all.upper_bound(object.begin + object.size));
}

}  // namespace warpsan::detect

using namespace warpsan;

void __warpsan_pool_release(const void* start, unsigned long bytes) {
  detect::poison_tail(detect::Poison::pool, start, 0, bytes);
}

void __warpsan_pool_acquire(const void* start, unsigned long bytes) {
  detect::poison_tail(detect::Poison::pool, start, bytes, bytes);
  const emu::Object* object = emu::find_object(start);
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const detect::UsingTicks using_ticks;
  if (object != nullptr && !object->freed && object->contains(address, bytes))
    detect::mark_unwritten(*object, address, bytes);
}
