#include "detectors/happens_before/proxy_fences.h"

#include <algorithm>
#include <ranges>

#include "detectors/happens_before/current_access.h"
#include "emu/core/events/cluster_hooks.h"

namespace warpsan::detect {

void ProxyFences::add(emu::LaneGroup lanes, const emu::Site& site) {
  // A later fence serves as well as an earlier one, unless its thread has run this far ahead of the operation.
  constexpr std::size_t kRemembered = 64 * emu::kWarpSize;
  BlockState& state = state_of(lanes.first());
  by_warp_.resize(lanes.block().warp_count());
  std::deque<Fence>& fences = by_warp_[lanes.warp_index()];
  const Epoch epoch = epoch_of(state, *lanes.warp, site);
  fences.push_back({epoch, lanes.mask, state.snapshot(lanes)});
  if (fences.size() > kRemembered) fences.pop_front();
}

bool ProxyFences::has_one_after(const EpochOwner& store, unsigned warp, emu::LaneMask lanes) const {
  if (by_warp_.empty() || by_warp_[warp].empty()) return false;
  const Fence& latest = by_warp_[warp].back();
  return (latest.lanes & lanes) != 0 && happens_before(store, latest.before);
}

bool ProxyFences::has_own_between(const EpochOwner& store, const CurrentAccess& operation) const {
  if (by_warp_.empty()) return false;
  // If the thread's first fence since does not happen before the operation, no later one does.
  const std::deque<Fence>& fences = by_warp_[store.warp()];
  const unsigned lane_id = store.thread % emu::kWarpSize;
  const auto since = std::ranges::lower_bound(fences, epoch_at(store.tick), {}, &Fence::epoch);
  const auto first =
      std::find_if(since, fences.end(), [&](const Fence& fence) { return has_bit(fence.lanes, lane_id); });
  return first != fences.end() && operation.starts_after(first->epoch.plus_threads(lane_id));
}

bool ProxyFences::has_any_between(const EpochOwner& store, const CurrentAccess& operation) const {
  for (const std::deque<Fence>& fences : by_warp_) {
    for (const Fence& fence : std::views::reverse(fences)) {
      if (!happens_before(store, fence.before)) {
        // The earlier fences of these lanes came after even less.
        if (fence.lanes == emu::kAllLanes) break;
        continue;
      }
      for (const unsigned lane_id : SetBits(fence.lanes)) {
        if (operation.starts_after(fence.epoch.plus_threads(lane_id))) return true;
      }
    }
  }
  return false;
}

}  // namespace warpsan::detect

void warpsan::emu::hooks::on_proxy_fence(LaneGroup lanes, const Site& site) {
  detect::BlockState& state = detect::state_of(lanes.first());
  if (state.is_exposed && !state.is_in_call()) state.proxy_fences.add(lanes, site);
}
