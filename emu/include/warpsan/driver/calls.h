// The driver API's functions. Valid C and C++.
#pragma once

#include <warpsan/api/declare.h>
#include <warpsan/driver/graph_types.h>

WARPSAN_BEGIN_C
#define WARPSAN_SYMBOL_PLAIN(name)
#define WARPSAN_SYMBOL_STREAM(name) WARPSAN_PER_THREAD(name)
#define WARPSAN_SYMBOL_ABSENT(name)
#define WARPSAN_CALL(kind, name, since, ...) CUresult name(__VA_ARGS__) WARPSAN_SYMBOL_##kind(name);
#define WARPSAN_REVISION(kind, name, suffix, since, ...) \
  CUresult name##suffix(__VA_ARGS__) WARPSAN_SYMBOL_##kind(name##suffix);
#define WARPSAN_ALIAS(kind, name, suffix) __typeof__(name) name##suffix WARPSAN_SYMBOL_##kind(name);
#include <warpsan/driver/calls.def>
WARPSAN_END_C
