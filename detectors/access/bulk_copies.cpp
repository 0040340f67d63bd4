// Checks a bulk copy or an asynchronous store as it starts: its signal, then its read, then its write.
#include "emu/core/instructions/bulk_copies.h"

#include <algorithm>
#include <optional>

#include "detectors/access/tiles.h"
#include "detectors/memory/shared_lifetimes.h"
#include "detectors/memory/validity.h"
#include "detectors/race/record.h"
#include "detectors/uninitialized/origins.h"
#include "emu/core/events/cluster_hooks.h"
#include "emu/core/instructions/device_calls.h"
#include "emu/core/instructions/mbarrier.h"

namespace warpsan::detect {
namespace {

using emu::BoxPiece;
using emu::BulkCopy;

// One side of a copy.
struct CopySide {
  const emu::Site* site;
  std::byte* window;  // of the tile; null for the other side
  const emu::Object* object = nullptr;

  // Null for a piece that this side does not access: a load fills what is outside the tensor, and a store skips it.
  [[nodiscard]] std::byte* address_of(const BoxPiece& piece) const {
    if (window == nullptr) return piece.global;
    return piece.global != nullptr || AccessClass{site->kind}.writes() ? window + piece.shared : nullptr;
  }
};

class CopyChecker {
 public:
  CopyChecker(emu::Lane& lane, BulkCopy& copy) : lane_(lane), copy_(copy) {}

  bool run() {
    boost::container::static_vector<std::optional<AsyncEpoch>, emu::kMaxBlocksPerCluster> signals;
    for (BulkCopy::Target& target : copy_.targets) signals.push_back(signal(target));
    if (!copy_.writes_tile()) return store();
    if (!std::ranges::all_of(signals, [](const auto& each) { return each.has_value(); })) return false;

    // A multicast reads once, and its own block is the likeliest to wait for that.
    const auto own = std::ranges::find(copy_.targets, lane_.block->shared_window, &BulkCopy::Target::window);
    CopySide source{copy_.reading, nullptr};
    if (source.site != nullptr && !is_valid(source)) return false;
    const emu::Origin origin =
        source.site != nullptr ? record(source, *signals[own != copy_.targets.end() ? own - copy_.targets.begin() : 0])
                               : 0;
    for (std::size_t i = 0; i < signals.size(); ++i) {
      CopySide tile{copy_.writing, copy_.targets[i].window};
      if (!is_valid(tile)) return false;
      write(tile, *signals[i], source, origin);
    }
    return true;
  }

 private:
  bool store() {
    CopySide tile{copy_.reading, copy_.targets.front().window}, destination{copy_.writing, nullptr};
    const auto inside =
        std::ranges::find_if(copy_.pieces, [](const BoxPiece& piece) { return piece.global != nullptr; });
    const BoxPiece first = inside != copy_.pieces.end() ? *inside : BoxPiece{};
    const auto epochs = state_of(lane_).async_operations.start_store(
        lane_, {copy_.writing, tile.address_of(first), first.global, copy_.bytes},
        copy_.writing->kind == emu::SiteKind::atomic_write);
    if (!epochs || !is_valid(tile) || !is_valid(destination)) return false;
    write(destination, epochs->write, tile, record(tile, epochs->read));
    return true;
  }

  // None if the target has no valid barrier.
  std::optional<AsyncEpoch> signal(BulkCopy::Target& target) {
    if (!copy_.writes_tile()) return std::nullopt;
    const emu::Site& site = *copy_.signalling;
    const emu::Object* object = validate(lane_, site, emu::no_memory, target.barrier, site.size);
    if (object == nullptr || object->space != Space::shared) {
      target.barrier = nullptr;
      return std::nullopt;
    }
    const AsyncEpoch operation =
        state_of(lane_).async_operations.start_signalling(lane_, *lane_.block->cluster.block_at(target.barrier),
                                                          target.barrier, emu::Mbarrier::at(target.barrier).parity);
    CurrentAccess access(emu::LaneGroup(lane_), operation, site, *object);
    detect::record(access, reinterpret_cast<std::uintptr_t>(target.barrier), site.size);
    if (access.met_unwritten) report_undefined_use(lane_, site, note_undefined(lane_, site, object, access.address));
    return operation;
  }

  // Calls visit(address, bytes) for the side's pieces, with neighbours joined.
  template <class Visit>
  void for_each_run(const CopySide& side, Visit visit) const {
    std::byte* first = nullptr;
    std::size_t bytes = 0;
    for (const BoxPiece& piece : copy_.pieces) {
      std::byte* address = side.address_of(piece);
      if (address == nullptr) continue;
      if (address != first + bytes) {
        if (bytes != 0) visit(first, bytes);
        first = address;
        bytes = 0;
      }
      bytes += piece.bytes;
    }
    if (bytes != 0) visit(first, bytes);
  }

  // Finds the side's object. It stays null if the side has no bytes.
  bool is_valid(CopySide& side) {
    if (side.window != nullptr) {
      // A tile has no gaps that another object could be in.
      std::byte *first = nullptr, *end = nullptr;
      for_each_run(side, [&](std::byte* address, std::size_t bytes) {
        first = first != nullptr ? std::min(first, address) : address;
        end = std::max(end, address + bytes);
      });
      if (first == nullptr) return true;
      side.object = validate(lane_, *side.site, emu::no_memory, first, end - first);
      return side.object != nullptr && side.object->space == Space::shared;
    }
    bool are_valid = true;
    const emu::Object& derived_from = *emu::object_derived_from(lane_, copy_.base);
    for_each_run(side, [&](std::byte* address, std::size_t bytes) {
      if (!are_valid) return;
      side.object = validate(lane_, *side.site, side.object != nullptr ? *side.object : derived_from, address, bytes);
      are_valid = side.object != nullptr && side.object->space != Space::local;
    });
    // A bulk copy whose address is null has a piece that looks as if it were outside a tensor.
    if (copy_.base == nullptr && !copy_.pieces.empty())
      return validate(lane_, *side.site, emu::no_memory, nullptr, copy_.bytes) != nullptr;
    return are_valid;
  }

  // Returns the origin of what it has read, if any of that is undefined.
  emu::Origin record(const CopySide& side, const AsyncEpoch& operation) {
    if (side.object == nullptr) return 0;
    TileAccess access(emu::LaneGroup(lane_), operation, *side.site, *side.object);
    std::uintptr_t lowest = UINTPTR_MAX;
    for_each_run(side, [&](std::byte* address, std::size_t bytes) {
      access.add(reinterpret_cast<std::uintptr_t>(address), bytes);
      lowest = std::min(lowest, reinterpret_cast<std::uintptr_t>(address));
    });
    if (side.object->space == Space::shared)
      note_visit(lane_, operation.epoch.at_site(side.site->id), *side.object, lowest);
    return access.first_unwritten() != 0 ? note_undefined(lane_, *side.site, side.object, access.first_unwritten()) : 0;
  }

  // A copy leaves undefined what it has read as undefined. A reduction uses both its operands.
  void write(const CopySide& destination, const AsyncEpoch& operation, const CopySide& source, emu::Origin origin) {
    const emu::Origin of_old_value = record(destination, operation);
    if (destination.site->kind == emu::SiteKind::atomic_write) {
      if (const emu::Origin used = std::max(origin, of_old_value); used != 0)
        report_undefined_use(lane_, *destination.site, used);
      return;
    }
    for (const BoxPiece& piece : origin != 0 ? copy_.pieces : std::span<const BoxPiece>()) {
      if (piece.global == nullptr) continue;
      emu::__warpsan_move_origins(&lane_, destination.site, destination.address_of(piece), nullptr,
                                  source.address_of(piece), nullptr, piece.bytes, origin);
    }
  }

  emu::Lane& lane_;
  BulkCopy& copy_;
};

}  // namespace
}  // namespace warpsan::detect

namespace warpsan::emu::hooks {

bool on_bulk_copy(Lane& lane, BulkCopy& copy) {
  detect::require_exposed_memory(lane, *copy.writing);
  return detect::CopyChecker(lane, copy).run();
}

bool on_tensor_map_access(Lane& lane, const Site& site, const void* map) {
  const Object* object = detect::validate(lane, site, no_memory, map, kTensorMapBytes);
  if (object == nullptr || object->shadow == nullptr) return object != nullptr;
  detect::CurrentAccess access(lane, site, *object);
  detect::record(access, reinterpret_cast<std::uintptr_t>(map), kTensorMapBytes);
  return true;
}

}  // namespace warpsan::emu::hooks
