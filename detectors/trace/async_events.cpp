#include <algorithm>

#include "detectors/trace/recording.h"

namespace warpsan::trace {
namespace {

// Null for a step that is only part of how an instruction is emulated.
const char* kind_of(SyncOp op) {
  switch (op) {
    case SyncOp::arrive: return "mbarrier arrive";
    case SyncOp::arrive_and_drop: return "mbarrier arrive and drop";
    case SyncOp::expect_bytes: return "mbarrier expect";
    case SyncOp::arrive_after_copies: return "mbarrier arrive after cp.async";
    case SyncOp::wait_for_phase: return "mbarrier wait";
    case SyncOp::cluster_arrive: return "cluster arrive";
    case SyncOp::cluster_wait: return "cluster wait";
    case SyncOp::init_fence: return "mbarrier init fence";
    case SyncOp::proxy_fence: return "proxy fence";
    case SyncOp::bulk_commit: return "bulk commit";
    case SyncOp::bulk_wait: return "bulk wait";
    case SyncOp::bulk_wait_for_reads: return "bulk wait for reads";
    case SyncOp::product_fence: return "wgmma fence";
    case SyncOp::product_commit: return "wgmma commit";
    case SyncOp::product_wait: return "wgmma wait";
    default: return nullptr;
  }
}

bool has_count(SyncOp op) {
  return op == SyncOp::arrive || op == SyncOp::arrive_and_drop || op == SyncOp::arrive_after_copies ||
         op == SyncOp::bulk_wait || op == SyncOp::bulk_wait_for_reads || op == SyncOp::product_wait;
}

}  // namespace

std::optional<Recording::Event> Recording::event_at_step(emu::Lane& lane, const emu::SyncStep& step) {
  std::optional<Event> event = event_at(lane, *step.site, kind_of(step.op));
  if (!event || step.op > SyncOp::wait_for_phase) return event;
  const Place place = place_of(lane, step.barrier, sizeof(std::uint64_t));
  event->object = place.object;
  event->offset = place.offset;
  event->size = sizeof(std::uint64_t);
  event->owner = place.owner;
  return event;
}

void Recording::add_step(Row event, const Step& step) {
  if (!event) return;
  add_step_.run(event, now(), step.phase, step.count, step.bytes, step.pending_arrivals, step.pending_bytes,
                step.outcome, step.flight);
}

void Recording::add_initialisation(const Write& write, Row event) {
  flights_.initialise(*write.event.lane, write.access.address);
  add_step(event, {.count = emu::Mbarrier::at(write.access.address).expected_arrivals});
}

void Recording::sync_step(emu::Lane& lane, const emu::SyncStep& step) {
  if (kind_of(step.op) == nullptr) return;
  waits_.erase(&lane);
  const StepEffects effects = flights_.take(lane, step);
  Step row{.phase = effects.phase, .count = has_count(step.op) ? Row(step.count) : Row()};
  if (step.bytes != 0) row.bytes = step.bytes;
  if (effects.state && step.op != SyncOp::wait_for_phase) {
    row.pending_arrivals = effects.state->pending_arrivals;
    row.pending_bytes = effects.state->pending_bytes;
    if (effects.state->parity != effects.phase.value_or(0) % 2) row.outcome = "ends phase";
  }
  const std::optional<Event> event = event_at_step(lane, step);
  const Row id = event ? add(*event) : Row();
  add_step(id, row);

  // A flight's end is recorded even if the filters leave out the thread that waited.
  const auto add_landing = [&](std::int64_t flight, const char* covers) {
    const Row site = event ? event->site : catalog_.site(step.site, kind_of(step.op));
    add_landing_.run(flight, covers, lane.block->number, lane.rank, site, id, now());
  };
  for (const std::int64_t flight : effects.sources_read) {
    if (recorded_flights_.contains(flight)) add_landing(flight, "reads");
  }
  for (const Flight& flight : effects.landed) {
    if (recorded_flights_.erase(flight.id) != 0) add_landing(flight.id, "all");
  }
}

void Recording::failed_wait(emu::Lane& lane, const emu::SyncStep& step) {
  if (kind_of(step.op) == nullptr) return;
  const std::optional<Event> event = event_at_step(lane, step);
  if (!event) return;
  Step row{.phase = flights_.awaited_phase(lane, step), .outcome = "never passed"};
  if (step.op == SyncOp::wait_for_phase) {
    const emu::Mbarrier state = emu::Mbarrier::at(step.barrier);
    row.pending_arrivals = state.pending_arrivals;
    row.pending_bytes = state.pending_bytes;
  }
  waits_.insert_or_assign(&lane, Wait{*event, lane.block->number, lane.rank, phases_[lane.block], row});
}

void Recording::flush_waits(const Launch& launch) {
  std::vector<Wait> endless;
  std::erase_if(waits_, [&](const auto& each) {
    if (each.second.event.launch != &launch) return false;
    endless.push_back(each.second);
    return true;
  });
  std::ranges::sort(endless, {}, [](const Wait& each) { return std::pair(each.block, each.thread); });
  for (const Wait& wait : endless) add_step(add(wait.event, wait.block, wait.thread, wait.phase), wait.step);
}

void Recording::add_flight(emu::Lane& lane, const Flight& flight, const Event& issue, Row event) {
  if (!event) return;
  recorded_flights_.insert(flight.id);
  const Place barrier = flight.barrier != nullptr ? place_of(lane, flight.barrier, 0) : Place();
  add_flight_.run(flight.id, issue.launch->id, lane.block->number, flight.thread, issue.site, event, now(),
                  flight.bytes, flight.shape, barrier.object, barrier.offset, barrier.owner,
                  barrier.object ? Row(flight.phase) : Row());
  for (const auto& [role, operands] : {std::pair("read", &flight.reads), std::pair("write", &flight.writes)}) {
    for (const Rows& rows : *operands) {
      const Place place = place_of(lane, rows.start, 0);
      if (!place.offset) continue;
      add_operand_.run(flight.id, role, place.object, place.offset, rows.width, rows.rows,
                       rows.rows > 1 ? rows.pitch : rows.width, place.owner);
    }
  }
}

void Recording::bulk_copy(emu::Lane& lane, const emu::BulkCopy& copy) {
  const std::vector<const Flight*> started = flights_.start(lane, copy);
  const std::optional<Event> event = event_at(lane, *copy.writing, name_of(started.front()->kind));
  if (!event) return;
  const Row id = add(*event);
  add_step(id, {.flight = started.front()->id});
  for (const Flight* flight : started) add_flight(lane, *flight, *event, id);
}

// Each warp has an event, and the flight belongs to the first that is recorded.
void Recording::matrix_product(emu::Lane& lane, const emu::WarpProduct& quarter) {
  const Flight& flight = flights_.start(lane, quarter);
  if (quarter.warp_in_group == 0) product_.reset();
  if (const std::optional<Event> event = event_at(lane, *quarter.site, name_of(flight.kind))) {
    const Row id = add(*event);
    add_step(id, {.flight = flight.id});
    if (!product_) product_ = {*event, id};
  }
  if (quarter.warp_in_group == emu::kWarpsPerWarpgroup - 1 && product_)
    add_flight(lane, flight, product_->first, product_->second);
}

}  // namespace warpsan::trace
