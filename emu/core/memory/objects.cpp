#include "emu/core/memory/objects.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "emu/core/events/hooks.h"
#include "emu/core/events/observer.h"
#include "emu/core/memory/arena.h"
#include "emu/core/memory/pages.h"
#include "emu/core/memory/permissions.h"
#include "emu/support/assertion.h"
#include "emu/support/spin_lock.h"

std::uint8_t __warpsan_page_filter[warpsan::emu::arena::kPageFilterSize];

namespace warpsan::emu {
namespace {

// A freed slot is used again only when this many of its class have been freed since, or the class has no other.
constexpr std::size_t kQuarantineSlots = std::size_t{1} << 18;
// Slots of up to a page give their pages back this many at a time. Neighbours then share a system call.
constexpr std::size_t kDiscardBatchPages = 512;
// Larger allocations may be sparse. They get huge pages only where a copy or fill covers them.
constexpr std::size_t kDenseBytes = std::size_t{128} << 20;

struct Quarantined {
  const Object* object;
  std::uint64_t releases_before;
};

struct SizeClass {
  std::uint64_t used_slots = 0;
  std::deque<Quarantined> quarantine;
  std::vector<std::uintptr_t> pages_to_discard;  // each holds a slot that was freed lately
};

struct Heap {
  SpinLock lock;
  std::array<SizeClass, arena::kClasses> classes;
  std::map<std::uintptr_t, Object*> adopted;
  std::map<int, std::size_t> bytes_by_device;
  std::atomic<std::uint64_t> releases = 0;
};

Heap& heap() { return immortal<Heap>(); }

std::size_t slot_bytes(unsigned size_class) { return std::size_t{1} << arena::slot_bits(size_class); }

std::uintptr_t slot_start(unsigned size_class, std::uint64_t slot) {
  return arena::kBegin + (std::uintptr_t{size_class} << arena::kRegionBits) + slot * slot_bytes(size_class);
}

// The address for an object of `bytes`, or 0.
std::uintptr_t take_slot(std::size_t bytes, std::size_t alignment) {
  for (unsigned index = 0; index < arena::kClasses; ++index) {
    if (bytes > slot_bytes(index) / 2 || alignment > slot_bytes(index) / 4) continue;
    SizeClass& size_class = heap().classes[index];
    const bool exhausted = size_class.used_slots >> (arena::kRegionBits - arena::slot_bits(index)) != 0;
    if (size_class.quarantine.size() > (exhausted ? 0 : kQuarantineSlots)) {
      const Object* oldest = size_class.quarantine.front().object;
      size_class.quarantine.pop_front();
      return oldest->begin;
    }
    if (!exhausted) return slot_start(index, size_class.used_slots++) + slot_bytes(index) / 4;
  }
  return 0;
}

void clear_slot(const Object& object) {
  WARPSAN_CHECK(object.freed && arena::contains(object.begin));
  const std::size_t bytes = slot_bytes(arena::class_of(object.begin));
  if (bytes <= kPageBytes) {
    std::memset(object.data(), 0, object.size);
  } else {
    const bool is_plain = bytes < kHugePageBytes && object.family != Family::reservation;
    (is_plain ? discard_pages : reset_pages)(reinterpret_cast<void*>(object.begin - bytes / 4), bytes);
  }
}

// The next three need the lock, so that no slot is taken meanwhile.

bool has_live_slot(std::uintptr_t start, std::size_t bytes) {
  for (std::uintptr_t slot = start; slot < start + bytes; slot += slot_bytes(arena::class_of(start))) {
    const Object& object = *arena::object_at(slot);
    if (object.begin != 0 && !object.freed) return true;
  }
  return false;
}

void discard_unused_pages(std::vector<std::uintptr_t>& pages) {
  std::erase_if(pages, [](std::uintptr_t page) { return has_live_slot(page, kPageBytes); });
  std::ranges::sort(pages);
  for (auto first = pages.begin(); first != pages.end();) {
    const auto last =
        std::adjacent_find(first, pages.end(), [](auto page, auto next) { return next - page > kPageBytes; });
    const auto end = last == pages.end() ? last : last + 1;
    discard_pages(reinterpret_cast<void*>(*first), *(end - 1) + kPageBytes - *first);
    first = end;
  }
  pages.clear();
}

// A slot in quarantine should cost no more than its descriptor. What clear_slot() leaves is the page of a small slot,
// and the page table that larger ones share.
void give_back_pages_of(const Object& object) {
  const std::uintptr_t size_class = arena::class_of(object.begin);
  const std::size_t bytes = slot_bytes(size_class);
  if (bytes <= kPageBytes) {
    std::vector<std::uintptr_t>& pages = heap().classes[size_class].pages_to_discard;
    const std::uintptr_t page = object.begin / kPageBytes * kPageBytes;
    if (pages.empty() || pages.back() != page) pages.push_back(page);
    if (pages.size() == kDiscardBatchPages) discard_unused_pages(pages);
  } else if (const std::uintptr_t end = round_up(object.begin, bytes);
             bytes < kHugePageBytes && end % kHugePageBytes == 0) {
    // Slots are taken in order, so the last under a page table is usually the last to be freed.
    const std::uintptr_t start = end - kHugePageBytes;
    if (!has_live_slot(start, kHugePageBytes)) reset_pages(reinterpret_cast<void*>(start), kHugePageBytes);
  }
}

bool uses_device_memory(Space space, Family family) {
  return (space == Space::global || space == Space::scratch) && family != Family::reservation;
}

// A count that reaches its maximum stays there: the filter may then say "maybe" for ever, which is safe.
void count_pages(const Object& object, int change) {
  for (std::uintptr_t page = object.begin / kPageBytes; page <= (object.begin + object.size) / kPageBytes; ++page) {
    std::uint8_t& count = __warpsan_page_filter[arena::page_filter_index(page * kPageBytes)];
    if (count != UINT8_MAX) count += change;
  }
}

// The adopted object that holds `address`, or else ends at it.
Object* find_adopted(std::uintptr_t address) {
  auto next = heap().adopted.upper_bound(address);
  if (next == heap().adopted.begin()) return nullptr;
  Object* object = std::prev(next)->second;
  // Variables are padded, so their end belongs to nothing else. The end of registered memory may be a neighbour's.
  const std::size_t reach = object->size + (object->family == Family::variable ? 1 : 0);
  return address - object->begin < reach ? object : nullptr;
}

Object* place_in_arena(std::size_t bytes, std::size_t alignment, Space space, Family family, const char* allocator,
                       int device, const Site* site) {
  Object* object = nullptr;
  {
    const std::scoped_lock guard(heap().lock);
    std::size_t& used = heap().bytes_by_device[device];
    const bool counted = uses_device_memory(space, family);
    if (family != Family::reservation && bytes > kDeviceMemoryBytes - (counted ? used : 0)) return nullptr;
    const std::uintptr_t begin = take_slot(bytes, alignment);
    if (begin == 0) return nullptr;
    if (counted) used += bytes;
    object = arena::object_at(begin);
    WARPSAN_CHECK(object->begin == 0 || object->freed);
    *object = Object{};
    object->begin = begin;
    object->size = bytes;
    object->allocator = allocator;
    object->allocated_at = site;
    object->device = static_cast<std::int16_t>(device);
    object->space = space;
    object->family = family;
  }
  if (bytes <= kDenseBytes) prefer_huge_pages(object->data(), bytes);
  hooks::on_allocate(*object);
  return object;
}

}  // namespace

void arena::reserve() {
  reserve_pages_at(reinterpret_cast<void*>(kBegin), kBytes + (std::uintptr_t{kClasses} << kTableBits));
}

Object* allocate(std::size_t bytes, Space space, Family family, const char* allocator, int device, const Site* site) {
  return place_in_arena(bytes, 1, space, family, allocator, device, site);
}

Object* reserve_addresses(std::size_t bytes, std::size_t alignment, const char* allocator, const Site* site) {
  return place_in_arena(bytes, alignment, Space::global, Family::reservation, allocator, 0, site);
}

Object* adopt(void* address, std::size_t bytes, Space space, Family family, const char* allocator,
              const Variable* variable, int device) {
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  if (arena::contains(begin)) return nullptr;
  const std::scoped_lock guard(heap().lock);
  const auto next = heap().adopted.lower_bound(begin);
  if (next != heap().adopted.end() && next->first - begin < bytes) return nullptr;
  if (find_adopted(begin) != nullptr) return nullptr;

  auto* object = new Object{};  // never deleted: kernels and reports may hold it
  object->begin = begin;
  object->size = bytes;
  object->allocator = allocator;
  object->variable = variable;
  object->allocated_at = family == Family::variable ? nullptr : current_call_site();
  object->device = static_cast<std::int16_t>(device);
  object->space = space;
  object->family = family;
  hooks::on_allocate(*object);
  heap().adopted[begin] = object;
  count_pages(*object, 1);
  return object;
}

Object* object_to_free(void* address, Family family, const char* deallocator, const Site* site) {
  Object* object = find_object(address);
  if (object != nullptr && !object->freed && object->data() == address && object->family == family) return object;
  hooks::on_bad_free(address, object, deallocator, site);
  return nullptr;
}

void release(Object& object, const Site* site) {
  {
    const std::scoped_lock guard(heap().lock);
    if (object.freed) return;
    object.freed = true;
    object.freed_at = site;
  }
  hooks::on_release(object);
  for (Observer* observer : observers) observer->on_release(object);
  const bool in_arena = arena::contains(object.begin);
  if (in_arena) clear_slot(object);
  if (in_arena && !object.recurs) clear_permissions(object.begin, object.size);

  const std::scoped_lock guard(heap().lock);
  if (in_arena) {
    if (uses_device_memory(object.space, object.family)) heap().bytes_by_device[object.device] -= object.size;
    if (!object.recurs)
      heap().classes[arena::class_of(object.begin)].quarantine.push_back({&object, heap().releases++});
    give_back_pages_of(object);
  } else {
    heap().adopted.erase(object.begin);
    count_pages(object, -1);
  }
}

std::uint64_t release_count() { return heap().releases; }

bool was_released_since(const Object& object, std::uint64_t count) {
  if (!arena::contains(object.begin)) return false;
  const std::scoped_lock guard(heap().lock);
  const std::deque<Quarantined>& quarantine = heap().classes[arena::class_of(object.begin)].quarantine;
  const auto found = std::ranges::find(quarantine, &object, &Quarantined::object);
  return found != quarantine.end() && found->releases_before >= count;
}

void revive(Object& object) {
  {
    const std::scoped_lock guard(heap().lock);
    if (!object.recurs || !object.freed) return;
    object.freed = false;
    object.freed_at = nullptr;
    if (uses_device_memory(object.space, object.family)) heap().bytes_by_device[object.device] += object.size;
  }
  hooks::on_allocate(object);
}

Object* find_object(const void* address) {
  const auto value = reinterpret_cast<std::uintptr_t>(address);
  if (arena::contains(value)) {
    Object* object = arena::object_at(value);
    return object->begin != 0 ? object : nullptr;
  }
  if (__warpsan_page_filter[arena::page_filter_index(value)] == 0) return nullptr;
  static thread_local Object* last_found = nullptr;
  if (last_found != nullptr && !last_found->freed && last_found->contains(value, 1)) return last_found;
  const std::scoped_lock guard(heap().lock);
  return last_found = find_adopted(value);
}

Object* first_adopted_object(std::uintptr_t first, std::uintptr_t last) {
  const std::scoped_lock guard(heap().lock);
  const auto next = heap().adopted.upper_bound(first);
  if (next != heap().adopted.begin()) {
    Object* before = std::prev(next)->second;
    if (before->begin + before->size >= first) return before;
  }
  return next != heap().adopted.end() && next->first <= last ? next->second : nullptr;
}

void filter_pages(std::uintptr_t begin, std::size_t bytes, int change) {
  Object range{};
  range.begin = begin;
  range.size = bytes;
  const std::scoped_lock guard(heap().lock);
  count_pages(range, change);
}

void for_each_live_object(const std::function<void(Object&)>& visit) {
  std::vector<Object*> live;
  {
    const std::scoped_lock guard(heap().lock);
    for (unsigned index = 0; index < arena::kClasses; ++index) {
      for (std::uint64_t slot = 0; slot < heap().classes[index].used_slots; ++slot) {
        Object* object = arena::object_at(slot_start(index, slot));
        if (!object->freed) live.push_back(object);
      }
    }
    for (const auto& [begin, object] : heap().adopted) live.push_back(object);
  }
  for (Object* object : live) visit(*object);
}

std::size_t allocated_bytes(int device) {
  const std::scoped_lock guard(heap().lock);
  return heap().bytes_by_device[device];
}

}  // namespace warpsan::emu
