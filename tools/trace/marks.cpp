// A finding names each side by its place, its thread or role, and its memory. All of that narrows the events down. The
// trace's sighting of the finding then tells one pass through a loop from the others; a trace of version 1 has none.
#include "tools/trace/marks.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <regex>
#include <set>

#include "detectors/report/formats.h"
#include "detectors/report/names.h"
#include "emu/support/strings.h"

namespace warpsan::trace {
namespace {

using Number = std::optional<std::int64_t>;
using report::Role;

constexpr int kMostCandidates = 200'000;

Number number_in(std::string_view text) {
  std::int64_t number = 0;
  return std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc() ? Number(number) : Number();
}

const std::string& words_of(const report::Location& location) {
  return location.label.empty() ? location.note : location.label;
}

// Who made an access, as far as the finding says.
struct Actor {
  std::optional<std::array<std::int64_t, 3>> block, thread;
  Number warp, position;
  std::string words;  // they name the role in a Thrust call

  explicit Actor(const report::Location& location) : words(words_of(location)) {
    std::smatch match;
    const auto coordinates = [&](const std::string& noun) -> decltype(block) {
      if (!std::regex_search(words, match, std::regex(noun + R"( \((\d{1,9}),(\d{1,9}),(\d{1,9})\))")))
        return std::nullopt;
      return std::array<std::int64_t, 3>{std::stoll(match[1]), std::stoll(match[2]), std::stoll(match[3])};
    };
    const auto number_after = [&](const std::string& noun) {
      if (!std::regex_search(words, match, std::regex(noun + R"( ([\d,]*\d))"))) return Number();
      std::string digits = match[1];
      std::erase(digits, ',');
      return number_in(digits);
    };
    block = coordinates("(?:by|from|that|wgmma of) block");
    thread = coordinates("thread");
    warp = number_after(" warp");
    position = number_after("at position");
  }
};

Number index_in(const Shape& shape, const std::optional<std::array<std::int64_t, 3>>& at) {
  return at ? Number(((*at)[2] * shape.size[1] + (*at)[1]) * shape.size[0] + (*at)[0]) : Number();
}

bool suits(const Site& site, Role role) {
  if (role == Role::read || role == Role::write)
    return site.kind == name_of(role) || site.kind == "atomic" || site.is_step();
  if (role == Role::atomic) return site.is_access() || site.is_step();
  if (role == Role::barrier) return site.is_barrier() || site.is_step();
  return role != Role::shuffle || site.kind.starts_with("shuffle");
}

class Search {
 public:
  Search(const TraceFile& trace, const report::Finding& finding)
      : trace_(trace), finding_(finding), offset_(detail("offset")) {
    Statement row =
        trace.database.query("SELECT after_event, operation FROM sightings WHERE message = ? AND line = ?",
                             finding.message, finding.locations.empty() ? 0 : finding.locations.front().line);
    if (row.next()) std::tie(sighted_after_, sighted_in_) = std::pair(row.integer(0), row.integer(1));
    for (const auto& [id, object] : trace.objects) {
      if (is_named(object)) objects_.insert(id);
    }
  }

  Marks run() {
    Marks found;
    std::vector<const report::Location*> guilty;
    for (const report::Location& location : finding_.locations) {
      if (location.role != Role::none && (!is_context(location.role) || location.role == Role::copy))
        guilty.push_back(&location);
    }
    found.is_pair =
        finding_.kind == report::Kind::race && guilty.size() >= 2 && add_pair(*guilty[0], *guilty[1], found.marks);
    for (std::size_t side = found.marks.size(); side < guilty.size(); ++side) {
      const std::vector<Event> events = candidates(*guilty[side], side);
      if (!events.empty()) {
        found.marks.push_back(mark(*guilty[side], events.front()));
        add_others(found.marks.back(), *guilty[side]);
      } else if (const std::optional<Event> near = nearest_of_thread(*guilty[side], side)) {
        found.marks.push_back(mark(*guilty[side], *near));
        found.marks.back().is_exact = false;
      }
    }
    return found;
  }

 private:
  [[nodiscard]] Number detail(const std::string& key) const {
    const auto found = finding_.details.find(key);
    return found != finding_.details.end() ? number_in(found->second) : Number();
  }

  [[nodiscard]] bool is_at(Id site_id, const report::Location& location) const {
    const auto site = trace_.sites.find(site_id);
    if (site == trace_.sites.end() || site->second.line != location.line) return false;
    const auto file = trace_.files.find(site->second.file);
    return file != trace_.files.end() && file->second.path == location.file;
  }

  // Whether it may be the memory that the finding is about.
  [[nodiscard]] bool is_named(const Object& object) const {
    if (detail("object_bytes").value_or(object.size) != object.size) return false;
    if (const auto name = finding_.details.find("variable"); name != finding_.details.end())
      return object.name == name->second;
    const auto made = std::ranges::find(finding_.locations, Role::allocation, &report::Location::role);
    return made == finding_.locations.end() ||
           (is_at(object.site, *made) && trace_.site(object.site).column == made->column);
  }

  // A Thrust call goes by its first launch.
  [[nodiscard]] std::vector<const Operation*> launches_of(std::size_t side) const {
    const bool is_other = side == 1 && finding_.kind == report::Kind::race;
    const Number number = detail(is_other ? "other_launch" : "launch");
    const Operation* known = nullptr;
    for (const auto& [id, each] : trace_.operations) {
      if (number ? each.launch == *number : id == sighted_in_ && !is_other) known = &each;
    }
    std::vector<const Operation*> launches;
    if (known == nullptr && finding_.kind == report::Kind::race) return launches;
    for (const auto& [id, each] : trace_.operations) {
      const bool is_it = known != nullptr ? &each == known || (known->call != 0 && each.call == known->call)
                                          : trace_.title(each) == finding_.kernel;
      if (each.kind == "launch" && is_it) launches.push_back(&each);
    }
    return launches;
  }

  [[nodiscard]] bool touches_the_memory(const Event& event) const {
    if (!trace_.site(event.site).is_access() && event.object == 0) return true;
    if (event.object != 0 && !objects_.contains(event.object)) return false;
    return !offset_ || (event.offset <= *offset_ && *offset_ < event.offset + event.size);
  }

  void add_lane_events(const report::Location& location, const Actor& actor, const Operation& launch,
                       std::vector<Event>& events) const {
    std::vector<Id> sites;
    for (const auto& [id, site] : trace_.sites) {
      const bool has_role = site.role.empty() || actor.words.find("by " + site.role) != std::string::npos ||
                            actor.words.find("by the") == std::string::npos;
      if (is_at(id, location) && suits(site, location.role) && has_role) sites.push_back(id);
    }
    const std::string condition = fmt::format(
        R"(id > ?1 AND operation = ?2 AND site IN ({}) AND block = coalesce(?3, block) AND thread = coalesce(?4, thread)
           AND thread / 32 = coalesce(?5, thread / 32) AND (?6 IS NULL OR position IS NULL OR position = ?6) LIMIT {})",
        fmt::join(sites, ","), kMostCandidates);
    for (Statement row =
             trace_.select_events(condition, launch.after_event, launch.id, index_in(launch.grid, actor.block),
                                  index_in(launch.block, actor.thread), actor.warp, actor.position);
         row.next();) {
      Event event = trace_.event_in(row);
      const bool issues = event.step && event.step->flight != 0;
      if (issues && is_access(location.role)
              ? take_operand(event, location.role)
              : !is_access(location.role) || ((!event.step || event.object != 0) && touches_the_memory(event)))
        events.push_back(std::move(event));
    }
  }

  // Gives the issue of a flight the bytes at fault. Returns false if it does not touch them.
  bool take_operand(Event& issue, Role role) const {
    for (const Flight* flight : trace_.flights_issued_by(issue)) {
      for (const Region& region : flight->operands) {
        if (region.is_written == (role == Role::read) || !objects_.contains(region.object)) continue;
        if (offset_ && !region.overlaps(*offset_, *offset_ + 1)) continue;
        std::tie(issue.object, issue.offset, issue.size, issue.owner) =
            std::tuple(region.object, offset_.value_or(region.offset), 1, region.owner);
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool leaves_its_object(const Event& event) const {
    return event.object == 0 || event.offset < 0 || event.offset + event.size > trace_.object(event.object).size;
  }

  // An unwritten value is found where it is used, which may be many reads later.
  [[nodiscard]] bool is_element_in_message(const Event& event) const {
    if (event.object == 0 || event.size == 0) return false;
    const std::int64_t index = event.offset / event.size;
    const auto names = {fmt::format("'{}'", trace_.element(event)), fmt::format("(element {} ", index),
                        fmt::format("(element {} ", grouped(index))};
    return std::ranges::any_of(
        names, [&](const std::string& name) { return finding_.message.find(name) != std::string::npos; });
  }

  [[nodiscard]] Id time_of(const Event& event) const {
    return event.id > 0 ? event.id : trace_.operation(event.operation).after_event;
  }

  // Lower is likelier.
  [[nodiscard]] auto rank_of(const Event& event, const report::Location& location) const {
    const Id time = time_of(event);
    const Site& site = trace_.site(event.site);
    const bool fits_kind = finding_.kind == report::Kind::uninitialized_read
                               ? is_element_in_message(event)
                               : finding_.kind != report::Kind::out_of_bounds || leaves_its_object(event);
    const bool is_late = sighted_after_ && time > *sighted_after_ && site.is_access();
    // Wasteful accesses are reported when the run has ended, by their first example.
    const bool goes_by_sighting = sighted_after_ && sighted_in_ != 0;
    return std::tuple(
        event.id < 0 && site.kind != name_of(location.role), !fits_kind, is_late,
        site.column != location.column && time != sighted_after_,
        goes_by_sighting || (sighted_after_ && event.id < 0) ? std::abs(time - sighted_after_.value_or(0)) : time);
  }

  // The likeliest first.
  [[nodiscard]] std::vector<Event> candidates(const report::Location& location, std::size_t side) const {
    const Actor actor(location);
    std::vector<Event> events;
    for (const Operation* launch : location.role == Role::copy ? std::vector<const Operation*>() : launches_of(side))
      add_lane_events(location, actor, *launch, events);
    if (events.empty() && !actor.block && actor.words.find("host thread") == std::string::npos) {
      for (const auto& [id, transfers] : trace_.transfer_events) {
        std::ranges::copy_if(transfers, std::back_inserter(events), [&](const Event& each) {
          return is_at(each.site, location) && (finding_.kind != report::Kind::race || touches_the_memory(each));
        });
      }
    }
    std::ranges::sort(events, {}, [&](const Event& each) { return std::pair(rank_of(each, location), each.id); });
    return events;
  }

  [[nodiscard]] bool could_race(const Event& one, const Event& other) const {
    if (one.id == other.id || one.object == 0 || one.object != other.object) return false;
    if (one.offset >= other.offset + other.size || other.offset >= one.offset + one.size) return false;
    if (trace_.object(one.object).space != "shared") return true;
    return one.operation == other.operation && one.owner.value_or(one.block) == other.owner.value_or(other.block);
  }

  bool add_pair(const report::Location& current, const report::Location& previous, std::vector<Mark>& marks) const {
    const std::vector<Event> earlier = candidates(previous, 1);
    for (const Event& event : candidates(current, 0)) {
      // Barriers order a block's threads, but neither flights nor the positions of a Thrust call.
      const auto is_parted = [&](const Event& other) {
        return event.operation == other.operation && event.block == other.block && event.phase != other.phase &&
               !event.step && !other.step && trace_.operation(event.operation).call == 0;
      };
      const auto doubt = [&](const Event& other) {
        return std::pair(is_parted(other), time_of(other) > time_of(event));
      };
      const Event* partner = nullptr;
      for (const Event& other : earlier) {
        if (could_race(event, other) && (partner == nullptr || doubt(other) < doubt(*partner))) partner = &other;
      }
      // Without a sighting, a later pass through a loop may be the one that races.
      if (partner == nullptr || (is_parted(*partner) && !sighted_after_)) continue;
      marks = {mark(current, event), mark(previous, *partner)};
      return true;
    }
    return false;
  }

  [[nodiscard]] std::optional<Event> nearest_of_thread(const report::Location& location, std::size_t side) const {
    const Actor actor(location);
    for (const Operation* launch : actor.thread ? launches_of(side) : std::vector<const Operation*>()) {
      const std::vector<Event> events = trace_.read_events(trace_.select_events(
          "id > ?1 AND operation = ?2 AND block = ?3 AND thread = ?4 ORDER BY id > ?5, abs(id - ?5) LIMIT 1",
          launch->after_event, launch->id, index_in(launch->grid, actor.block), index_in(launch->block, actor.thread),
          sighted_after_.value_or(INT32_MAX)));
      if (!events.empty()) return events.front();
    }
    return std::nullopt;
  }

  static Mark mark(const report::Location& location, const Event& event) {
    return {.event = event, .text = fmt::format("line {}: {}", location.line, words_of(location))};
  }

  // The lanes that met there, or all those of a warp that the finding names as a whole.
  void add_others(Mark& mark, const report::Location& location) const {
    const Event& event = mark.event;
    const Actor actor(location);
    if (event.id < 0 || (event.meeting == 0 && (actor.thread || !actor.warp))) return;
    const char* query = event.meeting != 0
                            ? "SELECT id FROM events WHERE operation = ?1 AND block = ?2 AND site = ?3 AND meeting = ?4"
                            : "SELECT min(id) FROM events WHERE operation = ?1 AND block = ?2 AND site = ?3 AND thread "
                              "/ 32 = ?4 GROUP BY thread";
    for (Statement row = trace_.database.query(query, event.operation, event.block, event.site,
                                               event.meeting != 0 ? Number(event.meeting) : actor.warp);
         row.next();)
      mark.others.push_back(row.integer(0));
  }

  const TraceFile& trace_;
  const report::Finding& finding_;
  Number offset_, sighted_after_;
  Id sighted_in_ = 0;
  std::set<Id> objects_;
};

}  // namespace

Marks marks_of(const TraceFile& trace, const report::Finding& finding) { return Search(trace, finding).run(); }

}  // namespace warpsan::trace
