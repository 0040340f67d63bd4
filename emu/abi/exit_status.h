// The statuses with which warpsan ends a process. They are those of <sysexits.h>, and docs/reports.md promises them to
// scripts. The command, the compiler and checked programs all take them from here.
#pragma once

#include <array>
#include <string_view>

namespace warpsan::exit_status {

// Plain integers, because a checked program's own status takes their place when none applies.
inline constexpr int kUsage = 64;
inline constexpr int kDoesNotCompile = 65;
inline constexpr int kFindings = 66;
inline constexpr int kUnsupported = 69;
inline constexpr int kInternal = 70;
// A shell's way to say that signal N ended a process is 128 + N.
inline constexpr int kFirstSignal = 128;

struct Meaning {
  int status;
  std::string_view text;
};

inline constexpr std::array kMeanings = std::to_array<Meaning>({
    {kUsage, "Bad usage"},
    {kDoesNotCompile, "The program does not compile or link, or has code from another version of warpsan"},
    {kFindings, "An error was found"},
    {kUnsupported, "The program needs something that warpsan lacks"},
    {kInternal, "A fault in warpsan"},
});

}  // namespace warpsan::exit_status
