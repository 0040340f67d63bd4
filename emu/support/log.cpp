#include "emu/support/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>

namespace warpsan::log {
namespace {

// The checked program may use spdlog too, so this is not the registry's default logger. It is never destroyed, because
// the program's static destructors still call the runtime.
spdlog::logger*& logger() {
  static spdlog::logger* instance = nullptr;
  return instance;
}

spdlog::level::level_enum to_spdlog(Level level) {
  static_assert(static_cast<int>(Level::trace) == spdlog::level::trace &&
                static_cast<int>(Level::warn) == spdlog::level::warn);
  return static_cast<spdlog::level::level_enum>(level);
}

}  // namespace

void start(const std::string& level) {
  if (level == "off") return;
  logger() = new spdlog::logger("warpsan", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger()->set_pattern("[warpsan %T.%e %l thread %t] %v");
  logger()->set_level(spdlog::level::from_str(level));
}

bool enabled(Level level) { return logger() != nullptr && logger()->should_log(to_spdlog(level)); }

void write(Level level, std::string_view message) {
  if (enabled(level)) logger()->log(to_spdlog(level), message);
}

}  // namespace warpsan::log
