// Refuses objects and libraries that another version of warpsan compiled (see emu/abi/stamp.h).
//
// The runtime would refuse them too, but by then the objects' names are lost. The linker knows which files and which
// members of archives it takes, so it is asked to list those that refer to the symbols that tell versions apart.
#pragma once

#include <string>
#include <string_view>

#include "tools/common/files.h"
#include "tools/common/words.h"

namespace warpsan::driver {

// The hash of this installation's ABI.
std::string abi_hash();

// The flags, for clang, that ask lld for those lists.
Words flags_to_trace_versions();

// Takes what such a link printed, whether or not it succeeded, and returns it without the lists. Throws a Failure if an
// input is from another version.
std::string reject_stale_inputs(std::string_view linker_output);

// The same after a link that succeeded. A refused `product` is removed, so that a build system does not think it done.
std::string accept_linked(const fs::path& product, std::string_view linker_output);

}  // namespace warpsan::driver
