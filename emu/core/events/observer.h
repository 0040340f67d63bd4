// A second audience for the engine, which a tracer or a debugger may be. It judges nothing, and there is usually none.
//
// A listener runs with one worker, so calls about lanes and blocks never overlap. Those below `on_line` come only from
// code built with -G; other code contains no trace of them.
#pragma once

#include <cstdint>
#include <span>

#include "emu/abi/debug_records.h"
#include "emu/abi/lane.h"
#include "emu/abi/object.h"

namespace warpsan::emu {

class Execution;
struct Operation;

// Where a lane's own code stands, which is all that a debugger needs to show its stack.
struct CodePoint {
  const void* return_address = nullptr;
  const void* frame = nullptr;
};

struct AccessEvent {
  const Site* site;
  const void* address;
  std::size_t size;
  ValueType type;
  const Variable* local;  // the local variable that is accessed, and its start, where the compiler can tell
  const void* local_start;
};

class Listener {
 public:
  virtual ~Listener() = default;

  // `execution` is null unless the operation is a launch that will run.
  virtual void on_begin(const Operation& /*operation*/, const Execution* /*execution*/) {}
  virtual void on_end(const Operation& /*operation*/) {}
  // From any host thread.
  virtual void on_release(const Object& /*object*/) {}

  virtual void on_block_begin(Block& /*block*/) {}
  virtual void on_turn_begin(Block& /*block*/) {}
  // No lane is running. Returns true to have the block take another turn at once.
  virtual bool on_turn_end(Block& /*block*/) { return false; }
  virtual void on_block_end(Block& /*block*/) {}

  // These come after the last lane arrives and before any goes on.
  virtual void on_barrier(Block& /*block*/, std::span<Lane* const> /*waiting*/) {}
  virtual void on_warp_primitive(const Lane* /*warp*/, std::uint32_t /*members*/) {}

  // The lane is about to run a new line of the user's code. This and on_position() may suspend it.
  virtual void on_line(Lane& /*lane*/, const Site& /*site*/, CodePoint /*point*/) {}
  // It is in the middle of a line: entering a function, or about to wait or touch memory, or back from a wait.
  virtual void on_position(Lane& /*lane*/, const Site& /*site*/, CodePoint /*point*/) {}
  // Before the access is checked, so the address may be any value.
  virtual void on_access(Lane& /*lane*/, const AccessEvent& /*access*/) {}
  // The lane's latest write has taken effect.
  virtual void on_written(Lane& /*lane*/) {}
  virtual void on_warp_operand(const Site& /*site*/, ValueType /*type*/) {}
  virtual void on_binding(Lane& /*lane*/, const Binding& /*binding*/) {}
};

// Set before the first launch, or never.
inline Listener* listener = nullptr;

// The lane from which `lane` takes its result in the shuffle that it waits in.
unsigned shuffle_source(const Lane& lane);

}  // namespace warpsan::emu
