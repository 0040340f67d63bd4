// The detector of leaks, which --leaks turns on.
//
// THE RULE. Every allocation that the program can free is freed by the time that it exits. That is stricter than
// LeakSanitizer, which excuses memory that is still reachable, and is what compute-sanitizer's --leak-check reports.
// CUDA frees everything at exit anyway, so a leak is only a warning.
//
// WHAT IT MISSES: memory that grows without bound and is freed at the end, streams and events, and every leak of a run
// that does not exit normally.
#include <memory>

#include "detectors/findings/observer.h"
#include "detectors/findings/words.h"
#include "detectors/memory/frees.h"
#include "emu/core/memory/objects.h"
#include "emu/support/strings.h"

namespace warpsan::leak {
namespace {

using namespace detect;

void report_if_leaked(const emu::Object& object) {
  const char* deallocator = deallocator_for(object.family);
  if (deallocator == nullptr) return;
  count_finding({Kind::leak, report::Severity::warning, {object.allocated_at}}, [&](Finding& finding) {
    finding.message = fmt::format("{} from {} never freed", counted(object.size, "byte"), object.allocator);
    finding.locations.push_back(locate({object.allocated_at}, Role::leak));
    finding.hint = fmt::format("release the memory with {}.", deallocator);
  });
}

class LeakCheck final : public Observer {
  void on_exit() override { emu::for_each_live_object(report_if_leaked); }
};

}  // namespace

std::unique_ptr<detect::Observer> make_observer() { return std::make_unique<LeakCheck>(); }

}  // namespace warpsan::leak
