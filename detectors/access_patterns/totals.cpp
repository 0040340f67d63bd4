#include "detectors/access_patterns/totals.h"

#include <bit>

#include "detectors/findings/words.h"
#include "detectors/report/names.h"
#include "emu/core/instructions/device_calls.h"
#include "emu/support/strings.h"

namespace warpsan::patterns {
namespace {

report::Role role_of(const emu::Site& site) {
  if (site.kind == emu::SiteKind::atomic_write) return report::Role::atomic;
  return site.kind == emu::SiteKind::write ? report::Role::write : report::Role::read;
}

std::uint64_t waste_of(const report::AccessCost& cost) { return cost.used - cost.needed; }

// One sector too many in each request is only a range that starts in the middle of one.
bool deserves_warning(const report::AccessCost& cost, bool is_shared) {
  return is_shared ? 2 * cost.used >= 3 * cost.needed : cost.used >= 2 * cost.needed && waste_of(cost) > cost.requests;
}

std::string spacing_of(const Request& request) {
  const std::optional<std::ptrdiff_t> stride = request.stride();
  if (!stride || *stride == 0) return "";
  return fmt::format(" Here neighbouring lanes are {} apart.", counted(std::abs(*stride), "byte"));
}

std::string hint_for_banks(const Example& example) {
  const std::uint64_t stride = std::abs(example.request.stride().value_or(0));
  const unsigned width = std::max(std::bit_ceil(example.request.widest()), kBankBytes);
  const emu::Variable* array = example.variable;
  const auto rank =
      array != nullptr && array->array ? std::ranges::count_if(array->extents, [](auto each) { return each != 0; }) : 0;
  if (rank > 1 && stride != 0 && stride % (array->extents[rank - 1] * array->element_size) == 0) {
    const std::uint64_t padding = std::max<std::uint64_t>(width / array->element_size, 1);
    std::string padded = array->name;
    for (int axis = 0; axis < rank; ++axis)
      padded += fmt::format("[{}]", array->extents[axis] + (axis == rank - 1 ? padding : 0));
    return fmt::format(
        "pad each row, as in '{}', so that a column is spread over the banks. Or swizzle: exclusive-or "
        "the column with the row.",
        padded);
  }
  return fmt::format(
      "give neighbouring lanes neighbouring elements, or pad the array so that they are an odd multiple "
      "of {} bytes apart, or swizzle the index.",
      width);
}

std::string hint_for_sectors(const Request& request) {
  constexpr std::ptrdiff_t kSmallStruct = 32;
  const std::ptrdiff_t stride = std::abs(request.stride().value_or(0));
  if (stride == 0) return "arrange the data or the work so that the lanes of a warp use neighbouring addresses.";
  if (stride <= kSmallStruct) {
    return "give neighbouring lanes neighbouring elements. If these are members of structs, keep an array for each "
           "member, or access each struct whole as an aligned type such as float4.";
  }
  return "let threadIdx.x choose the last index, so that neighbouring lanes use neighbouring elements. To turn rows "
         "into columns, go through a tile in shared memory.";
}

}  // namespace

void Totals::Total::add(const Total& other) {
  cost += other.cost;
  // Of equals the first in the program's order is kept, whichever worker came first.
  const auto rank = [](const Example& each) {
    return std::tuple(waste_of(each.cost), ~each.launch, ~each.block, ~each.warp);
  };
  if (worst.cost.requests == 0 || rank(other.worst) > rank(worst)) worst = other.worst;
}

void Totals::add(const emu::Lane& lane, const emu::Site& site, const Request& request) {
  const report::AccessCost cost = cost_of(request);
  Total& total = totals_[{&site, detect::place_of(lane, site).call, request.is_shared}];
  total.cost += cost;
  if (waste_of(cost) <= waste_of(total.worst.cost)) return;
  emu::Block& block = *lane.block;
  const auto* address = reinterpret_cast<const void*>(request.addresses[std::countr_zero(request.lanes)]);
  const emu::Variable* variable = emu::object_at(block.lanes()[lane.rank], address).variable;
  total.worst = {request,
                 cost,
                 block.execution->serial,
                 block.number,
                 lane.warp(),
                 detect::name_of(block),
                 block.execution->launch.kernel->name,
                 variable};
}

void Totals::add(const Totals& other) {
  for (const auto& [key, total] : other.totals_) totals_[key].add(total);
}

std::vector<report::AccessPattern> Totals::lines() const {
  std::vector<report::AccessPattern> lines;
  for (const auto& [key, total] : totals_) {
    const auto [site, call, is_shared] = key;
    const report::Location location = detect::locate({site, call});
    lines.push_back({location.file, location.line, is_shared ? "shared" : "global",
                     std::string(name_of(role_of(*site))), total.cost});
  }
  return lines;
}

// The copies of an access that inlining makes are judged together, and warnings come in the order of their lines.
void Totals::warn_of_waste() const {
  std::map<std::tuple<std::string, unsigned, unsigned, report::Role, bool>, std::pair<detect::Place, Total>> by_place;
  for (const auto& [key, total] : totals_) {
    const auto [site, call, is_shared] = key;
    const report::Location location = detect::locate({site, call});
    auto& [place, sum] = by_place[{location.file, location.line, location.column, role_of(*site), is_shared}];
    if (place.site == nullptr || waste_of(total.worst.cost) > waste_of(sum.worst.cost)) place = {site, call};
    sum.add(total);
  }
  for (const auto& [key, each] : by_place) {
    if (deserves_warning(each.second.cost, std::get<bool>(key))) warn(each.first, each.second);
  }
}

void Totals::warn(const detect::Place& place, const Total& total) {
  const Example& worst = total.worst;
  const Request& request = worst.request;
  const report::Role role = role_of(*place.site);
  const char* unit = request.is_shared ? "wavefront" : "sector";
  const detect::FindingKey key = {.kind = request.is_shared ? report::Kind::bank_conflict : report::Kind::uncoalesced,
                                  .severity = report::Severity::warning,
                                  .first = place,
                                  .variant = static_cast<std::uint64_t>(role),
                                  .variable = worst.variable,
                                  .kernel = worst.kernel};
  detect::count_finding(key, [&](report::Finding& finding) {
    const std::string memory =
        worst.variable != nullptr
            ? fmt::format("{} variable '{}'", request.is_shared ? "shared" : "global", worst.variable->name)
            : "global memory";
    const std::uint64_t ways = (worst.cost.used + worst.cost.needed - 1) / worst.cost.needed;
    finding.kernel = worst.kernel;
    finding.message =
        request.is_shared
            ? fmt::format("{}-way bank conflict on {} in kernel '{}'", ways, memory, worst.kernel)
            : fmt::format("uncoalesced {} of {} in kernel '{}'",
                          role == report::Role::atomic ? "atomic update" : name_of(role), memory, worst.kernel);
    finding.locations.push_back(
        detect::locate(place, role, "",
                       fmt::format("{}-byte {} by {}, warp {}: {} where {} would do", request.widest(), name_of(role),
                                   worst.block_name, worst.warp, counted(worst.cost.used, unit), worst.cost.needed)));
    finding.why =
        (request.is_shared ? "successive 4-byte words lie in 32 banks in turn, and a bank gives one word at a time."
                           : "global memory moves in aligned sectors of 32 bytes, however few of them a warp wants.") +
        spacing_of(request);
    finding.hint = request.is_shared ? hint_for_banks(worst) : hint_for_sectors(request);
    finding.seen = fmt::format("{} in {}, where {} would do.", counted(total.cost.used, unit),
                               counted(total.cost.requests, "request"), grouped(total.cost.needed));
    finding.details = {{"space", request.is_shared ? "shared" : "global"},
                       {"requests", std::to_string(total.cost.requests)},
                       {"used", std::to_string(total.cost.used)},
                       {"needed", std::to_string(total.cost.needed)},
                       {"launch", std::to_string(worst.launch)},
                       {"block", std::to_string(worst.block)},
                       {"warp", std::to_string(worst.warp)}};
    if (worst.variable != nullptr) finding.details["variable"] = worst.variable->name;
  });
}

}  // namespace warpsan::patterns
