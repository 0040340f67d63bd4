// What the several memcpy_async() functions share.
#pragma once

#include <stddef.h>
#include <warpsan/device/common.h>

#if __has_include(<cuda/__memory/aligned_size.h>)
#include <cuda/__memory/aligned_size.h>
#elif __has_include(<cuda/__barrier/aligned_size.h>)
#include <cuda/__barrier/aligned_size.h>
#else
namespace cuda {

template <size_t alignment>
struct aligned_size_t {
  static constexpr size_t align = alignment;
  size_t value;
  __host__ __device__ explicit constexpr aligned_size_t(size_t bytes) : value(bytes) {}
  __host__ __device__ constexpr operator size_t() const { return value; }
};

}  // namespace cuda
#endif

namespace warpsan {
namespace concurrency {

// Host code copies at once, so only device code has anything to commit or wait for.
WARPSAN_HOST_DEVICE void start_copy(void* destination, const void* source, size_t bytes) {
#ifdef __CUDA_ARCH__
  if (bytes != 0) __warpsan_async_copy(destination, source, bytes);
#else
  __builtin_memcpy(destination, source, bytes);
#endif
}

// A size that is an aligned_size_t promises that both addresses are aligned too.
template <class Size>
WARPSAN_HOST_DEVICE void check_promise(const void* /*destination*/, const void* /*source*/, const Size& /*bytes*/) {}
template <size_t alignment>
WARPSAN_HOST_DEVICE void check_promise(__attribute__((unused)) const void* destination,
                                       __attribute__((unused)) const void* source,
                                       __attribute__((unused)) const cuda::aligned_size_t<alignment>& bytes) {
#ifdef __CUDA_ARCH__
  if (bytes.value == 0) return;
  __warpsan_require(destination, alignment, Window::generic);
  __warpsan_require(source, alignment, Window::generic);
  __warpsan_require(static_cast<const char*>(destination) + bytes.value, alignment, Window::generic);
#endif
}

WARPSAN_HOST_DEVICE void commit_copies() {
#ifdef __CUDA_ARCH__
  __warpsan_async_commit();
#endif
}

WARPSAN_HOST_DEVICE void wait_for_copies(__attribute__((unused)) unsigned pending) {
#ifdef __CUDA_ARCH__
  __warpsan_async_wait(pending);
#endif
}

// Starts the caller's share of a group's copy. CUDA does not say which thread copies which bytes. Each takes the share
// after its own, so that a program which counts on the obvious split is caught.
template <class Group>
WARPSAN_HOST_DEVICE void start_copy(const Group& group, void* destination, const void* source, size_t bytes) {
  const size_t threads = group.size();
  const size_t share = (bytes + 4 * threads - 1) / (4 * threads) * 4;
  const size_t first = (group.thread_rank() + 1) % threads * share;
  if (first >= bytes) return;
  concurrency::start_copy(static_cast<char*>(destination) + first, static_cast<const char*>(source) + first,
                          share < bytes - first ? share : bytes - first);
}

}  // namespace concurrency
}  // namespace warpsan
