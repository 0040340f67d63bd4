#include "tools/trace/trace_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "detectors/report/formats.h"
#include "detectors/trace/schema.h"
#include "emu/support/files.h"
#include "emu/support/strings.h"
#include "emu/support/usage_error.h"

namespace warpsan::trace {
namespace {

constexpr std::int64_t kMostThreads = 1024;

Database open(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    throw UsageError(fmt::format("cannot read '{}': {}", path, error ? error.message() : "it is not a file"));
  }
  // An absolute path cannot be taken for one of SQLite's special names.
  Database database(std::filesystem::absolute(path), Database::Mode::read);
  if (database.number("PRAGMA application_id") != kApplicationId) {
    throw UsageError(fmt::format("'{}' is not a warpsan trace; 'warpsan run --trace FILE' records one", path));
  }
  const std::int64_t version = database.number("PRAGMA user_version");
  if (version < kOldestSchemaVersion || version > kSchemaVersion) {
    throw UsageError(fmt::format("'{}' is a version {} trace, and this warpsan reads versions {} to {}{}", path,
                                 version, kOldestSchemaVersion, kSchemaVersion,
                                 version > kSchemaVersion ? "; use a newer warpsan" : ""));
  }
  if (version == 1)
    database.execute(
        fmt::format("PRAGMA query_only = OFF; PRAGMA temp_store = MEMORY; {} PRAGMA query_only = ON", kViewOfVersion1));
  return database;
}

template <typename Row>
const Row& look_up(const std::map<Id, Row>& table, Id id, std::string_view what) {
  const auto found = table.find(id);
  if (found == table.end()) throw DatabaseError(fmt::format("{} {} is missing", what, id));
  return found->second;
}

std::optional<std::int64_t> optional_integer(const Statement& row, int column) {
  return row.is_null(column) ? std::nullopt : std::optional(row.integer(column));
}

Shape shape_in(const Statement& row, int column) {
  const auto side = [&](int axis) { return std::max<std::int64_t>(row.integer(column + axis), 1); };
  return {{side(0), side(1), side(2)}};
}

std::vector<std::int64_t> extents_in(const std::string& text) {
  std::vector<std::int64_t> extents;
  if (text.empty()) return extents;
  for (const std::string_view part : split(text, ',')) {
    extents.push_back(std::max<std::int64_t>(std::strtoll(std::string(part).c_str(), nullptr, 10), 1));
  }
  return extents;
}

}  // namespace

std::string Shape::text() const { return fmt::format("({},{},{})", size[0], size[1], size[2]); }

std::string Shape::coordinates(std::int64_t index) const {
  return Shape{{index % size[0], index / size[0] % size[1], index / size[0] / size[1]}}.text();
}

bool Site::is_step() const {
  constexpr std::array kFamilies = {"mbarrier ", "cluster ", "proxy ", "bulk ", "async ", "wgmma"};
  return std::ranges::any_of(kFamilies, [&](const char* family) { return kind.starts_with(family); });
}

std::string Operation::block_called(std::int64_t number) const {
  std::string name = "block " + grid.coordinates(number);
  if (!has_clusters()) return name;
  Shape index;
  std::int64_t rank = 0, stride = 1;
  for (std::size_t axis = 0; axis < grid.size.size(); ++axis) {
    const std::int64_t coordinate = number % grid.size.at(axis);
    number /= grid.size.at(axis);
    index.size.at(axis) = coordinate / cluster.size.at(axis);
    rank += coordinate % cluster.size.at(axis) * stride;
    stride *= cluster.size.at(axis);
  }
  return fmt::format("{} (rank {} of cluster {})", name, rank, index.text());
}

bool Region::overlaps(std::int64_t begin, std::int64_t end) const {
  // Of the rows that start before the end, the last reaches furthest.
  const std::int64_t step = std::max<std::int64_t>(pitch, 1);
  const std::int64_t last = std::min((end - 1 - offset) / step, rows - 1);
  return offset < end && offset + last * step + width > begin;
}

Region region_in(const Statement& row, int column) {
  return {.is_written = row.text(column) == "write",
          .object = row.integer(column + 1),
          .offset = row.integer(column + 2),
          .width = row.integer(column + 3),
          .rows = row.integer(column + 4),
          .pitch = row.integer(column + 5)};
}

TraceFile::TraceFile(const std::string& path)
    : database(open(path)), step_of_event_(database.prepare("SELECT * FROM steps WHERE event = ?")) {
  for (Statement row = database.query("SELECT * FROM files"); row.next();) {
    files[row.integer(0)] = {row.text(1), row.text(2)};
  }
  for (Statement row = database.query("SELECT * FROM sites"); row.next();) {
    sites[row.integer(0)] = {row.text(1), row.integer(2), row.integer(3), row.integer(4),
                             row.text(5), row.text(6),    row.integer(7), row.text(8)};
  }
  for (Statement row = database.query("SELECT * FROM objects"); row.next();) {
    objects[row.integer(0)] = {row.text(1), row.text(2),   row.integer(3), row.integer(4), extents_in(row.text(5)),
                               row.text(6), row.integer(7)};
  }
  for (Statement row = database.query("SELECT * FROM calls"); row.next();) {
    calls[row.integer(0)] = {row.text(1), row.integer(2), row.integer(3), optional_integer(row, 4)};
  }
  for (Statement row = database.query("SELECT * FROM streams"); row.next();) {
    const std::string device = row.integer(2) == 0 ? "" : fmt::format(" on device {}", row.integer(2));
    streams[row.integer(0)] = (row.text(1) == "default" ? "default" : row.text(0)) + device;
  }
  load_operations();
  load_transfers();
  load_flights();
}

void TraceFile::load_transfers() {
  for (Statement row = database.query("SELECT * FROM transfers"); row.next();)
    operations.at(operation(row.integer(0)).id).transfers.push_back(region_in(row, 1));
  Id last_event = INT32_MIN;
  for (const auto& [id, transfer] : operations) {
    if (transfer.kind != "copy" && transfer.kind != "fill") continue;
    // One that touches no known memory is still there to be pointed at.
    for (const Region& region :
         transfer.transfers.empty() ? std::vector{Region{.is_written = true}} : transfer.transfers) {
      const Id site_id = -1 - 2 * transfer.site - (region.is_written ? 1 : 0);
      sites[site_id] = transfer.site != 0 ? site(transfer.site) : Site();
      sites[site_id].kind = region.is_written ? "write" : "read";
      transfer_events[id].push_back({.id = ++last_event,
                                     .operation = id,
                                     .site = site_id,
                                     .object = region.object,
                                     .offset = region.offset,
                                     .size = (region.rows - 1) * region.pitch + region.width});
    }
  }
}

void TraceFile::load_flights() {
  for (Statement row = database.query("SELECT * FROM flights"); row.next();) {
    flights[row.integer(0)] = {
        .id = row.integer(0),
        .operation = row.integer(1),
        .block = row.integer(2),
        .thread = static_cast<unsigned>(row.integer(3)),
        .site = row.integer(4),
        .event = row.integer(5),
        .began = row.integer(6),
        .bytes = row.integer(7),
        .shape = row.text(8),
        .barrier = {.object = row.integer(9), .offset = row.integer(10), .owner = optional_integer(row, 11)},
        .phase = row.integer(12)};
    flights_by_event.emplace(row.integer(5), row.integer(0));
  }
  const auto flight_in = [&](const Statement& row) -> Flight& {
    return flights.at(look_up(flights, row.integer(0), "flight").id);
  };
  for (Statement row = database.query("SELECT * FROM operands"); row.next();) {
    flight_in(row).operands.emplace_back(region_in(row, 1)).owner = optional_integer(row, 7);
  }
  for (Statement row = database.query("SELECT * FROM landings"); row.next();) {
    (row.text(1) == "reads" ? flight_in(row).source_read : flight_in(row).landing) =
        Landing{row.integer(2), static_cast<unsigned>(row.integer(3)), row.integer(4), row.integer(5), row.integer(6)};
    flights_by_event.emplace(row.integer(5), row.integer(0));
  }
}

void TraceFile::load_operations() {
  for (Statement row = database.query("SELECT * FROM operations"); row.next();) {
    operations[row.integer(0)] = {.id = row.integer(0),
                                  .kind = row.text(1),
                                  .name = row.text(2),
                                  .stream = row.integer(3),
                                  .call = row.integer(4),
                                  .site = row.integer(5),
                                  .began = row.integer(6),
                                  .ended = optional_integer(row, 7),
                                  .after_event = row.integer(8),
                                  .bytes = row.integer(9),
                                  .launch = row.integer(10),
                                  .grid = shape_in(row, 11),
                                  .block = shape_in(row, 14),
                                  .cluster = shape_in(row, 20),
                                  .events = row.integer(17),
                                  .dropped = row.integer(18),
                                  .detail = row.text(19)};
  }
  for (auto& [id, operation] : operations) {
    if (operation.ended || operation.kind != "launch") continue;
    operation.events =
        database.number("SELECT count(*) FROM events WHERE id > ? AND operation = ?", operation.after_event, id);
  }
  const char* pointers = R"(SELECT operation, object, name, "offset", element_size FROM variables
                            WHERE uniform AND object IS NOT NULL ORDER BY rowid)";
  for (Statement row = database.query(pointers); row.next();) {
    const auto launch = operations.find(row.integer(0));
    if (launch == operations.end()) continue;
    launch->second.aliases.emplace(row.integer(1), Alias{row.text(2), row.integer(3), row.integer(4)});
  }
}

Event TraceFile::event_in(const Statement& row) const {
  if (row.integer(3) < 0 || row.integer(3) >= kMostThreads) throw DatabaseError("an event has an impossible thread");
  std::shared_ptr<const SyncStep> step;
  if (const Site& where = site(row.integer(5)); !where.is_access() && where.is_step()) {
    Statement& detail = step_of_event_.with(row.integer(0));
    step = std::make_shared<SyncStep>(!detail.next() ? SyncStep()
                                                     : SyncStep{.time = detail.integer(1),
                                                                .phase = optional_integer(detail, 2),
                                                                .count = optional_integer(detail, 3),
                                                                .pending_arrivals = optional_integer(detail, 5),
                                                                .bytes = detail.integer(4),
                                                                .pending_bytes = detail.integer(6),
                                                                .ends_phase = detail.text(7) == "ends phase",
                                                                .never_passed = detail.text(7) == "never passed",
                                                                .flight = detail.integer(8)});
  }
  return {.id = row.integer(0),
          .operation = row.integer(1),
          .block = row.integer(2),
          .thread = static_cast<unsigned>(row.integer(3)),
          .phase = row.integer(4),
          .site = row.integer(5),
          .object = row.integer(6),
          .offset = row.integer(7),
          .size = row.integer(8),
          .value = row.text(9),
          .result = row.text(10),
          .mask = static_cast<std::uint32_t>(row.integer(11)),
          .source = optional_integer(row, 12),
          .meeting = row.integer(13),
          .owner = optional_integer(row, 14),
          .position = optional_integer(row, 15),
          .step = std::move(step)};
}

std::vector<Event> TraceFile::read_events(Statement rows) const {
  std::vector<Event> events;
  while (rows.next()) events.push_back(event_in(rows));
  return events;
}

std::string TraceFile::setting(const std::string& key) const {
  Statement row = database.query("SELECT value FROM run WHERE key = ?", key);
  return row.next() ? row.text(0) : "";
}

std::optional<report::Outcome> TraceFile::report() const {
  const std::string json = setting("report");
  return json.empty() ? std::nullopt : std::optional(report::parse_json(json, "the trace's report"));
}

const Site& TraceFile::site(Id id) const { return look_up(sites, id, "site"); }
const Object& TraceFile::object(Id id) const { return look_up(objects, id, "object"); }
const Operation& TraceFile::operation(Id id) const { return look_up(operations, id, "operation"); }

const std::string& TraceFile::stream(Id id) const { return look_up(streams, id, "stream"); }

std::string TraceFile::place(Id id) const {
  if (id == 0 || site(id).file == 0) return "?";
  const std::string& path = look_up(files, site(id).file, "file").path;
  return fmt::format("{}:{}", std::filesystem::path(path).filename().string(), site(id).line);
}

const std::string& TraceFile::title(const Operation& operation) const {
  return operation.call != 0 ? look_up(calls, operation.call, "call").algorithm : operation.name;
}

namespace {

// Of the pointers into an allocation, the last that starts at or before the offset, or else one to its start.
const Alias* alias_for(const Operation& launch, Id object, std::int64_t offset) {
  const Alias* best = nullptr;
  for (auto [each, end] = launch.aliases.equal_range(object); each != end; ++each) {
    const Alias& alias = each->second;
    if (alias.offset <= std::max<std::int64_t>(offset, 0) && (best == nullptr || alias.offset > best->offset))
      best = &alias;
  }
  return best;
}

}  // namespace

std::string TraceFile::name_of(Id id, const Operation& launch, std::int64_t offset) const {
  if (id == 0) return "no object";
  if (!object(id).name.empty()) return object(id).name;
  const Alias* alias = alias_for(launch, id, offset);
  return alias != nullptr ? alias->name : fmt::format("#{}", id);
}

std::string TraceFile::subscript(const Event& access) const {
  if (access.object == 0) return fmt::format(" at {:#x}", static_cast<std::uint64_t>(access.offset));
  const Object& whole = object(access.object);
  if (!whole.name.empty()) {
    if (whole.extents.empty() && access.offset == 0) return "";
    return trace::subscript(access.offset, whole.element_size, whole.extents);
  }
  const Alias* alias = alias_for(operation(access.operation), access.object, access.offset);
  if (alias == nullptr && access.size == 0) return fmt::format("{:+}", access.offset);  // of a flight
  if (alias == nullptr) return trace::subscript(access.offset, access.size);
  return trace::subscript(access.offset - alias->offset, alias->element_size != 0 ? alias->element_size : access.size);
}

std::vector<const Flight*> TraceFile::flights_issued_by(const Event& issue) const {
  std::vector<const Flight*> issued;
  for (auto each = flights.find(issue.step->flight); each != flights.end(); ++each) {
    if (!issued.empty() && each->second.event != issue.id) break;
    issued.push_back(&each->second);
  }
  return issued;
}

std::string TraceFile::element(const Event& access) const {
  const Operation& launch = operation(access.operation);
  return name_of(access.object, launch, access.offset) + subscript(access) +
         (access.owner ? " of block " + launch.grid.coordinates(*access.owner) : "");
}

std::string subscript(std::int64_t offset, std::int64_t element_size, const std::vector<std::int64_t>& extents) {
  element_size = std::max<std::int64_t>(element_size, 1);
  const std::int64_t inside = (offset % element_size + element_size) % element_size;
  std::int64_t index = (offset - inside) / element_size;
  std::string inner;
  for (std::size_t rank = extents.size(); rank > 1; --rank) {
    inner.insert(0, fmt::format("[{}]", index % extents[rank - 1]));
    index /= extents[rank - 1];
  }
  return fmt::format("[{}]{}{}", index, inner, inside == 0 ? "" : fmt::format("+{}", inside));
}

}  // namespace warpsan::trace
