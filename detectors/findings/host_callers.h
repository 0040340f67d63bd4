// Turns the host's call stack at a site into source lines, from the line tables of the program's own files, and
// addresses into variables, from their symbol tables.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "detectors/report/finding.h"
#include "emu/abi/records.h"

namespace warpsan::detect {

// The calls that led to the site's function, innermost first. Code that has no line table is left out.
std::vector<report::StackFrame> host_callers_of(const emu::Site& site);

struct HostSymbol {
  std::string name;
  std::uintptr_t begin = 0;
  std::size_t size = 0;
};
// None outside the loaded files, and in a file that has been stripped.
std::optional<HostSymbol> host_symbol_at(std::uintptr_t address);
// As the source spells it, without its scopes.
std::string plain_name_of(const HostSymbol& symbol);

}  // namespace warpsan::detect
