// What every runtime API call shares: the lock, the calling thread's state, and how a call fails.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "emu/core/streams/queue.h"

namespace warpsan::api {

using emu::kMaxDevices;

struct Context;
struct Stream;

// What must have happened before a call of the driver API can succeed. The runtime API sees to these itself.
enum class Needs : std::uint8_t { nothing, initialisation, context };

struct DriverCall {
  const char* api = nullptr;  // null while the program is calling the runtime API
  Needs needs = Needs::nothing;
};

// Has no destructor, because a program's own static destructors still make calls.
struct HostThread {
  struct PerDevice {
    Stream* default_stream = nullptr;  // cudaStreamPerThread
    // The device's tick when this thread last waited for all of it, and for its legacy stream.
    std::uint64_t synchronized = 0, legacy_synchronized = 0;
  };

  const char* api = "";  // these four describe the call being made
  const emu::Site* site = nullptr;
  bool result_used = true;
  bool launches_threads = false;
  bool per_thread_default = false;  // the caller was built with per-thread default streams
  bool in_callback = false;
  bool asks_for_device_code = false;  // see ask_for_device_code()
  DriverCall driver;                  // the driver call on whose behalf the runtime's calls are being made
  Context* context = nullptr;
  std::vector<Context*>* pushed_contexts = nullptr;  // those under `context` on the thread's stack
  int device = 0;                                    // that of the last context that was current
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
  emu::Stream* own_stream = nullptr;  // see run_at_once()
  std::array<PerDevice, kMaxDevices> devices;
};
HostThread& host_thread();

// Thrown by fail(), and turned into the call's result by call().
struct Failure {
  cudaError_t error;
  std::string explanation;  // empty if a finding already tells the user of it
};

[[noreturn]] void fail(cudaError_t error, std::string explanation);
[[noreturn]] inline void fail_as_reported(cudaError_t error) { fail(error, {}); }
[[noreturn]] void unsupported(std::string_view feature);

inline void require(bool condition, const char* otherwise, cudaError_t error = cudaErrorInvalidValue) {
  if (!condition) fail(error, otherwise);
}

// What a pointer argument that may not be null points to.
template <class T>
T& required(T* pointer) {
  require(pointer != nullptr, "a pointer argument is null");
  return *pointer;
}

template <class T, class Value>
void set_if_wanted(T* pointer, const Value& value) {
  if (pointer != nullptr) *pointer = value;
}

// Whether a call still works after a kernel has failed.
enum class AfterDeviceFailure : std::uint8_t { fails, works };

cudaError_t run_call(const char* api, AfterDeviceFailure after_failure, void (*invoke)(void*), void* body);

// Runs `body` as the API call `api`, under the one lock that guards all of the API's state. The lock also makes reading
// the default stream's dependencies and queueing after them one step.
template <class Body>
cudaError_t call(const char* api, Body body, AfterDeviceFailure after_failure = AfterDeviceFailure::fails) {
  return run_call(api, after_failure, [](void* erased) { (*static_cast<Body*>(erased))(); }, &body);
}

// Makes the API call in `ask` for a thread of a kernel on `device`. The call takes no lock and leaves no last error, so
// it must be one that only answers a question.
template <class Ask>
cudaError_t ask_for_device_code(int device, Ask ask) {
  HostThread& thread = host_thread();
  const int interrupted_device = std::exchange(thread.device, device);
  thread.asks_for_device_code = true;
  const cudaError_t error = ask();
  thread.asks_for_device_code = false;
  thread.device = interrupted_device;
  return error;
}

// The error with which `body` fails, if it does.
template <class Body>
cudaError_t error_from(Body body) {
  try {
    body();
    return cudaSuccess;
  } catch (const Failure& failure) {
    return failure.error;
  }
}

// Lets other threads make calls for a scope, after which any state may have changed.
class WithoutApiLock {
 public:
  WithoutApiLock();
  ~WithoutApiLock();
  WithoutApiLock(const WithoutApiLock&) = delete;
  WithoutApiLock& operator=(const WithoutApiLock&) = delete;
};

// Blocks, without the lock, until the operation has ended. Any state may have changed by then.
void wait_ignoring_failure(const emu::OperationRef& operation);
// The same, and then fails if a kernel has.
void wait_for(const emu::OperationRef& operation);

// Fails with cudaErrorNotReady unless the operation has ended. Orders the host after it only if the program looks at
// the answer: on a GPU, one that does not has learnt nothing.
void require_ended(const emu::OperationRef& operation);

cudaError_t error_of(emu::DeviceFailure failure);
void forget_device_failure();

// Work that runs `function` as a stream callback.
emu::Callback make_callback(std::function<void()> function);

// The one instance of T. It is never destroyed, for the same reason as HostThread.
template <class T>
T& global() {
  static T& instance = *new T;
  return instance;
}

std::uintptr_t next_handle();

// Gives out opaque handles. None is ever reused, so a stale one is always recognised.
template <class Handle, class T>
class Registry {
 public:
  Handle add(std::shared_ptr<T> value) {
    const auto handle = reinterpret_cast<Handle>(next_handle());
    values_.emplace(handle, std::move(value));
    return handle;
  }

  [[nodiscard]] std::shared_ptr<T> at(Handle handle) const {
    const auto found = values_.find(handle);
    if (found == values_.end()) {
      fail(T::kBadHandle, std::string("the ") + T::kNoun + " was never created, or has been destroyed");
    }
    return found->second;
  }

  std::shared_ptr<T> take(Handle handle) {
    std::shared_ptr<T> value = at(handle);
    values_.erase(handle);
    return value;
  }

  void remove(Handle handle) { values_.erase(handle); }

  template <class Predicate>
  void remove_if(Predicate doomed) {
    std::erase_if(values_, [&](const auto& entry) { return doomed(*entry.second); });
  }

 private:
  std::unordered_map<Handle, std::shared_ptr<T>> values_;
};

}  // namespace warpsan::api
