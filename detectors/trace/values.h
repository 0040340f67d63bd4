// The program's values, as a trace stores them.
#pragma once

#include "detectors/trace/database.h"
#include "emu/core/events/observer.h"

namespace warpsan::trace {

// A number if it is one integer or finite float, text for anything else that is short, and otherwise nothing.
Value value_at(const void* address, std::size_t size, emu::ValueType type);
// The same for the bytes that an access touches.
Value value_of(const emu::AccessEvent& access);

Value mask_value(std::uint64_t bits);

}  // namespace warpsan::trace
