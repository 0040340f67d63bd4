// What the instructions that access memory have in common.
#pragma once

#include "emu/abi/records.h"
#include "emu/compiler/ptx/emitter.h"

namespace warpsan::ptx {

// Takes a state space, if there is one, computes the address in the operand, and requires it to be in that space.
Value* take_address(Emitter& e, std::size_t index);
// The same, for an instruction that states its own requirements.
Value* take_unchecked_address(Emitter& e, std::size_t index);
// See __warpsan_require().
void require(Emitter& e, Value* address, unsigned alignment, Window window, Value* only_if = nullptr);

std::optional<Order> take_order(Emitter& e);
// Every cluster has one block, so cluster scope is block scope.
Scope take_scope(Emitter& e, Scope otherwise = Scope::device);

// Emits an atomic of the size of `value`, and returns the old value.
Value* atomic(Emitter& e, Value* address, AtomicOp op, Value* value, Order order, Scope scope,
              Value* expected = nullptr, emu::SiteForm form = emu::SiteForm::ordinary);

}  // namespace warpsan::ptx
