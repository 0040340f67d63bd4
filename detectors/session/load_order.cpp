#include "detectors/session/load_order.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "detectors/session/run.h"

namespace warpsan::session {
namespace {

constexpr const char* kPreload = "LD_PRELOAD";
// Marks the second start, and holds the user's own LD_PRELOAD.
constexpr const char* kOwnPreload = "WARPSAN_OWN_PRELOAD";

bool wrappers_active = false;

const char* runtime_path() {
  Dl_info library{};
  dladdr(&wrappers_active, &library);
  return library.dli_fname;
}

// While its constructors run, a library that dlopen() loads is not yet among the program's own.
bool was_loaded_at_start() { return dlsym(dlopen(nullptr, RTLD_LAZY), "warpsan_watch_begin") != nullptr; }

bool precedes_the_libraries() {
  return dlsym(RTLD_NEXT, "pthread_create") != nullptr && dlsym(RTLD_NEXT, "__cxa_guard_acquire") != nullptr;
}

// LD_PRELOAD has no way to quote its separators.
std::string name_to_preload() {
  std::string path = runtime_path();
  if (path.find_first_of(" :") == std::string::npos) return path;
  return fmt::format("/proc/{}/fd/{}", getpid(), open(path.c_str(), O_RDONLY));
}

// Returns only if it fails.
void start_again(char** arguments) {
  const char* given = std::getenv(kPreload);
  const std::string own = given == nullptr ? "" : given;
  setenv(kOwnPreload, own.c_str(), 1);
  setenv(kPreload, fmt::format("{} {}", own, name_to_preload()).c_str(), 1);
  std::error_code ignored;
  execv(std::filesystem::read_symlink("/proc/self/exe", ignored).c_str(), arguments);
}

// The program's children must not inherit the runtime.
void restore_environment() {
  const char* own = std::getenv(kOwnPreload);
  if (own == nullptr) return;
  if (*own == '\0') {
    unsetenv(kPreload);
  } else {
    setenv(kPreload, own, 1);
  }
  unsetenv(kOwnPreload);
}

// The C library gives constructors the arguments of main(). This one runs before the runtime's others.
[[gnu::constructor(101)]] void settle_load_order(int /*count*/, char** arguments) {
  if (!was_loaded_at_start()) return;
  wrappers_active = precedes_the_libraries();
  if (!wrappers_active && std::getenv(kOwnPreload) == nullptr) start_again(arguments);
  restore_environment();
}

}  // namespace

void* wrapped_function(const char* name) {
  if (void* next = dlsym(RTLD_NEXT, name)) return next;
  return dlsym(dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD), name);  // this searches the C library too
}

void require_wrappers_if_threaded() {
  if (wrappers_active) return;
  static const pid_t first = gettid();
  if (gettid() == first) return;
  end_run(ExitReason::unsupported,
          fmt::format("a second host thread uses the device in a library that was loaded with dlopen(); run the "
                      "program with LD_PRELOAD={}",
                      std::filesystem::canonical(runtime_path()).string()));
}

}  // namespace warpsan::session
