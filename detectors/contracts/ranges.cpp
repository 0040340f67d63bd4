#include "detectors/contracts/ranges.h"

#include <algorithm>

#include "detectors/findings/check_options.h"
#include "detectors/findings/words.h"
#include "detectors/happens_before/host_thread.h"
#include "detectors/memory/validity.h"
#include "emu/abi/entry_points.h"
#include "emu/support/strings.h"

namespace warpsan::detect {

using emu::Lane;
using emu::Object;
using emu::Site;

namespace {

constinit thread_local std::uint16_t early_indirect_roles = 0;

// `owner` is what makes the call, as the user sees it.
void report_overrun(const Contract& contract, const Site* site, const char* owner, unsigned role, long long offset,
                    long long bound) {
  count_finding({.kind = Kind::out_of_bounds, .first = {site}, .variant = role + 1}, [&](Finding& finding) {
    const bool previous = offset >= bound;
    finding.message = fmt::format("{} {} in {}", contract.roles[role].name,
                                  previous ? "passes a vector's size()" : "starts before its vector", owner);
    finding.kernel = contract.algorithm;
    finding.locations.push_back(locate({site}, Role::call));
    finding.why =
        previous
            ? fmt::format("the range reaches offset {} from its iterator, but the vector has only {} from there on.",
                          offset, counted(std::max(bound, 0LL), "element"))
            : fmt::format("the range reaches offset {} from its iterator, but the vector starts at offset {}.", offset,
                          bound);
    finding.hint = previous ? "resize() the vector first, or shorten the range. reserve() adds no elements."
                            : "check the indices against the vector's bounds.";
  });
}

}  // namespace

void report_outside_vector(const Call& call, unsigned role, long long offset, long long bound) {
  const char* owner = call.internal ? "a vector's constructor or member" : call.contract->algorithm;
  report_overrun(*call.contract, call.site, owner, role, offset, bound);
}

void report_outside_vector(const Contract& contract, const Site* site, unsigned role, long long offset,
                           long long bound) {
  if (check_options.selects_kernel(contract.algorithm))
    report_overrun(contract, site, contract.algorithm, role, offset, bound);
}

void note_indirect_range(unsigned role) {
  Call* call = HostThread::current().call.get();
  (call != nullptr ? call->indirect_roles : early_indirect_roles) |= 1U << role;
}

std::uint16_t take_early_indirect_roles() { return std::exchange(early_indirect_roles, 0); }

bool is_inside_call_or_container() {
  const HostThread& thread = HostThread::current();
  return thread.call_depth != 0 || thread.container_depth != 0;
}

extern "C" void __warpsan_rt_claim(Lane* lane, const Site* site, void* address, std::size_t bytes) {
  const Object* object = emu::find_object(address);
  const Call* call = state_of(*lane).operation->call.get();
  if (object == nullptr || call == nullptr || call->internal) return;
  is_within_vector({*state_of(*lane).activity, lane, *site, reinterpret_cast<std::uintptr_t>(address), bytes}, *object);
}

extern "C" void __warpsan_rt_overrun(Lane* lane, const Site* /*site*/, long long offset, long long bound) {
  const Call* call = state_of(*lane).operation->call.get();
  if (call != nullptr && !is_muted(*lane))
    report_outside_vector(*call, EpochOwner(epoch_of(*lane)).role(), offset, bound);
}

}  // namespace warpsan::detect
