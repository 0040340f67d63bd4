// What the views share.
#include "tools/trace/views.h"

#include <fmt/core.h>

#include <algorithm>

#include "detectors/report/painter.h"
#include "detectors/session/options/option_table.h"
#include "emu/support/strings.h"

namespace warpsan::trace {

std::vector<const Operation*> Selection::launches(const TraceFile& trace) const {
  std::vector<const Operation*> chosen;
  for (const auto& [id, operation] : trace.operations) {
    if (operation.kind != "launch" || launch.value_or(operation.launch) != operation.launch) continue;
    if (kernel.empty() || matches_kernel(kernel, trace.title(operation))) chosen.push_back(&operation);
  }
  if (chosen.empty() && (launch || !kernel.empty())) {
    throw UsageError(fmt::format("the trace has no launch{}{}", launch ? fmt::format(" {}", *launch) : "",
                                 kernel.empty() ? "" : fmt::format(" of '{}'", kernel)));
  }
  return chosen;
}

std::optional<std::int64_t> Selection::block_number(const Operation& launch) const {
  if (block.empty()) return std::nullopt;
  std::string bare = block;
  std::erase_if(bare, [](char next) { return next == '(' || next == ')' || next == ' '; });
  const std::vector<std::string_view> parts = split(bare, ',');
  if (parts.size() > launch.grid.size.size()) throw UsageError(fmt::format("'{}' is not a block", block));
  std::int64_t number = 0;
  for (std::size_t axis = parts.size(); axis-- > 0;) {
    const auto index = static_cast<std::int64_t>(session::parse_number(parts[axis], INT32_MAX));
    if (parts.size() > 1 && index >= launch.grid.size.at(axis)) return launch.grid.count();  // no block has it
    number = number * launch.grid.size.at(axis) + index;
  }
  return number;
}

std::vector<std::string> caveats(const TraceFile& trace) {
  std::vector<std::string> lines;
  if (trace.setting("report").empty()) {
    lines.emplace_back(
        "the trace was cut short: the program was killed or is still running, and its last events are lost");
  }
  if (const std::string filters = trace.setting("filters"); !filters.empty()) {
    lines.push_back("only part of the run was recorded: " + filters);
  }
  const auto count = [&](const char* key) { return trace.database.number("SELECT value FROM run WHERE key = ?", key); };
  if (count("dropped_events") + count("dropped_operations") > 0) {
    const auto first = std::ranges::find_if(trace.operations, [](const auto& each) { return each.second.dropped > 0; });
    lines.push_back(
        fmt::format("the trace reached its size limit and dropped {} and {}{}",
                    counted(count("dropped_events"), "event"), counted(count("dropped_operations"), "whole operation"),
                    first == trace.operations.end() ? "" : ", starting in " + heading(trace, first->second)));
  }
  const auto plain = std::ranges::count_if(trace.operations,
                                           [](const auto& each) { return each.second.detail == "built without -G"; });
  if (plain > 0) {
    lines.push_back(fmt::format("no memory access was recorded in {}: build with -G to have them",
                                counted(plain, "launch", "launches")));
  }
  return lines;
}

std::string caveat_lines(const TraceFile& trace) {
  std::string text;
  for (const std::string& line : caveats(trace)) text += fmt::format("note: {}\n", line);
  return text;
}

std::string to_text(const Table& table, std::size_t first_right) {
  report::Painter painter({});
  painter.table(table, first_right);
  return painter.text();
}

std::string rows_left_out(std::uint64_t rows) {
  return rows == 0 ? "" : fmt::format("  ... and {} more; --limit 0 shows all\n", grouped(rows));
}

void LimitedTable::add(std::vector<std::string> row) {
  if (selection_.has_room_after(rows_++)) table_.push_back(std::move(row));
}

std::string LimitedTable::text() const {
  return rows_ == 0 ? "" : to_text(table_) + rows_left_out(rows_ + 1 - table_.size());
}

std::string heading(const TraceFile& trace, const Operation& launch) {
  return fmt::format("launch {}, '{}'", launch.launch, trace.title(launch));
}

std::string role_called(const TraceFile& trace, const Event& access) {
  const std::string& role = trace.site(access.site).role;
  if (role.empty()) return "";
  return " by " + role + (access.position ? fmt::format(" at position {}", *access.position) : "");
}

std::string origin_of(const TraceFile& trace, const Object& object) {
  const std::string made = object.allocator.empty() ? " declared" : " from " + object.allocator;
  return counted(object.size, "byte") +
         (object.site == 0 ? "" : fmt::format("{} at {}", made, trace.place(object.site)));
}

}  // namespace warpsan::trace
