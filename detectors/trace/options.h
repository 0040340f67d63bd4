// The options that decide what a trace holds.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpsan::trace {

struct Span {
  std::uint64_t first = 0;
  std::uint64_t last = 0;

  [[nodiscard]] bool contains(std::uint64_t value) const { return first <= value && value <= last; }
};

struct LineFilter {
  std::string file;  // a pattern; empty: any
  Span lines;
};

// An empty filter admits everything.
struct TraceOptions {
  std::string file;
  std::vector<std::string> kernels;
  std::vector<Span> blocks;
  std::vector<Span> warps;
  std::vector<LineFilter> lines;
  std::vector<std::string> variables;
  bool locals = false;
  std::uint64_t limit_bytes = std::uint64_t{256} << 20U;

  // Where variables are named, that filter alone decides.
  [[nodiscard]] bool leaves_out_locals() const { return !locals && variables.empty(); }
};

}  // namespace warpsan::trace
