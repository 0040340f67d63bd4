// What the instructions that access memory have in common.
#pragma once

#include "emu/abi/records.h"
#include "emu/compiler/ptx/emitter.h"

namespace warpsan::ptx {

// Takes the first state space among the modifiers, if there is one.
Window take_window(Emitter& e);
// The generic address that an operand in that space stands for.
Value* address_in(Emitter& e, std::size_t index, Window window);
// What shared addresses count from.
Value* shared_window(Emitter& e);
// Takes a state space, if there is one, computes the address in the operand, and requires it to be in that space.
Value* take_address(Emitter& e, std::size_t index);
// The same, for an instruction that states its own requirements.
Value* take_unchecked_address(Emitter& e, std::size_t index);
// See __warpsan_require().
void require(Emitter& e, Value* address, unsigned alignment, Window window, Value* only_if = nullptr);

// The arguments of __warpsan_sync_step(). Those that are null are 0.
struct Step {
  SyncOp op;
  Value *barrier = nullptr, *count = nullptr, *bytes = nullptr;
  Order order = Order::relaxed;
  Scope scope = Scope::block;
};
Value* take_step(Emitter& e, const Step& step);
// Repeats a wait until it succeeds.
void block_until(Emitter& e, const Step& wait);

std::optional<Order> take_order(Emitter& e);
Scope take_scope(Emitter& e, Scope otherwise = Scope::device);

// Emits an atomic of the size of `value`, and returns the old value.
Value* atomic(Emitter& e, Value* address, AtomicOp op, Value* value, Order order, Scope scope,
              Value* expected = nullptr, emu::SiteForm form = emu::SiteForm::ordinary);

}  // namespace warpsan::ptx
