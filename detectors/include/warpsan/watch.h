// Lets a test see the findings that a piece of code causes. gtest.h builds on this; other frameworks can too.
#pragma once

extern "C" {

struct WarpsanWatch;

// The strings live until the visitor returns.
struct WarpsanFinding {
  const char* kind;  // such as "race"
  bool is_error;
  const char* text;  // as in the text report
};

// Returns true if the test expected this finding, which then no longer fails the process.
using WarpsanFindingVisitor = bool (*)(const WarpsanFinding* finding, void* context);

WarpsanWatch* warpsan_watch_begin();

// Visits what any thread of the process has caused since the watch began, apart from what the options hide, and frees
// the watch. It does not wait for the device.
void warpsan_watch_end(WarpsanWatch* watch, WarpsanFindingVisitor visit, void* context);
}
