// The host side of <warpsan/contract.h> and <warpsan/pool.h>.
#include <warpsan/contract.h>
#include <warpsan/pool.h>

#include "detectors/contracts/containers.h"
#include "detectors/findings/words.h"
#include "detectors/happens_before/host_thread.h"
#include "detectors/memory/validity.h"
#include "detectors/race/record.h"
#include "detectors/session/run.h"
#include "detectors/trace/recorder.h"
#include "emu/core/events/hooks.h"
#include "emu/core/streams/queue.h"

using namespace warpsan;
using detect::HostThread;

bool __warpsan_call_begin(const Contract* contract, unsigned long long positions) {
  HostThread& thread = HostThread::current();
  if (thread.call_depth++ != 0) return false;
  thread.call = std::make_shared<detect::Call>();
  thread.call->contract = contract;
  thread.call->site = emu::current_call_site();
  thread.call->positions = positions;
  thread.call->internal = thread.container_depth != 0;
  if (!thread.call->internal && session::kernel_is_selected(contract->algorithm)) ++detect::counters().thrust_calls;
  trace::on_call_begin(*thread.call);
  return true;
}

void __warpsan_call_end() {
  HostThread& thread = HostThread::current();
  if (--thread.call_depth != 0) return;
  trace::on_call_end(*thread.call);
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
  const detect::Call& call = *HostThread::current().call;
  if (!session::kernel_is_selected(call.contract->algorithm)) return;
  const detect::FindingKey key{
      .kind = report::Kind::precondition, .first = {call.site}, .variant = std::hash<std::string_view>()(rule)};
  detect::count_finding(key, [&](report::Finding& finding) {
    finding.message = message;
    finding.kernel = call.contract->algorithm;
    finding.locations.push_back(detect::locate({call.site}, report::Role::call));
    finding.why = rule;
    finding.seen = witness;
    finding.hint = hint;
  });
}

void __warpsan_call_overrun(unsigned role, long long offset, long long end) {
  const detect::Call& call = *HostThread::current().call;
  if (session::kernel_is_selected(call.contract->algorithm)) detect::report_outside_vector(call, role, offset, end);
}

void __warpsan_container_size(const void* data, unsigned long bytes, unsigned long capacity_bytes) {
  detect::set_vacancy(detect::Vacancy::spare_capacity, data, bytes, capacity_bytes);
  detect::forget_container(data, capacity_bytes);
}

void __warpsan_container_holds(const void* data, unsigned long bytes, unsigned long capacity_bytes) {
  detect::set_vacancy(detect::Vacancy::spare_capacity, data, bytes, capacity_bytes);
  detect::remember_container(data, bytes, capacity_bytes);
}

void __warpsan_container_reach(const void* element, unsigned long element_bytes, Reach* reach) {
  *reach = detect::reach_from(element, element_bytes, HostThread::current().container_depth != 0);
}

void __warpsan_container_enter() { ++HostThread::current().container_depth; }
void __warpsan_container_leave() { --HostThread::current().container_depth; }

unsigned long long __warpsan_seed() { return emu::settings().seed; }

void __warpsan_pool_release(const void* start, unsigned long bytes) {
  detect::set_vacancy(detect::Vacancy::pool, start, 0, bytes);
}

void __warpsan_pool_acquire(const void* start, unsigned long bytes) {
  detect::set_vacancy(detect::Vacancy::pool, start, bytes, bytes);
  const emu::Object* object = emu::find_object(start);
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  if (object != nullptr && !object->freed && object->contains(address, bytes))
    detect::mark_unwritten(*object, address, bytes);
}
