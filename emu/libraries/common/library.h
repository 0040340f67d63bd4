// What all calls of a library share: the runtime API's lock, and how a failure becomes the library's own status.
#pragma once

#include <library_types.h>

#include <functional>
#include <string>

#include "emu/api/call.h"

namespace warpsan::libraries {

// A library's statuses for the failures that api::fail() and api::require() raise. Success is always 0.
struct Library {
  int not_initialized, invalid_value, out_of_memory, execution_failed;
  const char* (*status_name)(int);
};

// The error of a handle that is not live, for an api::Registry. It becomes `not_initialized`.
constexpr cudaError_t kBadLibraryHandle = cudaErrorInitializationError;

// Fails the call with a status that Library does not list. `explanation` is empty if a finding already gives it.
[[noreturn]] void refuse(int status, std::string explanation);

// Runs `body` as the call `name`, and returns its status. A failure leaves cudaGetLastError() as it was, because a
// library has its own copy of the runtime. So one whose status the program drops is reported at once.
int run_call(const Library& library, const char* name, const std::function<void()>& body);

// For a function that is declared and not implemented.
[[noreturn]] void stop_as_unsupported(const char* name);

struct Version {
  int major, minor, patch;
};
int property_of(const Version& version, libraryPropertyType property);

}  // namespace warpsan::libraries
