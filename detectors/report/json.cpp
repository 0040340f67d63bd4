// The stored form of a report. Fields may be added freely; changing one's meaning needs a new kJsonVersion.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "detectors/report/formats.h"
#include "detectors/report/json_text.h"
#include "detectors/report/names.h"
#include "detectors/report/sources.h"
#include "emu/support/files.h"
#include "emu/support/unicode.h"
#include "emu/support/usage_error.h"

namespace warpsan::report {
namespace {

// In the order of Process::End.
constexpr auto kEndNames = std::to_array<std::string_view>(
    {"exit", "signal", "finding", "unsupported", "internal", "unfinished", "unstarted", "stopped"});

struct Writer {
  std::string directory;

  template <typename Item>
  [[nodiscard]] Json write(const std::vector<Item>& items) const {
    Json list = Json::array();
    for (const Item& item : items) list.push_back(write(item));
    return list;
  }

  [[nodiscard]] Json write(const StackFrame& frame) const {
    return {{"function", frame.function},
            {"file", display_path(frame.file, directory)},
            {"line", frame.line},
            {"column", frame.column},
            {"library", frame.library}};
  }

  [[nodiscard]] Json write(const AccessPattern& pattern) const {
    const AccessCost& cost = pattern.cost;
    return {{"file", display_path(pattern.file, directory)},
            {"line", pattern.line},
            {"space", pattern.space},
            {"access", pattern.access},
            {"requests", cost.requests},
            {"lanes", cost.lanes},
            {"used", cost.used},
            {"needed", cost.needed}};
  }

  [[nodiscard]] Json write(const Location& at) const {
    return {{"role", name_of(at.role)},  {"file", display_path(at.file, directory)},
            {"line", at.line},           {"column", at.column},
            {"stack", write(at.stack)},  {"note", at.note},
            {"label", at.label},         {"source", at.source},
            {"character", at.character}, {"length", at.length},
            {"excerpt", at.excerpt}};
  }

  [[nodiscard]] Json write(const Finding& finding) const {
    Json object = {{"kind", name_of(finding.kind)},
                   {"severity", name_of(finding.severity)},
                   {"message", finding.message},
                   {"count", finding.count},
                   {"locations", write(finding.locations)},
                   {"kernel", finding.kernel},
                   {"why", finding.why},
                   {"hint", finding.hint},
                   {"seen", finding.seen},
                   {"table", finding.table},
                   {"details", finding.details},
                   {"seed", finding.seed},
                   {"fingerprint", finding.fingerprint}};
    if (finding.lists_variants || !finding.variants.empty()) object["variants"] = write(finding.variants);
    return object;
  }

  [[nodiscard]] Json write(const Process& process) const {
    Json object = {{"program", process.program}, {"id", process.id},
                   {"seed", process.seed},       {"end", kEndNames.at(static_cast<std::size_t>(process.end))},
                   {"status", process.status},   {"reason", process.reason}};
    if (!process.where.file.empty()) object["location"] = write(process.where);
    return object;
  }
};

template <typename Field>
void read_optional(const Json& object, const char* key, Field& field) {
  if (object.contains(key)) object.at(key).get_to(field);
}

const Json& list_in(const Json& object, const char* key) {
  static const Json* const empty = new Json(Json::array());  // never destroyed: reports are made during exit
  if (!object.contains(key)) return *empty;
  if (!object.at(key).is_array()) throw UsageError(fmt::format("'{}' is not a list", key));
  return object.at(key);
}

struct Reader {
  std::string directory;

  template <typename Item>
  void read_list(const Json& object, const char* key, std::vector<Item>& items) const {
    for (const Json& each : list_in(object, key)) read(each, items.emplace_back());
  }

  template <typename Place>
  void read_place(const Json& object, Place& place) const {
    place.file = full_path(object.at("file"), directory);
    object.at("line").get_to(place.line);
    read_optional(object, "column", place.column);
  }

  void read(const Json& object, StackFrame& frame) const {
    read_place(object, frame);
    read_optional(object, "function", frame.function);
    read_optional(object, "library", frame.library);
  }

  void read(const Json& object, Location& at) const {
    read_place(object, at);
    read_list(object, "stack", at.stack);
    at.role = role_named(object.value("role", ""));
    read_optional(object, "note", at.note);
    read_optional(object, "label", at.label);
    read_optional(object, "source", at.source);
    read_optional(object, "character", at.character);
    read_optional(object, "length", at.length);
    read_optional(object, "excerpt", at.excerpt);
  }

  void read(const Json& object, Finding& finding) const {
    finding.kind = kind_named(object.at("kind").get<std::string>());
    finding.severity = object.at("severity") == "warning" ? Severity::warning : Severity::error;
    object.at("message").get_to(finding.message);
    read_list(object, "locations", finding.locations);
    read_optional(object, "count", finding.count);
    read_optional(object, "kernel", finding.kernel);
    read_optional(object, "why", finding.why);
    read_optional(object, "hint", finding.hint);
    read_optional(object, "seen", finding.seen);
    read_optional(object, "table", finding.table);
    read_optional(object, "details", finding.details);
    read_optional(object, "seed", finding.seed);
    read_optional(object, "fingerprint", finding.fingerprint);
    finding.lists_variants = object.contains("variants");
    for (const Json& each : list_in(object, "variants")) {
      if (!list_in(each, "variants").empty()) throw UsageError("a variant has variants of its own");
      read(each, finding.variants.emplace_back());
    }
    if (finding.fingerprint.empty()) Sources(directory).annotate(finding);
  }

  void read(const Json& object, Process& process) const {
    const auto* end = std::ranges::find(kEndNames, object.at("end").get<std::string>());
    if (end == kEndNames.end()) throw UsageError("a process has an unknown 'end'");
    process.end = static_cast<Process::End>(end - kEndNames.begin());
    read_optional(object, "program", process.program);
    read_optional(object, "id", process.id);
    read_optional(object, "seed", process.seed);
    read_optional(object, "status", process.status);
    read_optional(object, "reason", process.reason);
    if (object.contains("location")) read(object.at("location"), process.where);
  }

  void read(const Json& object, AccessPattern& pattern) const {
    pattern = {full_path(object.at("file"), directory),
               object.at("line"),
               object.at("space"),
               object.at("access"),
               {object.at("requests"), object.at("lanes"), object.at("used"), object.at("needed")}};
  }

  static void read(const Json& object, SuppressionRule& rule) {
    object.at("origin").get_to(rule.origin);
    object.at("rule").get_to(rule.text);
  }
};

Outcome read_outcome(const Json& document) {
  const Reader reader{document.value("directory", working_directory())};
  Outcome outcome;
  reader.read_list(document, "findings", outcome.findings);
  reader.read_list(document, "suppressed", outcome.suppressed);
  reader.read_list(document, "baselined", outcome.baselined);
  reader.read_list(document, "suppressions", outcome.rules);
  reader.read_list(document, "processes", outcome.processes);
  for (const Json& name : list_in(document, "omitted_checks")) {
    outcome.omitted_checks.insert(kind_named(name.get<std::string>()));
  }
  if (document.contains("checked")) {
    for (const auto& [key, field] : kCoverageFields)
      read_optional(document.at("checked"), key, outcome.coverage.*field);
  }
  read_optional(document, "expected", outcome.expected);
  if (document.contains("access_patterns")) {
    AccessPatterns saved{.measured = true};
    reader.read_list(document.at("access_patterns"), "lines", saved.lines);
    read_optional(document.at("access_patterns"), "gaps", saved.gaps);
    outcome.access_patterns.add(saved);
  }
  return outcome;
}

}  // namespace

std::string to_json(const Outcome& outcome, const std::string& directory) {
  const Writer writer{directory};
  Json document = {{"version", kJsonVersion},
                   {"findings", writer.write(outcome.findings)},
                   {"complete", outcome.complete()},
                   {"checked", Json::object()},
                   {"processes", writer.write(outcome.processes)},
                   {"suppressed", writer.write(outcome.suppressed)},
                   {"suppressions", Json::array()},
                   {"baselined", writer.write(outcome.baselined)},
                   {"omitted_checks", Json::array()},
                   {"expected", outcome.expected},
                   {"directory", directory}};
  for (const auto& [key, field] : kCoverageFields) document["checked"][key] = outcome.coverage.*field;
  for (const SuppressionRule& rule : outcome.rules) {
    document["suppressions"].push_back(
        {{"origin", rule.origin}, {"rule", rule.text}, {"hid", outcome.hidden_by(rule)}});
  }
  for (const Kind kind : outcome.omitted_checks) document["omitted_checks"].push_back(name_of(kind));
  if (const AccessPatterns& patterns = outcome.access_patterns; patterns.measured)
    document["access_patterns"] = {{"lines", writer.write(patterns.lines)}, {"gaps", patterns.gaps}};
  return json_text(document);
}

Outcome parse_json(std::string_view text, const std::string& origin) {
  const auto damaged = [&](std::string_view cause) {
    return UsageError(fmt::format("'{}' is not a warpsan report, or is damaged: {}", origin, cause));
  };
  std::int64_t version = 0;
  try {
    const Json document = Json::parse(text);
    if (!document.contains("version") || !document.contains("findings")) {
      throw UsageError("it lacks 'version' or 'findings'");
    }
    document.at("version").get_to(version);
    if (version == kJsonVersion) return read_outcome(document);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw damaged(to_printable(cause.substr(cause.find("] ") + 2)));
  } catch (const UsageError& error) {
    throw damaged(error.what());
  }
  throw UsageError(fmt::format("'{}' is a version {} report, and this warpsan reads version {}{}", origin, version,
                               kJsonVersion, version > kJsonVersion ? "; use a newer warpsan" : ""));
}

Outcome load_json(const std::string& path) { return parse_json(read_file(path), path); }

}  // namespace warpsan::report
