// SARIF 2.1.0, for code scanning services and editors. Hidden findings are left out, because some services ignore a
// result's "suppressions" and would raise an alert for each.
//
// It follows GitHub's "SARIF support for code scanning", which requires more than the standard does.
#include <fmt/core.h>

#include <cctype>
#include <filesystem>
#include <map>

#include "detectors/report/formats.h"
#include "detectors/report/guides.h"
#include "detectors/report/json_text.h"
#include "detectors/report/names.h"
#include "detectors/report/sources.h"
#include "emu/support/files.h"
#include "emu/support/strings.h"
#include "emu/support/unicode.h"

namespace warpsan::report {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRootId = "SRCROOT";
// GitHub refuses a file with more results, and shows no more locations of one.
constexpr std::size_t kMostResults = 25'000, kMostLocations = 100;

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
std::string escaped(std::string_view text, bool has_link) {
  std::string result;
  for (const char next : text) {
    if (has_link && (next == '[' || next == ']' || next == '\\')) result += '\\';
    if (next == '{' || next == '}') result += next;
    result += next;
  }
  return result;
}

Json message(std::string_view text) { return {{"text", escaped(text, text.find("](") != std::string_view::npos)}}; }

// The whole line if the expression is not known, and the start of the file if the line is not.
Json region_of(const Location& at) {
  const unsigned line = std::max(at.line, 1U), start = std::max(at.character, 1U);
  const std::size_t length = at.character != 0 ? at.length : decode(at.source).size();
  return {{"startLine", line}, {"startColumn", start}, {"endLine", line}, {"endColumn", start + length}};
}

Json rule_for(const KindInfo& info) {
  const Guide guide = guide_for(info.kind);
  const std::string help = fmt::format("{}\n\n{}", guide.description, guide.advice);
  return {{"id", info.name},
          {"shortDescription", message(info.summary)},
          {"fullDescription", message(guide.description)},
          {"help", message(help)},
          {"defaultConfiguration", {{"level", name_of(guide.usual_severity)}}},
          {"properties",
           {{"tags", {"correctness", "cuda"}},
            {"precision", guide.usual_severity == Severity::error ? "very-high" : "high"},
            {"problem.severity", name_of(guide.usual_severity)}}}};
}

std::string joined(const std::string& first, std::string_view separator, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + std::string(separator) + second;
}

struct SarifWriter {
  std::string root;

  // A service cannot show a file by the name of a link to it.
  [[nodiscard]] std::string path_of(const std::string& file) const {
    std::error_code ignored;
    const fs::path real = fs::canonical(file, ignored).lexically_relative(fs::canonical(root, ignored));
    return !real.empty() && *real.begin() != ".." ? real.string() : display_path(file, root);
  }

  [[nodiscard]] Json location(const Location& at, const std::string& text) const {
    const std::string path = path_of(at.file);
    Json physical;
    if (path.starts_with('/')) {
      physical["artifactLocation"] = {{"uri", "file://" + percent_encoded(path)}};
    } else {
      physical["artifactLocation"] = {{"uri", percent_encoded(path)}, {"uriBaseId", kRootId}};
    }
    physical["region"] = region_of(at);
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

  // `occurrence` counts the results that have its fingerprint, from 1.
  [[nodiscard]] Json result(const Finding& finding, unsigned occurrence) const {
    std::string text = finding.message;
    if (!finding.why.empty()) text += "\n\nWhy: " + finding.why;
    if (!finding.hint.empty()) text += "\n\nHint: " + finding.hint;
    Json object = {{"ruleId", name_of(finding.kind)},
                   {"ruleIndex", static_cast<int>(finding.kind)},
                   {"level", name_of(finding.severity)},
                   {"message", message(text)},
                   {"locations", Json::array()},
                   {"partialFingerprints",
                    {{"warpsan/v1", finding.fingerprint},
                     {"primaryLocationLineHash", fmt::format("{}:{}", finding.fingerprint, occurrence)}}},
                   {"occurrenceCount", std::max<std::uint64_t>(finding.count, 1)},
                   {"properties", {{"kernel", finding.kernel}, {"seed", finding.seed}}}};
    // GitHub shows a related location only where the message links to it.
    std::string links;
    std::size_t count = 0;
    for (const Location& at : finding.locations) {
      if (at.file.empty() || ++count > kMostLocations) continue;
      Json place = location(at, joined(at.note, ": ", at.label));
      if (object["locations"].empty()) {
        object["locations"].push_back(place);
      } else {
        place["id"] = object["relatedLocations"].size() + 1;
        object["relatedLocations"].push_back(place);
        const std::string title = at.note.empty() ? fmt::format("line {}", at.line) : at.note;
        links += fmt::format("\n[{}]({})", escaped(title, true), object["relatedLocations"].size());
      }
      if (user_frames(at).size() > 1) add_once(object["stacks"], stack(at));
    }
    if (!links.empty()) object["message"]["text"] = escaped(text, true) + '\n' + links;
    // GitHub refuses a whole file if one result has no location, as one in code that g++ compiled may not.
    if (object["locations"].empty()) {
      object["locations"][0]["physicalLocation"] = {{"artifactLocation", {{"uri", "."}, {"uriBaseId", kRootId}}},
                                                    {"region", region_of({})}};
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
    const bool is_successful = notices.empty();
    if (outcome.findings.size() > kMostResults) {
      const std::string left_out = counted(outcome.findings.size() - kMostResults, "more finding");
      notices.push_back({{"level", "warning"}, {"message", message("This file has no room for " + left_out + ".")}});
    }
    return {{"executionSuccessful", is_successful}, {"toolExecutionNotifications", notices}};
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
  for (const KindInfo& info : kKinds) rules.push_back(rule_for(info));
  Json results = Json::array();
  std::map<std::string, unsigned> occurrences;
  for (const Finding& finding : outcome.findings) {
    if (results.size() < kMostResults) results.push_back(writer.result(finding, ++occurrences[finding.fingerprint]));
  }

  Json run;
  run["tool"]["driver"] = {{"name", "warpsan"}, {"version", WARPSAN_VERSION}, {"rules", rules}};
  run["invocations"] = Json::array({writer.invocation(outcome)});
  run["originalUriBaseIds"][kRootId]["uri"] = "file://" + percent_encoded(root.lexically_normal().string());
  run["invocations"][0]["workingDirectory"] = run["originalUriBaseIds"][kRootId];
  run["columnKind"] = "unicodeCodePoints";
  run["results"] = results;
  return json_text({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Json::array({run})}});
}

}  // namespace warpsan::report
