// Which files a step read, in the form that compilers and make exchange them.
#pragma once

#include <string>
#include <string_view>

#include "tools/common/words.h"
#include "tools/driver/cache.h"

namespace warpsan::driver {

// The prerequisites of the first rule.
Words parse_rule(std::string_view text);

std::string format_rule(const std::string& target, const Words& prerequisites, bool phony_targets);

// Appends those of `more` that `paths` lacks.
void add_new(Words& paths, const Words& more);

// Given the files that a compilation read, finds the paths at which a new header would change its result, and whether
// it can be reused at all. `search_path` is in the compiler's order; `library_folders` hold what is not the user's.
void watch_search_path(Artifact& artifact, const Words& search_path, const Words& library_folders);

bool lies_under_any(std::string_view path, const Words& folders);

}  // namespace warpsan::driver
