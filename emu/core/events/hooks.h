// What the engine announces. The detectors define these functions, and they are bound at link time, so that the engine
// knows no detector and a call costs no more than any other. Memory accesses do not pass through here: generated code
// calls the observer directly (see emu/compiler/runtime_calls.h).
//
// Calls about one block never overlap. They may run on a fiber, and must not wait for another lane.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "emu/abi/lane.h"
#include "emu/abi/object.h"

namespace warpsan::emu {

class Execution;
struct Operation;
enum class DeviceFailure : std::uint8_t;

}  // namespace warpsan::emu

namespace warpsan::emu::hooks {

void on_allocate(Object& object);
void on_release(Object& object);
void on_bad_free(const void* address, const Object* object, const char* deallocator, const Site* site);

// On the host thread that queues the operation.
void on_submit(Operation& operation);
// Its predecessors have ended. Returns false to have the work skipped.
bool on_begin(Operation& operation);
// A launch is about to run, for the first time or after being set aside.
void on_resume(Operation& operation);
// Around a callback, on the thread that runs it.
void on_callback_begin(Operation& operation);
void on_callback_end(Operation& operation);
void on_end(Operation& operation);
// The calling host thread now knows that the operation has ended.
void on_wait(Operation& operation);

// A Block object is about to serve a new launch.
void on_block_prepare(Block& block);
void on_block_begin(Block& block);
void on_block_turn(Block& block);
void on_block_end(Block& block);

// Each is called after the last lane arrives and before any goes on.
void on_block_barrier(Block& block, const Site& site);
void on_warp_barrier(Block& block, unsigned warp, std::uint32_t members);
void on_counted_barrier_reached(Lane& lane, unsigned id);
void on_counted_barrier(Block& block, unsigned id, std::span<Lane* const> waiting);
void on_grid_barrier_reached(Block& block);
void on_grid_barrier(Execution& execution);
void on_grid_barrier_passed(Block& block);

void on_barrier_divergence(const Block& block);
void on_lane_outside_its_mask(const Lane& lane);
void on_lanes_never_arrive(const Lane& lane, std::uint32_t absent);
Origin on_shuffle_from_absent_lane(const Lane& lane, unsigned source);

// Returns true if the launch should stop, and false if only the lane should.
bool on_lane_failure(const Lane& lane, const Site& site, DeviceFailure failure, std::string_view detail);
// printf is about to read `text`. Returns as much of it as may be read.
std::string_view on_string_read(Lane& lane, const Site& site, const char* text);
// False while the lane's launch must leave no trace.
bool may_have_effects(const Lane& lane);

void on_progress(const Execution& execution, double seconds);
[[noreturn]] void on_deadlock(std::span<const Execution* const> launches);
[[noreturn]] void on_timeout(const Execution& execution);
[[noreturn]] void on_unsupported_in_kernel(const Lane& lane, const Site& site, std::string_view feature);
// The program has outgrown the emulator or the machine.
[[noreturn]] void on_limit(std::string_view what);

// From the runtime API.

// `api` failed with `error`, and the program never looked at the result or at the last error.
void on_unread_error(std::string_view api, std::string_view error, std::string_view explanation, const Site* site);

// A copy or fill that the API refuses before it is queued, because `address` is not memory that the device can reach.
void on_bad_api_pointer(std::string_view api, const void* address, std::string_view explanation, const Site* site);

// Ends the run with status 69.
[[noreturn]] void on_unsupported(std::string_view feature, const Site* site);

}  // namespace warpsan::emu::hooks
