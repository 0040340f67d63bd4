// CCCL checks its own preconditions with assertions, such as an index against a span's size, and warpsan turns them on.
// One that fails in host code becomes a finding at the user's line, as it does in device code.
#include <cassert>
#include <string_view>

#include "detectors/findings/words.h"
#include "detectors/session/interception.h"
#include "emu/core/memory/modules.h"

extern "C" void __assert_fail(const char* condition, const char* file, unsigned line, const char* function) noexcept {
  using namespace warpsan;
  const std::string_view path = file;
  if (path.find("/cuda/std/") != std::string_view::npos || path.find("/cuda/__") != std::string_view::npos) {
    const emu::Site* site = emu::current_call_site();
    detect::count_finding({.kind = report::Kind::assertion, .first = {site}}, [&](report::Finding& finding) {
      finding.message = fmt::format("assertion `{}` failed in host code", condition);
      finding.locations.push_back(detect::locate({site}, report::Role::failure));
      finding.why = fmt::format("libcu++ checks this in {}, and ends the program.", function);
    });
  }
  WARPSAN_NEXT(__assert_fail)(condition, file, line, function);
  __builtin_unreachable();
}
