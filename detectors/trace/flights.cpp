#include "detectors/trace/flights.h"
#include "emu/core/tiles/elements.h"

#include <fmt/core.h>

#include <algorithm>

namespace warpsan::trace {
namespace {

constexpr unsigned kWarpgroupThreads = emu::kWarpsPerWarpgroup * emu::kWarpSize;

// Joins the bytes to the last range if they continue it.
void append(std::vector<Rows>& ranges, const std::byte* start, std::size_t width) {
  if (start == nullptr || width == 0) return;
  if (!ranges.empty() && ranges.back().start + ranges.back().width == start) {
    ranges.back().width += width;
  } else {
    ranges.push_back({.start = start, .width = width});
  }
}

// Joins ranges of one width that are evenly spaced.
std::vector<Rows> as_rows(const std::vector<Rows>& ranges) {
  std::vector<Rows> joined;
  for (const Rows& range : ranges) {
    if (!joined.empty() && range.width == joined.back().width && range.start > joined.back().start) {
      Rows& last = joined.back();
      const auto distance = static_cast<std::size_t>(range.start - last.start);
      if (last.rows == 1) last.pitch = distance;
      if (distance == last.rows * last.pitch) {
        ++last.rows;
        continue;
      }
    }
    joined.push_back(range);
  }
  return joined;
}

// A swizzle scatters a box's rows within its tile, which is still one range.
std::vector<Rows> tile_of(const emu::BulkCopy& copy, const std::byte* window) {
  std::vector<emu::BoxPiece> pieces(copy.pieces.begin(), copy.pieces.end());
  std::ranges::sort(pieces, {}, &emu::BoxPiece::shared);
  std::vector<Rows> tile;
  for (const emu::BoxPiece& piece : pieces) append(tile, window + piece.shared, piece.bytes);
  return as_rows(tile);
}

// A row of A always has 256 bits.
unsigned depth_of(MatrixProduct form) { return 256 / emu::bits_of(form.a); }

void refresh(WatchedMbarrier& watched, const void* address) {
  watched.state = emu::Mbarrier::at(address);
  if (watched.state.parity != watched.phase % 2) ++watched.phase;
}

}  // namespace

const char* name_of(Flight::Kind kind) {
  constexpr std::array kNames = {"bulk copy", "async store", "wgmma"};
  return kNames.at(static_cast<std::size_t>(kind));
}

void Flights::begin(const emu::Block& block) {
  counts_.erase(&block);
  std::erase_if(flights_, [&](const Flight& each) { return each.block == &block; });
  std::erase_if(mbarriers_, [&](const auto& each) { return each.second.block == &block; });
}

WatchedMbarrier* Flights::watch(const emu::Lane& lane, const void* barrier) {
  const auto address = reinterpret_cast<std::uintptr_t>(barrier);
  emu::Block* owner = lane.block->cluster.block_at(barrier);
  const emu::Object* object = owner != nullptr ? owner->shared_object_at(address) : nullptr;
  if (object == nullptr || !object->contains(address, sizeof(std::uint64_t))) return nullptr;
  return &mbarriers_.try_emplace(barrier, WatchedMbarrier{.block = owner, .object = object}).first->second;
}

void Flights::initialise(const emu::Lane& lane, const void* barrier) {
  mbarriers_.erase(barrier);
  WatchedMbarrier* watched = watch(lane, barrier);
  if (watched == nullptr) return;
  refresh(*watched, barrier);
  if (watched->state.expected_arrivals == 0) mbarriers_.erase(barrier);  // mbarrier.inval
}

void Flights::overwrite(const void* address, std::size_t size) {
  const auto* bytes = static_cast<const std::byte*>(address);
  auto each = mbarriers_.lower_bound(bytes);
  while (each != mbarriers_.end() &&
         static_cast<std::size_t>(static_cast<const std::byte*>(each->first) - bytes) < size)
    each = mbarriers_.erase(each);
}

template <typename Covers>
void Flights::land(StepEffects& effects, Covers covers) {
  std::erase_if(flights_, [&](const Flight& each) {
    if (!covers(each)) return false;
    effects.landed.push_back(each);
    return true;
  });
}

std::int64_t Flights::awaited_phase(const emu::Lane& lane, const emu::SyncStep& step) {
  if (step.op == SyncOp::cluster_wait) return static_cast<std::int64_t>(counts_of(lane).cluster_arrivals) - 1;
  WatchedMbarrier* watched = watch(lane, step.barrier);
  if (watched == nullptr) return 0;
  refresh(*watched, step.barrier);
  return static_cast<std::int64_t>(watched->phase);
}

void Flights::take_mbarrier_step(const emu::Lane& lane, const emu::SyncStep& step, StepEffects& effects) {
  WatchedMbarrier* watched = watch(lane, step.barrier);
  if (watched == nullptr) return;
  effects.phase = watched->phase;
  refresh(*watched, step.barrier);
  effects.state = watched->state;
  if (step.op != SyncOp::wait_for_phase) return;
  effects.phase = static_cast<std::int64_t>(watched->phase) - 1;
  land(effects, [&](const Flight& each) { return each.barrier == step.barrier && each.phase < watched->phase; });
}

void Flights::take_group_step(const emu::Lane& lane, const emu::SyncStep& step, StepEffects& effects) {
  const bool of_products = step.op == SyncOp::product_commit || step.op == SyncOp::product_wait;
  std::uint64_t& committed = of_products ? counts_of_warp(lane).product_groups : counts_of(lane).bulk_groups;
  const unsigned thread = of_products ? lane.rank / kWarpgroupThreads * kWarpgroupThreads : lane.rank;
  const auto is_own = [&](const Flight& each) {
    return each.block == lane.block && each.thread == thread && each.barrier == nullptr &&
           (each.kind == Flight::Kind::product) == of_products;
  };
  const auto is_covered = [&](const Flight& each) {
    const std::uint64_t group = each.groups.at(of_products ? lane.warp() % emu::kWarpsPerWarpgroup : 0);
    return is_own(each) && group + step.count < committed;
  };
  if (step.op == SyncOp::bulk_commit || step.op == SyncOp::product_commit) {
    effects.phase = committed++;
    for (Flight& each : flights_) each.is_committed = each.is_committed || is_own(each);
  } else if (step.op == SyncOp::bulk_wait_for_reads) {
    for (Flight& each : flights_) {
      if (is_covered(each) && !std::exchange(each.has_read_source, true)) effects.sources_read.push_back(each.id);
    }
  } else {
    land(effects, is_covered);
  }
}

StepEffects Flights::take(const emu::Lane& lane, const emu::SyncStep& step) {
  StepEffects effects;
  switch (step.op) {
    case SyncOp::arrive:
    case SyncOp::arrive_and_drop:
    case SyncOp::expect_bytes:
    case SyncOp::arrive_after_copies:
    case SyncOp::wait_for_phase: take_mbarrier_step(lane, step, effects); break;
    case SyncOp::cluster_arrive: effects.phase = counts_of(lane).cluster_arrivals++; break;
    case SyncOp::cluster_wait: effects.phase = awaited_phase(lane, step); break;
    case SyncOp::bulk_commit:
    case SyncOp::bulk_wait:
    case SyncOp::bulk_wait_for_reads:
    case SyncOp::product_commit:
    case SyncOp::product_wait: take_group_step(lane, step, effects); break;
    default: break;
  }
  return effects;
}

std::vector<const Flight*> Flights::start(const emu::Lane& lane, const emu::BulkCopy& copy) {
  std::vector<Rows> other_side;
  if (copy.reading != nullptr) {
    for (const emu::BoxPiece& piece : copy.pieces) append(other_side, piece.global, piece.bytes);
  }
  std::vector<const Flight*> started;
  for (const emu::BulkCopy::Target& target : copy.targets) {
    Flight flight{.id = ++issued_,
                  .kind = copy.reading != nullptr ? Flight::Kind::bulk_copy : Flight::Kind::async_store,
                  .block = lane.block,
                  .thread = lane.rank,
                  .site = copy.writing,
                  .bytes = copy.bytes,
                  .reads = as_rows(other_side),
                  .writes = tile_of(copy, target.window),
                  .groups = {counts_of(lane).bulk_groups}};
    if (!copy.writes_tile()) std::swap(flight.reads, flight.writes);
    if (WatchedMbarrier* watched = target.barrier != nullptr ? watch(lane, target.barrier) : nullptr) {
      flight.barrier = target.barrier;
      flight.phase = watched->phase;
      refresh(*watched, target.barrier);
    }
    started.push_back(&flights_.emplace_back(std::move(flight)));
  }
  return started;
}

const Flight& Flights::start(const emu::Lane& lane, const emu::WarpProduct& quarter) {
  const auto append_all = [&](std::span<const emu::SharedRange> ranges) {
    for (const emu::SharedRange& range : ranges)
      append(flights_.back().reads, lane.block->shared_window + range.address, range.bytes);
  };
  if (quarter.warp_in_group == 0) {
    flights_.push_back({.id = ++issued_,
                        .kind = Flight::Kind::product,
                        .block = lane.block,
                        .thread = lane.warp() * emu::kWarpSize,
                        .site = quarter.site,
                        .shape = fmt::format("m64n{}k{}", quarter.form.columns_by_8 * 8, depth_of(quarter.form))});
  }
  WARPSAN_CHECK(!flights_.empty() && flights_.back().kind == Flight::Kind::product);
  append_all(quarter.a);
  if (quarter.warp_in_group == emu::kWarpsPerWarpgroup - 1) {
    append_all(quarter.b);
    flights_.back().reads = as_rows(flights_.back().reads);
  }
  flights_.back().groups.at(quarter.warp_in_group) = counts_of_warp(lane).product_groups;
  return flights_.back();
}

}  // namespace warpsan::trace
