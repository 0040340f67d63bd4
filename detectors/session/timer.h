// A timer, on a thread that the interceptors do not take for one of the program's.
#pragma once

#include <chrono>
#include <functional>

namespace warpsan::session {

void call_later(std::chrono::duration<double> delay, std::function<void()> action);

}  // namespace warpsan::session
