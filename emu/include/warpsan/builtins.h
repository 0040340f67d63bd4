// The primitives under every device function. The compiler replaces each call, and gives it a source location.
// Wrappers need no inlining attributes: the compiler inlines them before it reads the constant arguments.
#pragma once

#include <warpsan/operations.h>
#include <warpsan/tile_types.h>

#ifdef __CUDA__
#define WARPSAN_BUILTIN extern "C" __attribute__((device, nothrow))
#endif

// The compiler defines the macro too, to take these signatures for its table of builtins.
#ifdef WARPSAN_BUILTIN

// Returns the old bits, zero-extended. `op`, `size` (1, 2, 4 or 8) and `scope` must be constants after inlining.
// A compare-exchange that fails only loads, and then only the acquiring half of `order` applies.
WARPSAN_BUILTIN unsigned long long __warpsan_atomic(const volatile void* address, unsigned long long value,
                                                    unsigned long long expected, warpsan::AtomicOp op, unsigned size,
                                                    warpsan::Order order, warpsan::Scope scope);
// The same for 16 bytes, and only a load, a store or an exchange of either kind. It returns the old value's low half,
// and the builtin below it then returns the high one.
WARPSAN_BUILTIN unsigned long long __warpsan_wide_atomic(const volatile void* address, unsigned long long low,
                                                         unsigned long long high, unsigned long long expected_low,
                                                         unsigned long long expected_high, warpsan::AtomicOp op,
                                                         warpsan::Order order, warpsan::Scope scope);
WARPSAN_BUILTIN unsigned long long __warpsan_high_half();
WARPSAN_BUILTIN void __warpsan_fence(warpsan::Order order, warpsan::Scope scope);

// Threads meet by `id` (0 to 47). A `threads` of 0 means the whole block, which must then make one and the same call
// unless the id has kUnalignedBarrier. Any other count is of whole warps, which may come from any source location.
WARPSAN_BUILTIN int __warpsan_barrier(warpsan::BarrierOp op, int predicate, unsigned id, unsigned threads);
WARPSAN_BUILTIN void __warpsan_grid_sync();
// Says what a step of a split barrier within one block orders. The counting and the waiting are left to the caller.
// `parity` is that of the phase that is open, or that was when the thread arrived.
WARPSAN_BUILTIN void __warpsan_split_barrier(warpsan::SplitOp op, const volatile void* barrier, unsigned parity,
                                             warpsan::Order order);
// A step of an mbarrier, of the cluster's barrier, or of the groups of bulk copies and matrix products. `op` must be a
// constant after inlining.
WARPSAN_BUILTIN unsigned long long __warpsan_sync_step(warpsan::SyncOp op, const volatile void* barrier, unsigned count,
                                                       int bytes, warpsan::Order order, warpsan::Scope scope);
// In a programmatic dependent launch, orders the calling thread after the kernel before.
WARPSAN_BUILTIN void __warpsan_grid_dependency_wait();

// Makes a call of the device runtime API. `call` says which, and so what `arguments` points to.
WARPSAN_BUILTIN unsigned long long __warpsan_device_runtime(unsigned call, void* arguments);

// `op` must be a constant after inlining. `selector` (source lane, delta or xor mask) and `width` are for shuffles.
WARPSAN_BUILTIN unsigned long long __warpsan_warp(warpsan::WarpOp op, unsigned mask, unsigned long long value,
                                                  unsigned selector, unsigned width);
// The lanes of the warp that reach this source location together.
WARPSAN_BUILTIN unsigned __warpsan_active_mask();

WARPSAN_BUILTIN unsigned long long __warpsan_register(warpsan::Register which);
// Lets other threads run.
WARPSAN_BUILTIN void __warpsan_sleep(unsigned nanoseconds);

// The destination belongs to the copy until a wait of the calling thread covers it.
WARPSAN_BUILTIN void __warpsan_async_copy(void* destination, const void* source, unsigned long bytes);
// Closes the thread's current group of copies.
WARPSAN_BUILTIN void __warpsan_async_commit();
// Completes all of the thread's closed groups but the newest `pending`.
WARPSAN_BUILTIN void __warpsan_async_wait(unsigned pending);

// Each of these three ends at the mbarrier, or if it has none, with the thread's next bulk group. `blocks` is 0, or a
// mask of the ranks to which the bytes are multicast.
WARPSAN_BUILTIN void __warpsan_bulk_copy(void* destination, const void* source, unsigned bytes, void* barrier,
                                         unsigned blocks, warpsan::BulkDirection direction,
                                         warpsan::Reduction reduction, warpsan::ElementType type);
WARPSAN_BUILTIN void __warpsan_tensor_copy(const void* map, void* shared, unsigned rank, void* barrier, unsigned blocks,
                                           warpsan::BulkDirection direction, warpsan::Reduction reduction, int x0,
                                           int x1, int x2, int x3, int x4);
WARPSAN_BUILTIN void __warpsan_async_store(void* destination, unsigned long long low, unsigned long long high,
                                           unsigned bytes, void* barrier, warpsan::Reduction reduction,
                                           warpsan::ElementType type);
// As tensormap.replace. `field` counts them in the order in which PTX lists them.
WARPSAN_BUILTIN void __warpsan_replace_in_tensor_map(void* map, unsigned field, unsigned ordinal,
                                                     unsigned long long value);

// One lane of a warp brings it to a wgmma, with what all the lanes have put into their matrix registers. The results
// are there after SyncOp::product_start. `product` holds the bytes of a MatrixProduct.
WARPSAN_BUILTIN void __warpsan_set_matrix_register(unsigned index, unsigned bits);
WARPSAN_BUILTIN unsigned __warpsan_matrix_register(unsigned index);
WARPSAN_BUILTIN void __warpsan_matrix_product(unsigned long long product, unsigned long long a_descriptor,
                                              unsigned long long b_descriptor, bool accumulates);

WARPSAN_BUILTIN warpsan::Space __warpsan_space_of(const volatile void* address);
// The start of the cluster's shared memory, from which 32-bit shared addresses count.
WARPSAN_BUILTIN char* __warpsan_shared_window();
// Returns `address`. Accesses through the result are not checked: for a library's own tables and scratch memory.
WARPSAN_BUILTIN void* __warpsan_unchecked(const void* address);
// Returns `address`. Reads through the result are non-coherent: they need not see what the running launch has written.
WARPSAN_BUILTIN void* __warpsan_non_coherent(const volatile void* address);
// Checks that an instruction's address is aligned and in the right state space. It accesses nothing.
WARPSAN_BUILTIN void __warpsan_require(const volatile void* address, unsigned alignment, warpsan::Window window);

WARPSAN_BUILTIN void* __warpsan_malloc(unsigned long bytes);
WARPSAN_BUILTIN void __warpsan_free(void* address);

WARPSAN_BUILTIN __attribute__((noreturn)) void __warpsan_exit();
WARPSAN_BUILTIN __attribute__((noreturn)) void __warpsan_trap();
WARPSAN_BUILTIN __attribute__((noreturn)) void __warpsan_assert_failed(const char* condition, const char* file,
                                                                       unsigned line, const char* function);
// Ends the run with status 69, naming `feature` and the user's line.
WARPSAN_BUILTIN __attribute__((noreturn)) void __warpsan_unsupported(const char* feature);

// Tags the calling thread's later accesses, for a detector that judges them by something other than the thread.
WARPSAN_BUILTIN void __warpsan_tag(unsigned role, unsigned long long position);
// Checks the accesses to `count` consecutive elements, whose positions rise from the tag's. `size` is a constant power
// of two, up to 16. If it returns true, the caller makes them all through __warpsan_unchecked(); if not, one by one.
WARPSAN_BUILTIN bool __warpsan_check_elements(const void* first, unsigned long count, unsigned size,
                                              warpsan::ElementAccess how);
// Checks that bytes of a tagged range lie within their container, without accessing them.
WARPSAN_BUILTIN void __warpsan_claim(const void* address, unsigned long bytes);
// Reports that the tagged range reaches `offset`, beyond its container's end or start at offset `bound`.
WARPSAN_BUILTIN void __warpsan_overrun(long long offset, long long bound);

// Besides these, device code may call clang's `vprintf`, the C math library, and functions of the runtime named
// `__warpsan_math_*`, which take and return values only and have no other effect.
#endif
