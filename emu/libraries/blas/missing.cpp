// The functions of cuBLAS and cuBLASLt that are declared and not implemented.
#include <cublasLt.h>

#include "emu/libraries/common/library.h"

#define WARPSAN_STOP(name, ...) \
  cublasStatus_t name(__VA_ARGS__) { warpsan::libraries::stop_as_unsupported(#name); }
#define WARPSAN_STOP_ROUTINE(W, version, prefix, routine, ...) \
  WARPSAN_STOP(prefix##routine, cublasHandle_t, __VA_ARGS__)

// The tables name their parameters for those who read the headers.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunused-parameter"
extern "C" {
WARPSAN_BLAS_MISSING(WARPSAN_STOP_ROUTINE)
WARPSAN_BLAS_LT_MISSING(WARPSAN_STOP)
WARPSAN_STOP(cublasLoggerConfigure, int, int, int, const char*)
WARPSAN_STOP(cublasSetLoggerCallback, cublasLogCallback)
WARPSAN_STOP(cublasGetLoggerCallback, cublasLogCallback*)
}
#pragma clang diagnostic pop
