#include "detectors/contracts/ranges.h"

#include <algorithm>

#include "detectors/findings/words.h"
#include "detectors/memory/validity.h"
#include "emu/abi/entry_points.h"
#include "emu/support/strings.h"

namespace warpsan::detect {

using emu::Lane;
using emu::Object;
using emu::Site;

void report_outside_vector(const Call& call, unsigned role, long long offset, long long bound) {
  count_finding({.kind = Kind::out_of_bounds, .first = {call.site}, .variant = role + 1}, [&](Finding& finding) {
    const bool previous = offset >= bound;
    const char* owner = call.internal ? "a vector's constructor or member" : call.contract->algorithm;
    finding.message = fmt::format("{} {} in {}", call.contract->roles[role].name,
                                  previous ? "passes a vector's size()" : "starts before its vector", owner);
    finding.kernel = call.contract->algorithm;
    finding.locations.push_back(locate({call.site}, Role::call));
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
