// 'warpsan report': merges saved JSON reports.
#include <fmt/core.h>

#include "detectors/report/publisher.h"
#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/common/failure.h"

namespace warpsan::cli {
namespace {

// Every other option only affects a program while it runs.
bool applies_to_saved_reports(std::string_view option) {
  return is_one_of(option, {"checks", "warnings-as-errors", "fail-if-unchecked", "suppressions", "baseline", "json",
                            "sarif", "junit", "text", "source-root", "max-findings", "color", "quiet", "config"});
}

int run_report(const Words& words) {
  Arguments arguments = split_arguments(words);
  for (const session::Setting& setting : arguments.settings) {
    if (!applies_to_saved_reports(setting.name)) {
      throw Failure(exit_status::kUsage,
                    fmt::format("--{} is an option of a run, not of 'warpsan report'", setting.name));
    }
  }
  for (const std::string& word : arguments.rest) {
    if (word.starts_with('-')) {
      throw Failure(exit_status::kUsage, fmt::format("unknown option '{}'; see 'warpsan report --help'", word));
    }
  }
  Words paths = arguments.rest;
  append(paths, arguments.for_program);

  // The environment is often the one that the tests ran in. Its report folder is then what to read, not where to write.
  session::Options options = session::load_options(arguments.settings);
  if (paths.empty() && !options.output.report_dir.empty()) paths.push_back(options.output.report_dir);
  if (paths.empty()) throw Failure(exit_status::kUsage, "name the JSON reports to merge, or a folder of them");
  options.output.report_dir.clear();
  options.output.always_summary = true;
  options.trace.file.clear();
  const report::OutputOptions& output = options.output;
  if (output.text.empty() && !is_one_of("/dev/stdout", {output.json, output.sarif, output.junit})) {
    options.output.text = "/dev/stdout";
  }
  const report::Outcome merged = report::load_reports(paths);
  return options.publisher().publish(merged).value_or(merged.status_of_endings());
}

}  // namespace

Command report_command() {
  std::vector<OptionGroup> groups = run_option_groups();
  for (OptionGroup& group : groups) {
    std::erase_if(group.options, [](const OptionHelp& each) { return !applies_to_saved_reports(each.name.substr(2)); });
  }
  std::erase_if(groups, [](const OptionGroup& group) { return group.options.empty(); });
  return {.name = "report",
          .usage = "[options] [REPORT.json | FOLDER]...",
          .summary = "Merge the JSON reports of many processes",
          .description =
              "Merges reports, keeps each finding once, and writes the result in any format. Without a path it reads "
              "the --report-dir of WARPSAN_OPTIONS or warpsan.conf. It fails if an error remains, or if a process "
              "needed what warpsan lacks, was ended by a signal or left no final report.",
          .options = groups,
          .run = run_report};
}

}  // namespace warpsan::cli
