#include "detectors/contracts/preconditions.h"

#include "detectors/findings/check_options.h"
#include "detectors/findings/words.h"
#include "detectors/happens_before/host_thread.h"

namespace warpsan::detect {

void report_broken_precondition(const Contract& contract, const BrokenPrecondition& broken) {
  if (!check_options.selects_kernel(contract.algorithm)) return;
  const std::shared_ptr<Call>& call = HostThread::current().call;
  const emu::Site* site = call != nullptr ? call->site : emu::current_call_site();
  const FindingKey key{.kind = Kind::precondition,
                       .severity = broken.severity,
                       .first = {site},
                       .variant = std::hash<std::string>()(broken.rule)};
  count_finding(key, [&](Finding& finding) {
    finding.message = broken.message;
    finding.kernel = contract.algorithm;
    finding.locations.push_back(locate({site}, Role::call));
    finding.why = broken.rule;
    finding.seen = broken.witness;
    finding.hint = broken.hint;
  });
}

}  // namespace warpsan::detect
