#include "detectors/contracts/host_calls.h"

#include <algorithm>
#include <cstring>

#include "detectors/contracts/containers.h"
#include "detectors/findings/check_options.h"
#include "detectors/findings/contract_words.h"
#include "detectors/findings/words.h"
#include "emu/abi/entry_points.h"
#include "emu/core/memory/objects.h"
#include "emu/core/memory/pages.h"
#include "emu/support/assertion.h"
#include "emu/support/bits.h"

namespace warpsan::detect {
namespace {

constinit thread_local HostFootprint* current_footprint = nullptr;

std::string name_of_host_element(std::uintptr_t address, std::size_t element_bytes) {
  if (const emu::Object* object = emu::find_object(reinterpret_cast<const void*>(address)))
    return name_of_element(*object, address, element_bytes);
  const std::optional<NamedVector> vector = named_vector_at(address);
  if (!vector) return "host memory";
  return fmt::format("host memory (element {} of vector '{}')", (address - vector->begin) / element_bytes,
                     vector->name);
}

}  // namespace

HostFootprint::HostFootprint(const Contract& contract, const emu::Site* site, const void* frame)
    : contract_(contract), site_(site), frame_(reinterpret_cast<std::uintptr_t>(frame)) {
  WARPSAN_CHECK(current_footprint == nullptr);
  current_footprint = this;
}

HostFootprint::~HostFootprint() { current_footprint = nullptr; }

HostFootprint* HostFootprint::current() { return current_footprint; }

void HostFootprint::add(const Entry& entry) {
  is_judged_ = false;
  // An element is often followed by the next, with a few entries between them from the other members of a zip.
  constexpr std::size_t kRecent = 8;
  for (auto recent = entries_.end() - std::min(kRecent, entries_.size()); recent != entries_.end(); ++recent) {
    if (recent->role != entry.role || recent->writes != entry.writes || recent->site != entry.site ||
        recent->element_bytes != entry.element_bytes)
      continue;
    if (recent->end == entry.begin && recent->position_at(entry.begin) == entry.position) {
      recent->end = entry.end;
      return;
    }
    // Any position may read what none writes, such as a captured pointer. Two of them stand for all.
    const auto is_same_read = [&](const Entry& each) {
      return !each.writes && each.role == entry.role && each.begin == entry.begin && each.end == entry.end;
    };
    if (is_same_read(*recent) && !entry.writes && std::any_of(recent + 1, entries_.end(), [&](const Entry& each) {
          return is_same_read(each) && each.position != recent->position;
        }))
      return;
  }
  if (!is_full()) entries_.push_back(entry);
}

void HostFootprint::add_elements(Tag first, emu::SiteKind kind, std::uintptr_t begin, std::size_t element_bytes,
                                 std::size_t count) {
  if (count == 0) return;
  add({begin, begin + count * element_bytes, first.position, nullptr, static_cast<std::uint32_t>(element_bytes),
       static_cast<std::uint8_t>(first.role), kind == emu::SiteKind::write});
}

bool HostFootprint::rehearse(const std::function<void()>& work) {
  WARPSAN_CHECK(rehearsal_ == nullptr);
  std::jmp_buf start;
  rehearsal_ = &start;
  tag_.reset();
  volatile bool has_ended = false;
  if (setjmp(start) == 0) {
    work();
    has_ended = true;
  }
  for (; !overwritten_.empty(); overwritten_.pop_back()) {
    const auto& [address, bytes] = overwritten_.back();
    std::memcpy(reinterpret_cast<void*>(address), bytes.data(), bytes.size());
  }
  rehearsal_ = nullptr;
  tag_.reset();
  return has_ended;
}

void HostFootprint::enter_functor(Tag tag) {
  tag_ = tag;
  arguments_.clear();
}

void HostFootprint::on_access(std::uintptr_t address, std::size_t bytes, emu::SiteKind kind, const emu::Site* site) {
  const auto top_of_stack = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (bytes == 0 || (top_of_stack <= address && address < frame_)) return;
  const bool writes = kind == emu::SiteKind::write;
  // A probe may hand an operator a null initial value, on the side where the program's own order never has it.
  if (rehearsal_ != nullptr && address < emu::kPageBytes) std::longjmp(*rehearsal_, 1);
  if (rehearsal_ != nullptr && writes) {
    if (overwritten_.size() == kMostEntries) std::longjmp(*rehearsal_, 1);
    const auto* old = reinterpret_cast<const std::byte*>(address);
    overwritten_.push_back({address, {old, old + bytes}});
    return;
  }
  if (!tag_) return;
  if (rehearsal_ == nullptr) {
    const auto holds_it = [&](const Bytes& argument) { return argument.begin <= address && address < argument.end; };
    if (site == nullptr || std::ranges::any_of(arguments_, holds_it)) return;
  }
  add({address, address + bytes, tag_->position, site, static_cast<std::uint32_t>(bytes),
       static_cast<std::uint8_t>(tag_->role), writes});
}

void HostFootprint::on_unseen_code() {
  if (rehearsal_ != nullptr) std::longjmp(*rehearsal_, 1);
  has_met_unseen_code_ = true;
}

// The address at which two entries conflict, if they do.
std::optional<std::uintptr_t> HostFootprint::conflict_between(const Entry& write, const Entry& other) const {
  const std::uintptr_t first = std::max(write.begin, other.begin), end = std::min(write.end, other.end);
  if (first >= end) return std::nullopt;
  const Overlap overlap = contract_.rules[write.role * contract_.role_count + other.role].overlap;
  if (overlap == Overlap::always) return std::nullopt;
  for (const std::uintptr_t address : {first, end - 1}) {
    const bool is_same_position = write.position_at(address) == other.position_at(address);
    if (!is_same_position || (overlap == Overlap::never && write.role != other.role)) return address;
  }
  return std::nullopt;
}

void HostFootprint::judge() {
  if (has_reported_ || std::exchange(is_judged_, true)) return;
  std::vector<Entry> writes;
  std::ranges::copy_if(entries_, std::back_inserter(writes), [&](const Entry& entry) {
    return entry.writes && (entry.site == nullptr || !has_met_unseen_code_);
  });
  std::ranges::sort(writes);
  writes.erase(std::ranges::unique(writes).begin(), writes.end());

  const auto reports = [&](const Entry& write, const Entry& other) {
    const std::optional<std::uintptr_t> address = conflict_between(write, other);
    if (address) report(write, other, *address);
    return has_reported_ = address.has_value();
  };
  // For each write, the greatest end up to it. Those that reach an address are found by a search in these.
  std::vector<std::uintptr_t> ends;
  const auto first_reaching = [&](std::uintptr_t address) {
    return static_cast<std::size_t>(std::ranges::upper_bound(ends, address) - ends.begin());
  };
  const Entry* furthest = nullptr;
  for (const Entry& write : writes) {
    if (furthest != nullptr && (reports(*furthest, write) || reports(*(&write - 1), write))) return;
    if (furthest == nullptr || write.end > furthest->end) furthest = &write;
    ends.push_back(furthest->end);
  }
  // The writes of one location are now known to share their position, so a few of them stand for the rest.
  constexpr std::size_t kMostAllowed = 64;
  for (const Entry& read : entries_) {
    if (read.writes) continue;
    const std::size_t most = read.end - read.begin > read.element_bytes ? writes.size() : kMostAllowed;
    const std::size_t first = first_reaching(read.begin);
    for (std::size_t i = first; i < writes.size() && i - first < most && writes[i].begin < read.end; ++i) {
      if (reports(writes[i], read)) return;
    }
  }
}

void HostFootprint::report(const Entry& write, const Entry& other, std::uintptr_t address) const {
  if (!check_options.selects_kernel(contract_.algorithm)) return;
  const auto side_of = [&](const Entry& entry) {
    return ContractSide{entry.role,   entry.position_at(address),           entry.element_bytes,
                        entry.writes, has_bit(indirect_roles_, entry.role), entry.element_bytes > sizeof(long long)};
  };
  const auto label_of = [&](const Entry& entry) {
    return fmt::format("{}-byte {} by {}", entry.element_bytes, entry.writes ? "write" : "read",
                       name_of_position(contract_, entry.role, entry.position_at(address)));
  };
  const Place written_at{write.site, site_}, other_at{other.site, site_};
  const FindingKey key{.kind = Kind::race, .first = written_at, .second = other_at, .kernel = contract_.algorithm};
  count_finding(key, [&](Finding& finding) {
    finding.message = message_for_conflict(contract_, side_of(write), side_of(other));
    finding.kernel = contract_.algorithm;
    const std::uintptr_t element = address - (address - write.begin) % write.element_bytes;
    const std::string note = fmt::format("it conflicts with the {}, on {}", label_of(other),
                                         name_of_host_element(element, write.element_bytes));
    finding.locations = {locate(written_at, Role::write, "", label_of(write)),
                         locate(other_at, other.writes ? Role::write : Role::read, note)};
    finding.locations.back().excerpt = other.site != write.site;
    if (write.site != nullptr && other.site != nullptr)
      finding.locations.push_back(locate({site_}, Role::call, fmt::format("in this call of {}", contract_.algorithm)));
    const Explanation explanation = explain_conflict(contract_, side_of(write), side_of(other));
    finding.why = explanation.why;
    // A call of CUB's comes here while it is being captured.
    if (!contract_.names_parameters)
      finding.why += "\nThe host system has the same contract as a GPU's; only thrust::seq promises an order.";
    finding.hint = explanation.hint;
  });
}

extern "C" void __warpsan_on_watched_access(const void* address, std::size_t size, emu::SiteKind kind,
                                            const emu::Site* site) {
  if (current_footprint != nullptr)
    current_footprint->on_access(reinterpret_cast<std::uintptr_t>(address), size, kind, site);
}

extern "C" void __warpsan_on_watched_unseen() {
  if (current_footprint != nullptr) current_footprint->on_unseen_code();
}

}  // namespace warpsan::detect
