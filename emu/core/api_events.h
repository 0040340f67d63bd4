// What the runtime API tells the observer. The observer defines these functions.
#pragma once

#include <string_view>

#include "emu/core/program.h"

namespace warpsan::emu::observer {

// `api` failed with `error`, and the program never looked at the result or at the last error.
void on_unread_error(std::string_view api, std::string_view error, std::string_view explanation, const Site* site);

// A copy or fill that the API refuses before it is queued, because `address` is not memory that the device can reach.
void on_bad_api_pointer(std::string_view api, const void* address, std::string_view explanation, const Site* site);

// Ends the run with status 69.
[[noreturn]] void on_unsupported(std::string_view feature, const Site* site);

}  // namespace warpsan::emu::observer

namespace warpsan::emu {

// Defined by the runtime API, and called once as the run ends: reports the errors that are still unread.
void report_unread_errors();

// False if the host pass saw that the program drops the result of the API call now being made.
bool call_result_is_used();

}  // namespace warpsan::emu
