// The runtime wraps functions of the C and C++ libraries, which works only if the dynamic linker finds it before them.
//
// A program that reaches the runtime through a shared library of its own has it behind them. Such a program is started
// again, before any of its code has run, with the runtime preloaded. Nothing can be done for one that calls dlopen().
#pragma once

namespace warpsan::session {

// The libraries' own definition of a wrapped function. It may be called before the runtime has started.
void* wrapped_function(const char* name);

// Call it from each host thread that uses the device. Without the wrappers, nothing is known of how two such threads
// order each other, so the second one ends the run as unsupported.
void require_wrappers_if_threaded();

}  // namespace warpsan::session
