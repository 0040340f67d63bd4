#include "emu/core/device/device.h"

#include <oneapi/tbb/info.h>

#include <array>

#include "emu/core/memory/arena.h"
#include "emu/support/spin_lock.h"

namespace warpsan::emu {
namespace {

Settings current_settings;
std::atomic<DeviceFailure> current_failure = DeviceFailure::none;

}  // namespace

void start(Settings settings) {
  if (settings.jobs == 0) settings.jobs = tbb::info::default_concurrency();
  current_settings = settings;
  arena::reserve();
}

const Settings& settings() { return current_settings; }

DeviceFailure device_failure() { return current_failure; }
void set_device_failure(DeviceFailure failure) { current_failure = failure; }
void clear_device_failure() { current_failure = DeviceFailure::none; }

DeviceLimits& device_limits() { return immortal<DeviceLimits>(); }
DeviceUsage& device_usage(int device) { return immortal<std::array<DeviceUsage, kMaxDevices>>().at(device); }

}  // namespace warpsan::emu
