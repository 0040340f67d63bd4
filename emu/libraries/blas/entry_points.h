// Defines the C functions of a table in <warpsan/blas/routines.h>.
//
// The row for `routine` calls routines::routine(handle, arguments...). Its typed pointers convert to Data and its
// integers to Index, so that one function serves a routine's forms for all element types and both integer widths.
#pragma once

#include <algorithm>
#include <cstddef>

#include "emu/libraries/blas/handle.h"

namespace warpsan::libraries::blas {

template <std::size_t kSize>
struct Name {
  constexpr Name(const char (&literal)[kSize]) { std::copy_n(literal, kSize, text); }
  char text[kSize]{};
};

template <auto kRoutine>
struct Routine;

template <class... Parameters, void (*kRoutine)(const Handle&, Parameters...)>
struct Routine<kRoutine> {
  [[gnu::noinline]] static cublasStatus_t run(const char* name, cublasHandle_t handle, Parameters... arguments) {
    return call(name, [&] { kRoutine(handle_of(handle), arguments...); });
  }
};

template <Name kName, auto kRoutine, class... Parameters>
[[gnu::visibility("hidden")]] cublasStatus_t entry_point(cublasHandle_t handle, Parameters... arguments) {
  return Routine<kRoutine>::run(kName.text, handle, arguments...);
}

}  // namespace warpsan::libraries::blas

// An indirect function gives a template's instance a C name without repeating its parameters. It is resolved only in a
// program that calls it.
#define WARPSAN_DEFINE_ROUTINE(W, version, prefix, routine, ...)                                                    \
  [[gnu::visibility("hidden")]] cublasStatus_t (*warpsan_resolve_##prefix##routine##W())(cublasHandle_t,            \
                                                                                         __VA_ARGS__) {             \
    return &entry_point<#prefix #routine #W, routines::routine>;                                                    \
  }                                                                                                                 \
  [[gnu::ifunc("warpsan_resolve_" #prefix #routine #W)]] cublasStatus_t prefix##routine##version##W(cublasHandle_t, \
                                                                                                    __VA_ARGS__);
#define WARPSAN_DEFINE_ROUTINES(table) table(WARPSAN_DEFINE_ROUTINE, , int) table(WARPSAN_DEFINE_ROUTINE, _64, int64_t)
