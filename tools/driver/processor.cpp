#include "tools/driver/processor.h"

#include <fmt/core.h>

#include "emu/abi/processor.h"
#include "emu/support/files.h"
#include "tools/common/failure.h"
#include "tools/common/process.h"

namespace warpsan::driver {

std::string device_processor() {
  std::string chosen = variable("WARPSAN_PROCESSOR");
  if (chosen.empty()) return std::string(abi::has_modern_processor() ? abi::kModernProcessor : abi::kOldestProcessor);
  if (is_one_of(chosen, {abi::kOldestProcessor, abi::kModernProcessor})) return chosen;
  refuse(fmt::format("WARPSAN_PROCESSOR must be {} or {}, not '{}'", abi::kOldestProcessor, abi::kModernProcessor,
                     chosen));
}

std::string native_features(const Words& command) {
  if (std::ranges::none_of(command, [](const std::string& word) { return word.ends_with("=native"); })) return {};
  return std::string(between(read_file("/proc/cpuinfo"), "\nflags", "\n"));
}

}  // namespace warpsan::driver
