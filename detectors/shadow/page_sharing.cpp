#include "detectors/shadow/page_sharing.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "emu/core/events/hooks.h"
#include "emu/core/memory/pages.h"
#include "emu/support/assertion.h"
#include "emu/support/files.h"

namespace warpsan::detect {

PageSharing::~PageSharing() {
  if (file_ >= 0) close(file_);
}

void PageSharing::share(Line* first) {
  WARPSAN_CHECK(reinterpret_cast<std::uintptr_t>(first) % emu::kPageBytes == 0);
  const std::span lines(first, kChunkBytes / kLineBytes);
  if (file_ < 0) pattern_ = *first;
  const auto fits = [&](const Line& line) { return line.has_same_list_as(pattern_); };
  if (!std::ranges::all_of(lines, fits)) return;

  if (file_ < 0) {
    file_ = memfd_create("warpsan-shadow", MFD_CLOEXEC);
    if (file_ < 0 || !write_all(file_, {reinterpret_cast<const char*>(first), lines.size_bytes()}))
      emu::hooks::on_limit("there is no memory or file descriptor left for shadow memory");
  }
  if (mmap(first, lines.size_bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file_, 0) ==
      MAP_FAILED) {
    emu::hooks::on_limit("cannot map shadow memory; raise vm.max_map_count");
  }
  madvise(first, lines.size_bytes(), MADV_DONTDUMP);
}

}  // namespace warpsan::detect
