// The emulated devices.
#pragma once

#include <cstddef>

namespace warpsan::api {

struct Context;

constexpr int kWarpSize = 32;
constexpr std::size_t kDefaultSharedBytesPerBlock = 49152;
constexpr std::size_t kReservedSharedBytesPerBlock = 1024;
constexpr std::size_t kSharedBytesPerMultiprocessor = 233472;
constexpr int kMaxBlockDepth = 64;
constexpr int kMaxGridWidth = 2147483647;
constexpr int kMaxGridHeight = 65535;  // and depth
constexpr std::size_t kPitchAlignment = 512;
constexpr int kGreatestStreamPriority = -5;

// One, unless the environment variable WARPSAN_DEVICES asks for more.
int device_count();

// Returns `device`, or fails if there is no such device.
int valid_device(int device);

void reset_settings(int device);
void set_flags(Context& context, unsigned flags);

constexpr std::size_t round_up(std::size_t value, std::size_t step) { return (value + step - 1) / step * step; }

}  // namespace warpsan::api
