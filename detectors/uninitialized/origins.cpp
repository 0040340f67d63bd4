#include "detectors/uninitialized/origins.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <vector>

#include "detectors/happens_before/block_state.h"
#include "detectors/shadow/definedness.h"
#include "detectors/uninitialized/local_shadow.h"
#include "emu/abi/entry_points.h"
#include "emu/core/events/hooks.h"
#include "emu/core/instructions/device_calls.h"
#include "emu/support/assertion.h"

namespace warpsan::detect {

using emu::kAllBytes;
using emu::Lane;
using emu::Origin;
using emu::Site;

namespace {

constexpr std::size_t kWordBytes = 8;

// Attached to each Block.
struct BlockOrigins {
  std::map<std::uint32_t, std::vector<UndefinedSource>> sources;  // by site id, then by rank
};

void note_source(const Lane& lane, const Site& site, UndefinedSource source) {
  std::vector<UndefinedSource>& sources = lane.block->attachments.get<BlockOrigins>().sources[site.id];
  sources.resize(lane.block->lanes().size());
  source.epoch = epoch_of(lane);
  sources[lane.rank] = source;
}

// An origin has a bit for each of a value's first 8 bytes. In a longer value, the last bit stands for the rest.
Origin bits_for(std::size_t offset, std::size_t bytes) {
  const std::size_t first = std::min(offset, kWordBytes - 1), end = std::min(offset + bytes, kWordBytes);
  return ((1U << end) - 1) & ~((1U << first) - 1);
}

// Bytes in memory of any kind.
class Bytes {
 public:
  // `shadow` is their place in a local's shadow, if the compiler knows it.
  Bytes(Lane& lane, void* address, std::size_t size, std::byte* shadow = nullptr)
      : lane_(lane), start_(reinterpret_cast<std::uintptr_t>(address)), size_(size), shadow_(shadow) {
    if (shadow != nullptr) return;
    const emu::Object& object = emu::object_at(lane, address);
    if (object.freed || !object.contains(start_, size)) return;
    if (object.space == Space::local) {
      shadow_ = static_cast<std::byte*>(address) + emu::distance_to_shadow(object.size);
    } else if (object.shadow != nullptr) {
      object_ = &object;
    }
  }

  // Calls visit(offset, bytes, origin) for each undefined part. Global and shared memory give the origin `source`.
  template <class Visit>
  void for_each_undefined(Origin source, Visit visit) const {
    if (object_ != nullptr) {
      for (const ByteRange& range : unwritten_ranges(*object_, start_, size_)) visit(range.offset, range.bytes, source);
    }
    for (std::size_t i = 0; shadow_ != nullptr && i < size_; ++i) {
      if (const Origin origin = origin_of_local_byte(real_place(lane_, shadow_ + i)); origin != 0) visit(i, 1, origin);
    }
  }

  [[nodiscard]] Origin origin(Origin source) const {
    Origin greatest = 0, mask = 0;
    for_each_undefined(source, [&](std::size_t offset, std::size_t bytes, Origin origin) {
      greatest = std::max(greatest, origin);
      mask |= bits_for(offset, bytes);
    });
    return mask == 0 ? 0 : (greatest & ~kAllBytes) | mask;
  }

  void make_defined() const {
    if (shadow_ != nullptr) fill_local_shadow(lane_, shadow_, size_, 0);
  }

  // Some of the bytes have just been stored by `site`, and are undefined.
  void make_undefined(const Lane& lane, const Site& site, std::size_t offset, std::size_t bytes, Origin origin) const {
    const bool has_source = origin > kAllBytes;
    if (shadow_ != nullptr && has_source) fill_local_shadow(lane_, shadow_ + offset, bytes, origin);
    if (object_ == nullptr) return;
    const bool is_scratch_of_cub = object_->space == Space::shared && is_inside_cub(site);
    if (is_scratch_of_cub && has_source && (origin & emu::kFromOutside) == 0) return;
    if (!is_scratch_of_cub && (origin & emu::kComputed) != 0) {
      report_undefined_use(lane, site, origin, object_->space);
    } else {
      mark_unwritten(*object_, start_ + offset, bytes);
    }
  }

  // The same for those that the origin names.
  void store(const Lane& lane, const Site& site, Origin origin) const {
    const Origin all = bits_for(0, size_);
    if ((origin & all) == all) return make_undefined(lane, site, 0, size_, origin);
    for (std::size_t i = 0; i < std::min(size_, kWordBytes); ++i) {
      if ((origin & bits_for(i, 1)) != 0) make_undefined(lane, site, i, 1, origin);
    }
  }

 private:
  const Lane& lane_;
  std::uintptr_t start_;
  std::size_t size_;
  std::byte* shadow_;
  const emu::Object* object_ = nullptr;  // if they are in global or shared memory
};

}  // namespace

bool is_inside_cub(const Site& site, const emu::Frame* outermost) {
  for (const emu::Frame* frame = site.frame; frame != nullptr && frame != outermost; frame = frame->caller) {
    if (frame->library && std::string_view(frame->file).find("/cub/") != std::string_view::npos) return true;
  }
  return false;
}

void reset_origins(emu::Block& block) { block.attachments.get<BlockOrigins>().sources.clear(); }

Origin note_undefined(const Lane& lane, const Site& site, const emu::Object* object, std::uintptr_t address,
                      std::size_t size) {
  const std::vector<ByteRange> ranges = unwritten_ranges(*object, address, size);
  Origin mask = 0;
  for (const ByteRange& range : ranges) mask |= bits_for(range.offset, range.bytes);
  // An atomic update has written them by now, and so may a racing thread have.
  const Epoch copy = ranges.empty() ? Epoch() : last_write_of(*object, address + ranges.front().offset);
  note_source(lane, site, {.kind = UndefinedSource::Kind::memory, .object = object, .address = address, .copy = copy});
  // No other scalar store leaves its bytes unwritten.
  const bool is_staged =
      object->space == Space::shared && copy > kInitialWrite &&
      (emu::site_by_id(lane.block->execution->launch.kernel, copy.site_id()).flags & Site::kCopy) == 0;
  return emu::origin_of(site.id, emu::kFromOutside | (is_staged ? emu::kStaged : 0) | (mask != 0 ? mask : kAllBytes));
}

const UndefinedSource* undefined_source(const Lane& lane, std::uint32_t site_id) {
  const auto& by_site = lane.block->attachments.get<BlockOrigins>().sources;
  const auto found = by_site.find(site_id);
  if (found == by_site.end()) return nullptr;
  const std::vector<UndefinedSource>& sources = found->second;
  const auto is_set = [](const UndefinedSource& each) { return each.kind != UndefinedSource::Kind::none; };
  return is_set(sources[lane.rank]) ? &sources[lane.rank] : &*std::ranges::find_if(sources, is_set);
}

Origin read_local(Lane& lane, const Site& site, void* address, std::size_t size) {
  return emu::__warpsan_note_read(&lane, &site, Bytes(lane, address, size).origin(0));
}

void write_local(Lane& lane, void* address, std::size_t size, Origin origin) {
  const Bytes bytes(lane, address, size);
  bytes.make_defined();
  if (origin != 0) bytes.store(lane, {}, origin);
}

extern "C" void __warpsan_report_use(Lane* lane, const Site* site, Origin origin) {
  report_undefined_use(*lane, *site, origin);
}

extern "C" Origin __warpsan_note_read(Lane* lane, const Site* site, Origin origin) {
  if ((origin & emu::kUnread) == 0) return origin;
  const Site& declaration = emu::site_by_id(lane->block->execution->launch.kernel, emu::site_id_in(origin));
  note_source(
      *lane, *site,
      {.kind = UndefinedSource::Kind::local, .local = reinterpret_cast<const emu::LocalDeclaration*>(&declaration)});
  return emu::origin_of(site->id, origin & (emu::kComputed | kAllBytes));
}

extern "C" Origin __warpsan_load_origin(Lane* lane, const Site* site, void* address, std::size_t size, Origin source) {
  return __warpsan_note_read(lane, site, Bytes(*lane, address, size).origin(source));
}

extern "C" void __warpsan_store_origin(Lane* lane, const Site* site, void* address, std::size_t size, Origin origin) {
  Bytes(*lane, address, size).store(*lane, *site, origin);
}

extern "C" void __warpsan_move_origins(Lane* lane, const Site* site, void* destination, std::byte* destination_shadow,
                                       void* from, std::byte* from_shadow, std::size_t size, Origin source) {
  struct Part {
    std::size_t offset, bytes;
    Origin origin;
  };
  // Collected first, because the two may overlap, and so that a word's shadow cell need not be split into bytes.
  std::vector<Part> parts;
  Bytes(*lane, from, size, from_shadow)
      .for_each_undefined(source, [&](std::size_t offset, std::size_t bytes, Origin origin) {
        if (parts.empty() || parts.back().offset + parts.back().bytes != offset || parts.back().origin != origin)
          parts.push_back({offset, 0, origin});
        parts.back().bytes += bytes;
      });
  const Bytes target(*lane, destination, size, destination_shadow);
  for (const Part& part : parts) target.make_undefined(*lane, *site, part.offset, part.bytes, part.origin);
}

extern "C" Origin __warpsan_load_local_origin(Lane* lane, const Site* site, std::byte* shadow, std::size_t size) {
  return __warpsan_note_read(lane, site, Bytes(*lane, nullptr, size, shadow).origin(0));
}

extern "C" void __warpsan_store_local_origin(Lane* lane, std::byte* shadow, std::size_t size, Origin origin) {
  WARPSAN_DCHECK(size <= kWordBytes);
  if (origin == 0 && position_in_word(shadow) + size <= 4) return set_local_bytes(real_place(*lane, shadow), size, 0);
  for (std::size_t i = 0; i < size; ++i)
    set_local_bytes(real_place(*lane, shadow + i), 1, (origin >> i & 1) != 0 ? origin : 0);
}

extern "C" void __warpsan_fill_local_bytes(Lane* lane, std::byte* shadow, std::size_t size, Origin origin) {
  fill_local_shadow(*lane, shadow, size, origin);
}

}  // namespace warpsan::detect

warpsan::emu::Origin warpsan::emu::hooks::on_shuffle_from_absent_lane(const Lane& lane, unsigned source) {
  detect::note_source(lane, *lane.site, {.kind = detect::UndefinedSource::Kind::shuffle, .absent_lane = source});
  return origin_of(lane.site->id, kFromOutside | kAllBytes);
}
