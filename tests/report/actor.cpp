// A checked program that does what its arguments say, in turn.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <warpsan/watch.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <thread>

#include "detectors/session/run.h"
#include "tests/report/fake_runtime.h"

namespace {

namespace report = warpsan::report;
namespace session = warpsan::session;

struct Farewell {
  bool armed = false;
  ~Farewell() {
    if (!armed) return;
    std::cout << "destroyed";
    fake_runtime::find(report::Kind::invalid_free, report::Severity::error, 9);
  }
};

Farewell& farewell() {
  static Farewell instance;
  return instance;
}

volatile int* forbidden_page() {
  return static_cast<int*>(mmap(nullptr, sizeof(int), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

int recurse(const volatile int* caller) {
  const std::array<volatile int, 256> frame{*caller};
  return frame.back() != 0 ? 0 : recurse(frame.data()) + frame.front();
}

template <typename Work>
void in_child(Work work) {
  const pid_t child = fork();
  if (child == 0) work();
  int status = 0;
  waitpid(child, &status, 0);
  std::cout << "child " << (WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status)) << '\n' << std::flush;
}

void race(unsigned line) { fake_runtime::find(report::Kind::race, report::Severity::error, line); }

void act(const std::string& step) {
  const std::map<std::string, void (*)()> steps = {
      {"launch", fake_runtime::launch},
      {"race", [] { race(1); }},
      {"other-race", [] { race(2); }},
      {"warning", [] { fake_runtime::find(report::Kind::leak, report::Severity::warning, 3); }},
      {"print", [] { std::cout << "buffered"; }},
      {"destructor", [] { farewell().armed = true; }},
      {"chdir", [] { std::cout << chdir("/"); }},
      {"exit", [] { std::exit(3); }},
      {"_exit", [] { _exit(3); }},
      {"quick_exit", [] { std::quick_exit(3); }},
      {"thread-exit", [] { std::thread([] { std::exit(3); }).join(); }},
      {"abort", [] { std::abort(); }},
      {"throw", [] { throw std::runtime_error("uncaught"); }},
      {"crash", [] { *forbidden_page() = 1; }},
      {"overflow", [] { recurse(std::array{0}.data()); }},
      {"runtime-crash", [] { fake_runtime::store(forbidden_page()); }},
      {"wait",
       [] {
         std::cout << "waiting\n" << std::flush;
         while (true) pause();
       }},
      {"unsupported",
       [] {
         session::end_run(session::ExitReason::unsupported, "cuFoo is missing", {.file = "kernel.cu", .line = 2});
       }},
      {"expected-race",
       [] {
         WarpsanWatch* watch = warpsan_watch_begin();
         race(1);
         warpsan_watch_end(watch, [](const WarpsanFinding*, void*) { return true; }, nullptr);
       }},
      {"broken-invariant", [] { fake_runtime::check_positive(0); }},
      {"stop", [] { session::end_run(session::ExitReason::findings); }},
      {"fork-exit", [] { in_child([] { std::exit(0); }); }},
      {"fork-abort", [] { in_child([] { std::abort(); }); }},
      {"fork-race",
       [] {
         in_child([] {
           race(2);
           _exit(0);
         });
       }},
  };
  steps.at(step)();
}

}  // namespace

int main(int count, char** arguments) {
  for (const char* step : std::span(arguments, count).subspan(1)) act(step);
}
