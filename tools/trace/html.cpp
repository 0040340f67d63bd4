// One self-contained page. Each block's events are compressed apart, so the browser unpacks only what it shows.
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <set>

#include "detectors/report/formats.h"
#include "detectors/report/json_text.h"
#include "detectors/report/names.h"
#include "emu/support/files.h"
#include "emu/support/strings.h"
#include "tools/trace/async_words.h"
#include "tools/trace/marks.h"
#include "tools/trace/memory_map.h"
#include "tools/trace/steps.h"
#include "tools/trace/views.h"

namespace warpsan::trace {
namespace {

using report::Json;
using BlockKey = std::pair<Id, std::int64_t>;

constexpr std::int64_t kMostEvents = 1'500'000;
constexpr unsigned kReportWidth = 86;

std::string packed(const std::string& text) {
  namespace base64 = boost::beast::detail::base64;
  uLongf size = compressBound(text.size());
  std::vector<Bytef> compressed(size);
  if (compress2(compressed.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size(), 3) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string encoded(base64::encoded_size(size), '\0');
  base64::encode(encoded.data(), compressed.data(), size);
  return encoded;
}

std::string bytes_called(const TraceFile& trace, const Event& transfer) {
  const Operation& operation = trace.operation(transfer.operation);
  if (transfer.object == 0) return counted(operation.bytes, "byte");
  return fmt::format("bytes {} to {} of {}", transfer.offset, transfer.offset + transfer.size - 1,
                     trace.name_of(transfer.object, operation));
}

// A line for each field, with a tab between events: a million events as JSON values would take seconds to build.
std::string packed_block(const TraceFile& trace, const std::vector<Event>& events) {
  std::string text = fmt::format("{}", fmt::join(columns_of_block(trace, events), "\t"));
  const auto add_field = [&](auto field) {
    char separator = '\n';
    for (const Event& event : events) {
      text += std::exchange(separator, '\t');
      fmt::format_to(std::back_inserter(text), "{}", std::invoke(field, event));
    }
  };
  add_field(&Event::thread);
  add_field(&Event::site);
  add_field(&Event::object);
  add_field(&Event::offset);
  add_field([&](const Event& event) {
    if (event.id < 0) return bytes_called(trace, event);
    if (trace.site(event.site).is_access()) return trace.element(event);
    if (event.step) {
      const std::string details = step_details(trace, event), covered = flights_covered(trace, event);
      return details + (details.empty() || covered.empty() ? "" : "; ") + covered;
    }
    return event.mask == 0 ? "" : fmt::format("mask {:#010x}", event.mask);
  });
  add_field([&](const Event& event) { return role_called(trace, event); });
  add_field(&Event::value);
  add_field(&Event::result);
  add_field([](const Event& event) { return event.source ? static_cast<int>(*event.source) : -1; });
  return packed(text);
}

// Each has a colour in the picture.
std::string category_of(const Site& site) {
  if (site.is_access()) return site.kind;
  if (site.kind == "bulk copy" || site.kind == "async store" || site.kind == "wgmma") return "flight";
  if (site.is_step()) return "step";
  return site.is_barrier() ? "barrier" : "warp";
}

class Page {
 public:
  Page(const TraceFile& trace, const Selection& selection) : trace_(trace), notes_(caveats(trace)), memory_(trace) {
    if (const std::optional<report::Outcome> outcome = trace.report()) {
      for (const report::Finding& finding : outcome->findings) findings_.push_back({finding, marks_of(trace, finding)});
      patterns_ = outcome->access_patterns;
      notes_.insert(notes_.end(), patterns_.gaps.begin(), patterns_.gaps.end());
    }
    choose_blocks(selection);
    for (Statement row = trace.select_events("1"); row.next();) {
      Event event = trace.event_in(row);
      memory_.add(event);
      const auto block = blocks_.find({event.operation, event.block});
      if (block != blocks_.end() && std::ssize(block->second) < kMostEvents) block->second.push_back(std::move(event));
    }
    memory_.add_copies_and_flights();
  }

  [[nodiscard]] Json data() const {
    Json data = {{"program", trace_.setting("program")},
                 {"seed", trace_.setting("seed")},
                 {"notes", notes_},
                 {"findings", findings()},
                 {"launches", launches()},
                 {"objects", memory_.to_json()},
                 {"patterns", patterns()},
                 {"files", Json::object()},
                 {"sites", Json::object()}};
    for (const auto& [id, file] : trace_.files) {
      data["files"][std::to_string(id)] = {{"path", display_path(file.path, trace_.setting("directory"))},
                                           {"lines", split_lines(file.text)}};
    }
    for (const auto& [id, site] : trace_.sites) {
      data["sites"][std::to_string(id)] = {
          {"kind", site.kind}, {"category", category_of(site)}, {"file", site.file}, {"line", site.line}};
    }
    return data;
  }

 private:
  struct Finding {
    report::Finding finding;
    Marks marks;
  };

  // Those that findings point into come first.
  void choose_blocks(const Selection& selection) {
    std::set<Id> launches;
    for (const Operation* launch : selection.launches(trace_)) launches.insert(launch->id);
    std::map<BlockKey, std::int64_t> sizes;
    std::vector<BlockKey> wanted;
    for (const Finding& each : findings_) {
      for (const Mark& mark : each.marks.marks) {
        const Event& event = mark.event;
        if (event.id > 0) {
          wanted.emplace_back(event.operation, event.block);
        } else {
          blocks_[{event.operation, 0}] = trace_.transfer_events.at(event.operation);
        }
      }
    }
    for (Statement row = trace_.database.query("SELECT operation, block, count(*) FROM events GROUP BY 1, 2");
         row.next();) {
      const BlockKey key(row.integer(0), row.integer(1));
      sizes[key] = row.integer(2);
      if (!launches.contains(key.first)) continue;
      if (selection.block_number(trace_.operation(key.first)).value_or(key.second) == key.second) wanted.push_back(key);
    }
    std::int64_t room = kMostEvents;
    std::int64_t left_out = 0;
    for (const BlockKey& key : wanted) {
      if (blocks_.contains(key)) continue;
      const std::int64_t taken = room > 0 ? std::min(sizes[key], kMostEvents) : 0;
      if (taken > 0) blocks_[key].reserve(taken);
      room -= taken;
      left_out += sizes[key] - taken;
    }
    if (left_out == 0) return;
    notes_.push_back(fmt::format("this page leaves out {}; --launch, --kernel and --block choose what it holds",
                                 counted(left_out, "event")));
  }

  // Null if the page leaves it out.
  static Json index_in(const std::vector<Event>& events, Id event) {
    const auto found = std::ranges::lower_bound(events, event, {}, &Event::id);
    return found != events.end() && found->id == event ? Json(found - events.begin()) : Json();
  }

  [[nodiscard]] Json to_json(const Mark& mark) const {
    const Event& event = mark.event;
    const auto block = blocks_.find({event.operation, event.block});
    const Json own = block != blocks_.end() ? index_in(block->second, event.id) : Json();
    if (own.is_null()) return nullptr;
    Json others = Json::array();
    for (const Id other : mark.others) {
      if (Json index = index_in(block->second, other); !index.is_null()) others.push_back(index);
    }
    return {{"launch", event.operation}, {"block", event.block}, {"index", own},           {"others", others},
            {"exact", mark.is_exact},    {"text", mark.text},    {"object", event.object}, {"offset", event.offset}};
  }

  // 0 if the trace lacks it.
  [[nodiscard]] Id file_at(const std::string& path) const {
    const auto file = std::ranges::find(trace_.files, path, [](const auto& each) { return each.second.path; });
    return file != trace_.files.end() ? file->first : 0;
  }

  [[nodiscard]] Json findings() const {
    Json list = Json::array();
    for (const auto& [finding, found] : findings_) {
      Json places = Json::array(), marks = Json::array();
      for (const report::Location& location : finding.locations) {
        const Id file = file_at(location.file);
        if (file != 0 && (places.empty() || !is_context(location.role)))
          places.push_back({{"file", file}, {"line", location.line}});
      }
      for (const Mark& mark : found.marks) {
        if (Json shown = to_json(mark); !shown.is_null()) marks.push_back(shown);
      }
      list.push_back(
          {{"severity", name_of(finding.severity)},
           {"message", finding.message},
           {"text", report::to_text(finding, {.directory = trace_.setting("directory"), .width = kReportWidth})},
           {"places", places},
           {"marks", marks},
           {"pair", found.is_pair && marks.size() == found.marks.size()}});
    }
    return list;
  }

  [[nodiscard]] Json patterns() const {
    Json list = Json::array();
    const Table table = to_table(patterns_, "");
    for (std::size_t index = 0; index < patterns_.lines.size(); ++index) {
      const report::AccessPattern& pattern = patterns_.lines[index];
      const std::vector<std::string>& row = table.at(index + 1);
      list.push_back({{"file", file_at(pattern.file)},
                      {"line", pattern.line},
                      {"access", row.at(1)},
                      {"cost", fmt::format("{} ({} needed), {} lanes", row.at(4), row.at(5), row.at(3))},
                      {"waste", verdict_on(pattern)}});
    }
    return list;
  }

  [[nodiscard]] Json launches() const {
    Json list = Json::array();
    for (const auto& [key, events] : blocks_) {
      const Operation& launch = trace_.operation(key.first);
      if (list.empty() || list.back()["id"] != launch.id) {
        list.push_back({{"id", launch.id},
                        {"title", fmt::format("{}, stream {}",
                                              launch.kind == "launch" ? heading(trace_, launch) : trace_.title(launch),
                                              trace_.stream(launch.stream))},
                        {"isLaunch", launch.kind == "launch"},
                        {"grid", launch.grid.size},
                        {"shape", launch.block.size},
                        {"blocks", Json::array()}});
      }
      list.back()["blocks"].push_back({{"number", key.second},
                                       {"name", launch.block_called(key.second)},
                                       {"events", packed_block(trace_, events)},
                                       {"flights", flights_in(events)}});
    }
    return list;
  }

  // Each runs from the index of its issue to that of its wait. Either is null if it is not in this block.
  [[nodiscard]] Json flights_in(const std::vector<Event>& events) const {
    std::set<Id> seen;
    Json list = Json::array();
    for (const Event& event : events) {
      if (!event.step) continue;
      for (auto [each, end] = trace_.flights_by_event.equal_range(event.id); each != end; ++each) {
        if (!seen.insert(each->second).second) continue;
        const Flight& flight = trace_.flights.at(each->second);
        const std::optional<Landing>& wait = flight.last_wait();
        list.push_back({{"issue", index_in(events, flight.event)},
                        {"wait", index_in(events, wait ? wait->event : 0)},
                        {"text", fmt::format("flight {}: {} {}\nends with {}; covered by {}", flight.id,
                                             trace_.site(flight.site).kind, work_of(trace_, flight),
                                             signal_of(trace_, flight), landing_of(trace_, flight))}});
      }
    }
    return list;
  }

  const TraceFile& trace_;
  std::vector<std::string> notes_;
  std::vector<Finding> findings_;
  std::map<BlockKey, std::vector<Event>> blocks_;
  MemoryMap memory_;
  report::AccessPatterns patterns_;
};

// No source text can then close the script element or open a comment in it.
std::string as_script_content(const std::string& json) {
  std::string escaped;
  escaped.reserve(json.size());
  for (const char next : json) next == '<' ? escaped += "\\u003c" : escaped += next;
  return escaped;
}

}  // namespace

std::string html_page(const TraceFile& trace, const Selection& selection, const std::string& assets) {
  const auto asset = [&](const char* name) { return read_file(assets + '/' + name); };
  return fmt::format(fmt::runtime(asset("page.html")), fmt::arg("style", asset("page.css")),
                     fmt::arg("script", asset("block.js") + asset("picture.js") + asset("drawing.js") +
                                            asset("controls.js") + asset("memory.js") + asset("page.js")),
                     fmt::arg("data", as_script_content(report::json_text(Page(trace, selection).data(), -1))));
}

}  // namespace warpsan::trace
