// What instrumented host code calls. A null `site` means the user's line that called into the library.
#pragma once

#include <cstddef>

#include "emu/core/memory/modules.h"

namespace warpsan::detect {
extern "C" {

void __warpsan_host_access(const void* address, std::size_t size, emu::SiteKind kind, const emu::Site* site,
                           const void* base);
// The C library is about to read a whole string.
void __warpsan_host_string(const char* text, const emu::Site* site);

// Before an atomic or volatile write, and after such a read, to any memory.
void __warpsan_host_publish(const void* address, Order order, bool is_store);
void __warpsan_host_observe(const void* address, Order order);
void __warpsan_host_fence(Order order);

// The pointer is passed to code that may not be instrumented.
void __warpsan_host_escape(const void* address);
// Around each call into the OpenMP runtime, whose own synchronisation is invisible. All such points order each other.
void __warpsan_host_openmp();
}
}  // namespace warpsan::detect
