// Errors: the last error of each thread, a failed kernel's lasting error, and which errors the program never read.
#include "emu/api/call.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <new>
#include <vector>

#include "emu/api/contexts.h"
#include "emu/api/forks.h"
#include "emu/api/unread_errors.h"
#include "emu/core/events/hooks.h"
#include "emu/core/streams/fair_mutex.h"

namespace warpsan::api {
namespace {

struct DroppedError {
  const char* api;
  const emu::Site* site;
  Failure failure;
  emu::hooks::Loss loss;
};

struct ThreadErrors {
  cudaError_t last = cudaSuccess;
  std::vector<DroppedError> readable;  // what reading `last` would reveal
};

// Has a lock of its own, because the run can end in the middle of a call.
struct Errors {
  std::mutex mutex;
  std::list<ThreadErrors> threads;
  std::vector<DroppedError> overwritten;
};

struct ApiLock : emu::FairMutex {};

// A kernel runs at once here but later on a GPU, so its failure shows only once the host has waited for something.
std::atomic<cudaError_t> device_error = cudaSuccess;
thread_local ThreadErrors* thread_errors = nullptr;

void add_once(std::vector<DroppedError>& errors, DroppedError error) {
  const auto same = [&](const DroppedError& other) {
    return other.site == error.site && other.api == error.api && other.failure.error == error.failure.error &&
           other.loss == error.loss;
  };
  if (std::ranges::none_of(errors, same)) errors.push_back(std::move(error));
}

cudaError_t record(const HostThread& thread, Failure failure) {
  const cudaError_t error = failure.error;
  const bool is_dropped = !thread.result_used && !failure.explanation.empty();
  DroppedError dropped{thread.api, thread.site, std::move(failure),
                       thread.launches_threads ? emu::hooks::Loss::kernel : emu::hooks::Loss::call};

  auto& errors = global<Errors>();
  const std::scoped_lock lock(errors.mutex);
  if (thread.driver.api != nullptr || error == cudaErrorNotReady) {
    // These never become the last error, so a result that the program drops is lost at once.
    if (is_dropped) add_once(errors.overwritten, std::move(dropped));
    return error;
  }
  if (thread_errors == nullptr) thread_errors = &errors.threads.emplace_back();
  if (thread_errors->last != error) {
    for (DroppedError& lost : std::exchange(thread_errors->readable, {})) add_once(errors.overwritten, std::move(lost));
  }
  thread_errors->last = error;
  // A call's own result says nothing of an earlier launch, even if the code is the same.
  if (thread.result_used) {
    std::erase_if(thread_errors->readable,
                  [](const DroppedError& each) { return each.loss == emu::hooks::Loss::call; });
  }
  if (is_dropped) add_once(thread_errors->readable, std::move(dropped));
  return error;
}

// A failed kernel's error lasts only in that each later call fails with it again.
cudaError_t read_last_error() {
  if (thread_errors == nullptr) return cudaSuccess;
  auto& errors = global<Errors>();
  const std::scoped_lock lock(errors.mutex);
  for (DroppedError& error : std::exchange(thread_errors->readable, {})) {
    // A program that clears the error unseen may mean to. But a kernel that never ran is still worth a warning.
    if (std::exchange(error.loss, emu::hooks::Loss::call) == emu::hooks::Loss::kernel && !emu::call_result_is_used())
      add_once(errors.overwritten, std::move(error));
  }
  return thread_errors->last;
}

void notice_device_failure() {
  device_error = error_of(emu::device_failure());
  if (device_error != cudaSuccess) fail_as_reported(device_error);
}

struct ErrorText {
  cudaError_t error;
  const char* name;
  const char* description;
};

ErrorText text_of(cudaError_t error) {
  static constexpr auto kTexts = std::to_array<ErrorText>({
#define WARPSAN_ERROR(name, value, text) {name, #name, text},
#include <warpsan/api/errors.def>
#undef WARPSAN_ERROR
  });
  const auto* found = std::ranges::find(kTexts, error, &ErrorText::error);
  return found != kTexts.end() ? *found : ErrorText{error, "unrecognized error code", "unrecognized error code"};
}

}  // namespace

HostThread& host_thread() {
  static thread_local HostThread thread;
  return thread;
}

void fail(cudaError_t error, std::string explanation) { throw Failure{error, std::move(explanation)}; }

void unsupported(std::string_view feature) { emu::hooks::on_unsupported(feature, host_thread().site); }

cudaError_t run_call(const char* api, AfterDeviceFailure after_failure, void (*invoke)(void*), void* body) {
  HostThread& thread = host_thread();
  if (thread.asks_for_device_code) return error_from([&] { invoke(body); });
  thread.api = thread.driver.api != nullptr ? thread.driver.api : api;
  thread.site = emu::current_call_site();
  thread.result_used = emu::call_result_is_used();
  thread.launches_threads = false;
  try {
    require(!thread.in_callback, "a stream callback may not call the CUDA API", cudaErrorNotPermitted);
    if (device_error != cudaSuccess && after_failure == AfterDeviceFailure::fails) fail_as_reported(device_error);
    const std::scoped_lock lock(global<ApiLock>());
    if (thread.driver.api != nullptr) {
      require_driver_state(thread.driver.needs);
    } else {
      initialise();
      // The calls that outlast a failed kernel are also those that need no context.
      if (after_failure == AfterDeviceFailure::fails) bind_runtime_context();
    }
    invoke(body);
    return cudaSuccess;
  } catch (Failure& failure) {
    return record(thread, std::move(failure));
  } catch (const std::bad_alloc&) {
    return record(thread, {cudaErrorMemoryAllocation, "the host is out of memory"});
  }
}

WithoutApiLock::WithoutApiLock() { global<ApiLock>().unlock(); }
WithoutApiLock::~WithoutApiLock() { global<ApiLock>().lock(); }

void lock_for_fork() {
  global<ApiLock>().lock();
  emu::lock_queue_for_fork();
  global<Errors>().mutex.lock();
}

void unlock_in_parent() {
  global<Errors>().mutex.unlock();
  emu::unlock_queue_in_parent();
  global<ApiLock>().unlock();
}

void reset_in_child() {
  auto& errors = global<Errors>();
  for (ThreadErrors& thread : errors.threads) thread.readable.clear();
  errors.overwritten.clear();
  errors.mutex.unlock();
  emu::reset_queue_in_child();
  std::construct_at(&global<ApiLock>());
}

void wait_ignoring_failure(const emu::OperationRef& operation) {
  const WithoutApiLock unlocked;
  emu::wait(operation);
}

void wait_for(const emu::OperationRef& operation) {
  wait_ignoring_failure(operation);
  notice_device_failure();
}

void require_ended(const emu::OperationRef& operation) {
  if (operation == nullptr || !host_thread().result_used) return;
  if (!emu::query(operation)) fail_as_reported(cudaErrorNotReady);
  notice_device_failure();
}

cudaError_t error_of(emu::DeviceFailure failure) {
  switch (failure) {
    case emu::DeviceFailure::none: return cudaSuccess;
    case emu::DeviceFailure::assertion: return cudaErrorAssert;
    case emu::DeviceFailure::trap: return cudaErrorLaunchFailure;
    default: return cudaErrorIllegalAddress;
  }
}

void forget_device_failure() {
  emu::clear_device_failure();
  const cudaError_t forgotten = device_error.exchange(cudaSuccess);
  if (thread_errors != nullptr && thread_errors->last == forgotten) thread_errors->last = cudaSuccess;
}

emu::Callback make_callback(std::function<void()> function) {
  return {[function = std::move(function)] {
    const HostThread interrupted = host_thread();
    host_thread().in_callback = true;
    host_thread().driver = {};
    function();
    host_thread() = interrupted;
  }};
}

std::uintptr_t next_handle() {
  // Far from the small numbers that name the default streams, and that an unset variable tends to hold.
  static std::uintptr_t last = std::uintptr_t{1} << 48;
  return last += 16;
}

extern "C" {

cudaError_t cudaPeekAtLastError() { return read_last_error(); }

cudaError_t cudaGetLastError() {
  const cudaError_t error = read_last_error();
  if (thread_errors != nullptr) thread_errors->last = cudaSuccess;
  return error;
}

const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of(error).description; }
}

}  // namespace warpsan::api

void warpsan::emu::report_unread_errors() {
  auto& errors = api::global<api::Errors>();
  const std::scoped_lock lock(errors.mutex);
  for (api::ThreadErrors& thread : errors.threads) {
    for (api::DroppedError& error : std::exchange(thread.readable, {})) add_once(errors.overwritten, std::move(error));
  }
  for (const api::DroppedError& error : std::exchange(errors.overwritten, {})) {
    hooks::on_unread_error(error.api, cudaGetErrorName(error.failure.error), error.failure.explanation, error.loss,
                           error.site);
  }
}
