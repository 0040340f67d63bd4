// Where the time goes: a progress line on a terminal, and the table that --stats prints.
#pragma once

#include "emu/core/device/operation.h"

namespace warpsan::session {

void start_clock();
// Called by the thread that has the device, as each operation begins and ends.
void note_operation_begun(const emu::Operation& operation);
void note_operation_ended(const emu::Operation& operation);
void print_statistics();

}  // namespace warpsan::session
