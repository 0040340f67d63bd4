// Other programs: the compiler, the linker and the program under test. No shell is ever involved.
#pragma once

#include <optional>
#include <string>

#include "tools/common/files.h"
#include "tools/common/words.h"

namespace warpsan {

// Empty if the environment does not have it.
std::string variable(const char* name);

// Looks on PATH unless `name` has a slash.
std::optional<fs::path> find_program(const std::string& name);

struct Process {
  Words command;        // starts with the program's path
  Words environment{};  // NAME=VALUE sets a variable, and NAME alone removes it
  fs::path input{};     // each of these three is inherited when empty
  fs::path output{};
  fs::path errors{};  // may be the same as `output`
};

struct Exit {
  int status = 0;   // as a shell gives it
  int signal = 0;   // the one that ended the process, if any
  int process = 0;  // its id
};

// Waits for the process, which dies with the command. Any thread may call it.
Exit execute(const Process& process);

// From now on SIGINT, SIGTERM and SIGHUP go to the running children, so that a checked program can still write its
// report and the command can remove its temporary files.
void forward_signals();

// The signal that was forwarded, or 0.
int interruption();

// Throws if there was one.
void stop_if_interrupted();

}  // namespace warpsan
