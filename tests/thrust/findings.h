// How the tests of Thrust and CUB look at findings.
#pragma once

#include <warpsan/gtest.h>

#include <string>

// The text of all errors of one kind that `work` causes. Any other error fails the process.
template <class Work>
std::string errors_of(const char* kind, const Work& work) {
  struct Seen {
    std::string kind, text;
  } seen{kind, ""};
  WarpsanWatch* watch = warpsan_watch_begin();
  work();
  const auto visit = [](const WarpsanFinding* finding, void* context) {
    Seen& seen = *static_cast<Seen*>(context);
    if (seen.kind == finding->kind) seen.text += finding->text;
    return seen.kind == finding->kind;
  };
  warpsan_watch_end(watch, visit, &seen);
  return seen.text;
}

// Reports wrap their lines, so runs of white space count as one blank.
inline ::testing::AssertionResult says(const std::string& report, const std::string& words) {
  std::string flat;
  for (const char letter : report) {
    const bool blank = letter == ' ' || letter == '\n';
    if (!blank || (!flat.empty() && flat.back() != ' ')) flat += blank ? ' ' : letter;
  }
  if (flat.find(words) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "'" << words << "' is not in the report:\n" << report;
}
