// How a call of the driver API is made. Most are a call of the runtime API under another name: the two share their
// state, their handles and the values of their enumerators. Reports give the name that the program called.
#pragma once

#include <warpsan/driver/calls.h>

#include <algorithm>
#include <bit>
#include <type_traits>

#include "emu/api/call.h"
#include "emu/api/per_thread.h"

namespace warpsan::api {

CUresult driver_result_of(cudaError_t error);

// Makes the runtime calls in `body`, which returns their error, as the driver call `api`.
template <class Body>
CUresult through_runtime(const char* api, Needs needs, Body body) {
  const DriverCall outer = std::exchange(host_thread().driver, {api, needs});
  const cudaError_t error = body();
  host_thread().driver = outer;
  return driver_result_of(error);
}

// Like call(), for a driver call that works on the API's state itself.
template <class Body>
CUresult driver_call(const char* api, Needs needs, Body body) {
  const auto after_failure = needs == Needs::context ? AfterDeviceFailure::fails : AfterDeviceFailure::works;
  return through_runtime(api, needs, [&] { return call(api, body, after_failure); });
}

// The error for arguments that the driver API refuses and the runtime API would accept.
inline cudaError_t refuse(const char* explanation) {
  return call("", [&] { fail(cudaErrorInvalidValue, explanation); });
}

inline void* pointer_of(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

// The runtime API's form of an argument. What a pointer points to must have the same layout in both.
template <class To, class From>
To as_runtime(From argument) {
  if constexpr (std::is_pointer_v<To>) {
    return reinterpret_cast<To>(argument);
  } else if constexpr (std::is_class_v<To>) {
    return std::bit_cast<To>(argument);
  } else {
    return static_cast<To>(argument);
  }
}

// A string as a template's argument.
template <std::size_t kSize>
struct ApiName {
  constexpr ApiName(const char (&name)[kSize]) { std::copy_n(name, kSize, text); }
  char text[kSize];
};

template <class Signature, ApiName kName, Needs kNeeds, auto kTarget>
struct Forwarded;

template <class... Parameters, ApiName kName, Needs kNeeds, class... Targets, cudaError_t (*kTarget)(Targets...)>
struct Forwarded<CUresult(Parameters...), kName, kNeeds, kTarget> {
  static CUresult call(Parameters... arguments) {
    return through_runtime(kName.text, kNeeds, [&] { return kTarget(as_runtime<Targets>(arguments)...); });
  }
};

}  // namespace warpsan::api

// Defines the driver call `name` as the runtime call `target`, which takes the same arguments in the same order.
// A call in a stream needs a context only if the stream is a default one, and stream_of() checks that.
#define WARPSAN_FORWARD(name, needs, target) \
  WARPSAN_DEFINE_AS(name, name, Forwarded<decltype(name), #name, Needs::needs, target>::call)
