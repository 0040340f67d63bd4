#pragma once

namespace warpsan::emu {

// Called once as the run ends: reports the failed calls whose error the program has still not read.
void report_unread_errors();

}  // namespace warpsan::emu
