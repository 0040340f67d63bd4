#include "emu/core/instructions/bulk_copies.h"

#include <fmt/core.h>

#include <array>
#include <vector>

#include "emu/core/events/cluster_hooks.h"
#include "emu/core/events/hooks.h"
#include "emu/core/events/observer.h"
#include "emu/core/instructions/device_calls.h"
#include "emu/core/instructions/sync_steps.h"
#include "emu/core/tiles/reductions.h"

namespace warpsan::emu {
namespace {

std::uint32_t offset_in_window(const Cluster& cluster, const void* address) {
  return (static_cast<const std::byte*>(address) - cluster.shared_memory()) % (1U << kBlockRankShift);
}

// Returns the tile's offset in each target. A multicast goes to the same offsets in each of the `blocks`.
std::uint32_t add_targets(Lane& lane, BulkCopy& copy, void* tile, void* barrier, unsigned blocks) {
  const Cluster& cluster = lane.block->cluster;
  if (cluster.block_at(tile) == nullptr) {
    // The detectors will say what is wrong with the address.
    copy.targets.push_back({static_cast<std::byte*>(tile), barrier});
    return 0;
  }
  if (blocks >> cluster.blocks().size() != 0) {
    fail(lane, *copy.writing, DeviceFailure::trap,
         fmt::format("the multicast mask {:#x} names a block that is not in this cluster of {}", blocks,
                     cluster.blocks().size()));
  }
  if (blocks == 0) {
    if (barrier != nullptr && cluster.block_at(barrier) != nullptr &&
        cluster.block_at(barrier) != cluster.block_at(tile))
      fail(lane, *copy.writing, DeviceFailure::trap, "the mbarrier must be in the same block as the destination");
    copy.targets.push_back({cluster.block_at(tile)->shared_window, barrier});
  }
  for (const unsigned rank : SetBits(blocks)) {
    std::byte* window = cluster.blocks()[rank]->shared_window;
    copy.targets.push_back({window, window + offset_in_window(cluster, barrier)});
  }
  return offset_in_window(cluster, tile);
}

// `move` takes a target's window.
template <class Move>
void run_copy(Lane& lane, BulkCopy& copy, Move move) {
  const bool is_valid = hooks::on_bulk_copy(lane, copy);
  for (const BulkCopy::Target& target : copy.targets) {
    if (is_valid) move(target.window);
    // After a fault too, so that the rest of the kernel gets checked.
    if (target.barrier != nullptr) complete_bytes(lane.block->cluster, target.barrier, copy.bytes);
  }
  for (Observer* observer : lane_observers) observer->on_bulk_copy(lane, copy);
}

void copy_one_piece(Lane& lane, BulkCopy& copy, void* tile, void* other, void* barrier, unsigned blocks,
                    Reduction reduction, ElementType type) {
  const BoxPiece piece{static_cast<std::byte*>(other), add_targets(lane, copy, tile, barrier, blocks), copy.bytes};
  copy.pieces = {&piece, copy.bytes != 0 ? 1U : 0U};
  copy.base = other;
  run_copy(lane, copy, [&](std::byte* window) {
    std::byte* const in_tile = window + piece.shared;
    const auto [to, from] = copy.writes_tile() ? std::pair(in_tile, piece.global) : std::pair(piece.global, in_tile);
    reduce_bytes(to, from, piece.bytes, reduction, type);
  });
}

}  // namespace

void __warpsan_rt_bulk_copy(Lane* lane, const Site* site, void* destination, void* source, unsigned bytes,
                            void* barrier, unsigned blocks, BulkDirection direction, Reduction reduction,
                            ElementType type, const Site* reading, const Site* writing) {
  if (!has_reduction(type, reduction)) fail(*lane, *site, DeviceFailure::trap, "this type has no such bulk reduction");
  BulkCopy copy{.direction = direction, .reading = reading, .writing = writing, .signalling = site, .bytes = bytes};
  const auto [tile, other] = copy.writes_tile() ? std::pair(destination, source) : std::pair(source, destination);
  copy_one_piece(*lane, copy, tile, other, barrier, blocks, reduction, type);
}

void __warpsan_rt_async_store(Lane* lane, const Site* site, void* destination, std::uint64_t low, std::uint64_t high,
                              unsigned bytes, void* barrier, Reduction reduction, ElementType type,
                              const Site* writing) {
  std::array value = {low, high};
  WARPSAN_CHECK(bytes <= sizeof value);
  BulkCopy copy{.direction = BulkDirection::shared_to_cluster, .writing = writing, .signalling = site, .bytes = bytes};
  copy_one_piece(*lane, copy, destination, value.data(), barrier, 0, reduction, type);
}

void __warpsan_rt_tensor_copy(Lane* lane, const Site* site, void* map, void* shared, unsigned rank, void* barrier,
                              unsigned blocks, BulkDirection direction, Reduction reduction, int x0, int x1, int x2,
                              int x3, int x4, const Site* reading, const Site* writing, const Site* reading_map) {
  const auto stop = [&](std::string_view reason) { fail(*lane, *writing, DeviceFailure::trap, reason); };
  if (!hooks::on_tensor_map_access(*lane, *reading_map, map)) stop("the tensor map cannot be read");
  const std::optional<TensorMap> tensor = decode_tensor_map(map);
  if (!tensor) return stop("the tensor map is not one that cuTensorMapEncodeTiled has made");
  if (tensor->rank != rank) {
    stop(fmt::format("the instruction is for {} dimensions, but its tensor map has {}", rank, tensor->rank));
  }
  const std::array<std::int32_t, kMaxTensorRank> all_coordinates = {x0, x1, x2, x3, x4};
  const std::span coordinates = std::span(all_coordinates).first(rank);
  BulkCopy copy{.direction = direction,
                .reading = reading,
                .writing = writing,
                .signalling = site,
                .base = tensor->address,
                .bytes = tensor->transaction_bytes()};
  if (const char* fault = fault_of_box(*tensor, coordinates, !copy.writes_tile(), reduction)) stop(fault);

  // No lane can run, or move to another worker, before this function has done with them.
  static thread_local std::vector<BoxPiece> pieces;
  pieces.clear();
  append_box_pieces(*tensor, coordinates, add_targets(*lane, copy, shared, barrier, blocks), pieces,
                    !copy.writes_tile());
  copy.pieces = pieces;
  run_copy(*lane, copy, [&](std::byte* window) {
    if (copy.writes_tile()) return load_box(*tensor, pieces, window);
    store_box(*tensor, pieces, window, reduction);
  });
}

void __warpsan_rt_replace_in_tensor_map(Lane* lane, const Site* site, void* map, unsigned field, unsigned ordinal,
                                        std::uint64_t value, const Site* writing) {
  if (hooks::on_tensor_map_access(*lane, *writing, map) &&
      !replace_in_tensor_map(map, static_cast<TensorMapField>(field), ordinal, value))
    fail(*lane, *site, DeviceFailure::trap, "a tensor map has no such dimension, or its field no such value");
}

}  // namespace warpsan::emu
