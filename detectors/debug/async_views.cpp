#include "detectors/debug/async_views.h"

#include <algorithm>
#include <utility>

#include "emu/core/instructions/device_calls.h"

namespace warpsan::debug {
namespace {

OperandView view_of_operand(emu::Lane& lane, const void* address) {
  if (address == nullptr) return {};
  const emu::Object& object = emu::object_at(lane, address);
  return {address, lane.block->cluster.block_at(address), object.variable != nullptr ? object.variable->name : nullptr,
          reinterpret_cast<std::uintptr_t>(address) - object.begin};
}

const void* start_of(const std::vector<trace::Rows>& operand) {
  return operand.empty() ? nullptr : operand.front().start;
}

}  // namespace

void AsyncViews::publish() {
  mbarrier_views_.clear();
  for (const auto& [address, watched] : flights_.mbarriers()) {
    const emu::Mbarrier& state = watched.state;
    mbarrier_views_.push_back({address, watched.block, watched.object->variable->name,
                               reinterpret_cast<std::uintptr_t>(address) - watched.object->begin, watched.phase,
                               state.pending_arrivals, state.expected_arrivals, state.pending_bytes});
  }
  flight_views_.clear();
  for (const trace::Flight& flight : flights_.in_flight()) {
    const auto& [first, second] = operands_.at(flight.id);
    flight_views_.push_back({flight.id, flight.block, flight.site, name_of(flight.kind), flight.shape.c_str(),
                             flight.barrier, flight.phase, first, second, flight.thread, flight.bytes,
                             flight.is_committed, flight.has_read_source});
  }
  control_.mbarriers = mbarrier_views_.data();
  control_.mbarrier_count = mbarrier_views_.size();
  control_.flights = flight_views_.data();
  control_.flight_count = flight_views_.size();
}

void AsyncViews::begin(const emu::Block& block) {
  for (const trace::Flight& flight : flights_.in_flight()) {
    if (flight.block == &block) operands_.erase(flight.id);
  }
  flights_.begin(block);
  publish();
}

void AsyncViews::access(const emu::AccessEvent& access) {
  initialised_ = access.type.kind == emu::ValueType::Kind::mbarrier ? access.address : nullptr;
  if (access.site->kind != emu::SiteKind::write || mbarrier_views_.empty()) return;
  flights_.overwrite(access.address, access.size);
  if (flights_.mbarriers().size() != mbarrier_views_.size()) publish();
}

void AsyncViews::written(emu::Lane& lane) {
  if (initialised_ == nullptr) return;
  flights_.initialise(lane, std::exchange(initialised_, nullptr));
  publish();
}

void AsyncViews::take(LaneView& view, const emu::SyncStep& step) {
  view.split_wait = SplitWait::none;
  const trace::StepEffects effects = flights_.take(*view.lane, step);
  for (const trace::Flight& flight : effects.landed) operands_.erase(flight.id);
  publish();
}

void AsyncViews::fail(LaneView& view, const emu::SyncStep& step) {
  view.mbarrier = step.barrier;
  if (step.op == SyncOp::product_start) {
    view.split_wait = SplitWait::warpgroup;
    return;
  }
  view.split_wait = step.op == SyncOp::cluster_wait ? SplitWait::cluster : SplitWait::mbarrier;
  view.phase = flights_.awaited_phase(*view.lane, step);
  if (flights_.mbarriers().size() != mbarrier_views_.size()) publish();
}

bool AsyncViews::would_pass(const LaneView& view) const {
  const emu::Block& block = *view.lane->block;
  const emu::Warp& warp = block.warp(view.lane->warp());
  if (view.split_wait == SplitWait::warpgroup) return !warp.is_at_product;
  if (view.split_wait == SplitWait::mbarrier) {
    const auto watched = flights_.mbarriers().find(view.mbarrier);
    return watched == flights_.mbarriers().end() || std::cmp_not_equal(watched->second.phase, view.phase);
  }
  if (has_bit(warp.past_cluster_barrier, view.lane->lane_id())) return true;
  return std::ranges::all_of(block.cluster.blocks(), [&](const auto& peer) {
    for (unsigned index = 0; index < peer->warp_count(); ++index) {
      if (block.cluster.absent_lanes(*peer, index) != 0) return false;
    }
    return true;
  });
}

void AsyncViews::add(emu::Lane& lane, const trace::Flight& flight, const void* first, const void* second) {
  operands_[flight.id] = {view_of_operand(lane, first), view_of_operand(lane, second)};
}

void AsyncViews::start(emu::Lane& lane, const emu::BulkCopy& copy) {
  for (const trace::Flight* flight : flights_.start(lane, copy))
    add(lane, *flight, start_of(flight->reads), start_of(flight->writes));
  publish();
}

void AsyncViews::start(emu::Lane& lane, const emu::WarpProduct& quarter) {
  const trace::Flight& flight = flights_.start(lane, quarter);
  const auto in_window = [&](std::span<const emu::SharedRange> ranges) -> const void* {
    return ranges.empty() ? nullptr : lane.block->shared_window + ranges.front().address;
  };
  if (quarter.warp_in_group == 0) add(lane, flight, in_window(quarter.a), in_window(quarter.b));
  publish();
}

}  // namespace warpsan::debug
