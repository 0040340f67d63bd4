// The command's own messages, on standard error and in a compiler's style.
#pragma once

#include <string>
#include <string_view>

namespace warpsan {

std::string without_colour(std::string_view text);

// Writes to standard error, keeping colour only on a terminal and when NO_COLOR is not set.
void show(std::string_view text);

// A line in a compiler's style. `place` is "file:line", or "warpsan".
std::string error_line(std::string_view place, std::string_view message);
std::string note_line(std::string_view place, std::string_view message);

}  // namespace warpsan
