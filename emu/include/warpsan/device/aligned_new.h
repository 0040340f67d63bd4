// `new` and `delete` for over-aligned types, which clang's <new> leaves out. The device's heap aligns to 256 bytes.
#pragma once

#include <warpsan/device/common.h>

#include <new>

#define WARPSAN_ALIGNED(brackets)                                                                                 \
  WARPSAN_DEVICE void* operator new brackets(size_t bytes, std::align_val_t alignment) {                          \
    if (static_cast<size_t>(alignment) > 256) __warpsan_unsupported("'new' of a type aligned to over 256 bytes"); \
    return ::operator new(bytes);                                                                                 \
  }                                                                                                               \
  WARPSAN_DEVICE void operator delete brackets(void* address, std::align_val_t) noexcept { free(address); }       \
  WARPSAN_DEVICE void operator delete brackets(void* address, size_t, std::align_val_t) noexcept { free(address); }
WARPSAN_ALIGNED()
WARPSAN_ALIGNED([])
#undef WARPSAN_ALIGNED
