// Stops a process that holds code from another version of warpsan. emu/abi/stamp.h explains how such code is known.
#pragma once

namespace warpsan::session {

// Ends the run if a loaded file has host code of the first release, which would not announce itself.
void reject_unstamped_code();

// Ends the run, and blames the executable or shared library that holds `address`. `source` may be null.
[[noreturn]] void reject_code_at(const void* address, const char* source);

}  // namespace warpsan::session
