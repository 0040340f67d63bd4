#include "emu/core/memory/batches.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include "emu/abi/batch_protocol.h"
#include "emu/abi/exit_status.h"
#include "emu/core/events/hooks.h"
#include "emu/support/files.h"
#include "emu/support/strings.h"

namespace warpsan::emu {
namespace {

std::atomic<std::uint64_t> batches_loaded = 0;
std::atomic<double> seconds_compiling = 0;

// Found as the runtime is loaded, before the program can change its directory.
std::filesystem::path find_command() {
  Dl_info runtime{};
  dladdr(&batches_loaded, &runtime);
  std::error_code ignored;
  return std::filesystem::canonical(runtime.dli_fname, ignored).parent_path().parent_path() / "bin" / "warpsan";
}
[[clang::no_destroy]] const std::string warpsan_command = find_command();

// The child, for as long as it keeps the compiled library on disk.
class BatchCompiler {
 public:
  BatchCompiler(const Kernel& kernel, const char* forms) : kernel_(kernel), forms_(forms) {
    const int bitcode = memfd_create("bitcode", MFD_CLOEXEC);
    std::array<int, 2> ends{};
    if (bitcode < 0 || !write_all(bitcode, {kernel.module->bitcode, kernel.module->bitcode_bytes}) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      give_up(std::strerror(errno));
    }
    socket_ = ends[0];
    const int error = spawn(bitcode, ends[1]);
    close(bitcode);
    close(ends[1]);
    if (error != 0) give_up(fmt::format("cannot run '{}': {}", warpsan_command, std::strerror(error)));
  }
  ~BatchCompiler() {
    shutdown(socket_, SHUT_RDWR);  // closing it would not do, if the program has forked meanwhile
    close(socket_);
    wait_for_child();
  }
  BatchCompiler(const BatchCompiler&) = delete;
  BatchCompiler& operator=(const BatchCompiler&) = delete;

  std::string await_library() {
    std::string said;
    for (std::array<char, 4096> buffer{}; !said.ends_with(abi::kEndOfPath);) {
      const ssize_t count = read(socket_, buffer.data(), buffer.size());
      if (count > 0) {
        said.append(buffer.data(), count);
      } else if (count == 0 || errno != EINTR) {
        give_up(said.empty() ? "the compiler was killed" : trim(said), wait_for_child() == exit_status::kInternal);
      }
    }
    said.pop_back();
    return said.substr(said.rfind(abi::kStartOfPath) + 1);
  }

  [[noreturn]] void give_up(std::string_view cause, bool is_own_fault = false) const {
    hooks::on_compile_failure(fmt::format("kernel '{}' could not be compiled for its launch: {}", kernel_.name, cause),
                              is_own_fault);
  }

 private:
  // Returns an errno.
  int spawn(int bitcode, int socket) {
    std::array<std::string, 5> words = {warpsan_command, abi::kBatchCommand, kernel_.module->bitcode_digest,
                                        std::to_string(kernel_.batch), forms_};
    const std::array<char*, 6> arguments = {words[0].data(), words[1].data(), words[2].data(),
                                            words[3].data(), words[4].data(), nullptr};
    // The program may have preloaded the runtime, or a sanitizer.
    std::vector<char*> environment;
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
      if (!std::string_view(*entry).starts_with("LD_PRELOAD=")) environment.push_back(*entry);
    }
    environment.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, bitcode, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    const int error = posix_spawn(&child_, arguments[0], &actions, nullptr, arguments.data(), environment.data());
    posix_spawn_file_actions_destroy(&actions);
    return error;
  }

  // Its exit status, or 0 if the program has taken that.
  int wait_for_child() {
    int state = 0;
    while (waitpid(child_, &state, 0) < 0 && errno == EINTR) {
    }
    return WEXITSTATUS(state);
  }

  const Kernel& kernel_;
  const char* forms_;
  int socket_ = -1;
  pid_t child_ = 0;
};

const Module& compile_and_load(const Kernel& kernel, const char* forms) {
  BatchCompiler compiler(kernel, forms);
  void* library = dlopen(compiler.await_library().c_str(), RTLD_NOW | RTLD_LOCAL);
  const void* batch = library != nullptr ? dlsym(library, kBatchSymbol) : nullptr;
  if (batch == nullptr) compiler.give_up(dlerror(), true);
  return *static_cast<const Module*>(batch);
}

}  // namespace

const Module& load_batch_of(const Kernel& kernel, const char* forms) {
  const auto began = std::chrono::steady_clock::now();
  const Module& batch = compile_and_load(kernel, forms);
  seconds_compiling += std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  ++batches_loaded;
  return batch;
}

CompileTime time_spent_compiling() { return {batches_loaded, seconds_compiling}; }

}  // namespace warpsan::emu
