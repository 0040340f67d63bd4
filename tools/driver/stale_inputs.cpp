#include "tools/driver/stale_inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "emu/abi/stamp.h"
#include "emu/support/files.h"
#include "emu/support/strings.h"
#include "tools/common/failure.h"
#include "tools/common/installation.h"

namespace warpsan::driver {
namespace {

std::string own_marker() { return std::string(abi::kMarkerPrefix) + abi_hash(); }

Words traced_symbols() {
  Words symbols(abi::kUnstampedSymbols.begin(), abi::kUnstampedSymbols.end());
  append(symbols, {std::string(abi::kStampFunction), own_marker()});
  return symbols;
}

}  // namespace

std::string abi_hash() { return std::string(trim(read_file(installation::abi_hash_file()))); }

Words flags_to_trace_versions() {
  std::string flag = "-Wl";
  for (const std::string& symbol : traced_symbols()) flag += ",-y," + symbol;
  return {flag};
}

std::string reject_stale_inputs(std::string_view linker_output) {
  // lld prints "FILE: reference to SYMBOL" and "FILE: shared definition of SYMBOL".
  constexpr std::string_view kReference = ": reference to ";
  const Words symbols = traced_symbols();
  std::map<std::string, std::set<std::string>> references;  // by file
  std::string rest;
  for (const std::string& line : split_at_any(linker_output, "\n")) {
    const std::string symbol = line.substr(line.rfind(' ') + 1);
    const bool is_traced = std::ranges::count(symbols, symbol) > 0;
    if (is_traced && contains(line, kReference)) {
      references[line.substr(0, line.rfind(kReference))].insert(symbol);
    } else if (!is_traced || !contains(line, " definition of ")) {
      rest += line + '\n';
    }
  }

  // A file of this version refers to the stamp's function and its own marker, and to no other of these symbols.
  const std::set<std::string> current = {std::string(abi::kStampFunction), own_marker()};
  std::erase_if(references, [&](const auto& file) { return file.second == current; });
  if (references.empty()) return rest;
  const std::size_t others = references.size() - 1;
  throw Failure(exit_status::kDoesNotCompile,
                fmt::format("another version of warpsan compiled '{}'{}; rebuild {}", references.begin()->first,
                            others == 0 ? "" : " and " + counted(others, "other file"), others == 0 ? "it" : "them"));
}

std::string accept_linked(const fs::path& product, std::string_view linker_output) {
  try {
    return reject_stale_inputs(linker_output);
  } catch (const Failure&) {
    if (fs::is_regular_file(product)) fs::remove(product);  // it may be /dev/null
    throw;
  }
}

}  // namespace warpsan::driver
