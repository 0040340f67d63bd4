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
constexpr std::size_t kTexturePitchAlignment = 32;
constexpr int kGreatestStreamPriority = -5;

// The largest textures and arrays, in texels.
constexpr std::size_t kMaxTextureWidth = 131072;
constexpr std::size_t kMaxTextureHeight = 65536;
constexpr std::size_t kMaxLinearTextureWidth = std::size_t{1} << 28;
constexpr std::size_t kMaxPitchedTextureHeight = 65000;
constexpr std::size_t kMaxVolumeSide = 16384;
constexpr std::size_t kMaxLayerSide = 32768;  // also of a cube's face
constexpr std::size_t kMaxLayers = 2048;

// One, unless the environment variable WARPSAN_DEVICES asks for more.
int device_count();

// Returns `device`, or fails if there is no such device.
int valid_device(int device);

// Puts back the limits, the variables and peer access as they were at the start.
void reset_device(int device);
void set_flags(Context& context, unsigned flags);

constexpr std::size_t round_up(std::size_t value, std::size_t step) { return (value + step - 1) / step * step; }

}  // namespace warpsan::api
