#include "detectors/trace/catalog.h"

#include <algorithm>
#include <array>

#include "emu/support/files.h"
#include "emu/support/strings.h"
#include "emu/support/unicode.h"

namespace warpsan::trace {
namespace {

std::string text_of(const report::Location& annotated) {
  return annotated.character == 0 ? ""
                                  : encode(decode(annotated.source).substr(annotated.character - 1, annotated.length));
}

}  // namespace

const emu::Frame* user_frame(const emu::Frame* frame) {
  while (frame != nullptr && frame->library) frame = frame->caller;
  return frame;
}

const char* name_of(Space space) {
  constexpr std::array kNames = {"none", "global", "managed", "pinned", "constant", "shared", "local", "scratch"};
  static_assert(kNames.size() == static_cast<std::size_t>(Space::scratch) + 1);
  return kNames.at(static_cast<std::size_t>(space));
}

Catalog::Catalog(const Database& database, std::vector<LineFilter> lines)
    : add_file_(database.prepare("INSERT INTO files VALUES (?, ?, ?)")),
      add_site_(database.prepare("INSERT INTO sites VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")),
      add_object_(database.prepare("INSERT INTO objects VALUES (?, ?, ?, ?, ?, ?, ?, ?)")),
      lines_(std::move(lines)),
      sources_(working_directory()) {}

std::int64_t Catalog::file(const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace(path, files_.size() + 1);
  if (is_new) {
    std::string text;
    for (const std::string& line : sources_.lines_of(path)) text += line + '\n';
    add_file_.run(entry->second, to_utf8(path), to_utf8(text));
  }
  return entry->second;
}

// Both halves of the copy of a struct are at its `=`, which stands for the left side.
std::optional<std::string> Catalog::copied_from(report::Location place, std::string_view line) {
  const std::size_t sign = place.column - 1;
  if (place.column == 0 || sign >= line.size() || line[sign] != '=' || line.substr(sign).starts_with("=="))
    return std::nullopt;
  const std::size_t start = line.find_first_not_of(" \t", sign + 1);
  if (start == std::string_view::npos) return "";
  place.column = start + 1;
  sources_.annotate(place);
  return text_of(place);
}

Catalog::SiteRow Catalog::site(const emu::Frame* frame, const char* kind, const emu::Frame* fallback,
                               std::uint32_t position, const char* role) {
  const emu::Frame* own = user_frame(frame);
  const auto [entry, is_new] = sites_.try_emplace({frame, kind, own != nullptr ? nullptr : fallback, position, role});
  if (!is_new) return entry->second;

  const emu::Frame* shown = own != nullptr ? own : user_frame(fallback);
  report::Location place;
  if (shown != nullptr) place = {.file = shown->file, .line = shown->line, .column = shown->column};
  const report::Location origin = place;
  sources_.annotate(place);
  std::string expression = own != nullptr ? text_of(place) : "";
  if (own != nullptr && std::string_view(kind) == "read")
    expression = copied_from(origin, place.source).value_or(expression);
  add_site_.run(++site_count_, kind, shown != nullptr ? Row(file(place.file)) : Row(), place.line, place.column,
                shown != nullptr ? shown->function : "", expression, position, role != nullptr ? Value(role) : Value());
  entry->second = {site_count_, lines_.empty() || std::ranges::any_of(lines_, [&](const LineFilter& filter) {
                                  return filter.lines.contains(place.line) &&
                                         (filter.file.empty() || matches_path(filter.file, place.file));
                                })};
  return entry->second;
}

std::int64_t Catalog::variable_row(const emu::Variable& variable, std::size_t size) {
  const auto [entry, is_new] = variables_.try_emplace({variable.declared, variable.name, size}, object_count_ + 1);
  if (!is_new) return entry->second;
  std::string extents;
  for (int rank = 0; variable.array && rank < emu::Variable::kMaxRank; ++rank) {
    if (rank == 0 || variable.extents[rank] != 0)
      extents += (rank == 0 ? "" : ",") + std::to_string(variable.extents[rank]);
  }
  const Row declared = variable.declared != nullptr ? site(variable.declared, "declaration").id : Row();
  add_object_.run(++object_count_, variable.name, name_of(variable.space), size, variable.element_size, extents,
                  Value(), declared);
  return entry->second;
}

std::int64_t Catalog::object(const emu::Object& object) {
  if (object.variable != nullptr) return variable_row(*object.variable, object.size);
  const auto [entry, is_new] = allocations_.try_emplace(&object, object_count_ + 1);
  if (is_new) {
    const Row made_at = site(object.allocated_at, "allocation");
    add_object_.run(++object_count_, Value(), name_of(object.space), object.size, Value(), Value(), object.allocator,
                    made_at);
  }
  return entry->second;
}

}  // namespace warpsan::trace
