#include "tools/common/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "tools/common/failure.h"

namespace warpsan {
namespace {

// A signal handler can take no lock, so children are listed in fixed slots. One that finds no slot is not signalled.
std::array<std::atomic<pid_t>, 256> children;
std::atomic<int> received_signal;

void forward(int signal, siginfo_t* origin, void* /*context*/) {
  received_signal = signal;
  if (origin->si_code == SI_KERNEL) return;  // the terminal has signalled the whole process group
  for (const auto& slot : children) {
    if (const pid_t child = slot.load(); child != 0) kill(child, signal);
  }
}

void replace_child(pid_t from, pid_t to) {
  for (auto& slot : children) {
    if (pid_t expected = from; slot.compare_exchange_strong(expected, to)) return;
  }
}

Words environment_with(const Words& changes) {
  const auto name_of = [](std::string_view entry) { return entry.substr(0, entry.find('=')); };
  Words entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const std::string& change : changes) {
    std::erase_if(entries, [&](const std::string& entry) { return name_of(entry) == name_of(change); });
    if (contains(change, "=")) entries.push_back(change);
  }
  return entries;
}

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

bool redirect(int stream, const fs::path& path, int mode) {
  if (path.empty()) return true;
  const int file = open(path.c_str(), mode | O_CLOEXEC, 0666);
  return file >= 0 && dup2(file, stream) >= 0;
}

// Runs between fork and exec, where nothing may allocate. Only a failure writes to `error_pipe`.
[[noreturn]] void become(const Process& process, char** arguments, char** environment, int error_pipe) {
  constexpr int kWriting = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (redirect(STDIN_FILENO, process.input, O_RDONLY) && redirect(STDOUT_FILENO, process.output, kWriting) &&
      redirect(STDERR_FILENO, process.errors, kWriting)) {
    execve(arguments[0], arguments, environment);
  }
  const int error = errno;
  std::ignore = write(error_pipe, &error, sizeof error);
  _exit(exit_status::kInternal);
}

}  // namespace

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::optional<fs::path> find_program(const std::string& name) {
  for (const std::string& folder : contains(name, "/") ? Words{""} : split_at_any(variable("PATH"), ":")) {
    fs::path candidate = fs::path(folder) / name;
    if (access(candidate.c_str(), X_OK) == 0 && !fs::is_directory(candidate)) return candidate;
  }
  return std::nullopt;
}

Exit execute(const Process& process) {
  stop_if_interrupted();
  Words command = process.command;
  Words environment = environment_with(process.environment);
  std::vector<char*> arguments = pointers_to(command);
  std::vector<char*> variables = pointers_to(environment);
  const auto cannot_run = [&](int error) {
    return Failure(exit_status::kInternal, fmt::format("cannot run '{}': {}", command.front(), std::strerror(error)));
  };

  std::array<int, 2> error_pipe{};
  if (pipe2(error_pipe.data(), O_CLOEXEC | O_NONBLOCK) != 0) throw cannot_run(errno);
  const pid_t child = fork();
  if (child == 0) become(process, arguments.data(), variables.data(), error_pipe[1]);
  int error = child < 0 ? errno : 0;
  int state = 0;
  if (child > 0) {
    replace_child(0, child);
    while (waitpid(child, &state, 0) < 0 && errno == EINTR) {
    }
    replace_child(child, 0);
    std::ignore = read(error_pipe[0], &error, sizeof error);
  }
  for (const int end : error_pipe) close(end);
  if (error != 0) throw cannot_run(error);
  if (WIFSIGNALED(state))
    return {.status = exit_status::kFirstSignal + WTERMSIG(state), .signal = WTERMSIG(state), .process = child};
  return {.status = WEXITSTATUS(state), .process = child};
}

void forward_signals() {
  std::signal(SIGCHLD, SIG_DFL);  // if the caller ignores it, no exit status can be collected
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // nohup, or a shell's background job
    action.sa_sigaction = forward;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

int interruption() { return received_signal; }

void stop_if_interrupted() {
  if (interruption() != 0) throw Failure(exit_status::kFirstSignal + interruption());
}

}  // namespace warpsan
