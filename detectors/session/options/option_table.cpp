#include "detectors/session/options/option_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <limits>

#include "detectors/report/names.h"
#include "emu/support/strings.h"

namespace warpsan::session {
namespace {

using Value = const std::string&;

constexpr unsigned kMostJobs = 1024;
constexpr std::uint64_t kAnyNumber = std::numeric_limits<std::uint64_t>::max();

[[noreturn]] void refuse(std::string_view expected, std::string_view value) {
  throw UsageError(fmt::format("expected {}, not '{}'", expected, value));
}

template <typename Number>
bool read_number(std::string_view text, Number& number) {
  const char* end = std::to_address(text.end());
  const auto result = std::from_chars(std::to_address(text.begin()), end, number);
  return result.ec == std::errc{} && result.ptr == end;
}

double seconds(std::string_view text) {
  double number = 0;
  if (!read_number(text, number) || !std::isfinite(number) || number < 0) refuse("a number of seconds", text);
  return number;
}

StopAfter stop_after(std::string_view text) {
  StopAfter limit;
  const bool valid = lower_case(text).ends_with('s') ? read_number(text.substr(0, text.size() - 1), limit.seconds)
                                                     : read_number(text, limit.launches);
  if (!valid || !std::isfinite(limit.seconds) || limit.seconds < 0)
    refuse("seconds such as 30s, or a number of launches such as 100", text);
  return limit;
}

std::uint64_t byte_count(std::string_view text) {
  std::string_view digits = text;
  const std::size_t unit = text.empty() ? std::string_view::npos : std::string_view("KMGkmg").find(text.back());
  const std::size_t shift = unit == std::string_view::npos ? 0 : 10 * ((unit % 3) + 1);
  if (shift != 0) digits.remove_suffix(1);
  std::uint64_t number = 0;
  if (!read_number(digits, number) || number > (kAnyNumber >> shift)) refuse("a size such as 500K, 64M or 2G", text);
  return number << shift;
}

bool flag(std::string_view text) {
  const std::string word = lower_case(text);
  if (word.empty() || word == "1" || word == "true" || word == "yes" || word == "on") return true;
  if (word == "0" || word == "false" || word == "no" || word == "off") return false;
  refuse("true or false", text);
}

report::Color color(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "auto") return report::Color::automatic;
  if (word == "always") return report::Color::always;
  if (word == "never") return report::Color::never;
  refuse("auto, always or never", text);
}

emu::Mechanism mechanism(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "auto") return emu::Mechanism::automatic;
  if (word == "warps") return emu::Mechanism::warps;
  if (word == "threads") return emu::Mechanism::threads;
  refuse("auto, warps or threads", text);
}

std::string log_level(std::string_view text) {
  std::string word = lower_case(text);
  if (word == "off" || word == "warn" || word == "info" || word == "debug" || word == "trace") return word;
  refuse("off, warn, info, debug or trace", text);
}

std::string path_from(const std::string& folder, const OptionInfo& option, Value value) {
  if (value == "-" && option.group == "Reports" && option.value_name == "FILE") return "/dev/stdout";
  return std::filesystem::absolute(std::filesystem::path(folder) / value);
}

void choose_checks(Options& options, Value list) {
  std::set<report::Kind>& omitted = options.policy.omitted_checks;
  omitted.clear();
  if (!list.starts_with('-')) {
    for (const report::KindInfo& info : report::kKinds) omitted.insert(info.kind);
  }
  for (std::string_view item : split(list, ',')) {
    item = trim(item);
    if (lower_case(item) == "all") {
      omitted.clear();
    } else if (item.starts_with('-')) {
      omitted.insert(report::kind_named(item.substr(1)));
    } else {
      const report::Kind kind = report::kind_named(item);
      omitted.erase(kind);
      if (report::kKinds.at(static_cast<std::size_t>(kind)).optional) options.optional_checks.insert(kind);
      if (kind == report::Kind::bank_conflict || kind == report::Kind::uncoalesced) options.access_patterns = true;
    }
  }
}

void turn_optional_check(Options& options, report::Kind kind, bool on) {
  if (on) {
    options.optional_checks.insert(kind);
  } else {
    options.optional_checks.erase(kind);
  }
}

void add_spans(std::vector<trace::Span>& spans, std::string_view list) {
  for (const std::string_view item : split(list, ',')) spans.push_back(parse_span(trim(item)));
}

void add_line_filter(Options& options, Value text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos) {
    options.trace.lines.push_back({"", parse_span(text)});
  } else {
    options.trace.lines.push_back({text.substr(0, colon), parse_span(text.substr(colon + 1))});
  }
}

constexpr bool kRepeatable = true;

constexpr std::array kTable = std::to_array<OptionInfo>({
    {"seed", "N", "Schedule", "Permute the order of blocks, warps and lanes (default 0: the plainest order)",
     [](Options& o, Value v) { o.seed = parse_number(v); }},
    {"jobs", "N", "Schedule", "Worker threads (default: one per core); with 1, a seed repeats a run exactly",
     [](Options& o, Value v) { o.jobs = static_cast<unsigned>(parse_number(v, kMostJobs)); }},
    {"mechanism", "HOW", "Schedule",
     "Run kernels as warps or as threads (default auto: as warps, unless there is a seed)",
     [](Options& o, Value v) { o.mechanism = mechanism(v); }},
    {"timeout", "SECONDS", "Schedule", "End a launch that runs longer, and show where its threads are",
     [](Options& o, Value v) { o.timeout_seconds = seconds(v); }},
    {"stop-after", "LIMIT", "Schedule",
     "End the run early with a partial report: after seconds (30s) or launches (100)",
     [](Options& o, Value v) { o.stop_after = stop_after(v); }},
    {"halt-on-error", "", "Schedule", "End the run at its first error",
     [](Options& o, Value v) { o.halt_on_error = flag(v); }},

    {"checks", "LIST", "Checks", "Kinds of finding to report, such as race,out-of-bounds or all,-api-error",
     choose_checks},
    {"kernel", "PATTERN", "Checks", "Check only these kernels and Thrust algorithms (* and ? are wildcards)",
     [](Options& o, Value v) { o.policy.kernels.push_back(v); }, kRepeatable},
#define WARPSAN_OPTIONAL_CHECK(enumerator, name, summary, option, help) \
  {option, "", "Checks", help, [](Options& o, Value v) { turn_optional_check(o, report::Kind::enumerator, flag(v)); }},
#include "detectors/report/kinds.def"
    {"access-patterns", "", "Checks", "List each line's bank conflicts, sectors and active lanes, and warn of waste",
     [](Options& o, Value v) { o.access_patterns = flag(v); }},
    {"same-value-warnings", "", "Checks", "Make a race between two writes of the same value a warning",
     [](Options& o, Value v) { o.same_value_warnings = flag(v); }},
    {"whole-warp-warnings", "", "Checks", "Make a barrier divergence between whole warps a warning",
     [](Options& o, Value v) { o.whole_warp_warnings = flag(v); }},
    {"warnings-as-errors", "", "Checks", "Make every warning an error",
     [](Options& o, Value v) { o.policy.warnings_as_errors = flag(v); }},
    {"fail-if-unchecked", "", "Checks", "Fail if no launch, Thrust call or library call was checked",
     [](Options& o, Value v) { o.policy.fail_if_unchecked = flag(v); }},
    {"suppressions", "FILE", "Checks", "Hide the findings that this file's rules match",
     [](Options& o, Value v) { o.policy.suppressions.push_back(v); }, kRepeatable},
    {"baseline", "FILE", "Checks", "Hide the findings of this earlier JSON report, so that only new ones fail",
     [](Options& o, Value v) { o.policy.baseline = v; }},

    {"json", "FILE", "Reports", "Write a JSON report (in any report path, %p is the process id, %e the program)",
     [](Options& o, Value v) { o.output.json = v; }},
    {"sarif", "FILE", "Reports", "Write a SARIF 2.1.0 report", [](Options& o, Value v) { o.output.sarif = v; }},
    {"junit", "FILE", "Reports", "Write a JUnit XML report", [](Options& o, Value v) { o.output.junit = v; }},
    {"text", "FILE", "Reports", "Write the text report here instead of standard error",
     [](Options& o, Value v) { o.output.text = v; }},
    {"report-dir", "DIR", "Reports", "Have each process write its own JSON report here, for 'warpsan report'",
     [](Options& o, Value v) { o.output.report_dir = v; }},
    {"source-root", "DIR", "Reports", "Make SARIF paths relative to this (default: the source's git checkout)",
     [](Options& o, Value v) { o.output.source_root = v; }},
    {"max-findings", "N", "Reports", "Show this many findings in the text report (default 20; 0 for all)",
     [](Options& o, Value v) {
       o.output.max_findings = static_cast<unsigned>(parse_number(v, std::numeric_limits<unsigned>::max()));
     }},
    {"color", "WHEN", "Reports", "auto (on a terminal, unless NO_COLOR is set), always or never",
     [](Options& o, Value v) { o.output.color = color(v); }},
    {"quiet", "", "Reports", "Print nothing when a run is clean",
     [](Options& o, Value v) { o.output.quiet = flag(v); }},
    {"always-summary", "", "Reports", "Print the closing line even if no device code ran (as 'warpsan run' does)",
     [](Options& o, Value v) { o.output.always_summary = flag(v); }},

    {"trace", "FILE", "Trace", "Record what each lane does, for 'warpsan trace'",
     [](Options& o, Value v) { o.trace.file = v; }},
    {"trace-kernel", "PATTERN", "Trace", "Record lanes only in these kernels and Thrust algorithms",
     [](Options& o, Value v) { o.trace.kernels.push_back(v); }, kRepeatable},
    {"trace-block", "LIST", "Trace", "Record only these blocks, by linear index, such as 0,4-7",
     [](Options& o, Value v) { add_spans(o.trace.blocks, v); }, kRepeatable},
    {"trace-warp", "LIST", "Trace", "Record only these warps of each block",
     [](Options& o, Value v) { add_spans(o.trace.warps, v); }, kRepeatable},
    {"trace-line", "LINES", "Trace", "Record only these source lines, such as 12, 10-20 or scan.cu:12", add_line_filter,
     kRepeatable},
    {"trace-variable", "PATTERN", "Trace", "Record accesses only to these variables",
     [](Options& o, Value v) { o.trace.variables.push_back(v); }, kRepeatable},
    {"trace-locals", "", "Trace", "Also record accesses to local arrays, which can be most of a trace",
     [](Options& o, Value v) { o.trace.locals = flag(v); }},
    {"trace-limit", "SIZE", "Trace", "Stop recording events when the trace reaches this size (default 256M)",
     [](Options& o, Value v) { o.trace.limit_bytes = byte_count(v); }},

    // load_options() acts on this one before it applies any other.
    {"config", "FILE", "Other", "Read options from this file instead of the nearest warpsan.conf",
     [](Options&, Value) {}},
    {"debugger", "", "Other", "Serve the gdb extension, as 'warpsan debug' does: one worker, each warp in step",
     [](Options& o, Value v) { o.debugger = flag(v); }},
    {"stats", "", "Other", "Print where the time and memory went", [](Options& o, Value v) { o.stats = flag(v); }},
    {"no-progress", "", "Other", "Show no progress line on a terminal",
     [](Options& o, Value v) { o.progress = !flag(v); }},
    {"collect-every", "N", "Other", "To test warpsan: collect unused logical time every N operations",
     [](Options& o, Value v) { o.collect_every = parse_number(v); }},
    {"tight-limits", "", "Other", "To test warpsan: shorten the logs of shadow memory after a few entries",
     [](Options& o, Value v) { o.tight_limits = flag(v); }},
    {"log", "LEVEL", "Other", "The emulator's own log: off, warn, info, debug or trace",
     [](Options& o, Value v) { o.log_level = log_level(v); }},
});

}  // namespace

std::span<const OptionInfo> option_table() { return kTable; }

const OptionInfo* find_option(std::string_view name) {
  std::string dashed(name);
  std::ranges::replace(dashed, '_', '-');
  const auto* found = std::ranges::find(kTable, dashed, &OptionInfo::name);
  return found == kTable.end() ? nullptr : found;
}

void apply_setting(Options& options, const Setting& setting, const std::string& folder) {
  const OptionInfo* option = find_option(setting.name);
  if (option == nullptr) throw UsageError(fmt::format("unknown option '{}'", setting.name));
  if (!option->is_flag() && setting.value.empty()) {
    throw UsageError(fmt::format("option '{}' needs a value ({})", option->name, option->value_name));
  }
  try {
    option->apply(options, option->is_path() ? path_from(folder, *option, setting.value) : setting.value);
  } catch (const std::runtime_error& error) {
    throw UsageError(fmt::format("option '{}': {}", option->name, error.what()));
  }
}

void validate(const Setting& setting) {
  Options scratch;
  apply_setting(scratch, setting);
}

std::uint64_t parse_number(std::string_view text, std::uint64_t most) {
  std::uint64_t number = 0;
  if (!read_number(text, number) || number > most) refuse(fmt::format("a whole number from 0 to {}", most), text);
  return number;
}

trace::Span parse_span(std::string_view text) {
  const std::size_t dash = text.find('-');
  trace::Span span;
  if (!read_number(text.substr(0, dash), span.first) ||
      !read_number(dash == std::string_view::npos ? text : text.substr(dash + 1), span.last) ||
      span.last < span.first) {
    refuse("a number, or a range such as 4-7", text);
  }
  return span;
}

}  // namespace warpsan::session
