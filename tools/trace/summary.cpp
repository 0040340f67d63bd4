#include <fmt/core.h>

#include <algorithm>

#include "detectors/report/names.h"
#include "emu/support/strings.h"
#include "tools/trace/views.h"

namespace warpsan::trace {
namespace {

// `events` are counted by the first word of their kind.
std::string async_totals(const TraceFile& trace, std::map<std::string, std::uint64_t>& events) {
  std::vector<std::string> parts;
  const auto add = [&](std::uint64_t count, std::string_view singular, std::string_view plural = {}) {
    if (count > 0) parts.push_back(counted(count, singular, plural));
  };
  const auto flights = [&](std::string_view kind) {
    return std::ranges::count_if(trace.flights,
                                 [&](const auto& each) { return trace.site(each.second.site).kind == kind; });
  };
  add(flights("bulk copy"), "bulk copy", "bulk copies");
  add(flights("async store"), "asynchronous store");
  add(flights("wgmma"), "wgmma");
  add(events["mbarrier"], "mbarrier step");
  add(events["cluster"], "cluster barrier step");
  add(events["proxy"], "proxy fence");
  return parts.empty() ? "" : fmt::format("Also {}; see --async\n", listed(parts));
}

std::string totals(const TraceFile& trace) {
  const auto count = [&](std::string_view kind) {
    return std::ranges::count_if(trace.operations, [&](const auto& each) { return each.second.kind == kind; });
  };
  std::map<std::string, std::uint64_t> events;
  for (Statement row = trace.database.query("SELECT site, count(*) FROM events GROUP BY site"); row.next();) {
    const Site& site = trace.site(row.integer(0));
    const char* family = site.is_barrier() ? "barrier" : "warp";
    events[site.is_access() || site.is_step() ? site.kind.substr(0, site.kind.find(' ')) : family] += row.integer(1);
  }
  return fmt::format("{}, {}, {} and {}\nBy lane: {}, {}, {}, {} and {}\n{}",
                     counted(count("launch"), "launch", "launches"), counted(trace.calls.size(), "Thrust call"),
                     counted(count("copy"), "copy", "copies"), counted(count("fill"), "fill"),
                     counted(events["read"], "read"), counted(events["write"], "write"),
                     counted(events["atomic"], "atomic"), counted(events["barrier"], "barrier arrival"),
                     counted(events["warp"], "warp primitive"), async_totals(trace, events));
}

std::string details(const Operation& operation) {
  if (operation.kind != "launch") return operation.bytes == 0 ? "" : counted(operation.bytes, "byte");
  std::string text = fmt::format("grid {}, block {}, ", operation.grid.text(), operation.block.text());
  if (operation.has_clusters()) text += fmt::format("cluster {}, ", operation.cluster.text());
  text += operation.detail == "filtered out" ? operation.detail : counted(operation.events, "event");
  if (operation.dropped > 0) text += fmt::format(", {} dropped", grouped(operation.dropped));
  return operation.ended ? text : text + ", did not end";
}

std::string operations(const TraceFile& trace, const Selection& selection) {
  std::vector<const Operation*> chosen;
  if (selection.launch || !selection.kernel.empty()) {
    chosen = selection.launches(trace);
  } else {
    for (const auto& [id, operation] : trace.operations) {
      if (operation.kind != "marker") chosen.push_back(&operation);
    }
  }
  if (chosen.empty()) return "";
  Table table = {{"operation", "name", "stream", "at", "details"}};
  for (const Operation* operation : chosen) {
    if (!selection.has_room_after(table.size() - 1)) break;
    table.push_back({operation->kind == "launch" ? fmt::format("launch {}", operation->launch) : operation->kind,
                     trace.title(*operation), trace.stream(operation->stream), trace.place(operation->site),
                     details(*operation)});
  }
  return "\n" + to_text(table) + rows_left_out(chosen.size() + 1 - table.size());
}

std::string findings(const TraceFile& trace) {
  const std::optional<report::Outcome> outcome = trace.report();
  if (!outcome) return "";
  std::string text =
      fmt::format("\n{}\n", outcome->findings.empty() ? "No findings" : counted(outcome->findings.size(), "finding"));
  for (const report::Finding& finding : outcome->findings) {
    text += fmt::format("  {}: {} [{}]\n", name_of(finding.severity), finding.message, name_of(finding.kind));
  }
  return outcome->complete() ? text : text + "note: the program did not run to its end\n";
}

}  // namespace

std::string summary(const TraceFile& trace, const Selection& selection) {
  return fmt::format("Trace of '{}' with seed {}: {}{}{}{}", trace.setting("program"), trace.setting("seed"),
                     totals(trace), operations(trace, selection), findings(trace), caveat_lines(trace));
}

}  // namespace warpsan::trace
