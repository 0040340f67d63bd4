// "Where does this object live?"
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "emu/support/strings.h"
#include "tools/trace/views.h"

namespace warpsan::trace {
namespace {

std::string memory_called(const std::string& space) {
  if (space == "local") return "each thread's local memory";
  if (space == "shared") return "each block's shared memory";
  if (space == "parameters") return "the kernel's parameters";
  if (space == "none") return "no device memory";
  return space + " memory";
}

std::string object_called(const TraceFile& trace, Id id, const std::string& variable) {
  const Object& object = trace.object(id);
  if (object.name == variable) return "";
  return object.name.empty() ? fmt::format(" (#{})", id) : fmt::format(" ('{}')", object.name);
}

struct Home {
  Id site = 0;
  std::string name;
  std::map<std::string, std::set<Id>> homes, targets;  // objects by space
};

std::string places(const TraceFile& trace, const std::map<std::string, std::set<Id>>& spaces, const std::string& name) {
  std::string text;
  for (const auto& [space, objects] : spaces) {
    text += (text.empty() ? "" : " or ") + memory_called(space);
    if (objects.size() == 1 && *objects.begin() != 0) text += object_called(trace, *objects.begin(), name);
  }
  return text;
}

// Launches of one kernel, or by one Thrust call in the source, are described together.
std::string describe(const TraceFile& trace, std::vector<Home> variables) {
  std::ranges::sort(variables, {}, [&](const Home& each) {
    return std::tuple(trace.site(each.site).file, trace.site(each.site).line, each.site);
  });
  Table table = {{"variable", "declared at", "where"}};
  for (const Home& variable : variables) {
    const bool came = variable.homes.begin()->first == "parameters";
    std::string where = (came ? "came in " : "is in ") + places(trace, variable.homes, variable.name);
    // A local has an object only if it was indexed at run time.
    if (const auto local = variable.homes.find("local"); local != variable.homes.end() && variable.homes.size() == 1) {
      if (local->second == std::set<Id>{0}) {
        where = "is in each thread's registers";
      } else {
        where += ", or in registers if its loops are unrolled";
      }
    }
    if (!variable.targets.empty()) where += ", and points to " + places(trace, variable.targets, variable.name);
    std::vector<std::string> row = {variable.name, trace.place(variable.site), where};
    if (std::ranges::find(table, row) == table.end()) table.push_back(std::move(row));
  }
  return to_text(table);
}

std::string allocations(const TraceFile& trace, const Selection& selection) {
  Table table = {{"allocation", "memory", "origin"}};
  std::uint64_t count = 0;
  for (const auto& [id, object] : trace.objects) {
    if (object.name.empty() && selection.has_room_after(count++)) {
      table.push_back({fmt::format("#{}", id), object.space, origin_of(trace, object)});
    }
  }
  return count == 0 ? "" : "Allocations\n" + to_text(table) + rows_left_out(count + 1 - table.size());
}

}  // namespace

std::string memory_homes(const TraceFile& trace, const Selection& selection) {
  std::set<Id> chosen;
  for (const Operation* launch : selection.launches(trace)) chosen.insert(launch->id);

  std::vector<std::string> titles;
  std::map<std::string, std::map<std::pair<Id, std::string>, Home>> kernels;
  const char* query = "SELECT operation, name, site, relation, space, object FROM variables ORDER BY rowid";
  for (Statement row = trace.database.query(query); row.next();) {
    if (!chosen.contains(row.integer(0))) continue;
    const Operation& launch = trace.operation(row.integer(0));
    const std::string title = launch.call == 0 ? fmt::format("Kernel '{}'", launch.name)
                                               : fmt::format("{} at {}", trace.title(launch), trace.place(launch.site));
    if (!kernels.contains(title)) titles.push_back(title);
    Home& home = kernels[title][{row.integer(2), row.text(1)}];
    home.site = row.integer(2);
    home.name = row.text(1);
    (row.text(3) == "points to" ? home.targets : home.homes)[row.text(4)].insert(row.integer(5));
  }

  std::string text;
  for (const std::string& title : titles) {
    std::vector<Home> variables;
    for (const auto& [key, home] : kernels[title]) {
      if (!home.homes.empty()) variables.push_back(home);
    }
    text += fmt::format("{}\n{}\n", title, describe(trace, variables));
  }
  if (titles.empty()) text = "No variable of the program's own device code was recorded.\n\n";
  return text + allocations(trace, selection) + caveat_lines(trace);
}

}  // namespace warpsan::trace
