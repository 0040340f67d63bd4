#include "tools/driver/processor.h"

#include <fmt/core.h>

#include "emu/abi/processor.h"
#include "emu/support/files.h"
#include "tools/common/failure.h"
#include "tools/common/process.h"

namespace warpsan::driver {

namespace {

std::string device_processor() {
  std::string chosen = variable("WARPSAN_PROCESSOR");
  if (chosen.empty()) {
    return std::string(abi::has_widest_processor()   ? abi::kWidestProcessor
                       : abi::has_modern_processor() ? abi::kModernProcessor
                                                     : abi::kOldestProcessor);
  }
  if (is_one_of(chosen, {abi::kOldestProcessor, abi::kModernProcessor, abi::kWidestProcessor})) return chosen;
  refuse(fmt::format("WARPSAN_PROCESSOR must be {}, {} or {}, not '{}'", abi::kOldestProcessor, abi::kModernProcessor,
                     abi::kWidestProcessor, chosen));
}

}  // namespace

Words processor_options(KernelForms forms) {
  const std::string best = device_processor();
  if (best == abi::kOldestProcessor) return {"--processor", best};
  Words options = {"--processor", std::string(abi::kModernProcessor)};
  if (forms != KernelForms::threads) append(options, {"--warp-processor", best});
  if (forms == KernelForms::warps) options.emplace_back("--prefer-warps");
  return options;
}

std::string native_features(const Words& command) {
  if (std::ranges::none_of(command, [](const std::string& word) { return word.ends_with("=native"); })) return {};
  return std::string(between(read_file("/proc/cpuinfo"), "\nflags", "\n"));
}

}  // namespace warpsan::driver
