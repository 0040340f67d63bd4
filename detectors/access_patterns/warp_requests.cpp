#include "detectors/access_patterns/warp_requests.h"

#include <algorithm>

#include "emu/support/bits.h"

namespace warpsan::patterns {

void WarpRequests::begin_visit(const emu::Lane& lane, const emu::Site& site, Totals& totals) {
  // A struct's members may be accessed on successive lines, and still make one request.
  constexpr std::uint64_t kVisitsKeptOpen = 4;
  if (&site != visited_ || has_bit(visitors_, lane.lane_id())) {
    visited_ = &site;
    visitors_ = 0;
    if (++visit_ > kVisitsKeptOpen) flush_before(visit_ - kVisitsKeptOpen, lane, totals);
  }
  visitors_ |= 1U << lane.lane_id();
  LaneProgress& progress = lanes_[lane.lane_id()];
  progress.visit = visit_;
  progress.accesses = 0;
  progress.occurrences.clear();
}

// A struct is copied in pieces that are as wide as its alignment allows.
void WarpRequests::add(const emu::Lane& lane, const emu::AccessEvent& access, bool is_shared) {
  const std::size_t alignment = access.site->alignment != 0 ? access.site->alignment : kWidestAccess;
  ++lanes_[lane.lane_id()].accesses;
  for (std::size_t done = 0; done < access.size;) {
    const auto width = static_cast<unsigned>(std::min(alignment, access.size - done));
    add_piece(lane, *access.site, reinterpret_cast<std::uintptr_t>(access.address) + done, width, is_shared);
    done += width;
  }
}

void WarpRequests::add_piece(const emu::Lane& lane, const emu::Site& site, std::uintptr_t address, unsigned width,
                             bool is_shared) {
  if (extend(lane, site, address, width)) return;
  LaneProgress& progress = lanes_[lane.lane_id()];
  const Key key{progress.visit, &site, is_shared, progress.occurrences[&site]++};
  Request& request = open_[key];
  request.is_shared = is_shared;
  request.reads = site.kind == emu::SiteKind::read;
  request.lanes |= 1U << lane.lane_id();
  request.addresses[lane.lane_id()] = address;
  request.widths[lane.lane_id()] = width;
  if (width >= site.alignment) return;
  if (progress.extensible.size() == progress.extensible.capacity())
    progress.extensible.erase(progress.extensible.begin());
  progress.extensible.push_back(key);
}

// A GPU's compiler makes one instruction of the accesses to `x`, `y`, `z` and `w` of an aligned vector.
bool WarpRequests::extend(const emu::Lane& lane, const emu::Site& site, std::uintptr_t address, unsigned width) {
  const unsigned id = lane.lane_id();
  for (const Key& key : lanes_[id].extensible) {
    const auto found = open_.find(key);
    if (found == open_.end() || key.site->kind != site.kind) continue;
    Request& request = found->second;
    const std::uintptr_t end = address + width - request.addresses[id];
    if (address < request.addresses[id] + request.widths[id] || end > key.site->alignment) continue;
    request.widths[id] = end;
    return true;
  }
  return false;
}

void WarpRequests::flush_before(std::uint64_t visit, const emu::Lane& lane, Totals& totals) {
  for (auto each = open_.begin(); each != open_.end() && each->first.visit < visit; each = open_.erase(each))
    totals.add(lane, *each->first.site, each->second);
}

void WarpRequests::flush(const emu::Lane& lane, Totals& totals) { flush_before(visit_ + 1, lane, totals); }

}  // namespace warpsan::patterns
