// The calls that emu/compiler/debug_hooks.cpp puts into code built with -G.
#include "emu/core/events/observer.h"

namespace emu = warpsan::emu;
using emu::listener;

namespace {

emu::Lane& running_lane() { return *__warpsan_current_lane; }

// Code built with -G keeps its frame pointer, which the hook's own frame has just saved.
[[gnu::always_inline]] inline emu::CodePoint caller() {
  return {__builtin_return_address(0), *static_cast<const void* const*>(__builtin_frame_address(0))};
}

}  // namespace

extern "C" {

// Debug information finds threadIdx and shared variables through this. A debugger points it at the lane in focus.
emu::Lane* const* __warpsan_debug_lane = nullptr;

void __warpsan_debug_line(const emu::Site* site) {
  if (listener != nullptr) listener->on_line(running_lane(), *site, caller());
}

void __warpsan_debug_position(const emu::Site* site) {
  if (listener != nullptr) listener->on_position(running_lane(), *site, caller());
}

void __warpsan_debug_access(const emu::Site* site, const void* address, std::size_t size, emu::ValueType::Kind kind,
                            std::uint8_t number_size, const emu::Variable* local, const void* local_start) {
  if (listener == nullptr) return;
  listener->on_position(running_lane(), *site, caller());
  listener->on_access(running_lane(), {site, address, size, {kind, number_size}, local, local_start});
}

void __warpsan_debug_written() {
  if (listener != nullptr) listener->on_written(running_lane());
}

void __warpsan_debug_warp_operand(const emu::Site* site, emu::ValueType::Kind kind, std::uint8_t size) {
  if (listener != nullptr) listener->on_warp_operand(*site, {kind, size});
}

void __warpsan_debug_binding(const char* name, const emu::Frame* declared, const void* address,
                             std::uint32_t element_size, std::uint32_t flags) {
  if (listener != nullptr) listener->on_binding(running_lane(), {name, declared, address, element_size, flags});
}
}
