// Threads of the runtime's own, which the interceptors do not take for the program's.
#pragma once

#include <functional>

namespace warpsan::emu {

// The thread is detached.
void start_own_thread(std::function<void()> body);

}  // namespace warpsan::emu
