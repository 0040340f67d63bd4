// The parts of the C library, mathematics aside, that device code may call.
#pragma once

#include <stddef.h>
#include <warpsan/device/common.h>

// Clang turns a call of printf into one of vprintf, with the arguments packed into a buffer.
extern "C" __device__ int printf(const char* format, ...);
extern "C" __device__ int vprintf(const char* format, const char* arguments);

// The C library's assert() expands to a call of this.
__attribute__((noreturn)) WARPSAN_DEVICE void __assert_fail(const char* condition, const char* file, unsigned line,
                                                            const char* function) {
  __warpsan_assert_failed(condition, file, line, function);
}

// The system call under it, which some programs declare and call themselves.
extern "C" [[noreturn]] WARPSAN_DEVICE void __assertfail(const void* message, const void* file, unsigned line,
                                                         const void* function, size_t /*character_size*/) {
  __warpsan_assert_failed(static_cast<const char*>(message), static_cast<const char*>(file), line,
                          static_cast<const char*>(function));
}

// What a table of virtual functions holds for one that is pure or deleted.
extern "C" WARPSAN_DEVICE void __cxa_pure_virtual() { __warpsan_trap(); }
extern "C" WARPSAN_DEVICE void __cxa_deleted_virtual() { __warpsan_trap(); }

// Clang's own <new> builds the device's `new` and `delete` on these.
WARPSAN_DEVICE void* malloc(size_t bytes) { return __warpsan_malloc(bytes); }
WARPSAN_DEVICE void free(void* address) { __warpsan_free(address); }

WARPSAN_DEVICE void* memcpy(void* destination, const void* source, size_t bytes) {
  return __builtin_memcpy(destination, source, bytes);
}
WARPSAN_DEVICE void* memset(void* destination, int byte, size_t bytes) {
  return __builtin_memset(destination, byte, bytes);
}

WARPSAN_DEVICE long long clock64() { return static_cast<long long>(__warpsan_register(warpsan::Register::clock)); }
WARPSAN_DEVICE long clock() { return clock64(); }

WARPSAN_DEVICE int abs(int x) { return __builtin_elementwise_abs(x); }
WARPSAN_DEVICE long labs(long x) { return __builtin_elementwise_abs(x); }
WARPSAN_DEVICE long long llabs(long long x) { return __builtin_elementwise_abs(x); }

namespace std {
WARPSAN_DEVICE long abs(long x) { return ::labs(x); }
WARPSAN_DEVICE long long abs(long long x) { return ::llabs(x); }
}  // namespace std
