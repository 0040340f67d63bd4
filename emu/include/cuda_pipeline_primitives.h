// The C-like interface to asynchronous copies.
#pragma once

#ifdef __CUDA__
#include <warpsan/concurrency/async_copy.h>

// The last `zeros` of the `bytes` are cleared, and not read from the source.
WARPSAN_DEVICE void __pipeline_memcpy_async(void* destination, const void* source, size_t bytes, size_t zeros = 0) {
  warpsan::concurrency::start_copy(destination, source, bytes - zeros);
  if (zeros != 0) __builtin_memset(static_cast<char*>(destination) + bytes - zeros, 0, zeros);
}
WARPSAN_DEVICE void __pipeline_commit() { __warpsan_async_commit(); }
WARPSAN_DEVICE void __pipeline_wait_prior(size_t pending) { __warpsan_async_wait(pending); }
#endif
