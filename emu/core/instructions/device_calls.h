// The engine's entry points for generated code. A builtin __warpsan_X(...) becomes __warpsan_rt_X(lane, site, ...).
// Those that return a Lane only begin a wait, and say who runs next; inline_calls.h completes it.
#pragma once

#include <cstdint>

#include "emu/abi/lane.h"
#include "emu/core/memory/objects.h"

namespace warpsan::emu {

// What a pointer resolves to when it is on the lane's own stack, and when it is in nothing at all.
extern Object local_memory;
extern Object no_memory;
// Stands for all that is reached through __warpsan_unchecked().
extern Object unchecked_memory;

extern "C" {

Object* __warpsan_resolve_outside_arena(Lane* lane, const void* address);

Lane* __warpsan_begin_barrier(Lane* lane, const Site* site, BarrierOp op, int predicate, unsigned id, unsigned threads);
Lane* __warpsan_begin_grid_sync(Lane* lane, const Site* site);
Lane* __warpsan_begin_poll(Lane* lane, const Site* site, unsigned turn);
void __warpsan_rt_sleep(Lane* lane, const Site* site, unsigned nanoseconds);

std::uint64_t __warpsan_rt_register(Lane* lane, const Site* site, Register which);
Space __warpsan_rt_space_of(Lane* lane, const Site* site, const void* address);
void* __warpsan_rt_shared_window(Lane* lane, const Site* site);
void* __warpsan_rt_malloc(Lane* lane, const Site* site, std::size_t bytes);
void __warpsan_rt_free(Lane* lane, const Site* site, void* address);
int __warpsan_print(Lane* lane, const char* format, const std::byte* arguments, const Site* reading);

[[noreturn]] void __warpsan_rt_exit(Lane* lane, const Site* site);
[[noreturn]] void __warpsan_rt_trap(Lane* lane, const Site* site);
[[noreturn]] void __warpsan_rt_unreachable(Lane* lane, const Site* site);
[[noreturn]] void __warpsan_rt_stack_overflow(Lane* lane, const Site* site);
[[noreturn]] void __warpsan_rt_bad_call(Lane* lane, const Site* site);
[[noreturn]] void __warpsan_rt_assert_failed(Lane* lane, const Site* site, const char* condition, const char* file,
                                             unsigned line, const char* function);
[[noreturn]] void __warpsan_rt_unsupported(Lane* lane, const Site* site, const char* feature);
}

}  // namespace warpsan::emu
