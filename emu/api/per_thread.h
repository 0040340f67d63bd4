// How a call gets the twin that code built with per-thread default streams calls. The twin is the plain call, with
// stream 0 read otherwise.
#pragma once

#include "emu/api/call.h"

namespace warpsan::api {

template <auto kFunction>
struct Twin;

template <class Result, class... Parameters, Result (*kFunction)(Parameters...)>
struct Twin<kFunction> {
  static Result call(Parameters... arguments) {
    host_thread().per_thread_default = true;
    const Result result = kFunction(arguments...);
    host_thread().per_thread_default = false;
    return result;
  }
};

}  // namespace warpsan::api

// Defines the C function `name` as an instance of a template. An indirect function does that without repeating the
// signature. The second argument is the function that has that signature.
#define WARPSAN_DEFINE_AS(name, like, ...)                                                          \
  [[gnu::visibility("hidden")]] decltype(&(like)) warpsan_resolve_##name() { return &__VA_ARGS__; } \
  [[gnu::ifunc("warpsan_resolve_" #name)]] decltype(like) name

#define WARPSAN_TWIN(name) WARPSAN_DEFINE_AS(name##_ptsz, name, Twin<name>::call)
