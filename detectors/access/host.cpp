// The entry points for host code's accesses, atomics and fences.
#include <atomic>
#include <cstring>

#include "detectors/happens_before/host_thread.h"
#include "detectors/memory/pageable_sources.h"
#include "detectors/memory/shifted_pointers.h"
#include "detectors/memory/validity.h"
#include "detectors/race/record.h"
#include "detectors/race/rule.h"
#include "emu/abi/entry_points.h"
#include "emu/core/memory/arena.h"
#include "emu/core/memory/pages.h"

namespace warpsan::detect {
namespace {

// False for nearly all of the host's own memory, at the cost of one load.
bool may_be_ours(const void* address) {
  const auto value = reinterpret_cast<std::uintptr_t>(address);
  return emu::arena::contains(value) || __warpsan_page_filter[emu::arena::page_filter_index(value)] != 0;
}

// Whether any of the program's files calls cudaHostRegister.
std::atomic<bool> program_may_register = false;

// The first variable or registered memory among the bytes from `first` to `last`, or null.
const emu::Object* adopted_object_in(std::uintptr_t first, std::uintptr_t last) {
  // The page filter needs no lock, but takes a load for each page.
  constexpr std::uintptr_t kMostFilteredPages = 32;
  const std::uintptr_t first_page = first / emu::kPageBytes, last_page = last / emu::kPageBytes;
  bool maybe = last_page - first_page >= kMostFilteredPages;
  for (std::uintptr_t page = first_page; page <= last_page && !maybe; ++page)
    maybe = __warpsan_page_filter[emu::arena::page_filter_index(page * emu::kPageBytes)] != 0;
  return maybe ? emu::first_adopted_object(first, last) : nullptr;
}

bool host_may_touch(const emu::Object& object) {
  return object.space != Space::global && object.space != Space::constant;
}

// The live managed or pinned object that holds `address`.
const emu::Object* shared_with_device(const void* address) {
  const emu::Object* object = may_be_ours(address) ? emu::find_object(address) : nullptr;
  const bool usable = object != nullptr && !object->freed && object->shadow != nullptr && host_may_touch(*object) &&
                      object->contains(reinterpret_cast<std::uintptr_t>(address), 1);
  return usable ? object : nullptr;
}

template <class Change>
void change_release_sequence(const emu::Object& object, const void* address, const Change& change) {
  const UsingTicks using_ticks;
  HostThread& thread = HostThread::current();
  const CurrentAccess current(thread.activity(), thread.happened_before(),
                              access_site(nullptr, emu::SiteKind::atomic_read), object);
  const Membership member{.activity = current.activity};
  change_history(current, reinterpret_cast<std::uintptr_t>(address),
                 [&](History& history) { change(history, member); });
}

// The thread's last atomic write to CUDA memory. The call that follows it says whether that is a read-modify-write.
thread_local const emu::Site* last_atomic_write = nullptr;

void check_update(const emu::Object& pinned, const void* address) {
  const UsingTicks using_ticks;
  HostThread& thread = HostThread::current();
  CurrentAccess update(thread.activity(), thread.happened_before(), *last_atomic_write, pinned);
  update.address = reinterpret_cast<std::uintptr_t>(address);
  update.size = last_atomic_write->size;
  change_history(update, update.address, [&](History& history) { check_update_of_pinned_memory(history, update); });
}

void check_access(const void* address, std::size_t size, emu::SiteKind kind, const emu::Site* where,
                  const emu::Object* object) {
  if (object == nullptr || size == 0 || object->space == Space::scratch || __warpsan_current_lane != nullptr) return;
  const UsingTicks using_ticks;
  HostThread& thread = HostThread::current();
  const emu::Site& site = access_site(where != nullptr ? where : emu::current_call_site(), kind, size);
  if (kind == emu::SiteKind::atomic_write) last_atomic_write = &site;
  const UncheckedAccess access{thread.activity(), nullptr, site, reinterpret_cast<std::uintptr_t>(address), size};
  if (!host_may_touch(*object)) return report_invalid_pointer(access, object);
  if (object->family == emu::Family::registered) {
    size = std::min(size, object->begin + object->size - access.address);  // what lies beyond is still the program's
  } else if (!validate(access, *object)) {
    return;
  }
  CurrentAccess current(access.activity, thread.happened_before(), site, *object);
  record(current, access.address, size);
}

[[gnu::noinline]] void check_bytes(const void* address, std::size_t size, emu::SiteKind kind, const emu::Site* where,
                                   const void* base) {
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  const emu::Object* object =
      emu::arena::contains(reinterpret_cast<std::uintptr_t>(base)) ? emu::find_object(base) : nullptr;
  if (object == nullptr || !object->contains(reinterpret_cast<std::uintptr_t>(base), 0))
    object = emu::find_object(address);
  if (object != nullptr && (object->freed || !object->contains(begin, size))) {
    const emu::Object* origin = origin_of_shifted(base);
    if (origin != nullptr && origin->contains(begin, 1)) object = origin;
  }
  check_access(address, size, kind, where, object);
  if (emu::arena::contains(begin) || (object != nullptr && object->contains(begin, size))) return;
  if (AccessClass{kind}.writes() && size != 0)
    check_write_to_pageable_sources({begin, size}, where != nullptr ? where : emu::current_call_site());

  // A copy or fill may run on into registered memory that begins after it does.
  for (std::uintptr_t from = begin + 1, end = begin + size; from < end; from = object->begin + object->size + 1) {
    object = adopted_object_in(from, end - 1);
    if (object == nullptr) break;
    if (object->family == emu::Family::registered && object->begin > begin)
      check_access(object->data(), std::min(object->size, end - object->begin), kind, where, object);
  }
}

}  // namespace

extern "C" void __warpsan_on_host_access(const void* address, std::size_t size, emu::SiteKind kind,
                                         const emu::Site* site, const void* base) {
  const bool leaves_its_page = reinterpret_cast<std::uintptr_t>(address) % emu::kPageBytes + size > emu::kPageBytes;
  if (may_be_ours(address) || leaves_its_page) check_bytes(address, size, kind, site, base);
}

extern "C" bool __warpsan_is_host_range_pageable(const void* base, std::ptrdiff_t low, std::ptrdiff_t high) {
  // Another thread might register the range while the loop runs.
  if (program_may_register.load(std::memory_order_relaxed) && has_second_thread()) return false;
  // Negative addresses are the kernel's, so a range that starts among them holds nothing until it reaches zero.
  const auto origin = reinterpret_cast<std::intptr_t>(base);
  std::intptr_t first = 0, last = 0;
  if (__builtin_add_overflow(origin, low, &first) || __builtin_add_overflow(origin, high, &last)) return false;
  const std::uintptr_t from = std::max<std::intptr_t>(first, 0), to = std::max<std::intptr_t>(last, 0);
  const bool in_arena = from < emu::arena::kBegin + emu::arena::kBytes && to >= emu::arena::kBegin;
  return !in_arena && adopted_object_in(from, to) == nullptr && !overlaps_pageable_source({from, to - from + 1});
}

extern "C" void __warpsan_on_host_may_register() { program_may_register = true; }

extern "C" void __warpsan_on_host_string(const char* text, const emu::Site* site) {
  if (may_be_ours(text)) check_bytes(text, std::strlen(text) + 1, emu::SiteKind::read, site, text);
}

extern "C" void __warpsan_on_host_publish(const void* address, Order order, bool is_store) {
  const emu::Object* object = shared_with_device(address);
  if (object == nullptr && !has_second_thread()) return;
  if (object != nullptr && object->space == Space::pinned && !is_store && last_atomic_write != nullptr)
    check_update(*object, address);
  HostThread& thread = HostThread::current();
  VectorClock clock = thread.released;
  if (releases(order)) thread.last_release = {address, thread.happened_before().clock};
  if (thread.last_release.first == address) clock.join(thread.last_release.second);
  if (object == nullptr) {
    publish_through(address, clock);
  } else {
    ScopedClocks released;
    released.join(clock, Scope::system);
    change_release_sequence(*object, address, [&](History& history, const Membership& member) {
      if (!clock.empty() || history.release_sequence() != nullptr)
        history.relaxed().release_sequence.write(member, released, Scope::system, !is_store);
    });
  }
  if (releases(order)) thread.release();
}

extern "C" void __warpsan_on_host_observe(const void* address, Order order) {
  VectorClock found;
  if (const emu::Object* object = shared_with_device(address)) {
    change_release_sequence(*object, address, [&](const History& history, const Membership& member) {
      if (history.release_sequence() != nullptr)
        found = history.release_sequence()->read(member, Scope::system)[Scope::system];
    });
  } else {
    found = published_through(address);
  }
  if (found.empty()) return;
  HostThread& thread = HostThread::current();
  thread.observed.join(found);
  if (acquires(order)) thread.acquire(found);
}

extern "C" void __warpsan_on_host_fence(Order order) {
  HostThread& thread = HostThread::current();
  if (acquires(order)) thread.acquire(thread.observed);
  if (releases(order)) thread.released = thread.release().clock;
}

extern "C" void __warpsan_on_host_escape(const void* address) {
  if (const emu::Object* object = shared_with_device(address)) shadow_of(*object)->written_unseen = true;
}

extern "C" void __warpsan_on_host_openmp() {
  static const char kEverything = 0;
  if (openmp_is_observed) return;
  note_second_thread();
  release_through(&kEverything);
  acquire_through(&kEverything);
}

}  // namespace warpsan::detect
