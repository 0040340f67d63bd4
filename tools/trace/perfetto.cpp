// The timeline in the Trace Event format, which ui.perfetto.dev opens: a track for each stream and one for Thrust
// calls.
#include <fmt/core.h>

#include "detectors/report/json_text.h"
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
  }
  return event;
}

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
  return report::json_text(
      {{"traceEvents", events}, {"displayTimeUnit", "ns"}, {"otherData", {{"caveats", caveats(trace)}}}}, -1);
}

}  // namespace warpsan::trace
