// Choosing, configuring, waiting for and resetting devices.
#include "emu/api/devices.h"

#include <cuda_profiler_api.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdlib>

#include "emu/api/capture.h"
#include "emu/api/contexts.h"
#include "emu/api/ordering.h"
#include "emu/core/memory/instances.h"
#include "emu/core/memory/permissions.h"

namespace warpsan::api {
namespace {

constexpr std::size_t kMaxStackBytes = std::size_t{512} << 10;
constexpr std::size_t kStackAlignment = 16;
constexpr std::size_t kMaxFetchBytes = 128;

// Apart from the stack and heap limits, these change nothing that a program can see.
struct Settings {
  cudaFuncCache cache = cudaFuncCachePreferNone;
  std::array<std::size_t, cudaLimitPersistingL2CacheSize + 1> limits = {
      emu::kDefaultStackBytes, std::size_t{8} << 20, emu::kDefaultHeapBytes, 2, 2048, 64, 0};
};

Settings& settings_of(int device) { return global<std::array<Settings, kMaxDevices>>().at(valid_device(device)); }
Settings& settings() { return settings_of(host_thread().device); }

std::size_t& stored_limit(cudaLimit limit) {
  require(limit < settings().limits.size(), "there is no such limit", cudaErrorUnsupportedLimit);
  return settings().limits.at(limit);
}

void pass_limits_to_emulator() {
  const auto greatest = [](cudaLimit limit) {
    std::size_t value = 0;
    for (int device = 0; device < device_count(); ++device)
      value = std::max(value, settings_of(device).limits.at(limit));
    return value;
  };
  emu::device_limits().stack_bytes = greatest(cudaLimitStackSize);
  emu::device_limits().heap_bytes = greatest(cudaLimitMallocHeapSize);
}

void set_limit(cudaLimit limit, std::size_t value) {
  forbid_unsafe_call_in_capture();
  const emu::DeviceUsage& usage = emu::device_usage(host_thread().device);
  require(limit != cudaLimitStackSize || value <= kMaxStackBytes, "a thread cannot have more than 512 KiB of stack");
  require(limit != cudaLimitMaxL2FetchGranularity || value <= kMaxFetchBytes, "the granularity is more than 128 bytes");
  require(limit != cudaLimitMallocHeapSize || !usage.has_allocated,
          "the heap's size cannot change once a kernel has called malloc or new");
  require(limit != cudaLimitPrintfFifoSize || !usage.has_printed,
          "the buffer's size cannot change once a kernel has called printf");
  stored_limit(limit) = limit == cudaLimitStackSize ? round_up(value, kStackAlignment) : value;
  pass_limits_to_emulator();
}

int read_device_count() {
  const char* setting = std::getenv("WARPSAN_DEVICES");
  const std::string_view text = setting != nullptr ? setting : "1";
  int count = 0;
  const char* end = std::from_chars(text.begin(), text.end(), count).ptr;
  if (end != text.end() || count < 1 || count > kMaxDevices) {
    unsupported(fmt::format("WARPSAN_DEVICES={} (it must be a number from 1 to {})", text, kMaxDevices));
  }
  return count;
}

}  // namespace

int device_count() {
  static const int count = read_device_count();
  return count;
}

int valid_device(int device) {
  if (device < 0 || device >= device_count()) {
    fail(cudaErrorInvalidDevice, fmt::format("there is no device {}: the device count is {}", device, device_count()));
  }
  return device;
}

void reset_device(int device) {
  settings_of(device) = {};
  pass_limits_to_emulator();
  emu::DeviceUsage& usage = emu::device_usage(device);
  usage.heap_bytes = 0;
  usage.has_allocated = usage.has_printed = false;
  emu::reset_instances(device);
  for (int peer = 0; peer < device_count(); ++peer) {
    emu::set_peer_access(device, peer, false);
    emu::set_peer_access(peer, device, false);
  }
}

void set_flags(Context& context, unsigned flags) {
  require(flags <= cudaDeviceMask, "the flags are not device flags");
  require(std::popcount(flags & cudaDeviceScheduleMask) <= 1, "the flags name more than one way to wait");
  context.flags = flags;
}

extern "C" {

cudaError_t cudaDriverGetVersion(int* version) {
  return call(__func__, [&] { required(version) = CUDART_VERSION; }, AfterDeviceFailure::works);
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return call(__func__, [&] { required(version) = CUDART_VERSION; }, AfterDeviceFailure::works);
}

cudaError_t cudaGetDeviceCount(int* count) {
  return call(__func__, [&] { required(count) = device_count(); }, AfterDeviceFailure::works);
}

cudaError_t cudaGetDevice(int* device) {
  return call(__func__, [&] { required(device) = host_thread().device; }, AfterDeviceFailure::works);
}

cudaError_t cudaSetDevice(int device) {
  const auto choose = [&] {
    make_current(primary_context(device));
    bind_runtime_context();
  };
  return call(__func__, choose, AfterDeviceFailure::works);
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  return call(__func__, [&] {
    Context& context = primary_context(device);
    if (flags == cudaInitDeviceFlagsAreValid) set_flags(context, device_flags);
    context.active = context.held_by_runtime = true;
  });
}

// The devices are all alike.
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) {
  return call(__func__, [&] { required(device) = 0; });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return call(__func__, [&] { set_flags(current_context(), flags); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return call(__func__, [&] { required(flags) = current_context().flags | cudaDeviceMapHost; });
}

cudaError_t cudaDeviceSynchronize() {
  return call(__func__, [] {
    forbid_device_wait_in_capture(host_thread().device);
    synchronize_device(host_thread().device);
  });
}

cudaError_t cudaDeviceReset() {
  return call(__func__, [] { destroy_context(primary_context(host_thread().device)); }, AfterDeviceFailure::works);
}
cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return call(__func__, [&] { set_limit(limit, value); });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return call(__func__, [&] { required(value) = stored_limit(limit); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
  return call(__func__, [&] {
    require(std::bit_cast<unsigned>(config) <= cudaFuncCachePreferEqual, "the value is not a cudaFuncCache");
    settings().cache = config;
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
  return call(__func__, [&] { required(config) = settings().cache; });
}

// The modelled device has a fixed bank size, and there this call is documented to do nothing.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*config*/) {
  return call(__func__, [] {});
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  return call(__func__, [&] { required(config) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return call(__func__, [&] {
    set_if_wanted(least, 0);
    set_if_wanted(greatest, kGreatestStreamPriority);
  });
}

// There is no cache to reset and no profiler to switch.
cudaError_t cudaCtxResetPersistingL2Cache() {
  return call(__func__, [] {});
}
cudaError_t cudaProfilerStart() {
  return call(__func__, [] {});
}
cudaError_t cudaProfilerStop() {
  return call(__func__, [] {});
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return call(__func__, [&] { required(can) = valid_device(device) != valid_device(peer) ? 1 : 0; });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return call(__func__, [&] {
    require(valid_device(peer) != host_thread().device, "a device is not its own peer", cudaErrorPeerAccessUnsupported);
    require(flags == 0, "the flags must be 0");
    require(!emu::has_peer_access(host_thread().device, peer), "access to this peer is already enabled",
            cudaErrorPeerAccessAlreadyEnabled);
    emu::set_peer_access(host_thread().device, peer, true);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return call(__func__, [&] {
    require(emu::has_peer_access(host_thread().device, valid_device(peer)), "access to this peer is not enabled",
            cudaErrorPeerAccessNotEnabled);
    emu::set_peer_access(host_thread().device, peer, false);
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int device, int peer) {
  return call(__func__, [&] {
    require(valid_device(device) != valid_device(peer), "a device is not its own peer", cudaErrorInvalidDevice);
    required(value) = attribute == cudaDevP2PAttrPerformanceRank ? 0 : 1;
  });
}
}

}  // namespace warpsan::api
