#include "detectors/access/tiles.h"

#include "detectors/race/record.h"
#include "emu/core/events/hooks.h"

namespace warpsan::detect {

void TileAccess::add(std::uintptr_t address, std::size_t bytes) {
  if (shadow_ == nullptr) return;
  if (access_.type.is_relaxed()) return record_slowly(address, bytes);
  if (shadow_->tiles != nullptr && (address | bytes) % TileCells::kGranuleBytes == 0)
    return add_granules(address, address + bytes);
  if (shadow_->has_lines() && !access_.type.writes() && TileReadLogs::can_stand_for(access_, address, bytes))
    return log(address, bytes);
  record_slowly(address, bytes);
}

void TileAccess::add_granules(std::uintptr_t begin, std::uintptr_t end) {
  TileCells& tiles = *shadow_->tiles;
  const bool writes = access_.type.writes();
  for (std::uintptr_t address = begin; address != end; address += TileCells::kGranuleBytes) {
    if (writes ? tiles.try_write(address, judge_) : tiles.try_read(address, judge_)) [[likely]] {
      if constexpr (kIsCheckingBuild) cross_check_recorded(access_, address, TileCells::kGranuleBytes);
    } else {
      record_slowly(address, TileCells::kGranuleBytes);
      tiles.try_take_back(address);
    }
  }
}

void TileAccess::log(std::uintptr_t address, std::size_t bytes) {
  if constexpr (kIsCheckingBuild) cross_check_recorded(access_, address, bytes);
  if (!logged_.empty() && logged_.back().bytes == bytes) {
    TileReadLogs::Rows& rows = logged_.back();
    if (rows.count == 1) rows.step = address - rows.first;
    if (address == rows.first + rows.count * rows.step) {
      ++rows.count;
      return;
    }
  }
  logged_.push_back({access_.epoch, address, 0, static_cast<std::uint32_t>(bytes), 1});
}

void TileAccess::record_slowly(std::uintptr_t address, std::size_t bytes) {
  record(access_, address, bytes);
  if (access_.met_unwritten && first_unwritten_ == 0) first_unwritten_ = address;
}

void require_exposed_memory(const emu::Lane& lane, const emu::Site& site) {
  if (state_of(lane).is_in_call())
    emu::hooks::on_unsupported_in_kernel(lane, site, "a bulk copy or wgmma in the functor of a Thrust call");
  if ((lane.block->execution->launch.kernel->code.traits & emu::KernelCode::kAsynchronous) == 0) {
    emu::hooks::on_unsupported_in_kernel(lane, site,
                                         "a bulk copy or wgmma in another source file than its kernel, which has none");
  }
}

}  // namespace warpsan::detect
