// The macros that let the runtime API be declared once for C and C++.
#pragma once

#ifdef __cplusplus
#define WARPSAN_BEGIN_C extern "C" {
#define WARPSAN_END_C }
#define WARPSAN_DEFAULT(value) = value
#define WARPSAN_NULL nullptr
#else
#define WARPSAN_BEGIN_C
#define WARPSAN_END_C
#define WARPSAN_DEFAULT(value)
#endif

// What stream 0 means is chosen per translation unit, so each call that can name it has a twin under another symbol.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define WARPSAN_PER_THREAD(name) __asm__(#name "_ptsz")
#else
#define WARPSAN_PER_THREAD(name)
#endif

#ifndef CUDARTAPI
#define CUDARTAPI
#endif
#ifndef CUDART_CB
#define CUDART_CB
#endif
