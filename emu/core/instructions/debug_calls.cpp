// The entry points through which code built with -G tells observers what the running lane does.
#include "emu/abi/entry_points.h"
#include "emu/core/events/observer.h"

namespace warpsan::emu {
namespace {

Lane& running_lane() { return *__warpsan_current_lane; }

}  // namespace

Lane* const* __warpsan_debug_lane = nullptr;

void __warpsan_debug_line_ahead(const Site* site) {
  for (Observer* observer : lane_observers) observer->on_line_ahead(running_lane(), *site, code_point_of_caller());
}

void __warpsan_debug_line(const Site* site) {
  for (Observer* observer : lane_observers) observer->on_line(running_lane(), *site, code_point_of_caller());
}

void __warpsan_debug_position(const Site* site) {
  for (Observer* observer : lane_observers) observer->on_position(running_lane(), *site, code_point_of_caller());
}

void __warpsan_debug_access(const Site* site, const void* address, std::size_t size, ValueType::Kind kind,
                            std::uint8_t number_size, const Variable* local, const void* local_start,
                            const ValueField* fields) {
  for (Observer* observer : lane_observers) observer->on_position(running_lane(), *site, code_point_of_caller());
  for (Observer* observer : lane_observers)
    observer->on_access(running_lane(), {site, address, size, {kind, number_size}, local, local_start, fields});
}

void __warpsan_debug_written() {
  for (Observer* observer : lane_observers) observer->on_written(running_lane());
}

void __warpsan_debug_warp_operand(const Site* site, ValueType::Kind kind, std::uint8_t size) {
  for (Observer* observer : lane_observers) observer->on_warp_operand(*site, {kind, size});
}

void __warpsan_debug_binding(const char* name, const Frame* declared, const void* address, std::uint32_t element_size,
                             std::uint32_t flags) {
  for (Observer* observer : lane_observers)
    observer->on_binding(running_lane(), {name, declared, address, element_size, flags});
}

}  // namespace warpsan::emu
