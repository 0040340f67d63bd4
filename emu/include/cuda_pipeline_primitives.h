// The C-like interface to asynchronous copies.
#pragma once

#ifdef __CUDA__
#include <warpsan/concurrency/async_copy.h>

// Copies 4, 8 or 16 bytes, of which the last `zeros` are cleared, and not read from the source.
WARPSAN_DEVICE void __pipeline_memcpy_async(void* destination, const void* source, size_t bytes, size_t zeros = 0) {
  static constexpr char kZeros[16] = {};
  if (bytes != 4 && bytes != 8 && bytes != 16) __warpsan_trap();
  __warpsan_require(destination, bytes, warpsan::Window::shared);
  if (zeros != bytes) __warpsan_require(source, bytes, warpsan::Window::global);
  warpsan::concurrency::start_copy(destination, source, bytes - zeros);
  warpsan::concurrency::start_copy(static_cast<char*>(destination) + bytes - zeros, kZeros, zeros);
}
WARPSAN_DEVICE void __pipeline_commit() { __warpsan_async_commit(); }
WARPSAN_DEVICE void __pipeline_wait_prior(size_t pending) { __warpsan_async_wait(pending); }
#endif
