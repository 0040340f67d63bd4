// Publishing allocates and takes locks, which a signal handler must not, and it needs more stack than a fiber has. So a
// thread of its own sleeps until an exit is announced, then publishes and ends the process. Only a normal exit
// publishes on the exiting thread, because it must go on to the C library's own clean-up.
#include "detectors/session/exit_handlers.h"

#include <fmt/core.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>

#include "detectors/session/load_order.h"
#include "emu/abi/exit_status.h"
#include "emu/support/files.h"

// The linker defines these around the code of the module that holds this file.
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start, __etext;

namespace warpsan::session {
namespace {

// A thread that crashed may hold a lock that publishing needs.
constexpr int kPatienceSeconds = 30;

constexpr std::array kCrashes = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};
constexpr std::array kInterruptions = {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGPIPE, SIGALRM, SIGXCPU};

// Plain data, since a signal handler fills it in.
struct Request {
  const report::Process* process = nullptr;
  int status = 0;
  int signal = 0;
  std::optional<const void*> fault_address;
  bool in_runtime = false;
  pthread_t thread{};
};

enum class Stage : std::uint8_t { running, publishing, published };

struct State {
  ExitHandlers handlers{};
  pid_t owner = 0;  // a child of vfork() shares this memory, and must leave it alone
  bool forked = false;
  std::atomic<Stage> stage = Stage::running;
  std::atomic<pthread_t> publisher{};
  Request request;
  sem_t requested{};
  std::optional<int> failure;
  std::optional<int> quick_exit_status;
};

State& state() {
  static constinit State instance;
  return instance;
}

bool claim() {
  Stage expected = Stage::running;
  return state().stage.compare_exchange_strong(expected, Stage::publishing);
}

void sleep_for(int seconds) {
  timespec rest{.tv_sec = seconds, .tv_nsec = 0};
  while (nanosleep(&rest, &rest) != 0) {
  }
}

[[noreturn]] void give_up(std::string_view cause) {
  write_all(STDERR_FILENO, "warpsan: internal error: the report could not be written: ");
  write_all(STDERR_FILENO, cause);
  write_all(STDERR_FILENO, "\n");
  exit_silently(exit_status::kInternal);
}

[[noreturn]] void await_the_end() {
  sleep_for(kPatienceSeconds);
  give_up("the process is stuck");
}

void announce(const Request& request) {
  if (!claim()) return;
  state().request = request;
  sem_post(&state().requested);
}

// Another thread may be stopped for good inside printf().
void flush_output_if_free() {
  if (ftrylockfile(stdout) != 0) return;
  std::cout.flush();
  static_cast<void>(std::fflush(stdout));
  funlockfile(stdout);
}

void publish(const report::Process& process) {
  state().publisher = pthread_self();
  try {
    state().failure = state().handlers.publish(process);
  } catch (const std::exception& error) {
    give_up(error.what());
  }
}

report::Process describe(const Request& request) {
  if (request.process != nullptr) return *request.process;
  report::Process process;
  process.status = request.status;
  if (request.signal == 0) return process;
  process.end = request.in_runtime ? report::Process::End::internal : report::Process::End::signal;
  process.reason = fmt::format("{} SIG{}", request.in_runtime ? "the runtime crashed with" : "was ended by",
                               sigabbrev_np(request.signal));
  if (request.fault_address) process.reason += fmt::format(" at address {}", *request.fault_address);
  return process;
}

void restore_default(int signal) { static_cast<void>(std::signal(signal, SIG_DFL)); }

void* serve_request(void* /*unused*/) {
  while (sem_wait(&state().requested) != 0) {
  }
  const Request& request = state().request;
  // _exit() promises not to flush, and a child's buffer may be a copy of its parent's.
  if (request.process != nullptr || (request.signal != 0 && !state().forked)) flush_output_if_free();
  publish(describe(request));
  if (request.signal != 0 && !state().failure) {
    // The parent sees the signal, and a core file shows the thread that got it.
    restore_default(request.signal);
    if (request.fault_address) pthread_kill(request.thread, request.signal);
    kill(getpid(), request.signal);
    sleep_for(1);
  }
  exit_silently(state().failure.value_or(request.status));
}

void start_reporter_thread() {
  state().owner = getpid();
  sem_init(&state().requested, 0, 0);
  // It must not take signals that the program waits for, but its own crash should be seen.
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  for (const int signal : kCrashes) sigdelset(&blocked, signal);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, serve_request, nullptr) != 0) give_up("no thread can be started");
  pthread_setname_np(thread, "warpsan-report");
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

bool is_runtime_code(const ucontext_t& context) {
#if defined(__x86_64__)
  const auto address = static_cast<std::uintptr_t>(context.uc_mcontext.gregs[REG_RIP]);
#else
  const std::uintptr_t address = context.uc_mcontext.pc;
#endif
  return reinterpret_cast<std::uintptr_t>(&__ehdr_start) <= address &&
         address < reinterpret_cast<std::uintptr_t>(&__etext);
}

// True if there is nothing to publish, and the signal has been left to take its course.
bool stand_aside(int signal) {
  if (getpid() == state().owner && state().stage != Stage::published) return false;
  if (const std::optional<int> failure = state().failure) exit_silently(*failure);
  restore_default(signal);
  static_cast<void>(raise(signal));
  return true;
}

void on_crash(int signal, siginfo_t* info, void* context) {
  if (stand_aside(signal)) return;
  if (pthread_equal(state().publisher, pthread_self()) != 0) give_up("it crashed");
  Request request{.status = exit_status::kFirstSignal + signal, .signal = signal, .thread = pthread_self()};
  if (info->si_code > 0) {
    request.fault_address = info->si_addr;
    request.in_runtime = is_runtime_code(*static_cast<const ucontext_t*>(context));
  }
  announce(request);
  await_the_end();
}

void on_interruption(int signal, siginfo_t* /*info*/, void* /*context*/) {
  if (stand_aside(signal) || state().stage != Stage::running) return;
  const int saved_errno = errno;
  announce({.status = exit_status::kFirstSignal + signal, .signal = signal});
  // If the process outlives this pause, this thread probably holds a lock that the reporter needs.
  sleep_for(1);
  errno = saved_errno;
}

// A signal that is ignored, as under nohup, or that another tool handles, is left as it is.
void handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action{};
  if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER;
  sigaction(signal, &action, nullptr);
}

// Without it, a stack overflow in host code would leave the handler no room.
void install_alternate_stack() {
  static std::array<std::byte, std::size_t{256} << 10U> memory;
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || stack.ss_flags != SS_DISABLE) return;
  stack = {.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
  sigaltstack(&stack, nullptr);
}

void on_normal_exit(int status, void* /*unused*/) {
  std::cout.flush();
  static_cast<void>(std::fflush(nullptr));
  if (!claim()) await_the_end();
  report::Process process;
  process.status = status;
  publish(process);
  state().stage = Stage::published;
  // In glibc a nested exit() runs the remaining handlers and then uses the newer status.
  if (const std::optional<int> failure = state().failure) std::exit(*failure);
}

[[noreturn]] void on_immediate_exit(int status) {
  if (getpid() != state().owner) exit_silently(status);
  if (state().stage == Stage::published) exit_silently(state().failure.value_or(status));
  announce({.status = status});
  await_the_end();
}

void on_quick_exit() {
  if (const std::optional<int> status = state().quick_exit_status) on_immediate_exit(*status);
}

void in_child() {
  if (state().stage != Stage::running) return;
  state().forked = true;
  state().handlers.in_child();
  start_reporter_thread();
}

}  // namespace

void install_exit_handlers(const ExitHandlers& handlers) {
  state().handlers = handlers;
  start_reporter_thread();
  install_alternate_stack();
  for (const int signal : kCrashes) handle(signal, on_crash);
  for (const int signal : kInterruptions) handle(signal, on_interruption);
  // Handlers run in reverse order, and these are registered before the program has run any code.
  if (on_exit(on_normal_exit, nullptr) != 0 || std::atexit(handlers.before_teardown) != 0 ||
      std::at_quick_exit(on_quick_exit) != 0 || pthread_atfork(handlers.before_fork, nullptr, in_child) != 0) {
    give_up("no exit handler can be registered");
  }
}

void end_process(const report::Process& process) {
  if (state().stage == Stage::published) exit_silently(state().failure.value_or(process.status));
  if (pthread_equal(state().publisher, pthread_self()) != 0) give_up(process.reason);
  // Stale code is refused from a constructor. Under dlopen() this thread then holds the dynamic linker's lock, which
  // the reporter would wait for.
  if (process.end == report::Process::End::unstarted && claim()) {
    flush_output_if_free();
    publish(process);
    exit_silently(state().failure.value_or(process.status));
  }
  announce({.process = &process, .status = process.status});
  await_the_end();
}

void exit_silently(int status) {
  while (true) syscall(SYS_exit_group, status);
}

}  // namespace warpsan::session

// These stand in front of the C library's, which run no handler or do not tell it the status.
extern "C" {

void _exit(int status) { warpsan::session::on_immediate_exit(status); }

void _Exit(int status) noexcept { warpsan::session::on_immediate_exit(status); }

void quick_exit(int status) noexcept {
  warpsan::session::state().quick_exit_status = status;
  reinterpret_cast<void (*)(int)>(warpsan::session::wrapped_function("quick_exit"))(status);
  warpsan::session::on_immediate_exit(status);
}
}
