// The types and common functions of cuSOLVER's sparse part. A call ends the run with status 69. Valid C and C++.
#pragma once

#include <cusolver_common.h>
#include <cusparse.h>

typedef struct cusolverSpContext* cusolverSpHandle_t;

WARPSAN_BEGIN_C
#define WARPSAN_ABSENT(Result, name, ...) Result name(__VA_ARGS__);
#include <warpsan/absent/cusolverSp.def>
#undef WARPSAN_ABSENT
WARPSAN_END_C
