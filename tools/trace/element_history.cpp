// Every recorded access to one element: "who wrote tile[3]?"
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "detectors/session/options/option_table.h"
#include "emu/support/strings.h"
#include "tools/trace/async_words.h"
#include "tools/trace/views.h"

namespace warpsan::trace {
namespace {

// No object is this large, and products of such numbers still fit.
constexpr std::uint64_t kLargestIndex = std::uint64_t{1} << 40U;

struct Question {
  std::string name;
  std::vector<std::int64_t> indices;
};

struct Bytes {
  Id object = 0;
  std::int64_t begin = 0;
  std::int64_t end = 0;

  auto operator<=>(const Bytes&) const = default;
};

Question parse(const std::string& element) {
  const std::vector<std::string_view> parts = split(element, '[');
  Question question{std::string(trim(parts.front())), {}};
  for (std::size_t part = 1; part < parts.size(); ++part) {
    std::string_view index = trim(parts[part]);
    if (!index.ends_with(']')) throw UsageError(fmt::format("expected an element such as tile[3], not '{}'", element));
    index.remove_suffix(1);
    question.indices.push_back(static_cast<std::int64_t>(session::parse_number(trim(index), kLargestIndex)));
  }
  return question;
}

// Fewer indices than the array has dimensions name a whole row, and none the whole object.
Bytes bytes_of(const Question& question, Id id, const Object& object, const Alias& view) {
  if (question.indices.empty()) return {id, view.offset, std::max(object.size, view.offset + 1)};
  const std::vector<std::int64_t> flat = {1};
  const std::vector<std::int64_t>& extents =
      view.name == object.name && !object.extents.empty() ? object.extents : flat;
  if (question.indices.size() > extents.size()) {
    throw UsageError(fmt::format("'{}' has {}", question.name, counted(extents.size(), "dimension")));
  }
  std::int64_t stride = std::max<std::int64_t>(view.element_size, 1);
  for (std::size_t rank = 1; rank < extents.size(); ++rank) stride *= extents[rank];
  std::int64_t begin = view.offset;
  for (std::size_t rank = 0; rank < question.indices.size(); ++rank) {
    if (rank > 0) stride /= extents[rank];
    begin += question.indices[rank] * stride;
  }
  return {id, begin, begin + stride};
}

std::set<Bytes> resolve(const TraceFile& trace, const Selection& selection, const Question& question) {
  std::set<Bytes> found;
  std::set<std::string> names;
  for (const auto& [id, object] : trace.objects) {
    if (!object.name.empty()) names.insert(object.name);
    if (object.name == question.name) {
      found.insert(bytes_of(question, id, object, {object.name, 0, object.element_size}));
    } else if (question.name == fmt::format("#{}", id)) {
      const std::int64_t size = trace.database.number("SELECT size FROM events WHERE object = ? LIMIT 1", id);
      found.insert(bytes_of(question, id, object, {question.name, 0, size}));
    }
  }
  for (const Operation* launch : selection.launches(trace)) {
    for (const auto& [id, alias] : launch->aliases) {
      names.insert(alias.name);
      if (alias.name == question.name) found.insert(bytes_of(question, id, trace.object(id), alias));
    }
  }
  if (!found.empty()) return found;
  throw UsageError(fmt::format("the trace has no memory called '{}'{}; --memory lists allocations by number",
                               question.name, names.empty() ? "" : ", only " + listed({names.begin(), names.end()})));
}

class History {
 public:
  History(const TraceFile& trace, const Selection& selection) : trace_(trace), selection_(selection) {
    for (const Operation* launch : selection.launches(trace)) launches_.insert(launch->id);
  }

  [[nodiscard]] std::string of(const Bytes& bytes) const {
    LimitedTable table(selection_, {"in", "block", "thread", "barriers", "at", "access", "value"});
    std::multimap<Id, Row> transfers = transfers_of(bytes);
    add_flights(bytes, transfers);
    auto transfer = transfers.begin();
    const auto add_transfers_before = [&](Id event) {
      for (; transfer != transfers.end() && transfer->first < event; ++transfer) table.add(transfer->second);
    };
    for (Statement row = trace_.select_events(R"(object = ? AND "offset" < ? AND "offset" + size > ?)", bytes.object,
                                              bytes.end, bytes.begin);
         row.next();) {
      const Event event = trace_.event_in(row);
      add_transfers_before(event.id);
      if (admits(event)) table.add(row_of(event));
    }
    add_transfers_before(INT64_MAX);
    const std::string text = table.text();
    return text.empty() ? "  no access was recorded\n" : text;
  }

 private:
  using Row = std::vector<std::string>;

  // By the last event before each.
  [[nodiscard]] std::multimap<Id, Row> transfers_of(const Bytes& bytes) const {
    std::multimap<Id, Row> found;
    for (Statement row = trace_.database.query("SELECT * FROM transfers WHERE object = ?", bytes.object); row.next();) {
      if (!region_in(row, 1).overlaps(bytes.begin, bytes.end)) continue;
      const Operation& transfer = trace_.operation(row.integer(0));
      found.emplace(transfer.after_event,
                    Row{trace_.title(transfer), "", "", "", trace_.place(transfer.site), row.text(1), ""});
    }
    return found;
  }

  // A flight has a row where it is issued, and another at the wait that covers it.
  void add_flights(const Bytes& bytes, std::multimap<Id, Row>& rows) const {
    for (const auto& [id, flight] : trace_.flights) {
      const auto touched = std::ranges::find_if(flight.operands, [&](const Region& each) {
        return each.object == bytes.object && each.overlaps(bytes.begin, bytes.end) &&
               admits({.operation = flight.operation, .block = flight.block, .site = flight.site, .owner = each.owner});
      });
      if (touched == flight.operands.end()) continue;
      const Operation& launch = trace_.operation(flight.operation);
      const auto add_row = [&](Id event, const Landing& who, std::string what) {
        rows.emplace(event, Row{heading(trace_, launch), launch.grid.coordinates(who.block),
                                launch.block.coordinates(who.thread), "", trace_.place(who.site), std::move(what), ""});
      };
      add_row(flight.event, {flight.block, flight.thread, flight.site},
              fmt::format("{} (flight {}) starts its {} at {}", trace_.site(flight.site).kind, id,
                          touched->is_written ? "write" : "read", region_called(trace_, flight, *touched)));
      const std::optional<Landing>& wait =
          flight.source_read && !touched->is_written ? flight.source_read : flight.landing;
      if (wait)
        add_row(std::max(wait->event, flight.event), *wait,
                fmt::format("{} covers flight {}", trace_.site(wait->site).kind, id));
    }
  }

  // Of shared memory, --block chooses the block that has it.
  [[nodiscard]] bool admits(const Event& event) const {
    const std::int64_t block = event.owner.value_or(event.block);
    return launches_.contains(event.operation) && selection_.admits(trace_.site(event.site)) &&
           selection_.block_number(trace_.operation(event.operation)).value_or(block) == block;
  }

  [[nodiscard]] Row row_of(const Event& event) const {
    const Operation& launch = trace_.operation(event.operation);
    const std::string& kind = trace_.site(event.site).kind;
    return {
        heading(trace_, launch),
        launch.grid.coordinates(event.block),
        launch.block.coordinates(event.thread),
        std::to_string(event.phase),
        trace_.place(event.site),
        kind + ' ' + (event.step ? step_details(trace_, event) : trace_.element(event)) + role_called(trace_, event),
        event.result.empty() ? event.value : fmt::format("{} -> {}", event.value, event.result)};
  }

  const TraceFile& trace_;
  const Selection& selection_;
  std::set<Id> launches_;
};

}  // namespace

std::string element_history(const TraceFile& trace, const Selection& selection, const std::string& element) {
  History history(trace, selection);
  std::string text;
  for (const Bytes& bytes : resolve(trace, selection, parse(element))) {
    const Object& object = trace.object(bytes.object);
    const bool is_private = object.space == "shared" || object.space == "local";
    text += fmt::format(
        "{}{} is in {} memory ({}){}\n{}", text.empty() ? "" : "\n", element, object.space, origin_of(trace, object),
        is_private ? fmt::format("; each {} has its own", object.space == "shared" ? "block" : "thread") : "",
        history.of(bytes));
    if (object.space == "managed" || object.space == "pinned")
      text += "note: host code's own accesses are not recorded\n";
    if (object.space == "local") {
      text += trace.setting("locals").empty()
                  ? "note: accesses at constant indices are not recorded, as they stay in registers\n"
                  : "note: accesses to local arrays are recorded only with --trace-locals\n";
    }
  }
  return text + caveat_lines(trace);
}

}  // namespace warpsan::trace
