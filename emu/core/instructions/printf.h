// Device printf.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace warpsan::emu {

// `arguments` holds the promoted values one after another, each at its natural alignment. `read_string` fetches the
// text for a %s. Returns the number of arguments used, as CUDA's printf does.
int append_printf(std::string& output, std::string_view format, const std::byte* arguments,
                  const std::function<std::string_view(const char*)>& read_string);

}  // namespace warpsan::emu
