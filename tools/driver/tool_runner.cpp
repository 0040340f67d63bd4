#include "tools/driver/tool_runner.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <memory>
#include <semaphore>
#include <system_error>
#include <thread>

#include "emu/support/files.h"
#include "emu/support/strings.h"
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

// A file in memory, so that a tool can still say that the disk is full.
class ToolLog {
 public:
  ToolLog() : descriptor_(memfd_create("warpsan-log", MFD_CLOEXEC)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "cannot keep a tool's messages");
  }
  ToolLog(const ToolLog&) = delete;
  ToolLog& operator=(const ToolLog&) = delete;
  ~ToolLog() { close(descriptor_); }

  // A child can open it too, until it calls exec.
  [[nodiscard]] fs::path path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

 private:
  int descriptor_;
};

// Why the tool could not write, if that is why it failed. A write to a mapped file that has no room raises SIGBUS.
std::optional<std::string> lack_of_space(const Exit& exit, std::string_view messages) {
  const auto mentions = [&](std::string_view cause) {
    // A line with a bar quotes the user's source.
    return std::ranges::any_of(split_lines(messages),
                               [&](std::string_view line) { return contains(line, cause) && !contains(line, " | "); });
  };
  for (const auto& [error, signal] :
       {std::pair(ENOSPC, SIGBUS), std::pair(EDQUOT, SIGBUS), std::pair(EFBIG, SIGXFSZ)}) {
    if (mentions(std::strerror(error)) || exit.signal == signal ||
        mentions(fmt::format("unable to execute command: {}", strsignal(signal)))) {
      return std::strerror(error);
    }
  }
  return std::nullopt;
}

// The folder in which the command writes its output.
fs::path output_folder(const Words& command) {
  const auto flag = std::find(command.rbegin() + 1, command.rend(), "-o");
  return flag != command.rend() ? fs::absolute(*(flag - 1)).parent_path() : fs::current_path();
}

}  // namespace

std::string ToolRunner::run(const Words& command) const {
  if (verbose_) show(fmt::format("warpsan: {}\n", join_for_shell(command)));
  const ToolLog messages_file;
  const fs::path log = messages_file.path();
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
  if (const std::optional<std::string> cause = lack_of_space(exit, messages))
    throw DiskFull(fmt::format("cannot write in '{}': {}", output_folder(command).string(), *cause));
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
