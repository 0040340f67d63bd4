#include "detectors/uninitialized/origins.h"

#include <algorithm>

#include "detectors/happens_before/block_state.h"
#include "detectors/shadow/definedness.h"
#include "emu/abi/entry_points.h"
#include "emu/core/events/hooks.h"
#include "emu/core/instructions/device_calls.h"
#include "emu/support/assertion.h"

namespace warpsan::detect {

using emu::kAllBytes;
using emu::Lane;
using emu::Origin;

namespace {

// Attached to each Block.
struct BlockOrigins {
  std::vector<LocalOrigins> locals;                               // by rank; empty until a lane needs its own
  std::map<std::uint32_t, std::vector<UndefinedSource>> sources;  // by site id, then by rank
};

LocalOrigins& local_origins_of(const Lane& lane) {
  std::vector<LocalOrigins>& locals = lane.block->attachments.get<BlockOrigins>().locals;
  locals.resize(lane.block->lanes().size());
  return locals[lane.rank];
}

// An origin has a bit for each of a value's first 8 bytes. In a longer value, the last bit stands for the rest.
Origin bit_for_byte(std::size_t index) { return 1U << std::min<std::size_t>(index, 7); }

// Calls visit(offset, bytes, origin) for each undefined part of the range.
template <class Visit>
void for_each_undefined(Lane& lane, const emu::Object& object, void* address, std::size_t size, Origin source,
                        Visit visit) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  if (object.space == Space::local) {
    const LocalOrigins& origins = local_origins_of(lane);
    // A copy, because the visitor may add entries.
    const LocalOrigins found(origins.lower_bound(start), origins.lower_bound(start + size));
    for (const auto& [byte, origin] : found) visit(byte - start, 1, origin);
  } else if (!object.freed && object.contains(start, size)) {
    for (const ByteRange& range : unwritten_ranges(object, start, size)) visit(range.offset, range.bytes, source);
  }
}

void make_undefined(Lane& lane, const emu::Object& object, std::uintptr_t address, std::size_t size, Origin origin) {
  if (object.space != Space::local) {
    if (!object.freed && object.contains(address, size)) mark_unwritten(object, address, size);
    return;
  }
  LocalOrigins& origins = local_origins_of(lane);
  for (std::size_t i = 0; i < size; ++i) origins[address + i] = origin;
  lane.has_undefined_locals = 1;
}

Origin load_origin(Lane& lane, const emu::Object& object, void* address, std::size_t size, Origin source) {
  Origin site = 0, bytes = 0;
  for_each_undefined(lane, object, address, size, source, [&](std::size_t offset, std::size_t length, Origin origin) {
    site = std::max(site, origin);
    for (std::size_t i = 0; i < std::min<std::size_t>(length, 8); ++i) bytes |= bit_for_byte(offset + i);
  });
  return bytes == 0 ? 0 : (site & ~kAllBytes) | bytes;
}

void store_origin(Lane& lane, const emu::Object& object, void* address, std::size_t size, Origin origin) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  const Origin all = size >= 8 ? kAllBytes : (1U << size) - 1;
  if ((origin & all) == all) return make_undefined(lane, object, start, size, origin);
  for (std::size_t i = 0; i < std::min<std::size_t>(size, 8); ++i) {
    if ((origin & bit_for_byte(i)) != 0) make_undefined(lane, object, start + i, 1, origin);
  }
}

}  // namespace

void reset_origins(emu::Block& block) {
  auto& origins = block.attachments.get<BlockOrigins>();
  origins.sources.clear();
  if (origins.locals.empty()) return;
  origins.locals.clear();
  for (Lane& lane : block.lanes()) lane.has_undefined_locals = 0;
}

Origin note_undefined(const Lane& lane, const emu::Site& site, const emu::Object* object, std::uintptr_t address) {
  std::vector<UndefinedSource>& sources = lane.block->attachments.get<BlockOrigins>().sources[site.id];
  sources.resize(lane.block->lanes().size());
  sources[lane.rank] = {object, address, state_of(lane).now + lane.epoch_bits};
  return emu::origin_of(site.id);
}

const UndefinedSource& undefined_source(const Lane& lane, std::uint32_t site_id) {
  const std::vector<UndefinedSource>& sources = lane.block->attachments.get<BlockOrigins>().sources.at(site_id);
  const auto is_set = [](const UndefinedSource& each) { return each.epoch != 0; };
  if (is_set(sources[lane.rank])) return sources[lane.rank];
  const auto other = std::ranges::find_if(sources, is_set);
  WARPSAN_CHECK(other != sources.end());
  return *other;
}

extern "C" void __warpsan_report_use(Lane* lane, const emu::Site* site, Origin origin) {
  report_undefined_use(*lane, *site, origin);
}

extern "C" Origin __warpsan_load_origin(Lane* lane, void* address, std::size_t size, Origin source) {
  return load_origin(*lane, emu::object_at(*lane, address), address, size, source);
}

extern "C" void __warpsan_store_origin(Lane* lane, void* address, std::size_t size, Origin origin) {
  store_origin(*lane, emu::object_at(*lane, address), address, size, origin);
}

extern "C" void __warpsan_move_origins(Lane* lane, void* destination, void* from, std::size_t size, Origin source) {
  const emu::Object& target = emu::object_at(*lane, destination);
  for_each_undefined(*lane, emu::object_at(*lane, from), from, size, source,
                     [&](std::size_t offset, std::size_t length, Origin origin) {
                       make_undefined(*lane, target, reinterpret_cast<std::uintptr_t>(destination) + offset, length,
                                      origin);
                     });
}

extern "C" Origin __warpsan_load_local_origin(Lane* lane, void* address, std::size_t size) {
  return load_origin(*lane, emu::local_memory, address, size, 0);
}

extern "C" void __warpsan_store_local_origin(Lane* lane, void* address, std::size_t size, Origin origin) {
  LocalOrigins& origins = local_origins_of(*lane);
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  origins.erase(origins.lower_bound(start), origins.lower_bound(start + size));
  lane->has_undefined_locals = origins.empty() ? 0 : 1;
  if (origin != 0) store_origin(*lane, emu::local_memory, address, size, origin);
}

}  // namespace warpsan::detect

warpsan::emu::Origin warpsan::emu::hooks::on_shuffle_from_absent_lane(const Lane& lane, unsigned source) {
  return detect::note_undefined(lane, *lane.site, nullptr, source);
}
