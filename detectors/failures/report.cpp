// Failures that CUDA itself signals, and that a program can easily overlook: assertion, trap, stack-overflow and
// api-error.
//
// THE RULE. A failed assertion, a trap, an overflowing stack or a call through a bad pointer stops its kernel, and is
// an error whether or not the program notices. A failed API call is a warning if the program reads neither its result
// nor the last error (CUDA C++ Programming Guide, "Error Checking"). If the call is the launch of a grid that is not
// empty, it is an error: the run would otherwise look clean although that kernel was never checked.
//
// WHAT IT MISSES
//   - An error that the program reads and then ignores.
//   - Recursion that overflows a GPU's stack but fits the emulator's, which is larger.
#include "detectors/findings/words.h"
#include "detectors/sync/waits.h"
#include "emu/core/device/device.h"
#include "emu/core/events/hooks.h"

namespace warpsan::emu::hooks {

using namespace detect;

namespace {

void describe_failure(Finding& finding, DeviceFailure failure, std::string_view detail) {
  finding.why = "the kernel stops here, and every later CUDA call fails until the device is reset.";
  switch (failure) {
    case DeviceFailure::assertion: finding.message = fmt::format("assertion `{}` failed", detail); break;
    case DeviceFailure::stack_overflow:
      finding.message = "stack overflow";
      finding.hint = "bound the recursion, or raise cudaLimitStackSize with cudaDeviceSetLimit.";
      break;
    case DeviceFailure::illegal_address:
      finding.message = "call through a pointer that is not to a device function";
      finding.hint = "take a function's address, and construct an object with virtual functions, in device code.";
      break;
    default: finding.message = detail.empty() ? "trap" : fmt::format("trap ({})", detail);
  }
}

Kind kind_of(DeviceFailure failure) {
  switch (failure) {
    case DeviceFailure::assertion: return Kind::assertion;
    case DeviceFailure::stack_overflow: return Kind::stack_overflow;
    case DeviceFailure::illegal_address: return Kind::invalid_pointer;
    default: return Kind::trap;
  }
}

}  // namespace

bool on_lane_failure(const Lane& lane, const Site& site, DeviceFailure failure, std::string_view detail) {
  if (state_of(lane).operation->probing) return false;
  count_finding({.kind = kind_of(failure), .first = place_of(lane, site)}, [&](Finding& finding) {
    const Activity& activity = *state_of(lane).activity;
    describe_failure(finding, failure, detail);
    finding.message += " in " + name_of(activity);
    finding.locations.push_back(locate(place_of(lane, site), Role::failure, "", name_of(lane)));
    add_activity(finding, activity);
    // A kernel often gives up on a barrier by trapping.
    if (const Explanation wait = explain_failed_wait(lane); !wait.why.empty() && detail.empty()) {
      finding.why = "this thread's last wait has failed: " + wait.why;
      finding.hint = wait.hint;
    }
  });
  return true;
}

void on_unread_error(std::string_view api, std::string_view error, std::string_view explanation, Loss loss,
                     const Site* site) {
  const auto severity = loss == Loss::kernel ? report::Severity::error : report::Severity::warning;
  count_finding({Kind::api_error, severity, {site}, {}, std::hash<std::string_view>()(error)}, [&](Finding& finding) {
    finding.message = fmt::format("{} failed with {}, and the program never looks", api, error);
    finding.locations.push_back(locate({site}, Role::call));
    finding.why = explanation;
    finding.hint = "check each call's result, and call cudaGetLastError() after each launch.";
    if (loss == Loss::kernel) {
      finding.why += "\nSo its results were never written, and nothing in it has been checked.";
      finding.hint = "correct the launch, and check what cudaGetLastError() returns after each one.";
    }
    finding.details["error"] = error;
  });
}

}  // namespace warpsan::emu::hooks
