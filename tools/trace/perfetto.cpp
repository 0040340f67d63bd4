// The timeline in the Trace Event format, which ui.perfetto.dev opens: a track for each stream and one for Thrust
// calls. A block that has flights or split barriers is a process of its own, with a track for each warp.
#include <fmt/core.h>

#include <set>

#include "detectors/report/json_text.h"
#include "tools/trace/async_words.h"
#include "tools/trace/views.h"

namespace warpsan::trace {
namespace {

using report::Json;

constexpr std::int64_t kCallTrack = 0;  // streams count from 1

Json record(std::string_view phase, const std::string& name, std::int64_t track, std::int64_t nanoseconds) {
  return {{"ph", phase}, {"name", name}, {"pid", 1}, {"tid", track}, {"ts", static_cast<double>(nanoseconds) / 1000}};
}

// What never ended has only its beginning, and the viewer draws it as unfinished.
Json slice(const std::string& name, std::int64_t track, std::int64_t began, std::optional<std::int64_t> ended) {
  Json event = record(ended ? "X" : "B", name, track, began);
  if (ended) event["dur"] = static_cast<double>(*ended - began) / 1000;
  return event;
}

Json label(const std::string& what, std::int64_t track, const std::string& name) {
  Json event = record("M", what, track, 0);
  event["args"]["name"] = name;
  return event;
}

Json slice(const TraceFile& trace, const Operation& operation) {
  Json event = slice(trace.title(operation), operation.stream, operation.began, operation.ended);
  event["cat"] = operation.kind;
  event["args"] = {{"at", trace.place(operation.site)}, {"bytes", operation.bytes}};
  if (operation.kind == "launch") {
    event["args"].update(
        {{"launch", operation.launch}, {"grid", operation.grid.text()}, {"block", operation.block.text()}});
    if (operation.has_clusters()) event["args"]["cluster"] = operation.cluster.text();
  }
  return event;
}

class BlockTracks {
 public:
  BlockTracks(const TraceFile& trace, Json& events) : trace_(trace), events_(events) {}

  // Flights overlap, so each is a pair of asynchronous events. One that no wait covered is left unfinished.
  void add(const Flight& flight) {
    const std::string name = trace_.site(flight.site).kind;
    Json event = in_block(record("b", name, 0, flight.began), flight.operation, flight.block);
    event.update({{"cat", "flight"}, {"id2", {{"local", std::to_string(flight.id)}}}});
    events_.push_back(event);
    events_.back()["args"] = {{"flight", flight.id},
                              {"at", trace_.place(flight.site)},
                              {"what", work_of(trace_, flight)},
                              {"ends with", signal_of(trace_, flight)},
                              {"covered by", landing_of(trace_, flight)}};
    const std::optional<Landing>& wait = flight.last_wait();
    if (!wait) return;
    event.update({{"ph", "e"}, {"ts", static_cast<double>(wait->time) / 1000}});
    events_.push_back(event);
  }

  // The lanes of a warp that take a step one after another make one mark.
  void add(const Event& event) {
    const unsigned warp = event.thread / kLanes;
    const Subject subject(event.site, event.object, event.offset, event.owner, event.step->phase, event.step->flight);
    Mark& mark = marks_[{event.operation, event.block, warp}][subject];
    const std::uint32_t lane = 1U << event.thread % kLanes;
    if (mark.lanes == 0 || (mark.lanes & lane) != 0) {
      Json instant = record("i", trace_.site(event.site).kind, warp + 1, event.step->time);
      instant.update({{"cat", "step"}, {"s", "t"}, {"args", {{"at", trace_.place(event.site)}}}});
      if (named_warps_.emplace(event.operation, event.block, warp).second) {
        events_.push_back(
            in_block(label("thread_name", warp + 1, fmt::format("warp {}", warp)), event.operation, event.block));
      }
      events_.push_back(in_block(std::move(instant), event.operation, event.block));
      mark = {.index = events_.size() - 1};
    }
    mark.lanes |= lane;
    Json& arguments = events_[mark.index]["args"];
    arguments.update({{"lanes", fmt::format("{:#010x}", mark.lanes)}, {"details", step_details(trace_, event)}});
    if (const std::string covered = flights_covered(trace_, event); !covered.empty()) arguments["covers"] = covered;
  }

 private:
  using WarpKey = std::tuple<Id, std::int64_t, unsigned>;
  using Subject = std::tuple<Id, Id, std::int64_t, std::optional<std::int64_t>, std::optional<std::int64_t>, Id>;
  struct Mark {
    std::size_t index = 0;
    std::uint32_t lanes = 0;
  };

  Json in_block(Json event, Id operation, std::int64_t block) {
    const auto [process, is_new] = processes_.try_emplace({operation, block}, processes_.size() + 2);
    if (is_new) {
      const Operation& launch = trace_.operation(operation);
      events_.push_back(label("process_name", 0, heading(trace_, launch) + ", " + launch.block_called(block)));
      events_.back()["pid"] = process->second;
    }
    event["pid"] = process->second;
    return event;
  }

  const TraceFile& trace_;
  Json& events_;
  std::map<std::pair<Id, std::int64_t>, std::size_t> processes_;
  std::set<WarpKey> named_warps_;
  std::map<WarpKey, std::map<Subject, Mark>> marks_;
};

}  // namespace

std::string perfetto_timeline(const TraceFile& trace) {
  Json events = Json::array({label("process_name", kCallTrack, trace.setting("program"))});
  if (!trace.calls.empty()) events.push_back(label("thread_name", kCallTrack, "Thrust calls"));
  for (const auto& [id, call] : trace.calls) {
    events.push_back(slice(call.algorithm, kCallTrack, call.began, call.ended));
    events.back().update({{"cat", "call"}, {"args", {{"at", trace.place(call.site)}}}});
  }
  for (const auto& [id, name] : trace.streams) events.push_back(label("thread_name", id, "stream " + name));
  for (const auto& [id, operation] : trace.operations) events.push_back(slice(trace, operation));
  for (Statement row = trace.database.query("SELECT rowid, earlier, operation FROM waits"); row.next();) {
    for (const auto& [phase, column] : {std::pair("s", 1), std::pair("f", 2)}) {
      const Operation& end = trace.operation(row.integer(column));
      events.push_back(record(phase, "waits for", end.stream, end.began));
      events.back().update({{"cat", "wait"}, {"id", row.integer(0)}, {"bp", "e"}});
    }
  }
  BlockTracks blocks(trace, events);
  for (const auto& [id, flight] : trace.flights) blocks.add(flight);
  for (Statement row = trace.select_events("id IN (SELECT event FROM steps)"); row.next();) {
    if (const Event event = trace.event_in(row); event.step) blocks.add(event);
  }
  return report::json_text(
      {{"traceEvents", events}, {"displayTimeUnit", "ns"}, {"otherData", {{"caveats", caveats(trace)}}}}, -1);
}

}  // namespace warpsan::trace
