// The driver API's calls on contexts.
#include "emu/api/contexts.h"

#include "emu/api/capture.h"
#include "emu/api/devices.h"
#include "emu/api/driver/forward.h"
#include "emu/api/ordering.h"

namespace warpsan::api {
namespace {

// The version of the driver API that last changed what a context is.
constexpr unsigned kContextApiVersion = 3020;

Context& named_or_current(CUcontext handle) { return handle != nullptr ? context_of(handle) : current_context(); }

CUcontext handle_of_current() { return host_thread().context != nullptr ? host_thread().context->handle : nullptr; }

CUcontext handle_of_owner(CUstream stream) {
  const Context* owner = stream_of(stream).context;
  return owner != nullptr ? owner->handle : handle_of_current();
}

void create_and_push(CUcontext* handle, unsigned flags, CUdevice device) {
  CUcontext& result = required(handle);
  require(flags <= CU_CTX_FLAGS_MASK, "the flags are not context flags");
  Context& context = create_context(device);
  context.flags = flags;
  push_context(context);
  result = context.handle;
}

// Gives `call_runtime` the device of the context `peer`.
template <class CallRuntime>
CUresult with_peer(const char* api, CUcontext peer, CallRuntime call_runtime) {
  return through_runtime(api, Needs::context, [&] {
    int device = 0;
    const cudaError_t error = call(api, [&] { device = context_of(peer).device; });
    return error != cudaSuccess ? error : call_runtime(device);
  });
}

}  // namespace

extern "C" {

CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  return driver_call(__func__, Needs::initialisation, [&] {
    Context& context = primary_context(device);
    required(handle) = context.handle;
    context.active = true;
    ++context.retains;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return driver_call(__func__, Needs::initialisation, [&] {
    Context& context = primary_context(device);
    require(context.retains > 0, "the primary context has not been retained", cudaErrorDeviceUninitialized);
    if (--context.retains == 0 && !context.held_by_runtime) destroy_context(context);
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return driver_call(__func__, Needs::initialisation, [&] { destroy_context(primary_context(device)); });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return driver_call(__func__, Needs::initialisation, [&] { set_flags(primary_context(device), flags); });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return driver_call(__func__, Needs::initialisation, [&] {
    const Context& context = primary_context(device);
    required(flags) = context.flags;
    required(active) = context.active ? 1 : 0;
  });
}

CUresult cuCtxCreate(CUcontext* handle, CUctxCreateParams* parameters, unsigned flags, CUdevice device) {
  return driver_call(__func__, Needs::initialisation, [&] {
    if (parameters != nullptr && (parameters->numExecAffinityParams != 0 || parameters->cigParams != nullptr))
      unsupported("a context on part of a device, or shared with graphics");
    create_and_push(handle, flags, device);
  });
}

CUresult cuCtxCreate_v2(CUcontext* handle, unsigned flags, CUdevice device) {
  return cuCtxCreate(handle, nullptr, flags, device);
}

CUresult cuCtxDestroy(CUcontext handle) {
  return driver_call(__func__, Needs::initialisation, [&] {
    require(handle != nullptr, "the context is null");
    Context& context = context_of(handle);
    require(!context.primary, "a primary context is released, not destroyed", cudaErrorDeviceUninitialized);
    destroy_context(context);
    if (host_thread().context == &context) pop_context();
  });
}

CUresult cuCtxPushCurrent(CUcontext handle) {
  return driver_call(__func__, Needs::initialisation, [&] {
    require(handle != nullptr, "the context is null");
    push_context(context_of(handle));
  });
}

CUresult cuCtxPopCurrent(CUcontext* handle) {
  return driver_call(__func__, Needs::initialisation, [&] {
    require(host_thread().context != nullptr, "the calling thread has no current context",
            cudaErrorDeviceUninitialized);
    set_if_wanted(handle, handle_of_current());
    pop_context();
  });
}

CUresult cuCtxSetCurrent(CUcontext handle) {
  return driver_call(__func__, Needs::initialisation,
                     [&] { handle != nullptr ? make_current(context_of(handle)) : pop_context(); });
}

CUresult cuCtxGetCurrent(CUcontext* handle) {
  return driver_call(__func__, Needs::initialisation, [&] { required(handle) = handle_of_current(); });
}

CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext handle) {
  return driver_call("cuCtxGetDevice", Needs::initialisation,
                     [&] { required(device) = named_or_current(handle).device; });
}

CUresult cuCtxSynchronize_v2(CUcontext handle) {
  return driver_call("cuCtxSynchronize", Needs::initialisation, [&] {
    const int device = named_or_current(handle).device;
    forbid_device_wait_in_capture(device);
    synchronize_device(device);
  });
}

// No handle is ever used twice.
CUresult cuCtxGetId(CUcontext handle, unsigned long long* id) {
  return driver_call(__func__, Needs::initialisation,
                     [&] { required(id) = reinterpret_cast<std::uintptr_t>(named_or_current(handle).handle); });
}

CUresult cuCtxGetApiVersion(CUcontext handle, unsigned* version) {
  return driver_call(__func__, Needs::initialisation, [&] {
    named_or_current(handle);
    required(version) = kContextApiVersion;
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return with_peer(__func__, peer, [&](int device) { return cudaDeviceEnablePeerAccess(device, flags); });
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) { return with_peer(__func__, peer, cudaDeviceDisablePeerAccess); }

CUresult cuStreamGetCtx(CUstream stream, CUcontext* handle) {
  return driver_call(__func__, Needs::initialisation, [&] { required(handle) = handle_of_owner(stream); });
}

// No stream belongs to a green context.
CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext* handle, CUgreenCtx* green) {
  return driver_call("cuStreamGetCtx", Needs::initialisation, [&] {
    set_if_wanted(handle, handle_of_owner(stream));
    set_if_wanted(green, nullptr);
  });
}
}

}  // namespace warpsan::api
