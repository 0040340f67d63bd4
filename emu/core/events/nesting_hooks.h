// The hooks about nested operations (emu/core/device/operation.h) and about the memory that they borrow. See hooks.h.
#pragma once

#include <memory>

#include "emu/abi/lane.h"

namespace warpsan::emu {

struct Extent;
struct Operation;
struct Region;

}  // namespace warpsan::emu

namespace warpsan::emu::hooks {

// In place of on_submit(). `lane` is the thread of the parent that queues the operation, or null if its Spawner does.
void on_nested_submit(Operation& nested, Lane* lane);
// For an operation that has a Spawner, on_end() is only the end of its own work. This comes once all that is nested in
// it has ended too.
void on_nested_work_end(Operation& parent);
// The operation has ended, with all that is nested in it, and is about to leave its parent.
void on_return_to_parent(Operation& nested);

// The calling host thread has queued a batch that reads this pageable memory at some time before it ends.
void on_pageable_source(const std::shared_ptr<Operation>& batch, const Region& source, const Extent& extent);

}  // namespace warpsan::emu::hooks
