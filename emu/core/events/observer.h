// Observers watch the engine without being part of it: the tracer, the debugger and each optional check. Any number can
// be on at once, and each hears every event in the order in which they were added. Usually none is on, and then an
// event costs one comparison.
//
// Events about one block never overlap, but those about different blocks may come from different workers at once.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "emu/abi/debug_records.h"
#include "emu/abi/lane.h"
#include "emu/abi/object.h"

namespace warpsan::emu {

class Execution;
struct BulkCopy;
struct Operation;
struct SyncStep;
struct WarpProduct;

// Where a lane's own code stands, which is all that a debugger needs to show its stack.
struct CodePoint {
  const void* return_address = nullptr;
  const void* frame = nullptr;
};

// For an entry point. Code built with -G keeps its frame pointer, and the prologue has just saved it on the stack.
[[gnu::always_inline]] inline CodePoint code_point_of_caller() {
  return {__builtin_return_address(0), *static_cast<const void* const*>(__builtin_frame_address(0))};
}

struct AccessEvent {
  const Site* site;
  const void* address;
  std::size_t size;
  ValueType type;
  const Variable* local;  // the local variable that is accessed, and its start, where the compiler can tell
  const void* local_start;
  const ValueField* fields;  // of a struct whose numbers are not all of `type`; otherwise null
};

class Observer {
 public:
  virtual ~Observer() = default;

  // On the thread that queues the operation, before it can begin. That is a worker if the operation is a nested one.
  virtual void on_submit(const Operation& /*operation*/) {}
  // `execution` is null unless the operation is a launch that will run.
  virtual void on_begin(const Operation& /*operation*/, const Execution* /*execution*/) {}
  virtual void on_end(const Operation& /*operation*/) {}
  // The calling host thread has waited for the operation.
  virtual void on_wait(const Operation& /*operation*/) {}
  // From any host thread or lane.
  virtual void on_release(const Object& /*object*/) {}

  // Whether it wants the events below. They have a price: the engine then skips no idle block, and takes every lane
  // through the scheduler.
  [[nodiscard]] virtual bool follows_lanes() const { return false; }

  virtual void on_block_begin(Block& /*block*/) {}
  virtual void on_time_slice_begin(Block& /*block*/) {}
  // No lane is running. Returns true to give the block another time slice at once.
  virtual bool on_time_slice_end(Block& /*block*/) { return false; }
  virtual void on_block_end(Block& /*block*/) {}

  // These come after the last lane arrives and before any goes on.
  virtual void on_barrier(Block& /*block*/, std::span<Lane* const> /*waiting*/) {}
  virtual void on_warp_primitive(const Lane* /*warp*/, std::uint32_t /*members*/) {}
  // These come after the step has been taken, or the operation has started.
  virtual void on_sync_step(Lane& /*lane*/, const SyncStep& /*step*/) {}
  virtual void on_bulk_copy(Lane& /*lane*/, const BulkCopy& /*copy*/) {}
  virtual void on_matrix_product(Lane& /*lane*/, const WarpProduct& /*product*/) {}
  // Just before on_matrix_product(): the operands are valid, and the accumulators still hold what is added to.
  virtual void on_product_operands(Lane& /*lane*/, const WarpProduct& /*product*/) {}
  // The lane has tried to wait, and will probably try again.
  virtual void on_failed_wait(Lane& /*lane*/, const SyncStep& /*step*/) {}

  // The rest come only from code built with -G. Other code contains no calls for them.

  // The lane is about to run a new line of the user's code. A debugger's breakpoint on the line lies between the two.
  // These and on_position() may suspend the lane.
  virtual void on_line_ahead(Lane& /*lane*/, const Site& /*site*/, CodePoint /*point*/) {}
  virtual void on_line(Lane& /*lane*/, const Site& /*site*/, CodePoint /*point*/) {}
  // It is in the middle of a line: entering a function, or about to wait or touch memory, or back from a wait.
  virtual void on_position(Lane& /*lane*/, const Site& /*site*/, CodePoint /*point*/) {}
  // Before the access is checked, so the address may be any value.
  virtual void on_access(Lane& /*lane*/, const AccessEvent& /*access*/) {}
  // The lane's latest write has taken effect.
  virtual void on_written(Lane& /*lane*/) {}
  // The type of the value that the running lane is about to give to a warp primitive. It has no size if the
  // primitive is only a part of how another instruction is emulated.
  virtual void on_warp_operand(const Site& /*site*/, ValueType /*type*/) {}
  // A variable of the user's has come into scope.
  virtual void on_binding(Lane& /*lane*/, const Binding& /*binding*/) {}
};

// These are never destroyed, because the program's static destructors may still use the device.
[[clang::no_destroy]] inline constinit std::vector<Observer*> observers;
[[clang::no_destroy]] inline constinit std::vector<Observer*> lane_observers;  // those that follow lanes

// Only before the first operation, while there is one thread. The observer must live as long as the process.
inline void add_observer(Observer& observer) {
  observers.push_back(&observer);
  if (observer.follows_lanes()) lane_observers.push_back(&observer);
}

}  // namespace warpsan::emu
