// The detector of broken Thrust and CUB contracts, and the host side of <warpsan/contract.h>.
//
// THE RULE. Thrust's documents say, for each algorithm, which of its ranges may overlap and what its operators must
// satisfy. So do CUB's. docs/thrust.md and docs/cub.md have the tables. A call that breaks that is a fault even if it
// prints the right answer, because another version of Thrust or another GPU may divide the work differently. A
// forbidden overlap is a `race`, a range that leaves its vector is `out-of-bounds`, and any other broken requirement is
// a `precondition`.
//
// THE METHOD. The call runs on warpsan's own back end (thrust_shim), which tags each access with a *role*, such as "the
// keys range", and a position in it. The tag takes the place of the thread in the access's epoch, and the contract
// takes the place of happens-before: the race detector calls two accesses of one call ordered if their roles may
// overlap. Comparing the ranges' addresses instead could not see through a permutation iterator, and would reject
// legal interleaved views. Orderings and associativity are probed by calling the operator on the call's own data.
//
// WHAT IT MISSES
//   - An overlap that this call's data does not produce, such as through indices that happen to be distinct.
//   - A broken ordering or algebra that the probes do not hit: they sample ranges of over 16 elements.
//   - Two accesses that must not overlap, if writes came between them of which each may overlap the next. A cell keeps
//     only the last write, and an allowed overlap, unlike happens-before, is not transitive.
//   - Rarely, a race between two accesses of a role that has no positions, such as a comparator. Their tags are counted
//     out of a fixed range, and can coincide in different blocks or launches.
//   - Calls that run in one thread, with thrust::seq or from device code. host_calls.h is about those on the host.
#include <warpsan/contract.h>

#include "detectors/contracts/containers.h"
#include "detectors/contracts/preconditions.h"
#include "detectors/contracts/ranges.h"
#include "detectors/findings/check_options.h"
#include "detectors/findings/observer.h"
#include "detectors/findings/words.h"
#include "detectors/happens_before/host_thread.h"
#include "detectors/memory/poison.h"
#include "emu/core/events/hooks.h"
#include "emu/core/streams/queue.h"
#include "emu/support/assertion.h"

using namespace warpsan;
using detect::HostThread;

bool __warpsan_call_begin(const Contract* contract, unsigned long long positions) {
  HostThread& thread = HostThread::current();
  if (thread.call_depth++ != 0) return false;
  thread.call = std::make_shared<detect::Call>();
  thread.call->contract = contract;
  thread.call->site = emu::current_call_site();
  thread.call->positions = positions;
  thread.call->indirect_roles = detect::take_early_indirect_roles();
  thread.call->internal = thread.container_depth != 0;
  for (detect::Observer* observer : detect::observers) observer->on_call_begin(*thread.call);
  if (!thread.call->internal && detect::check_options.selects_kernel(contract->algorithm))
    ++(contract->names_parameters ? detect::counters().library_calls : detect::counters().thrust_calls);
  return true;
}

void __warpsan_call_end() {
  HostThread& thread = HostThread::current();
  WARPSAN_CHECK(thread.call_depth != 0);
  if (--thread.call_depth != 0) return;
  for (detect::Observer* observer : detect::observers) observer->on_call_end(*thread.call);
  thread.call.reset();
  thread.probing = false;
}

void __warpsan_call_settle() {
  const auto& call = HostThread::current().call;
  if (call != nullptr && call->stream != nullptr) emu::wait_without_ordering(call->stream->last());
}

void* __warpsan_call_scratch(unsigned long bytes) {
  emu::Object* object = emu::allocate(bytes, Space::scratch, emu::Family::internal, "Thrust's back end");
  if (object == nullptr) return nullptr;
  HostThread::current().call->scratch.push_back(object);
  return object->data();
}

void __warpsan_call_probing(bool on) { HostThread::current().probing = on; }

void __warpsan_call_precondition(const char* message, const char* rule, const char* witness, const char* hint) {
  detect::report_broken_precondition(*HostThread::current().call->contract, {message, rule, witness, hint});
}

void __warpsan_call_overrun(unsigned role, long long offset, long long end) {
  const detect::Call& call = *HostThread::current().call;
  if (detect::check_options.selects_kernel(call.contract->algorithm))
    detect::report_outside_vector(call, role, offset, end);
}

unsigned long __warpsan_call_host_range(const void* start, unsigned long bytes, bool writes) {
  const detect::Call& call = *HostThread::current().call;
  return emu::hooks::on_host_range(call.contract->algorithm, start, bytes,
                                   writes ? emu::OperandUse::write : emu::OperandUse::read, call.site);
}

void __warpsan_container_size(const void* data, unsigned long bytes, unsigned long capacity_bytes) {
  detect::poison_tail(detect::Poison::spare_capacity, data, bytes, capacity_bytes);
  detect::forget_container(data, capacity_bytes);
}

void __warpsan_container_holds(const void* data, unsigned long bytes, unsigned long capacity_bytes) {
  detect::poison_tail(detect::Poison::spare_capacity, data, bytes, capacity_bytes);
  detect::remember_container(data, bytes, capacity_bytes);
}

void __warpsan_container_reach(const void* element, unsigned long element_bytes, Reach* reach) {
  *reach = detect::reach_from(element, element_bytes, HostThread::current().container_depth != 0);
}

void __warpsan_container_enter() { ++HostThread::current().container_depth; }
void __warpsan_container_leave() { --HostThread::current().container_depth; }

unsigned long long __warpsan_seed() { return emu::settings().seed; }
