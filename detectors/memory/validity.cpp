#include "detectors/memory/validity.h"

#include <map>
#include <mutex>
#include <optional>

#include "detectors/shadow/shadow.h"
#include "emu/core/instructions/device_calls.h"
#include "emu/core/memory/pages.h"

namespace warpsan::detect {
namespace {

constexpr std::size_t kHarmlessBytes = std::size_t{1} << 30;

struct Vacant {
  std::uintptr_t begin;
  std::uintptr_t owner;  // where the vector starts
  Vacancy kind;
};

// Object::fast_size stops short of an object's first vacancy, so only accesses beyond it look here.
struct Vacancies {
  SpinLock lock;
  std::map<std::uintptr_t, Vacant> by_end;
};

Vacancies& vacancies() { return immortal<Vacancies>(); }

std::optional<Vacant> vacancy_in(const Attempt& attempt, const emu::Object& object, Vacancy kind) {
  if (attempt.address + attempt.size <= object.begin + object.fast_size || object.shadow == nullptr ||
      !shadow_of(object)->has_vacancies[static_cast<unsigned>(kind)]) {
    return std::nullopt;
  }
  const std::scoped_lock guard(vacancies().lock);
  auto& all = vacancies().by_end;
  for (auto each = all.upper_bound(attempt.address);
       each != all.end() && each->second.begin < attempt.address + attempt.size; ++each) {
    if (each->second.kind == kind) return each->second;
  }
  return std::nullopt;
}

bool is_a_range(const emu::Lane& lane) {
  const BlockWatch& watch = watch_of(lane);
  if (watch.activity->kind != Activity::Kind::call || watch.operation->call->internal) return false;
  return watch.activity->contract->roles[Party(lane.watch_bits).role()].range;
}

}  // namespace

bool admit(const Attempt& attempt, const emu::Object& object) {
  if (object.freed) {
    report_use_after_free(attempt, object);
  } else if (!object.contains(attempt.address, attempt.size)) {
    report_out_of_bounds(attempt, object);
  } else if (vacancy_in(attempt, object, Vacancy::pool)) {
    report_outside_pool_block(attempt, object);
  } else {
    return true;
  }
  return false;
}

const emu::Object* admit(emu::Lane& lane, const emu::Site& site, const emu::Object& derived_from, const void* address,
                         std::size_t size) {
  if (size == 0) return &emu::local_memory;
  const emu::Object* object =
      derived_from.space != Space::none ? &derived_from : emu::__warpsan_resolve_outside_arena(&lane, address);
  const Attempt attempt{*watch_of(lane).activity, &lane, site, reinterpret_cast<std::uintptr_t>(address), size};
  if (object == &emu::local_memory) {
    // Which local is meant is not known, but the access must at least stay among the thread's own.
    const std::uintptr_t offset = attempt.address - reinterpret_cast<std::uintptr_t>(lane.stack);
    const std::size_t limit = lane.block->execution->stack_bytes;
    if (offset <= limit && size <= limit - offset) return object;
    report_outside_local_memory(attempt);
    return nullptr;
  }
  if (object->space == Space::none) {
    report_invalid_pointer(attempt, nullptr);
    return nullptr;
  }
  if (!admit(attempt, *object)) return nullptr;
  if (object->space == Space::constant && AccessClass{site.kind}.writes()) {
    report_invalid_pointer(attempt, object);
    return nullptr;
  }
  if ((attempt.address & (site.alignment - 1)) != 0) report_misaligned(attempt, *object);
  if (attempt.address + size > object->begin + object->fast_size && is_a_range(lane) &&
      !is_within_vector(attempt, *object))
    return nullptr;
  return object;
}

bool is_within_vector(const Attempt& attempt, const emu::Object& object) {
  const auto vacant = vacancy_in(attempt, object, Vacancy::spare_capacity);
  if (vacant) report_past_vector_size(attempt, object, vacant->owner, vacant->begin);
  return !vacant;
}

void* harmless_address(bool write) {
  static auto* const kPages = static_cast<std::byte*>(emu::reserve_pages(2 * kHarmlessBytes));
  return kPages + (write ? kHarmlessBytes : 0);
}

void set_vacancy(Vacancy kind, const void* start, std::size_t used, std::size_t capacity) {
  emu::Object* object = emu::find_object(start);
  const auto begin = reinterpret_cast<std::uintptr_t>(start);
  if (object == nullptr || object->freed || object->shadow == nullptr || !object->contains(begin, capacity) ||
      capacity == 0)
    return;
  const std::uintptr_t end = begin + capacity;
  const std::scoped_lock guard(vacancies().lock);
  auto& all = vacancies().by_end;
  // What overlaps the range keeps only its parts outside.
  for (auto each = all.upper_bound(begin); each != all.end() && each->second.begin < end;) {
    const Vacant old = each->second;
    if (each->first > end) {
      (each++)->second.begin = end;
    } else {
      each = all.erase(each);
    }
    if (old.begin < begin) all[begin] = old;
  }
  if (used < capacity) {
    all[end] = {begin + used, begin, kind};
    shadow_of(*object)->has_vacancies[static_cast<unsigned>(kind)] = true;
  }

  const auto first = all.upper_bound(object->begin);
  const bool any = first != all.end() && first->first <= object->begin + object->size;
  set_fast_size(*object, any ? first->second.begin - object->begin : object->size);
}

void forget_vacancies(const emu::Object& object) {
  const std::scoped_lock guard(vacancies().lock);
  auto& all = vacancies().by_end;
  all.erase(all.upper_bound(object.begin), all.upper_bound(object.begin + object.size));
}

}  // namespace warpsan::detect
