// The types and common functions of cuSOLVER's dense part. A call ends the run with status 69. Valid C and C++.
#pragma once

#include <cusolver_common.h>

typedef struct cusolverDnContext* cusolverDnHandle_t;
typedef struct cusolverDnParams* cusolverDnParams_t;
typedef struct syevjInfo* syevjInfo_t;
typedef struct gesvdjInfo* gesvdjInfo_t;

typedef enum {
  CUSOLVERDN_GETRF,
  CUSOLVERDN_POTRF,
} cusolverDnFunction_t;

WARPSAN_BEGIN_C
#define WARPSAN_ABSENT(Result, name, ...) Result name(__VA_ARGS__);
#include <warpsan/absent/cusolverDn.def>
#undef WARPSAN_ABSENT
WARPSAN_END_C
