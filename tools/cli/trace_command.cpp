// 'warpsan trace': answers questions about a recorded run.
#include <fmt/core.h>
#include <unistd.h>

#include "detectors/report/publisher.h"
#include "emu/support/files.h"
#include "emu/support/strings.h"
#include "emu/support/unicode.h"
#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/common/failure.h"
#include "tools/common/installation.h"
#include "tools/trace/views.h"

namespace warpsan::cli {
namespace {

constexpr std::uint64_t kLastWarp = 31;

struct Questions {
  trace::Selection selection;
  std::optional<unsigned> warp;
  std::optional<std::string> element, html, perfetto;
  bool memory = false, async = false;
};

template <typename Parse>
auto take_parsed(Words& words, std::string_view name, Parse parse) -> std::optional<decltype(parse(""))> {
  const std::optional<std::string> text = take_value(words, name);
  try {
    return text ? std::optional(parse(*text)) : std::nullopt;
  } catch (const warpsan::UsageError& error) {
    throw Failure(exit_status::kUsage, fmt::format("{}: {}", name, error.what()));
  }
}

std::optional<std::uint64_t> take_number(Words& words, std::string_view name, std::uint64_t most = INT64_MAX) {
  return take_parsed(words, name, [most](std::string_view text) { return session::parse_number(text, most); });
}

std::uint32_t parse_lanes(std::string_view list) {
  std::uint32_t lanes = 0;
  for (const std::string_view item : split(list, ',')) {
    const trace::Span span = session::parse_span(trim(item));
    if (span.first >= trace::kLanes) throw UsageError(fmt::format("a warp has lanes 0-31, and no lane {}", span.first));
    for (unsigned lane = 0; lane < trace::kLanes; ++lane) lanes |= span.contains(lane) ? 1U << lane : 0;
  }
  return lanes;
}

Questions take_questions(Words& words) {
  Questions asked;
  trace::Selection& selection = asked.selection;
  selection.launch = take_number(words, "--launch");
  selection.kernel = take_value(words, "--kernel").value_or("");
  selection.block = take_value(words, "--block").value_or("");
  selection.lines = take_parsed(words, "--line", session::parse_span);
  selection.lanes = take_parsed(words, "--lanes", parse_lanes).value_or(selection.lanes);
  selection.width = take_number(words, "--width").value_or(report::style_for(STDOUT_FILENO, {}).width);
  selection.limit = take_number(words, "--limit").value_or(selection.limit);
  asked.warp = take_number(words, "--warp", kLastWarp);
  asked.element = take_value(words, "--element");
  asked.html = take_value(words, "--html");
  asked.perfetto = take_value(words, "--perfetto");
  asked.memory = take_flag(words, "--memory");
  asked.async = take_flag(words, "--async");
  return asked;
}

void answer(const trace::TraceFile& file, const Questions& asked) {
  const auto print = [](const std::string& text) { write_all(STDOUT_FILENO, to_printable(text)); };
  if (!asked.warp && !asked.element && !asked.memory && !asked.async && !asked.html && !asked.perfetto) {
    print(trace::summary(file, asked.selection));
  }
  if (asked.warp) print(trace::warp_history(file, asked.selection, *asked.warp));
  if (asked.element) print(trace::element_history(file, asked.selection, *asked.element));
  if (asked.memory) print(trace::memory_homes(file, asked.selection));
  if (asked.async) print(trace::async_history(file, asked.selection));
  if (asked.html) {
    write_file(*asked.html, trace::html_page(file, asked.selection, installation::parts() / "trace_page"));
  }
  if (asked.perfetto) write_file(*asked.perfetto, trace::perfetto_timeline(file));
}

int run_trace(const Words& arguments) {
  Words words = arguments;
  const Questions asked = take_questions(words);
  for (const std::string& word : words) {
    if (word.starts_with('-')) {
      throw Failure(exit_status::kUsage, fmt::format("unknown option '{}'; see 'warpsan trace --help'", word));
    }
  }
  if (words.size() != 1) throw Failure(exit_status::kUsage, "name one trace; 'warpsan run --trace FILE' records it");
  for (const std::optional<std::string>& output : {asked.html, asked.perfetto}) {
    if (!output) continue;
    std::error_code ignored;
    if (fs::equivalent(*output, words.front(), ignored)) {
      throw Failure(exit_status::kUsage, fmt::format("writing '{}' would destroy the trace", *output));
    }
    require_writable(*output);
  }
  try {
    answer(trace::TraceFile(words.front()), asked);
  } catch (const trace::DatabaseError& error) {
    throw Failure(exit_status::kUsage,
                  fmt::format("'{}' is not a warpsan trace, or is damaged: {}", words.front(), error.what()));
  }
  return 0;
}

}  // namespace

Command trace_command() {
  const OptionGroup questions = {"Questions",
                                 {{"--warp", "N", "Print this warp's history, with a column for each lane"},
                                  {"--element", "NAME", "Print every access to one element, such as 'tile[3]'"},
                                  {"--memory", "", "Say in which memory each variable lives"},
                                  {"--async", "", "List a block's bulk copies, wgmmas and mbarrier phases"},
                                  {"--html", "FILE", "Write a self-contained page with the findings and a picture"},
                                  {"--perfetto", "FILE", "Write the timeline of streams and kernels for Perfetto"}}};
  const OptionGroup narrowing = {
      "Narrowing",
      {{"--launch", "N", "Only this launch, as the summary numbers them"},
       {"--kernel", "PATTERN", "Only these kernels and Thrust algorithms"},
       {"--block", "BLOCK", "Only this block, such as 3 or 1,2,0"},
       {"--line", "LINES", "Only these source lines, such as 12 or 10-20"},
       {"--lanes", "LANES", "Only these columns of a warp's history, such as 0-3,16-19"},
       {"--width", "N", "Wrap a warp's history at this width (default: the terminal's, up to 120; 0 for none)"},
       {"--limit", "N", "Print this many rows (default 200; 0 for all)"}}};
  return {.name = "trace",
          .usage = "FILE [options]",
          .summary = "Show what each lane did in a recorded run",
          .description =
              "Reads a trace that 'warpsan run --trace FILE' recorded. With no question it prints a summary. --warp "
              "and --async show the first launch and block that the other options admit.",
          .options = {questions, narrowing},
          .run = run_trace};
}

}  // namespace warpsan::cli
