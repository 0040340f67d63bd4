// 'warpsan compile-batch', which only the runtime calls. See emu/abi/batch_protocol.h.
#include <fmt/core.h>
#include <unistd.h>

#include "emu/abi/batch_protocol.h"
#include "emu/support/files.h"
#include "tools/cli/commands.h"
#include "tools/common/failure.h"
#include "tools/driver/builder.h"

namespace warpsan::cli {

int compile_batch(const Words& words) {
  if (words.size() != 3) refuse(fmt::format("'{}' is for warpsan's runtime to call", abi::kBatchCommand));
  driver::Builder builder({});
  // Tools do not inherit standard input, so they open this process's.
  const fs::path library = builder.compile_batch(
      fmt::format("/proc/{}/fd/{}", fs::read_symlink("/proc/self").string(), STDIN_FILENO), words[0], words[1],
      words[2] == abi::kWarpForms ? driver::KernelForms::warps : driver::KernelForms::threads);
  write_all(STDOUT_FILENO, abi::kStartOfPath + library.string() + abi::kEndOfPath);
  char ignored = 0;
  std::ignore = read(STDOUT_FILENO, &ignored, 1);
  return 0;
}

}  // namespace warpsan::cli
