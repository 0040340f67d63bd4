// Which pages of a sparse range may hold anything but zeros, so that a walk over the range can leave the rest alone.
// Reading them would take time and page tables. The answers come from /proc, and without it every page counts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>

namespace warpsan::emu {

// Nothing may change the pages or their mappings while one of these is asked about them.
class TouchedPages {
 public:
  enum class Contents : std::uint8_t {
    zeros,    // it has never been touched
    own,      // anything
    of_file,  // it is a private mapping of a file, and has not been written to
  };
  // Consecutive bytes with one kind of contents. Those of a file lie in one mapping.
  struct Run {
    std::uintptr_t begin, end;
    Contents contents;
  };

  TouchedPages() = default;
  ~TouchedPages();
  TouchedPages(const TouchedPages&) = delete;
  TouchedPages& operator=(const TouchedPages&) = delete;

  // Divides the range into runs, and visits them in order.
  void for_each_run(std::uintptr_t begin, std::uintptr_t end, const std::function<void(const Run&)>& visit);

 private:
  bool open();
  void divide(const Run& whole, const std::function<void(const Run&)>& visit) const;

  std::optional<int> page_map_;                           // once open() has been tried; negative if that failed
  std::map<std::uintptr_t, std::uintptr_t> file_begins_;  // of each mapping of a file, by its end
};

}  // namespace warpsan::emu
