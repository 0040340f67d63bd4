#include "detectors/memory/pageable_sources.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "detectors/findings/words.h"
#include "detectors/happens_before/host_thread.h"
#include "detectors/memory/host_locals.h"
#include "emu/core/events/hooks.h"
#include "emu/core/events/nesting_hooks.h"
#include "emu/support/strings.h"

namespace warpsan::detect {
namespace {

struct PageableSource {
  emu::OperationRef batch;
  emu::Region region;
  emu::Extent extent;
  HostRange span;  // from its first byte to its last
  std::uint32_t thread = 0;
  std::optional<HostFrame> frame;  // of that thread, if the source is on its stack

  // The gaps between its rows are not read.
  [[nodiscard]] bool overlaps(HostRange range) const {
    if (!span.overlaps(range)) return false;
    for (std::size_t z = 0; z < extent.depth; ++z) {
      for (std::size_t y = 0; y < extent.height; ++y) {
        const std::span<std::byte> row = region.row(y, z, extent.width);
        if (range.overlaps({reinterpret_cast<std::uintptr_t>(row.data()), row.size()})) return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool is_awaited() const { return emu::hooks::host_follows(*batch); }
  [[nodiscard]] bool has_lost_its_frame() const {
    return frame && thread == HostThread::current().id() && has_returned(*frame);
  }
};

using SourceRef = std::shared_ptr<const PageableSource>;

// Any thread may free memory while it holds any lock, and then comes here. So nothing under this list's lock takes
// another, and the frees that the list makes itself do not look at it.
class PageableSources {
 public:
  static void add(const SourceRef& source) {
    emu::filter_pages(source->span.begin, source->span.size, 1);
    with_list([&](PageableSources& list) {
      list.longest_ = std::max(list.longest_, source->span.size);
      list.by_start_.emplace(source->span.begin, source);
    });
  }

  static void remove(const SourceRef& source) {
    std::size_t removed = 0;
    with_list([&](PageableSources& list) { removed = list.by_start_.erase({source->span.begin, source}); });
    if (removed != 0) emu::filter_pages(source->span.begin, source->span.size, -1);
  }

  // Those whose spans overlap the range.
  static std::vector<SourceRef> in(HostRange range) {
    std::vector<SourceRef> found;
    if (pageable_source_count.load(std::memory_order_relaxed) == 0 || holds_lock) return found;
    with_list([&](const PageableSources& list) {
      auto next = list.by_start_.lower_bound({range.begin - std::min(range.begin, list.longest_), nullptr});
      for (; next != list.by_start_.end() && next->first < range.begin + range.size; ++next) {
        if (next->second->span.overlaps(range)) found.push_back(next->second);
      }
    });
    return found;
  }

 private:
  template <class Use>
  static void with_list(Use use) {
    auto& list = immortal<PageableSources>();
    const std::scoped_lock guard(list.lock_);
    holds_lock = true;
    use(list);
    holds_lock = false;
    pageable_source_count = list.by_start_.size();
    if (list.by_start_.empty()) list.longest_ = 0;
  }

  static inline constinit thread_local bool holds_lock = false;

  SpinLock lock_;
  std::set<std::pair<std::uintptr_t, SourceRef>> by_start_;
  std::size_t longest_ = 0;
};

constexpr HostRange kAllAddresses{0, SIZE_MAX};

constexpr const char* kWhyStillRead =
    "with cudaMemcpySrcAccessOrderStream or cudaMemcpySrcAccessOrderAny, a batched copy may read even a pageable "
    "source "
    "after its call has returned, and this thread has not waited for the stream.";
constexpr const char* kHowToKeep =
    "synchronise with the stream first, or use cudaMemcpySrcAccessOrderDuringApiCall, which reads the source at once.";

report::Location locate_read(const PageableSource& source, std::string note) {
  return locate({source.batch->site}, Role::read, std::move(note),
                fmt::format("read of {} by {}", counted(source.span.size, "byte"), source.batch->api));
}

// `freed_at` may be null.
void report_ended_source(const PageableSource& source, const char* fate, const emu::Site* freed_at) {
  count_finding({.kind = Kind::use_after_free, .first = {source.batch->site}}, [&](Finding& finding) {
    finding.message = fmt::format("{} may read its source after {}", source.batch->api, fate);
    finding.locations.push_back(locate_read(source, ""));
    if (freed_at != nullptr) finding.locations.push_back(locate({freed_at}, Role::free, "it was freed here"));
    finding.details["space"] = "host";
    finding.why = kWhyStillRead;
    finding.hint = kHowToKeep;
  });
}

void report_ended_local(const PageableSource& source) {
  report_ended_source(source, "that local variable has gone out of scope", nullptr);
}

void report_changed_source(const PageableSource& source, std::size_t bytes, const emu::Site* site) {
  count_finding({.kind = Kind::race, .first = {site}, .second = {source.batch->site}}, [&](Finding& finding) {
    finding.message = fmt::format("data race on pageable memory between host code and {}", source.batch->api);
    finding.locations = {locate({site}, Role::write, "", fmt::format("{}-byte write by host code", bytes)),
                         locate_read(source, "it conflicts with this read")};
    finding.details["space"] = "host";
    finding.why = kWhyStillRead;
    finding.hint = kHowToKeep;
  });
}

}  // namespace

// A source is taken off the list before it is reported, since a report frees memory too.

bool check_free_of_pageable_sources(HostRange block) {
  bool has_been_read = true;
  for (const SourceRef& source : PageableSources::in(block)) {
    PageableSources::remove(source);
    if (!source->is_awaited()) report_ended_source(*source, "the host has freed it", emu::current_call_site());
    has_been_read &= source->batch->ended;
  }
  return has_been_read;
}

void check_end_of_pageable_sources(HostRange local) {
  for (const SourceRef& source : PageableSources::in(local)) {
    PageableSources::remove(source);
    if (!source->is_awaited()) report_ended_local(*source);
  }
}

void check_write_to_pageable_sources(HostRange written, const emu::Site* site) {
  for (const SourceRef& source : PageableSources::in(written)) {
    if (!source->batch->ended || !source->overlaps(written) || source->is_awaited()) continue;
    PageableSources::remove(source);
    // The write may be to another variable, which has taken the source's place on the stack.
    if (source->has_lost_its_frame()) {
      report_ended_local(*source);
    } else {
      report_changed_source(*source, written.size, site);
    }
  }
}

bool overlaps_pageable_source(HostRange range) { return !PageableSources::in(range).empty(); }

void check_frames_of_pageable_sources() {
  for (const SourceRef& source : PageableSources::in(kAllAddresses)) {
    if (source->is_awaited() || !source->has_lost_its_frame()) continue;
    PageableSources::remove(source);
    report_ended_local(*source);
  }
}

void forget_awaited_pageable_sources() {
  for (const SourceRef& source : PageableSources::in(kAllAddresses)) {
    if (source->is_awaited()) PageableSources::remove(source);
  }
}

}  // namespace warpsan::detect

namespace warpsan::emu::hooks {

void on_pageable_source(const OperationRef& batch, const Region& source, const Extent& extent) {
  using namespace detect;
  const std::span<std::byte> last = source.row(extent.height - 1, extent.depth - 1, extent.width);
  const HostRange span{reinterpret_cast<std::uintptr_t>(source.start),
                       static_cast<std::size_t>(last.data() + last.size() - source.start)};
  const std::optional<HostFrame> frame = heap_block_at(span.begin) ? std::nullopt : frame_holding(span.begin);
  PageableSources::add(
      std::make_shared<PageableSource>(PageableSource{batch, source, extent, span, HostThread::current().id(), frame}));
}

}  // namespace warpsan::emu::hooks
