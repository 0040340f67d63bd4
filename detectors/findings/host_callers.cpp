#include "detectors/findings/host_callers.h"

#include <backtrace.h>
#include <dlfcn.h>
#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <filesystem>
#include <mutex>

#include "emu/core/memory/host_stacks.h"
#include "emu/support/spin_lock.h"
#include "emu/support/strings.h"

namespace warpsan::detect {
namespace {

using HostFrames = std::vector<report::StackFrame>;

// A line table has plain names, and full debug information has mangled ones.
std::string short_name(const char* function) {
  return function != nullptr ? unqualified_function_name(llvm::demangle(function)) : std::string();
}

bool is_system_header(std::string_view file) {
  return file.starts_with("/usr/include/") || file.starts_with("/usr/lib/") ||
         file.find("/lib/warpsan/") != std::string_view::npos;
}

// The frames so far, and the symbol that holds the address being looked up.
struct Lookup {
  HostFrames frames;
  const char* symbol = nullptr;
};

void note_symbol(void* lookup, std::uintptr_t /*address*/, const char* name, std::uintptr_t /*start*/,
                 std::uintptr_t /*size*/) {
  static_cast<Lookup*>(lookup)->symbol = name;
}

// A line table names only the functions that were inlined, and those that they were inlined into.
int add_source_frame(void* data, std::uintptr_t /*address*/, const char* file, int line, const char* function) {
  if (file == nullptr || line <= 0) return 0;
  Lookup& lookup = *static_cast<Lookup*>(data);
  std::string path = std::filesystem::path(file).lexically_normal();
  const bool library = is_system_header(path);
  lookup.frames.push_back({short_name(function != nullptr ? function : lookup.symbol), std::move(path),
                           static_cast<unsigned>(line), 0, library});
  return 0;
}

void ignore_error(void* /*lookup*/, const char* /*message*/, int /*error*/) {}

// Reading the tables takes a while, so it happens when they are first needed.
struct DebugTables {
  std::mutex mutex;
  backtrace_state* state = backtrace_create_state(nullptr, 0, ignore_error, nullptr);
};

HostFrames symbolise(std::span<const std::uintptr_t> return_addresses) {
  auto& [mutex, state] = immortal<DebugTables>();
  const std::scoped_lock guard(mutex);
  Lookup lookup;
  for (const std::uintptr_t address : return_addresses) {
    backtrace_syminfo(state, address - 1, note_symbol, ignore_error, &lookup);
    backtrace_pcinfo(state, address - 1, add_source_frame, ignore_error, &lookup);
  }
  return std::move(lookup.frames);
}

}  // namespace

HostFrames host_callers_of(const emu::Site& site) {
  // Nothing of interest calls main(), and most small programs launch from there.
  if (emu::host_stack_of(site).empty() || site.frame == nullptr || std::string_view(site.frame->function) == "main")
    return {};
  HostFrames frames = symbolise(emu::host_stack_of(site));
  const std::filesystem::path name = std::filesystem::path(site.frame->file).filename();
  const auto own = std::ranges::find_if(frames, [&](const report::StackFrame& frame) {
    return frame.line == site.frame->line && std::filesystem::path(frame.file).filename() == name;
  });
  if (own == frames.end()) return {};
  // The C library has line tables too, where its debug symbols are installed.
  const auto start_up = std::find_if(own + 1, frames.end(), [](const report::StackFrame& frame) {
    return frame.function.starts_with("__libc_start") || frame.function == "start_thread";
  });
  return {own + 1, start_up};
}

std::optional<HostSymbol> host_symbol_at(std::uintptr_t address) {
  dl_find_object image{};
  if (_dl_find_object(reinterpret_cast<void*>(address), &image) != 0) return std::nullopt;
  const auto keep = [](void* found, std::uintptr_t /*address*/, const char* name, std::uintptr_t begin,
                       std::uintptr_t size) {
    if (name != nullptr) *static_cast<std::optional<HostSymbol>*>(found) = {name, begin, size};
  };
  auto& [mutex, state] = immortal<DebugTables>();
  const std::scoped_lock guard(mutex);
  std::optional<HostSymbol> found;
  backtrace_syminfo(state, address, keep, ignore_error, &found);
  return found;
}

std::string plain_name_of(const HostSymbol& symbol) {
  const std::string name = llvm::demangle(symbol.name);
  return name.substr(name.rfind(':') + 1);
}

}  // namespace warpsan::detect
