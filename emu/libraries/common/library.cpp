#include "emu/libraries/common/library.h"

#include <new>

#include "emu/core/events/hooks.h"

namespace warpsan::libraries {
namespace {

struct Refusal {
  int status = 0;
  std::string explanation;
};

int status_of(const Library& library, cudaError_t error) {
  switch (error) {
    case kBadLibraryHandle: return library.not_initialized;
    case cudaErrorInvalidValue: return library.invalid_value;
    case cudaErrorMemoryAllocation: return library.out_of_memory;
    default: return library.execution_failed;
  }
}

}  // namespace

void refuse(int status, std::string explanation) { throw Refusal{status, std::move(explanation)}; }

int run_call(const Library& library, const char* name, const std::function<void()>& body) {
  Refusal outcome;
  const cudaError_t error = api::call(name, [&] {
    try {
      body();
    } catch (Refusal& refusal) {
      outcome = std::move(refusal);
    } catch (api::Failure& failure) {
      outcome = {status_of(library, failure.error), std::move(failure.explanation)};
    } catch (const std::bad_alloc&) {
      outcome = {library.out_of_memory, "the host is out of memory"};
    }
  });
  // The body has not run: a kernel has failed, or this is a stream callback.
  if (error != cudaSuccess) return library.execution_failed;

  const api::HostThread& thread = api::host_thread();
  if (!outcome.explanation.empty() && !thread.result_used) {
    emu::hooks::on_unread_error(name, library.status_name(outcome.status), outcome.explanation, emu::hooks::Loss::call,
                                thread.site);
  }
  return outcome.status;
}

void stop_as_unsupported(const char* name) { emu::hooks::on_unsupported(name, emu::current_call_site()); }

int property_of(const Version& version, libraryPropertyType property) {
  switch (property) {
    case MAJOR_VERSION: return version.major;
    case MINOR_VERSION: return version.minor;
    case PATCH_LEVEL: return version.patch;
  }
  api::fail(cudaErrorInvalidValue, "the property is not a libraryPropertyType");
}

}  // namespace warpsan::libraries
