#include "tools/trace/async_words.h"

#include <fmt/format.h>

#include <algorithm>

#include "emu/support/strings.h"

namespace warpsan::trace {
namespace {

std::string start_of(const TraceFile& trace, const Flight& flight, const Region& region) {
  return trace.element(
      {.operation = flight.operation, .object = region.object, .offset = region.offset, .owner = region.owner});
}

// Each object is named once, by the first of its bytes that the flight touches.
std::string operands_called(const TraceFile& trace, const Flight& flight, bool written) {
  std::vector<Id> objects;
  std::vector<std::string> names;
  for (const Region& region : flight.operands) {
    if (region.is_written != written || std::ranges::find(objects, region.object) != objects.end()) continue;
    objects.push_back(region.object);
    names.push_back(flight.shape.empty() ? region_called(trace, flight, region) : start_of(trace, flight, region));
  }
  return listed(names);
}

std::string pending_in(const SyncStep& step) {
  if (step.ends_phase) return "ends the phase";
  std::vector<std::string> parts;
  const auto add = [&](std::int64_t count, const char* unit) {
    if (count != 0) parts.push_back((count < 0 ? "-" : "") + counted(std::abs(count), unit));
  };
  add(step.pending_arrivals.value_or(0), "arrival");
  add(step.pending_bytes, "byte");
  return parts.empty() ? "" : listed(parts) + " pending";
}

std::string issue_details(const TraceFile& trace, const Event& event) {
  std::vector<std::string> parts;
  for (const Flight* flight : trace.flights_issued_by(event)) {
    parts.push_back(
        fmt::format("flight {}: {}, ends with {}", flight->id, work_of(trace, *flight), signal_of(trace, *flight)));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace

std::string region_called(const TraceFile& trace, const Flight& flight, const Region& region) {
  return start_of(trace, flight, region) +
         (region.rows > 1 ? fmt::format(" ({} rows of {})", region.rows, counted(region.width, "byte")) : "");
}

std::string work_of(const TraceFile& trace, const Flight& flight) {
  const std::string from = operands_called(trace, flight, false), to = operands_called(trace, flight, true);
  if (!flight.shape.empty()) return fmt::format("{} on {}", flight.shape, from);
  return counted(flight.bytes, "byte") + (from.empty() ? "" : " from " + from) + (to.empty() ? "" : " to " + to);
}

std::string signal_of(const TraceFile& trace, const Flight& flight) {
  if (flight.barrier.object == 0) return "its group";
  return fmt::format("phase {} of {}", flight.phase, start_of(trace, flight, flight.barrier));
}

std::string landing_of(const TraceFile& trace, const Flight& flight) {
  const Operation& launch = trace.operation(flight.operation);
  const auto wait_called = [&](const Landing& wait) {
    return fmt::format("{} by thread {}{}", trace.place(wait.site), launch.block.coordinates(wait.thread),
                       wait.block == flight.block ? "" : " of block " + launch.grid.coordinates(wait.block));
  };
  if (flight.landing) return wait_called(*flight.landing);
  return flight.source_read ? "only its reads, at " + wait_called(*flight.source_read) : "no wait";
}

std::string step_details(const TraceFile& trace, const Event& event) {
  const SyncStep& step = *event.step;
  const std::string& kind = trace.site(event.site).kind;
  if (step.flight != 0) return issue_details(trace, event);
  if (kind.ends_with("commit")) return fmt::format("group {}", step.phase.value_or(0));
  if (kind == "mbarrier init") {
    const std::int64_t count = step.count.value_or(0);
    return fmt::format("{}: {}", trace.element(event),
                       count == 0 ? "invalidated" : counted(count, "arrival") + " in each phase");
  }
  if (!step.phase) return step.count ? fmt::format("leaves {} pending", counted(*step.count, "group")) : "";

  std::string text = event.object != 0 ? trace.element(event) + ", " : "";
  text += *step.phase < 0 ? "before phase 0" : fmt::format("phase {}", *step.phase);
  std::vector<std::string> parts;
  if (step.count.value_or(1) != 1) parts.push_back(counted(step.count.value_or(0), "arrival"));
  if (step.bytes != 0)
    parts.push_back((step.bytes > 0 ? "expects " : "completes ") + counted(std::abs(step.bytes), "byte"));
  if (step.never_passed) parts.emplace_back("never passed");
  if (const std::string pending = pending_in(step); !pending.empty()) parts.push_back(pending);
  return parts.empty() ? text : fmt::format("{}: {}", text, fmt::join(parts, "; "));
}

std::string flights_covered(const TraceFile& trace, const Event& event) {
  std::vector<std::string> numbers;
  for (auto [each, end] = trace.flights_by_event.equal_range(event.id); each != end; ++each) {
    if (trace.flights.at(each->second).event != event.id) numbers.push_back(std::to_string(each->second));
  }
  if (numbers.empty()) return "";
  return fmt::format("covers {}flight{} {}", trace.site(event.site).kind.ends_with("reads") ? "the reads of " : "",
                     numbers.size() == 1 ? "" : "s", listed(numbers));
}

}  // namespace warpsan::trace
