// Choosing, configuring, waiting for and resetting devices.
#include "emu/api/devices.h"

#include <cuda_profiler_api.h>
#include <fmt/core.h>

#include <bitset>
#include <charconv>
#include <cstdlib>

#include "emu/api/capture.h"
#include "emu/api/contexts.h"
#include "emu/api/ordering.h"

namespace warpsan::api {
namespace {

// Apart from the stack and heap limits, which the emulator holds, these change nothing that a program can see.
struct Settings {
  cudaFuncCache cache = cudaFuncCachePreferNone;
  std::array<std::size_t, cudaLimitPersistingL2CacheSize + 1> limits = {0, std::size_t{8} << 20, 0, 2, 2048, 64, 0};
  std::bitset<kMaxDevices> peers;
};

Settings& settings_of(int device) { return global<std::array<Settings, kMaxDevices>>().at(valid_device(device)); }
Settings& settings() { return settings_of(host_thread().device); }

std::size_t& stored_limit(cudaLimit limit) {
  require(limit < settings().limits.size(), "there is no such limit", cudaErrorUnsupportedLimit);
  return settings().limits.at(limit);
}

std::atomic<std::size_t>* emulator_limit(cudaLimit limit) {
  if (limit == cudaLimitStackSize) return &emu::device_limits().stack_bytes;
  return limit == cudaLimitMallocHeapSize ? &emu::device_limits().heap_bytes : nullptr;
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

void reset_settings(int device) { settings_of(device) = {}; }

void set_flags(Context& context, unsigned flags) {
  require(flags <= cudaDeviceMask, "the flags are not device flags");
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
  return call(__func__, [&] {
    stored_limit(limit) = value;
    if (auto* held = emulator_limit(limit)) *held = value;
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return call(__func__, [&] {
    const auto* held = emulator_limit(limit);
    required(value) = held != nullptr ? held->load() : stored_limit(limit);
  });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
  return call(__func__, [&] { settings().cache = config; });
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
    require(!settings().peers[peer], "access to this peer is already enabled", cudaErrorPeerAccessAlreadyEnabled);
    settings().peers.set(peer);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return call(__func__, [&] {
    require(settings().peers[valid_device(peer)], "access to this peer is not enabled", cudaErrorPeerAccessNotEnabled);
    settings().peers.reset(peer);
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
