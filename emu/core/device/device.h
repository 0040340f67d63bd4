// The modelled device: its sizes, its limits, and the state that outlives a launch.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace warpsan::emu {

// The device has few multiprocessors because programs size their grids by them, and every resident
// thread needs a stack.
constexpr int kMultiprocessors = 16;
constexpr int kMultiprocessorsOfH100 = 132;  // a grid that needs no more may still wait for itself
constexpr int kThreadsPerMultiprocessor = 2048;
constexpr int kBlocksPerMultiprocessor = 32;
constexpr int kMaxThreadsPerBlock = 1024;
constexpr unsigned kMaxBlocksPerCluster = 16;
constexpr std::size_t kMaxSharedBytesPerBlock = 232448;

// Which form of a kernel runs, where it has both.
enum class Mechanism : std::uint8_t { automatic, warps, threads };

struct Settings {
  std::uint64_t seed = 0;
  unsigned jobs = 1;
  double timeout_seconds = 0;
  Mechanism mechanism = Mechanism::automatic;
};

// Called once, before any other function of the engine. A `jobs` of 0 means one for each core.
void start(Settings settings);
const Settings& settings();

// The failure that has stopped a kernel, which CUDA reports from every later call until the device is reset.
enum class DeviceFailure : std::uint8_t { none, assertion, trap, stack_overflow, illegal_address };
DeviceFailure device_failure();
void set_device_failure(DeviceFailure failure);
void clear_device_failure();

// cudaLimitStackSize and cudaLimitMallocHeapSize: the greatest that any device has.
constexpr std::size_t kDefaultStackBytes = 1024;
constexpr std::size_t kDefaultHeapBytes = std::size_t{8} << 20;
struct DeviceLimits {
  std::atomic<std::size_t> stack_bytes = kDefaultStackBytes;
  std::atomic<std::size_t> heap_bytes = kDefaultHeapBytes;
};
DeviceLimits& device_limits();

// What kernels have done with one device since it was reset. The first malloc or printf fixes the size of its buffer.
struct DeviceUsage {
  std::atomic<std::size_t> heap_bytes = 0;
  std::atomic<bool> has_allocated = false, has_printed = false;
};
DeviceUsage& device_usage(int device);

}  // namespace warpsan::emu
