// The emulator's own log, turned on by --log. spdlog stands behind it; this header spares its callers the weight.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace warpsan::log {

enum class Level : std::uint8_t { trace, debug, info, warn };

// `level` is the value of --log. Called once, before any other thread starts.
void start(const std::string& level);

bool enabled(Level level);
void write(Level level, std::string_view message);

template <typename... Arguments>
void at(Level level, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  if (enabled(level)) write(level, fmt::format(format, std::forward<Arguments>(arguments)...));
}

template <typename... Arguments>
void debug(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  at(Level::debug, format, std::forward<Arguments>(arguments)...);
}

template <typename... Arguments>
void info(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  at(Level::info, format, std::forward<Arguments>(arguments)...);
}

}  // namespace warpsan::log
