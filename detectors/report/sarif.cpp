// SARIF 2.1.0, for code scanning services and editors. Hidden findings are left out, because some services ignore a
// result's "suppressions" and would raise an alert for each.
#include <fmt/core.h>

#include <cctype>
#include <filesystem>

#include "detectors/report/formats.h"
#include "detectors/report/json_text.h"
#include "detectors/report/names.h"
#include "detectors/report/sources.h"
#include "emu/support/files.h"

namespace warpsan::report {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRootId = "SRCROOT";

std::string percent_encoded(std::string_view path) {
  std::string uri;
  for (const char next : path) {
    const auto byte = static_cast<unsigned char>(next);
    const bool plain =
        byte < 0x80 && (std::isalnum(byte) != 0 || std::string_view("/-._~").find(next) != std::string::npos);
    uri += plain ? std::string(1, next) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

// A submodule has a .git file, not a folder, so it gives way to the checkout around it.
std::string checkout_holding(const fs::path& file) {
  std::string checkout;
  std::error_code ignored;
  for (fs::path folder = file.parent_path(); folder != folder.parent_path(); folder = folder.parent_path()) {
    if (fs::is_directory(folder / ".git", ignored)) return folder;
    if (fs::exists(folder / ".git", ignored)) checkout = folder;
  }
  return checkout;
}

std::string guess_root(const Outcome& outcome, const std::string& directory) {
  for (const Finding& finding : outcome.findings) {
    for (const Location& location : finding.locations) {
      std::string checkout = checkout_holding(location.file);
      if (!checkout.empty()) return checkout;
    }
  }
  return directory;
}

// In a SARIF message, "[text](target)" is a link and "{0}" a placeholder.
Json message(std::string_view text) {
  std::string escaped;
  const bool has_link = text.find("](") != std::string_view::npos;
  for (const char next : text) {
    if (has_link && (next == '[' || next == ']' || next == '\\')) escaped += '\\';
    if (next == '{' || next == '}') escaped += next;
    escaped += next;
  }
  return {{"text", escaped}};
}

std::string joined(const std::string& first, std::string_view separator, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + std::string(separator) + second;
}

struct SarifWriter {
  std::string root;

  [[nodiscard]] Json location(const Location& at, const std::string& text) const {
    const std::string path = display_path(at.file, root);
    Json physical;
    if (path.starts_with('/')) {
      physical["artifactLocation"] = {{"uri", "file://" + percent_encoded(path)}};
    } else {
      physical["artifactLocation"] = {{"uri", percent_encoded(path)}, {"uriBaseId", kRootId}};
    }
    if (at.line != 0) physical["region"]["startLine"] = at.line;
    if (at.line != 0 && at.character != 0) {
      physical["region"]["startColumn"] = at.character;
      physical["region"]["endColumn"] = at.character + at.length;
    }
    Json object = {{"physicalLocation", physical}};
    if (!text.empty()) object["message"] = message(text);
    return object;
  }

  [[nodiscard]] Json stack(const Location& at) const {
    Json frames = Json::array();
    for (const StackFrame& frame : user_frames(at)) {
      frames.push_back({{"location", location({.file = frame.file, .line = frame.line}, frame.function)}});
    }
    return {{"message", message(joined(std::string(name_of(at.role)), ": ", at.label))}, {"frames", frames}};
  }

  [[nodiscard]] Json result(const Finding& finding) const {
    std::string text = finding.message;
    if (!finding.why.empty()) text += "\n\nWhy: " + finding.why;
    if (!finding.hint.empty()) text += "\n\nHint: " + finding.hint;
    Json object = {{"ruleId", name_of(finding.kind)},
                   {"ruleIndex", static_cast<int>(finding.kind)},
                   {"level", name_of(finding.severity)},
                   {"message", message(text)},
                   {"locations", Json::array()},
                   {"partialFingerprints", {{"warpsan/v1", finding.fingerprint}}},
                   {"occurrenceCount", std::max<std::uint64_t>(finding.count, 1)},
                   {"properties", {{"kernel", finding.kernel}, {"seed", finding.seed}}}};
    for (const Location& at : finding.locations) {
      if (at.file.empty()) continue;
      Json place = location(at, joined(at.note, ": ", at.label));
      if (object["locations"].empty()) {
        object["locations"].push_back(place);
      } else {
        place["id"] = object["relatedLocations"].size() + 1;
        object["relatedLocations"].push_back(place);
      }
      if (user_frames(at).size() > 1) add_once(object["stacks"], stack(at));
    }
    // GitHub refuses a whole file if one result has no location, as one in code that g++ compiled may not.
    if (object["locations"].empty()) {
      object["locations"][0]["physicalLocation"]["artifactLocation"] = {{"uri", "."}, {"uriBaseId", kRootId}};
    }
    return object;
  }

  [[nodiscard]] Json invocation(const Outcome& outcome) const {
    Json notices = Json::array();
    for (const Process& process : outcome.processes) {
      if (process.end == Process::End::exit) continue;
      const char* level = process.end == Process::End::stopped ? "note" : "error";
      notices.push_back({{"level", level}, {"message", message(to_text(process, {.directory = root}))}});
    }
    if (outcome.fails_as_unchecked()) {
      notices.push_back({{"level", "error"}, {"message", message("No launch and no Thrust call was checked.")}});
    }
    return {{"executionSuccessful", notices.empty()}, {"toolExecutionNotifications", notices}};
  }

  static void add_once(Json& list, const Json& item) {
    if (std::find(list.begin(), list.end(), item) == list.end()) list.push_back(item);
  }
};

}  // namespace

std::string to_sarif(const Outcome& outcome, const std::string& directory, const std::string& source_root) {
  const fs::path root = (fs::path(source_root.empty() ? guess_root(outcome, directory) : source_root) / "");
  const SarifWriter writer{root.lexically_normal().parent_path()};
  Json rules = Json::array();
  for (const KindInfo& info : kKinds) rules.push_back({{"id", info.name}, {"shortDescription", message(info.summary)}});
  Json results = Json::array();
  for (const Finding& finding : outcome.findings) results.push_back(writer.result(finding));

  Json run;
  run["tool"]["driver"] = {{"name", "warpsan"}, {"version", WARPSAN_VERSION}, {"rules", rules}};
  run["invocations"] = Json::array({writer.invocation(outcome)});
  run["originalUriBaseIds"][kRootId]["uri"] = "file://" + percent_encoded(root.lexically_normal().string());
  run["columnKind"] = "unicodeCodePoints";
  run["results"] = results;
  return json_text({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Json::array({run})}});
}

}  // namespace warpsan::report
