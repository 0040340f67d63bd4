#include "tools/driver/tool_runner.h"

#include <fmt/core.h>

#include <cstring>
#include <memory>
#include <semaphore>
#include <thread>

#include "emu/support/files.h"
#include "tools/common/process.h"
#include "tools/common/terminal.h"
#include "tools/driver/processor.h"

namespace warpsan::driver {
namespace {

// Limits how many tools run at once. There are at least two slots, so that a file's two sides compile together.
std::counting_semaphore<>& tool_slots() {
  static std::counting_semaphore<> slots(std::max(2U, std::thread::hardware_concurrency()));
  return slots;
}

}  // namespace

std::string ToolRunner::run(const Words& command) {
  if (verbose_) show(fmt::format("warpsan: {}\n", join_for_shell(command)));
  const fs::path log = cache_.scratch("log");
  const auto release = [](std::counting_semaphore<>* slots) { slots->release(); };
  tool_slots().acquire();
  const std::unique_ptr<std::counting_semaphore<>, decltype(release)> slot(&tool_slots(), release);
  // These variables are removed because the request already lists their folders, except those of a real toolkit.
  const Exit exit = execute({.command = command,
                             .environment = {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"},
                             .input = "/dev/null",
                             .output = log,
                             .errors = log});
  stop_if_interrupted();
  std::string messages = try_read_file(log).value_or("");
  if (exit.status == 0) return messages;
  if (exit.signal == 0 && !contains(messages, "PLEASE submit a bug report")) throw Refusal(exit.status, messages);
  show(messages);
  throw Failure(exit_status::kInternal,
                fmt::format("{} crashed{}", fs::path(command.front()).filename().string(),
                            exit.signal == 0 ? "" : std::string(": ") + strsignal(exit.signal)));
}

Words key_of(const Words& command) {
  Words key = {version_of("/proc/self/exe"), version_of(command.front()), native_features(command)};
  append(key, command);
  return key;
}

}  // namespace warpsan::driver
