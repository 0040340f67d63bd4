#include "detectors/report/publisher.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <set>

#include "emu/abi/exit_status.h"
#include "emu/support/files.h"
#include "emu/support/usage_error.h"

namespace warpsan::report {
namespace {

namespace fs = std::filesystem;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool used_the_device(const Outcome& outcome) {
  return std::ranges::any_of(kCoverageFields, [&](const auto& field) { return outcome.coverage.*field.second > 0; });
}

// Build systems run small programs that only ask about the device, and parse all that they print.
bool wants_summary(const OutputOptions& output) {
  return output.always_summary || !output.text.empty() || isatty(STDERR_FILENO) != 0;
}

void add_reports_in(const std::string& folder, std::vector<std::string>& files) {
  std::set<std::string> sorted;
  try {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.path().extension() == ".json" && !entry.is_directory()) sorted.insert(entry.path());
    }
  } catch (const fs::filesystem_error& error) {
    throw UsageError(fmt::format("cannot read '{}': {}", error.path1().string(), error.code().message()));
  }
  if (sorted.empty()) throw UsageError(fmt::format("there is no report (*.json) in '{}'", folder));
  files.insert(files.end(), sorted.begin(), sorted.end());
}

}  // namespace

Publisher::Publisher(const OutputOptions& output, const PolicyOptions& policy, const std::string& trace_file)
    : output_(output), policy_(policy), directory_(working_directory()) {
  std::set<std::string> taken;
  for (const std::string& pattern : {output_.text, output_.json, output_.sarif, output_.junit, trace_file}) {
    if (pattern.empty()) continue;
    const std::string path = path_for(pattern);
    require_writable(path);
    if (!is_stream(path) && !taken.insert(fs::path(path).lexically_normal()).second) {
      throw UsageError(fmt::format("'{}' is named for two different outputs", path));
    }
  }
  if (output_.report_dir.empty()) return;
  std::error_code error;
  fs::create_directories(output_.report_dir, error);
  if (error) throw UsageError(fmt::format("cannot create '{}': {}", output_.report_dir, error.message()));
  name_saved_report();
  require_writable(saved_report_);
}

// Process ids repeat, across containers and over time.
void Publisher::name_saved_report() {
  saved_report_ =
      fmt::format("{}/{}-{:08x}.json", output_.report_dir, expand_placeholders("%e-%p"), std::random_device{}());
}

void Publisher::use_own_files() {
  forked_ = true;
  if (!saved_report_.empty()) name_saved_report();
}

std::string Publisher::path_for(const std::string& pattern) const {
  fs::path path = expand_placeholders(pattern);
  if (forked_ && pattern.find("%p") == std::string::npos && !is_stream(path)) {
    path.replace_extension(fmt::format("{}{}", getpid(), path.extension().string()));
  }
  return path;
}

void Publisher::announce(const Process& process) const {
  if (saved_report_.empty()) return;
  Outcome outcome;
  outcome.processes.push_back(process);
  outcome.processes.back().end = Process::End::unfinished;
  write_file(saved_report_, to_json(outcome, directory_));
}

std::optional<int> Publisher::publish(Outcome outcome) const {
  policy_.apply(outcome);
  std::string complaints;
  const auto save = [&](const std::string& path, const std::string& content) {
    try {
      write_file(path, content);
    } catch (const UsageError& error) {
      complaints += fmt::format("warpsan: error: {}\n", error.what());
    }
  };
  if (!saved_report_.empty()) save(saved_report_, to_json(outcome, directory_));
  if (!output_.json.empty()) save(path_for(output_.json), to_json(outcome, directory_));
  if (!output_.sarif.empty()) save(path_for(output_.sarif), to_sarif(outcome, directory_, output_.source_root));
  if (!output_.junit.empty()) save(path_for(output_.junit), to_junit(outcome, directory_));

  TextStyle style = style_for(output_.text.empty() ? STDERR_FILENO : -1, output_);
  style.directory = directory_;
  const std::optional<int> status = outcome.failure_status();
  const bool clean = !status && outcome.findings.empty() && outcome.complete() && !outcome.access_patterns.measured;
  const bool silent = clean && (output_.quiet || (!wants_summary(output_) && !used_the_device(outcome)));
  const std::string text = silent ? "" : to_text(outcome, style);
  if (!output_.text.empty()) save(path_for(output_.text), text);
  write_all(STDERR_FILENO, output_.text.empty() || !complaints.empty() ? complaints + text : "");
  return status || complaints.empty() ? status : exit_status::kUsage;
}

TextStyle style_for(int descriptor, const OutputOptions& output) {
  constexpr unsigned kNarrowest = 60;
  TextStyle style{.directory = working_directory(), .max_findings = output.max_findings};
  const bool terminal = isatty(descriptor) != 0;
  style.color = output.color == Color::always || (output.color == Color::automatic && terminal &&
                                                  environment("NO_COLOR").empty() && environment("TERM") != "dumb");
  winsize size{};
  if (terminal && ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col != 0) {
    style.width = std::clamp<unsigned>(size.ws_col, kNarrowest, style.width);
  }
  return style;
}

Outcome load_reports(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  std::error_code ignored;
  for (const std::string& path : paths) {
    if (fs::is_directory(path, ignored)) {
      add_reports_in(path, files);
    } else {
      files.push_back(path);
    }
  }
  if (files.empty()) throw UsageError("no report was given");
  Outcome merged;
  std::set<fs::path> loaded;
  for (const std::string& file : files) {
    const fs::path identity = fs::canonical(file, ignored);
    if (identity.empty() || loaded.insert(identity).second) merge(merged, load_json(file));
  }
  return merged;
}

}  // namespace warpsan::report
