// One warp's history, with a column for each lane.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "emu/support/bits.h"
#include "emu/support/strings.h"
#include "emu/support/unicode.h"
#include "emu/support/usage_error.h"
#include "tools/trace/async_words.h"
#include "tools/trace/steps.h"
#include "tools/trace/views.h"

namespace warpsan::trace {
namespace {

constexpr std::size_t kLabelColumns = 3;
constexpr std::size_t kLongestExpression = 32;

std::string shortened(const std::string& expression) {
  const std::u32string characters = decode(expression);
  if (characters.size() <= kLongestExpression) return expression;
  return encode(characters.substr(0, kLongestExpression - 3)) + "...";
}

class WarpTable {
 public:
  WarpTable(const TraceFile& trace, const Operation& launch, std::vector<unsigned> lanes)
      : trace_(trace), launch_(launch), lanes_(std::move(lanes)) {
    table_.push_back({"line", "event", "lane"});
    for (const unsigned lane : lanes_) table_[0].push_back(std::to_string(lane));
  }

  void add(const Step& step) {
    const Site& site = trace_.site(step.front()->site);
    const std::size_t first = table_.size();
    if (site.is_access()) {
      add_access(step, site);
    } else if (site.is_step()) {
      add_sync_step(step, site);
    } else if (site.is_barrier() || site.kind == "syncwarp") {
      add_row(step, "arrives", [](const Event&) { return "x"; });
    } else {
      add_row(step, "input", &Event::value);
      if (step.front()->source)
        add_row(step, "source", [](const Event& each) { return std::to_string(each.source.value_or(0)); });
      add_row(step, "result", [](const Event& each) { return each.result.empty() ? "?" : each.result; });
    }
    table_[first][0] = std::to_string(site.line);
    table_[first][1] = site.kind;
    if (site.is_access()) table_[first][1] += ' ' + shortened(site.expression);
    if (!site.role.empty()) table_[first + 1][1] = "by " + site.role;
    if (step.front()->mask != 0) {
      const std::string mask = fmt::format("mask {:#010x}", step.front()->mask);
      table_.back()[1].empty() ? table_[first + 1][1] = mask : table_.back()[1] += ", " + mask;
    }
  }

  // Lanes that do not fit go into further tables below. Each has 32, 16, 8 or 4 lanes if it can.
  [[nodiscard]] std::string text(std::size_t width) const {
    const auto fits = [&](const std::string& text) {
      return width == 0 || std::ranges::all_of(split_lines(text),
                                               [&](std::string_view line) { return decode(line).size() <= width; });
    };
    std::vector<std::string> panels;
    for (std::size_t count = std::bit_ceil(lanes_.size()); panels.empty(); count /= 2) {
      for (std::size_t first = 0; first < lanes_.size(); first += count) panels.push_back(panel(first, count));
      if (count > 1 && !std::ranges::all_of(panels, fits)) panels.clear();
    }
    std::string text;
    for (const std::string& each : panels) text += (text.empty() ? "" : "\n") + with_notes(each);
    return text;
  }

 private:
  [[nodiscard]] std::string panel(std::size_t first, std::size_t count) const {
    Table part;
    for (const std::vector<std::string>& row : table_) {
      const auto cells = std::span(row).subspan(kLabelColumns + first, std::min(count, lanes_.size() - first));
      part.emplace_back(row.begin(), row.begin() + kLabelColumns);
      part.back().insert(part.back().end(), cells.begin(), cells.end());
    }
    return to_text(part, kLabelColumns);
  }

  // A step's details would stretch the lanes' columns, so they are lines of their own below its row.
  [[nodiscard]] std::string with_notes(const std::string& table) const {
    const std::size_t indent = table.find("event") + 2;
    std::string text;
    std::size_t row = 0;
    for (const std::string_view line : split_lines(table)) {
      if (!line.empty()) text += fmt::format("{}\n", line);
      for (auto [note, end] = notes_.equal_range(row++); note != end; ++note)
        text += fmt::format("{}{}\n", std::string(indent, ' '), note->second);
    }
    return text;
  }

  // The lanes of an arrival differ only in what they leave pending, so the last of them speaks for the rest.
  void add_sync_step(Step step, const Site& site) {
    const bool is_for_warp = site.is_for_whole_warp();
    add_row(step, is_for_warp ? "warp" : "lanes", [](const Event&) { return "x"; });
    if (is_for_warp) std::fill(table_.back().begin() + kLabelColumns, table_.back().end(), "x");
    std::ranges::sort(step, {}, &Event::id);
    const auto subject = [](const Event* each) {
      return std::tuple(each->object, each->offset, each->owner, each->step->phase, each->step->flight);
    };
    for (auto each = step.begin(); each != step.end(); ++each) {
      const bool is_last =
          std::none_of(each + 1, step.end(), [&](const Event* later) { return subject(later) == subject(*each); });
      const std::string details = is_last ? step_details(trace_, **each) : "";
      if (!details.empty()) notes_.emplace(table_.size() - 1, details);
    }
    for (const Event* each : step) {
      const std::string covered = flights_covered(trace_, *each);
      if (!covered.empty()) notes_.emplace(table_.size() - 1, covered);
    }
  }

  void add_access(const Step& step, const Site& site) {
    const auto name = [&](const Event& each) { return trace_.name_of(each.object, launch_, each.offset); };
    const bool one_name =
        std::ranges::all_of(step, [&](const Event* each) { return name(*each) == name(*step.front()); });
    add_row(step, one_name ? name(*step.front()) : "element", [&](const Event& each) {
      const std::string element = (one_name ? "" : name(each)) + trace_.subscript(each);
      return element.empty() ? "x" : element;
    });
    if (std::ranges::any_of(step, [](const Event* each) { return each->owner.has_value(); })) {
      add_row(step, "of block",
              [&](const Event& each) { return each.owner ? launch_.grid.coordinates(*each.owner) : "own"; });
    }
    add_row(step, site.kind == "atomic" ? "before" : "value", &Event::value);
    if (site.kind == "atomic") add_row(step, "after", &Event::result);
  }

  void add_row(const Step& step, const std::string& label, const std::function<std::string(const Event&)>& cell) {
    std::vector<std::string>& row = table_.emplace_back(kLabelColumns + lanes_.size(), ".");
    row[0] = row[1] = "";
    row[2] = label;
    for (const Event* event : step) {
      const auto column = static_cast<std::size_t>(std::ranges::find(lanes_, event->thread % kLanes) - lanes_.begin());
      if (column == lanes_.size()) continue;
      const std::string text = cell(*event);
      row[kLabelColumns + column] = text.empty() ? "?" : text;
    }
  }

  const TraceFile& trace_;
  const Operation& launch_;
  std::vector<unsigned> lanes_;
  Table table_;
  std::multimap<std::size_t, std::string> notes_;  // by the row that they follow
};

std::string history_of(const TraceFile& trace, const Selection& selection, const std::vector<Event>& events) {
  const Operation& launch = trace.operation(events.front().operation);
  const unsigned warp = events.front().thread / kLanes;
  const auto lanes = std::clamp<std::int64_t>(launch.block.count() - std::int64_t{warp} * kLanes, 1, kLanes);
  std::vector<unsigned> chosen;
  for (const unsigned lane : SetBits(selection.lanes)) {
    if (lane < lanes) chosen.push_back(lane);
  }
  if (chosen.empty()) throw UsageError(fmt::format("warp {} has lanes 0-{}", warp, lanes - 1));

  std::vector<const Event*> pointers;
  pointers.reserve(events.size());
  for (const Event& event : events) pointers.push_back(&event);
  WarpTable table(trace, launch, std::move(chosen));
  std::uint64_t shown = 0;
  std::uint64_t left_out = 0;
  for (const Step& step : steps_of_warp(trace, pointers)) {
    const auto is_shown = [&](const Event* each) {
      return has_bit(selection.lanes, each->thread % kLanes) || trace.site(each->site).is_for_whole_warp();
    };
    if (!selection.admits(trace.site(step.front()->site)) || std::ranges::none_of(step, is_shown)) continue;
    if (selection.has_room_after(shown++)) {
      table.add(step);
    } else {
      ++left_out;
    }
  }
  return fmt::format("Warp {} of {} in {}\n{}{}", warp, launch.block_called(events.front().block),
                     heading(trace, launch), table.text(selection.width), rows_left_out(left_out));
}

}  // namespace

std::string warp_history(const TraceFile& trace, const Selection& selection, unsigned warp) {
  for (const Operation* launch : selection.launches(trace)) {
    if (launch->events == 0 && launch->ended) continue;
    const std::vector<Event> events = trace.read_events(trace.select_events(
        R"(id > ?4 AND operation = ?1 AND thread / 32 = ?2
           AND block = coalesce(?3, (SELECT min(block) FROM events WHERE id > ?4 AND operation = ?1)))",
        launch->id, warp, selection.block_number(*launch), launch->after_event));
    if (!events.empty()) return history_of(trace, selection, events) + caveat_lines(trace);
  }
  std::string message = fmt::format("the trace has no event of warp {}{}", warp,
                                    selection.block.empty() ? "" : " in block " + selection.block);
  for (const std::string& caveat : caveats(trace)) message += "; " + caveat;
  throw UsageError(message);
}

}  // namespace warpsan::trace
