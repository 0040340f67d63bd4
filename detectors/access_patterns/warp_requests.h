// Puts the accesses that a warp's lanes make one after another together again, as the requests that a GPU would make.
//
// Lanes that begin a source line together are on one *visit* to it. Within a visit, each lane's first access at a site
// belongs to one request, its second to the next, and so on.
#pragma once

#include <boost/container/static_vector.hpp>
#include <map>

#include "detectors/access_patterns/totals.h"
#include "emu/core/events/observer.h"

namespace warpsan::patterns {

class WarpRequests {
 public:
  // The lanes of a visit must come here with no other lane of their warp between them.
  void begin_visit(const emu::Lane& lane, const emu::Site& site, Totals& totals);
  void add(const emu::Lane& lane, const emu::AccessEvent& access, bool is_shared);
  // Counts all requests that are still open.
  void flush(const emu::Lane& lane, Totals& totals);

  [[nodiscard]] std::size_t accesses_in_visit(const emu::Lane& lane) const { return lanes_[lane.lane_id()].accesses; }

 private:
  struct Key {
    std::uint64_t visit;
    const emu::Site* site;
    bool is_shared;
    std::uint64_t occurrence;

    auto operator<=>(const Key&) const = default;
  };

  struct LaneProgress {
    std::uint64_t visit = 0;
    std::size_t accesses = 0;
    std::map<const emu::Site*, std::uint64_t> occurrences;
    boost::container::static_vector<Key, 4> extensible;  // its latest accesses whose alignment leaves room for more
  };

  void add_piece(const emu::Lane& lane, const emu::Site& site, std::uintptr_t address, unsigned width, bool is_shared);
  bool extend(const emu::Lane& lane, const emu::Site& site, std::uintptr_t address, unsigned width);
  void flush_before(std::uint64_t visit, const emu::Lane& lane, Totals& totals);

  std::uint64_t visit_ = 0;
  const emu::Site* visited_ = nullptr;
  emu::LaneMask visitors_ = 0;
  emu::PerLane<LaneProgress> lanes_;
  std::map<Key, Request> open_;
};

}  // namespace warpsan::patterns
