#include "detectors/contracts/host_calls.h"

#include <warpsan/thrust/host_runtime.h>

#include <array>
#include <tuple>

#include "detectors/contracts/ranges.h"
#include "emu/core/memory/modules.h"
#include "emu/support/bits.h"
#include "thrust_shim/ranges.h"

namespace warpsan::thrust_shim {

class HostCall {
 public:
  HostCall(const Algorithm& algorithm, const void* frame)
      : algorithm(algorithm), site(emu::current_call_site()), footprint(algorithm.contract, site, frame) {}

  const Algorithm& algorithm;
  const emu::Site* site;
  detect::HostFootprint footprint;
  std::array<Index, kRoleCount> functor_calls{};
  // Until then it is also the detector's open call. Afterwards, what its functors ask of CUDA must not join it.
  bool is_running = false;
};

namespace {

constinit thread_local HostCall* call_noting_starts = nullptr;

}  // namespace

void check_starts(const Algorithm& algorithm, Callback<bool&> steps) {
  if (detect::HostFootprint::current() != nullptr) return;
  HostCall call(algorithm, __builtin_frame_address(0));
  bool has_items = false;
  call_noting_starts = &call;
  steps(has_items);
  call_noting_starts = nullptr;
  if (has_items) call.footprint.judge();
}

void note_start(Role role, const volatile void* element, std::size_t element_bytes) {
  if (call_noting_starts != nullptr && element != nullptr)
    add_elements(*call_noting_starts, role, 0, element, element_bytes, 1);
}

HostCall* begin_host_call(const char* name, const void* frame) {
  if (detect::HostFootprint::current() != nullptr || detect::is_inside_call_or_container()) return nullptr;
  auto* call = new HostCall(algorithm_named(name), frame);
  __warpsan_call_begin(&call->algorithm.contract, 1);
  return call;
}

void start_running(HostCall& call) {
  // Now, because a call that breaks its contract may well crash.
  call.footprint.judge();
  __warpsan_call_end();
  call.is_running = true;
}

void end_host_call(HostCall* call) {
  if (call == nullptr) return;
  if (!call->is_running) __warpsan_call_end();
  call->footprint.judge();
  delete call;
}

const Algorithm& algorithm_of(const HostCall& call) { return call.algorithm; }

bool repeats_last_call(const HostCall& call, const volatile void* first, Index count) {
  using Use = std::tuple<const emu::Site*, const volatile void*, Index>;
  // A loop may well have a few searches in it.
  static thread_local std::array<Use, 8> recent;
  static thread_local unsigned next = 0;
  const Use use{call.site, first, count};
  if (std::ranges::find(recent, use) != recent.end()) return true;
  recent[next++ % recent.size()] = use;
  return false;
}

void add_elements(HostCall& call, Role role, Index position, const volatile void* first, std::size_t element_bytes,
                  Index count) {
  const auto slot = static_cast<unsigned>(role);
  call.footprint.add_elements({slot, position},
                              has_bit(call.algorithm.written_roles, slot) ? emu::SiteKind::write : emu::SiteKind::read,
                              reinterpret_cast<std::uintptr_t>(first), element_bytes, count);
}

void note_host_iterator(HostCall& call, Role role, const char* iterator_type) {
  if (has_indices(iterator_type)) call.footprint.note_indirect(static_cast<unsigned>(role));
}

void note_overrun(HostCall& call, Role role, long long offset, long long end) {
  detect::report_outside_vector(call.algorithm.contract, call.site, static_cast<unsigned>(role), offset, end);
}

bool rehearse(HostCall& call, Callback<> work) { return call.footprint.rehearse(work); }

bool read_as(HostCall& call, Role role, Index position) {
  call.footprint.read_as({static_cast<unsigned>(role), position});
  return !call.footprint.is_full();
}

void stop_reading(HostCall& call) { call.footprint.leave_functor(); }

void enter_functor(HostCall& call, Role role, Index first, Index end) {
  const auto slot = static_cast<unsigned>(role);
  const Index number = call.functor_calls[slot]++;
  call.footprint.enter_functor({slot, first < end ? first + number % (end - first) : number});
}

void add_argument(HostCall& call, const volatile void* address, std::size_t bytes) {
  call.footprint.add_argument(reinterpret_cast<std::uintptr_t>(address), bytes);
}

void leave_functor(HostCall& call) { call.footprint.leave_functor(); }

}  // namespace warpsan::thrust_shim
