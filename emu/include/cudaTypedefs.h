// The types of pointers to the driver API's functions, for use with cuGetProcAddress. Valid C and C++.
#pragma once

#include <cuda.h>

#define WARPSAN_CALL(kind, name, since, ...) typedef CUresult (*PFN_##name##_v##since)(__VA_ARGS__);
#define WARPSAN_REVISION(kind, name, suffix, since, ...) typedef CUresult (*PFN_##name##_v##since)(__VA_ARGS__);
#define WARPSAN_ALIAS(kind, name, suffix)
#include <warpsan/driver/calls.def>
