// mincore() would be simpler, but it cannot tell a page that is swapped out from one that was never touched.
#include "emu/core/memory/touched_pages.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>
#include <string>
#include <vector>

#include "emu/core/memory/pages.h"
#include "emu/support/files.h"

namespace warpsan::emu {
namespace {

// A shorter range is cheaper to read than to ask about.
constexpr std::size_t kShortestSparseBytes = std::size_t{64} << 10;
constexpr std::size_t kPagesPerRead = 8192;

// An entry of /proc/self/pagemap. See the kernel's Documentation/admin-guide/mm/pagemap.rst.
struct PageMapEntry {
  static constexpr std::uint64_t kPresent = std::uint64_t{1} << 63;
  static constexpr std::uint64_t kSwapped = std::uint64_t{1} << 62;
  static constexpr std::uint64_t kOfFile = std::uint64_t{1} << 61;

  [[nodiscard]] bool is_own() const { return (bits & (kPresent | kSwapped)) != 0 && (bits & kOfFile) == 0; }

  std::uint64_t bits = 0;
};

bool read_entries(int page_map, std::uintptr_t first_page, std::vector<PageMapEntry>& entries) {
  const std::size_t bytes = entries.size() * sizeof(PageMapEntry);
  return pread(page_map, entries.data(), bytes, static_cast<off_t>(first_page * sizeof(PageMapEntry))) ==
         static_cast<ssize_t>(bytes);
}

// Some sandboxes have a page map that says nothing. The page of a local variable must be in it.
bool is_truthful(int page_map) {
  std::vector<PageMapEntry> entries(1);
  return read_entries(page_map, reinterpret_cast<std::uintptr_t>(&entries) / kPageBytes, entries) &&
         entries.front().is_own();
}

}  // namespace

TouchedPages::~TouchedPages() {
  if (page_map_ && *page_map_ >= 0) close(*page_map_);
}

bool TouchedPages::open() {
  if (page_map_) return *page_map_ >= 0;
  const std::optional<std::string> mappings = try_read_file("/proc/self/maps");
  page_map_ = mappings ? ::open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC) : -1;
  if (*page_map_ >= 0 && !is_truthful(*page_map_)) close(std::exchange(*page_map_, -1));
  if (!mappings || *page_map_ < 0) return false;

  std::istringstream lines(*mappings);
  lines.imbue(std::locale::classic());
  for (std::string rest; lines; std::getline(lines, rest)) {
    std::uintptr_t begin = 0, end = 0, inode = 0;
    char dash = 0;
    std::string permissions, offset, device;
    lines >> std::hex >> begin >> dash >> end >> permissions >> offset >> device >> std::dec >> inode;
    if (inode != 0) file_begins_[end] = begin;
  }
  return true;
}

void TouchedPages::for_each_run(std::uintptr_t begin, std::uintptr_t end,
                                const std::function<void(const Run&)>& visit) {
  if (end - begin < kShortestSparseBytes || !open()) return visit({begin, end, Contents::own});
  while (begin < end) {
    const auto file = file_begins_.upper_bound(begin);
    Run whole{begin, end, Contents::zeros};
    if (file != file_begins_.end()) {
      const bool is_inside = file->second <= begin;
      whole = {begin, std::min(end, is_inside ? file->first : file->second),
               is_inside ? Contents::of_file : Contents::zeros};
    }
    divide(whole, visit);
    begin = whole.end;
  }
}

// `whole` has the contents of those pages that the process has no copy of.
void TouchedPages::divide(const Run& whole, const std::function<void(const Run&)>& visit) const {
  Run run{whole.begin, whole.begin, whole.contents};
  std::vector<PageMapEntry> entries;
  while (run.end < whole.end) {
    const std::uintptr_t first_page = run.end / kPageBytes;
    entries.resize(std::min(kPagesPerRead, round_up(whole.end, kPageBytes) / kPageBytes - first_page));
    const bool is_known = read_entries(page_map_.value_or(-1), first_page, entries);
    for (const PageMapEntry entry : entries) {
      const Contents contents = !is_known || entry.is_own() ? Contents::own : whole.contents;
      if (contents != run.contents) {
        if (run.end != run.begin) visit(run);
        run = {run.end, run.end, contents};
      }
      run.end = std::min(whole.end, round_up(run.end + 1, kPageBytes));
    }
  }
  visit(run);
}

}  // namespace warpsan::emu
