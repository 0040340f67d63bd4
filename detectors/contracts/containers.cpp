#include "detectors/contracts/containers.h"

#include <map>
#include <mutex>
#include <optional>

#include "detectors/findings/vector_names.h"
#include "emu/core/memory/arena.h"
#include "emu/core/memory/objects.h"
#include "emu/core/memory/pages.h"
#include "emu/support/spin_lock.h"

namespace warpsan::detect {
namespace {

struct Storage {
  std::uintptr_t begin, elements_end, end;
};

// No two overlap.
struct Containers {
  SpinLock lock;
  std::map<std::uintptr_t, Storage> by_end;
};

Containers& containers() { return immortal<Containers>(); }

std::optional<Storage> storage_at(std::uintptr_t address) {
  const std::scoped_lock guard(containers().lock);
  const auto found = containers().by_end.upper_bound(address);
  if (found == containers().by_end.end() || found->second.begin > address) return std::nullopt;
  return found->second;
}

}  // namespace

void remember_container(const void* data, std::size_t bytes, std::size_t capacity) {
  const auto begin = reinterpret_cast<std::uintptr_t>(data);
  const Storage storage{begin, begin + bytes, begin + capacity};
  const std::scoped_lock guard(containers().lock);
  auto& all = containers().by_end;
  auto each = all.upper_bound(begin);
  while (each != all.end() && each->second.begin < storage.end) {
    // Where one vector is the pool of others, an iterator may belong to either. The outer bounds suit both.
    const Storage& old = each->second;
    if (old.begin <= begin && old.end >= storage.end && old.end - old.begin > capacity) return;
    each = all.erase(each);
  }
  all.emplace_hint(each, storage.end, storage);
}

void forget_container(const void* data, std::size_t capacity) {
  forget_host_vector(data);
  const auto begin = reinterpret_cast<std::uintptr_t>(data);
  const std::scoped_lock guard(containers().lock);
  const auto found = containers().by_end.find(begin + capacity);
  if (found != containers().by_end.end() && found->second.begin == begin) containers().by_end.erase(found);
}

std::optional<NamedVector> named_vector_at(std::uintptr_t address) {
  const std::optional<Storage> storage = storage_at(address);
  std::string name = storage ? name_of_vector_at(storage->begin) : "";
  return name.empty() ? std::nullopt : std::optional(NamedVector{std::move(name), storage->begin});
}

bool are_in_different_containers(const void* first, const void* last, bool are_of_vectors) {
  const auto from = reinterpret_cast<std::uintptr_t>(first);
  const auto to = reinterpret_cast<std::uintptr_t>(last);
  const auto object_around = [](std::uintptr_t address) -> const emu::Object* {
    for (const std::uintptr_t inside : {address, address - 1}) {
      const emu::Object* object = emu::find_object(reinterpret_cast<const void*>(inside));
      if (object != nullptr && object->contains(address, 0)) return object;
    }
    return nullptr;
  };
  // Allocations are so far apart that no overlong range ends in another. Variables and registered memory are not.
  const emu::Object* one = emu::arena::contains(from) ? object_around(from) : nullptr;
  const emu::Object* other = emu::arena::contains(to) ? object_around(to) : nullptr;
  if (one != nullptr && other != nullptr && one != other) return true;
  if (!are_of_vectors) return false;
  // A range that is only too long may end inside the next vector, but hardly at its end().
  const std::optional<Storage> own = storage_at(from);
  if (!own || (own->begin <= to && to <= own->end)) return false;
  const std::optional<Storage> before = storage_at(to - 1);
  const std::optional<Storage> after = storage_at(to);
  return (before && before->elements_end == to) || (after && after->begin == to && to < from);
}

Reach reach_from(const void* element, std::size_t element_bytes, bool by_member) {
  const auto address = reinterpret_cast<std::uintptr_t>(element);
  const emu::Object* object = emu::find_object(element);
  auto storage = storage_at(address);
  // The pointer may be the end() of a full vector. In CUDA memory, or inside a vector's member, that cannot be assumed:
  // a pool may have put temporary storage at that address, or the vector that is being built.
  if (!storage && object == nullptr && !by_member) storage = storage_at(address - 1);
  if (!storage) return {};
  // Accesses to spare capacity in CUDA memory have a check of their own, from which members are exempt.
  const std::uintptr_t end = object != nullptr && !by_member ? storage->end : storage->elements_end;
  const auto offset_of = [&](std::uintptr_t bound) {
    return static_cast<long long>(bound - address) / static_cast<long long>(element_bytes);
  };
  Reach reach;
  if (object == nullptr || storage->begin != object->begin) reach.lowest = offset_of(storage->begin);
  if (object == nullptr || end != object->begin + object->size) reach.end = offset_of(end);
  return reach;
}

}  // namespace warpsan::detect
