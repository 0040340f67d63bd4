// What the engine asks and tells the built-in detectors. The engine only declares these functions. The detectors define
// them, and the linker joins the two, so the engine knows no detector and a hook costs no more than any other call.
// Those for clusters and mbarriers are in cluster_hooks.h. Checks that may be off use the Observer interface in
// observer.h instead.
//
// Plain loads and stores do not pass through here: generated code calls the detectors directly for them (see
// emu/abi/entry_points.def).
//
// Calls about one block never overlap. They may run on a lane's fiber, and must not wait for another lane.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "emu/abi/lane.h"
#include "emu/abi/object.h"
#include "emu/core/events/lane_group.h"

namespace warpsan::emu {

class Execution;
class OperandObserver;
struct AsyncCopy;
struct Atomic;
struct Operand;
struct Operation;
enum class DeviceFailure : std::uint8_t;
enum class OperandUse : std::uint8_t;
enum class Protection : std::uint8_t;

}  // namespace warpsan::emu

namespace warpsan::emu::hooks {

// Objects. These come from any host thread or lane.

void on_allocate(Object& object);
void on_release(Object& object);
// Memory is mapped to part of a reservation, with no access yet. It has contents if it has been mapped before.
void on_map(Object& reservation, std::uintptr_t address, std::size_t bytes, bool has_contents);
// The device is idle when a range is unmapped. Registered host memory may be made read-only too.
void on_protect(Object& reservation, std::uintptr_t address, std::size_t bytes, Protection protection);
// `object` is the one at or near `address`, if there is any. The free does not happen.
void on_bad_free(const void* address, const Object* object, const char* deallocator, const Site* site);

// Operations.

// On the host thread that queues the operation.
void on_submit(Operation& operation);
// Its predecessors have ended. Returns false to have the work skipped.
bool on_begin(Operation& operation);
// A launch is about to run, for the first time or after it was suspended.
void on_resume(Operation& operation);
// Around a callback, on the thread that runs it.
void on_callback_begin(Operation& operation);
void on_callback_end(Operation& operation);
void on_end(Operation& operation);
// The calling host thread has waited for the operation, which has ended.
void on_wait(Operation& operation);
// Whether the operation has ended, and happens before this point of the calling host thread.
bool host_follows(const Operation& operation);
// A library call is about to run, and will announce its operands to the result.
std::unique_ptr<OperandObserver> on_library_call(const Operation& operation);
// The calling host thread is about to use an operand of the library call `api`. False if it must not.
bool on_host_operand(const char* api, const Operand& operand, OperandUse use, const Site* site);
// `api` is about to use a range of the program's own memory: of its heap, its stack or its static variables. Returns
// how many of the bytes may be touched.
std::size_t on_host_range(const char* api, const void* start, std::size_t bytes, OperandUse use, const Site* site);

// Blocks. A worker reuses one Block object for many blocks.

// The Block object is about to serve a new launch.
void on_block_prepare(Block& block);
void on_block_begin(Block& block);
// At the start of each of the block's time slices.
void on_block_resume(Block& block);
void on_block_end(Block& block);

// Barriers. Unless it says "reached", each comes after the last lane has arrived and before any goes on.

void on_block_barrier(Block& block, const Site& site);
void on_warp_barrier(Block& block, unsigned warp, std::uint32_t members);
void on_counted_barrier_reached(LaneGroup lanes, unsigned id);
void on_counted_barrier(Block& block, unsigned id, std::span<Lane* const> waiting);
void on_grid_barrier_reached(Block& block);
void on_grid_barrier(Execution& execution);
// Later, for each block as it goes on.
void on_grid_barrier_passed(Block& block);

// Accesses that the engine makes on a lane's behalf.

// Must call atomic.execute() once, unless the access is invalid, and return its result. The moment is left to the hook
// so that it can hold the location's shadow locked: the order in which atomics are recorded must be their order in
// memory. `object` is what the address was derived from.
std::uint64_t on_atomic(Lane& lane, const Site& site, Object& object, const Atomic& atomic);
void on_fence(Lane& lane, Order order, Scope scope);
// cudaGridDependencySynchronize(). The kernel that it waits for has always ended by now.
void on_grid_dependency_wait(Lane& lane);

struct AsyncCopyValidity {
  bool source, destination;
};
// The copy is about to start. It moves bytes only if both sides are valid.
AsyncCopyValidity on_async_copy(Lane& lane, const AsyncCopy& copy);
// Both sides were valid, and the bytes have moved.
void on_async_copy_in_flight(AsyncCopy& copy);
// The lane that started the copy has waited for it.
void on_async_copy_complete(const AsyncCopy& copy);
// The lane has left all its copies to the open phase of a barrier. Whoever waits for that has waited for them.
void on_async_copies_handed_over(Lane& lane, std::vector<AsyncCopy> copies, const void* barrier, unsigned parity);
// The block has ended, and nothing has waited for the copy.
void on_async_copy_abandoned(const AsyncCopy& copy);
// The same for any copies that its lanes have handed over, and whose phases nothing has waited for.
void on_handed_over_copies_abandoned(Block& block);
// Any other step of a split barrier that is no mbarrier; see __warpsan_split_barrier().
void on_split_barrier(Lane& lane, const Site& site, SplitOp op, const void* barrier, unsigned parity, Order order);

// printf is about to read `text`. Returns as much of it as may be read.
std::string_view on_string_read(Lane& lane, const Site& site, const char* text);
// False while the lane's launch must leave no trace, as when Thrust's back end probes a comparator.
bool may_have_effects(const Lane& lane);

// Faults that the engine meets as it runs lanes. It goes on afterwards, as a GPU most likely would.

void on_barrier_divergence(const Block& block);
void on_lane_outside_its_mask(const Lane& lane);
void on_lanes_never_arrive(const Lane& lane, std::uint32_t absent);
// Returns the origin of the undefined value that the lane receives.
Origin on_shuffle_from_absent_lane(const Lane& lane, unsigned source);
// Returns true if the launch should stop, and false if only the lane should.
bool on_lane_failure(const Lane& lane, const Site& site, DeviceFailure failure, std::string_view detail);

// Faults that the runtime API meets.

// `api` failed with `error`, and the program never looked at the result or at the last error.
enum class Loss : std::uint8_t { call, kernel };  // the second if threads that the program asked for never ran
void on_unread_error(std::string_view api, std::string_view error, std::string_view explanation, Loss loss,
                     const Site* site);
// A copy or fill that the API refuses before it is queued, because `address` is not memory that the device can reach.
void on_bad_api_pointer(std::string_view api, const void* address, std::string_view explanation, const Site* site);

// The run as a whole.

// Now and then while a launch runs, which it has done for `seconds`.
void on_progress(const Execution& execution, double seconds);
// The launch has been stuck for long, but it is no deadlock while a host thread can still run.
void on_long_wait(const Execution& execution);
[[noreturn]] void on_deadlock(std::span<const Execution* const> launches);
[[noreturn]] void on_timeout(const Execution& execution);
// The program needs a feature that warpsan lacks.
[[noreturn]] void on_unsupported(std::string_view feature, const Site* site);
[[noreturn]] void on_unsupported_in_kernel(const Lane& lane, const Site& site, std::string_view feature);
// A deferred kernel cannot be compiled, through a fault in warpsan or for want of something.
[[noreturn]] void on_compile_failure(std::string_view what, bool is_own_fault);
// The program has outgrown the emulator or the machine.
[[noreturn]] void on_limit(std::string_view what);

}  // namespace warpsan::emu::hooks
