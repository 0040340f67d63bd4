// The flights of a block from issue to wait, and its mbarriers phase by phase.
#include <fmt/core.h>

#include <map>
#include <tuple>

#include "emu/support/strings.h"
#include "tools/trace/async_words.h"
#include "tools/trace/views.h"

namespace warpsan::trace {
namespace {

std::string flights_of(const TraceFile& trace, const Selection& selection, const Operation& launch,
                       std::int64_t block) {
  LimitedTable table(selection, {"flight", "issued at", "by", "what", "ends with", "covered by"});
  for (const auto& [id, flight] : trace.flights) {
    const bool is_here = flight.block == block || flight.barrier.owner == block;
    if (flight.operation != launch.id || !is_here || !selection.admits(trace.site(flight.site))) continue;
    std::string issuer = flight.shape.empty() ? "thread " + launch.block.coordinates(flight.thread)
                                              : fmt::format("warpgroup {}", flight.thread / kWarpgroupThreads);
    if (flight.block != block) issuer += " of block " + launch.grid.coordinates(flight.block);
    table.add({std::to_string(id), trace.place(flight.site), issuer,
               trace.site(flight.site).kind + ' ' + work_of(trace, flight), signal_of(trace, flight),
               landing_of(trace, flight)});
  }
  return table.text();
}

struct Phase {
  std::string barrier;
  std::int64_t arrivals = 0, from_peers = 0, expected_bytes = 0, copied_bytes = 0, passed = 0, stuck = 0;
};

// By the mbarrier's object and offset, and then by number. The cluster's barrier has no object.
using Phases = std::map<std::tuple<Id, std::int64_t, std::int64_t>, Phase>;

Phases phases_in(const TraceFile& trace, const Operation& launch, std::int64_t block) {
  Phases phases;
  const auto phase_at = [&](Id object, std::int64_t offset, std::int64_t number) -> Phase& {
    Phase& phase = phases[{object, offset, number}];
    if (phase.barrier.empty()) {
      phase.barrier =
          object == 0 ? "the cluster's" : trace.element({.operation = launch.id, .object = object, .offset = offset});
    }
    return phase;
  };
  const char* steps = "id IN (SELECT event FROM steps) AND operation = ? AND coalesce(owner, block) = ?";
  for (const Event& event : trace.read_events(trace.select_events(steps, launch.id, block))) {
    const std::string& kind = trace.site(event.site).kind;
    if (!event.step || !event.step->phase || *event.step->phase < 0 || kind.ends_with("commit")) continue;
    const SyncStep& step = *event.step;
    Phase& phase = phase_at(event.object, event.offset, step.phase.value_or(0));
    if (kind.ends_with("wait")) {
      ++(step.never_passed ? phase.stuck : phase.passed);
      continue;
    }
    const std::int64_t arrivals = step.count.value_or(event.object == 0 ? 1 : 0);
    phase.arrivals += arrivals;
    if (event.owner) phase.from_peers += arrivals;
    (step.bytes > 0 ? phase.expected_bytes : phase.copied_bytes) += std::abs(step.bytes);
  }
  for (const auto& [id, flight] : trace.flights) {
    const Region& barrier = flight.barrier;
    if (flight.operation == launch.id && barrier.object != 0 && barrier.owner.value_or(flight.block) == block)
      phase_at(barrier.object, barrier.offset, flight.phase).copied_bytes += flight.bytes;
  }
  return phases;
}

std::string phases_of(const TraceFile& trace, const Selection& selection, const Operation& launch, std::int64_t block) {
  LimitedTable table(selection, {"barrier", "phase", "arrivals", "bytes expected", "bytes copied", "waits"});
  for (const auto& [key, phase] : phases_in(trace, launch, block)) {
    table.add({phase.barrier, std::to_string(std::get<2>(key)),
               grouped(phase.arrivals) + (phase.from_peers > 0 ? fmt::format(" ({} by peers)", phase.from_peers) : ""),
               grouped(phase.expected_bytes), grouped(phase.copied_bytes),
               phase.stuck > 0 ? grouped(phase.stuck) + " never passed" : grouped(phase.passed)});
  }
  return table.text();
}

}  // namespace

std::string async_history(const TraceFile& trace, const Selection& selection) {
  for (const Operation* launch : selection.launches(trace)) {
    Statement first = trace.database.query(
        "SELECT min(block) FROM events WHERE id IN (SELECT event FROM steps) AND operation = ?", launch->id);
    if (!first.next() || first.is_null(0)) continue;
    const std::int64_t block = selection.block_number(*launch).value_or(first.integer(0));
    const std::string flights = flights_of(trace, selection, *launch, block);
    const std::string phases = phases_of(trace, selection, *launch, block);
    if (flights.empty() && phases.empty()) continue;
    const std::string where = fmt::format("{} in {}", launch->block_called(block), heading(trace, *launch));
    return (flights.empty() ? "" : fmt::format("Copies and products of {}\n{}", where, flights)) +
           (flights.empty() || phases.empty() ? "" : "\n") +
           (phases.empty() ? "" : fmt::format("Split barriers of {}\n{}", where, phases)) + caveat_lines(trace);
  }
  return "No mbarrier, cluster barrier, bulk copy or wgmma was recorded there.\n" + caveat_lines(trace);
}

}  // namespace warpsan::trace
