#include "detectors/access_patterns/costs.h"

#include <algorithm>
#include <bit>
#include <boost/container/static_vector.hpp>
#include <map>

#include "emu/support/bits.h"

namespace warpsan::patterns {
namespace {

// The distinct pieces of memory, of `piece_bytes` each, that these lanes touch.
auto pieces_of(const Request& request, emu::LaneMask lanes, unsigned piece_bytes) {
  boost::container::static_vector<std::uintptr_t, emu::kWarpSize*(kWidestAccess / kBankBytes + 1)> pieces;
  for (const unsigned lane : SetBits(lanes)) {
    const std::uintptr_t first = request.addresses[lane], last = first + request.widths[lane] - 1;
    for (std::uintptr_t piece = first / piece_bytes; piece <= last / piece_bytes; ++piece) pieces.push_back(piece);
  }
  std::ranges::sort(pieces);
  pieces.erase(std::ranges::unique(pieces).begin(), pieces.end());
  return pieces;
}

// Whether each lane has the address of the one whose number differs in this bit, where both are active.
bool shares_in_pairs(const Request& request, unsigned bit) {
  bool shares = true;
  for (const unsigned lane : SetBits(request.lanes))
    shares =
        shares && (!has_bit(request.lanes, lane ^ bit) || request.addresses[lane] == request.addresses[lane ^ bit]);
  return shares;
}

report::AccessCost shared_cost(const Request& request) {
  unsigned parts = std::max(std::bit_ceil(request.widest()) / kBankBytes, 1U);
  if (parts > 1 && request.reads && (shares_in_pairs(request, 1) || shares_in_pairs(request, 2))) parts /= 2;
  const unsigned lanes_in_part = emu::kWarpSize / parts;
  report::AccessCost cost;
  for (unsigned first = 0; first < emu::kWarpSize; first += lanes_in_part) {
    const emu::LaneMask lanes = request.lanes & ((std::uint64_t{1} << lanes_in_part) - 1) << first;
    std::array<unsigned, kBanks> words{};
    for (const std::uintptr_t word : pieces_of(request, lanes, kBankBytes)) ++words.at(word % kBanks);
    cost.used += std::ranges::max(words);
    cost.needed += lanes != 0 ? 1 : 0;
  }
  return cost;
}

report::AccessCost global_cost(const Request& request) {
  const std::size_t bytes =
      pieces_of(request, request.lanes, std::bit_floor(request.widest())).size() * std::bit_floor(request.widest());
  const std::uint64_t sectors = pieces_of(request, request.lanes, kSectorBytes).size();
  return {.used = sectors, .needed = std::min(sectors, (bytes + kSectorBytes - 1) / kSectorBytes)};
}

}  // namespace

unsigned Request::widest() const { return std::ranges::max(widths); }

std::optional<std::ptrdiff_t> Request::stride() const {
  std::map<std::ptrdiff_t, unsigned> counts;
  const emu::LaneMask pairs = lanes & lanes >> 1;
  for (const unsigned lane : SetBits(pairs))
    ++counts[static_cast<std::ptrdiff_t>(addresses[lane + 1] - addresses[lane])];
  for (const auto& [distance, count] : counts) {
    if (2 * count > static_cast<unsigned>(std::popcount(pairs))) return distance;
  }
  return std::nullopt;
}

report::AccessCost cost_of(const Request& request) {
  report::AccessCost cost = request.is_shared ? shared_cost(request) : global_cost(request);
  cost.requests = 1;
  cost.lanes = std::popcount(request.lanes);
  return cost;
}

}  // namespace warpsan::patterns
