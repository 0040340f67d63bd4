// Annotations for an allocator that hands out parts of one CUDA allocation. Without them, warpsan sees only the whole:
// an overrun into the next block, a use after the block's release, and a read of a reused block all look legal.
//
//   cudaMalloc(&base, bytes);   WARPSAN_POOL_RELEASE(base, bytes);   // nothing is handed out yet
//   void* block = take(n);      WARPSAN_POOL_ACQUIRE(block, n);      // usable, and unwritten
//   give_back(block, n);        WARPSAN_POOL_RELEASE(block, n);      // off limits again
//
// Call them from host code. They take effect at once, not in stream order. Leave a gap between blocks for overruns to
// land in. Under any other compiler they do nothing.
#pragma once

extern "C" {
void __warpsan_pool_acquire(const void* start, unsigned long bytes);
void __warpsan_pool_release(const void* start, unsigned long bytes);
}

#ifdef __WARPSAN__
#define WARPSAN_POOL_ACQUIRE(start, bytes) __warpsan_pool_acquire(start, bytes)
#define WARPSAN_POOL_RELEASE(start, bytes) __warpsan_pool_release(start, bytes)
#else
#define WARPSAN_POOL_ACQUIRE(start, bytes) ((void)(start), (void)(bytes))
#define WARPSAN_POOL_RELEASE(start, bytes) ((void)(start), (void)(bytes))
#endif
