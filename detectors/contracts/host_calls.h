// Contracts for calls that run on the host, by the library's own code.
//
// THE METHOD. Pageable memory has no shadow, so a call collects its own *footprint*: each access with its role and
// position. A contiguous range is one entry. What any other iterator touches is found in a *rehearsal*, which
// dereferences it in watched code (emu/compiler/host/watched_code.h) and then undoes every write. A rehearsal is
// abandoned before it would enter code that cannot be seen, so the program cannot tell that it took place. Probes of a
// comparator or an operator are rehearsals too. What the user's functors touch is noted as the call really runs them.
//
// WHAT IT MISSES
//   - The accesses of an iterator whose rehearsal is abandoned, and writes through a proxy reference.
//   - What a library's code does inside a functor, such as drawing from a random engine.
//   - A functor's writes, once it has called unseen code. That may be a lock, or an allocator that reuses an address.
//   - Entries beyond the first kMostEntries.
#pragma once

#include <warpsan/contract.h>

#include <boost/container/small_vector.hpp>
#include <csetjmp>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "emu/abi/records.h"

namespace warpsan::detect {

// It is its thread's current one for as long as it lives.
class HostFootprint {
 public:
  static constexpr std::size_t kMostEntries = std::size_t{1} << 20;

  struct Tag {
    unsigned role;
    std::uint64_t position;
  };

  // The stack below `frame` is the call's own.
  HostFootprint(const Contract& contract, const emu::Site* site, const void* frame);
  HostFootprint(const HostFootprint&) = delete;
  HostFootprint& operator=(const HostFootprint&) = delete;
  ~HostFootprint();

  static HostFootprint* current();

  // Consecutive elements, at consecutive positions.
  void add_elements(Tag first, emu::SiteKind kind, std::uintptr_t begin, std::size_t element_bytes, std::size_t count);
  void note_indirect(unsigned role) { indirect_roles_ |= 1U << role; }
  [[nodiscard]] bool is_full() const { return entries_.size() >= kMostEntries; }

  // Returns whether `work` has run to its end. It must hold nothing that needs a destructor.
  bool rehearse(const std::function<void()>& work);
  // From here on, the rehearsal's reads are part of the footprint.
  void read_as(Tag tag) { tag_ = tag; }

  // Around each real call of a functor. What it reaches through an argument is the algorithm's own access.
  void enter_functor(Tag tag);
  void add_argument(std::uintptr_t begin, std::size_t bytes) { arguments_.push_back({begin, begin + bytes}); }
  void leave_functor() { tag_.reset(); }

  // From watched code. `site` is null in a library.
  void on_access(std::uintptr_t address, std::size_t bytes, emu::SiteKind kind, const emu::Site* site);
  void on_unseen_code();

  // Reports the first conflict that the contract forbids, unless one has been reported.
  void judge();

 private:
  struct Entry {
    std::uintptr_t begin, end;
    std::uint64_t position;  // at `begin`
    const emu::Site* site;   // of a functor's access
    std::uint32_t element_bytes;
    std::uint8_t role;
    bool writes;

    [[nodiscard]] std::uint64_t position_at(std::uintptr_t address) const {
      return position + (address - begin) / element_bytes;
    }
    auto operator<=>(const Entry&) const = default;
  };
  struct Bytes {
    std::uintptr_t begin, end;
  };
  struct Overwritten {
    std::uintptr_t address;
    std::vector<std::byte> bytes;
  };

  void add(const Entry& entry);
  [[nodiscard]] std::optional<std::uintptr_t> conflict_between(const Entry& write, const Entry& other) const;
  void report(const Entry& write, const Entry& other, std::uintptr_t address) const;

  const Contract& contract_;
  const emu::Site* site_;
  std::uintptr_t frame_;
  std::vector<Entry> entries_;
  unsigned indirect_roles_ = 0;
  std::optional<Tag> tag_;
  boost::container::small_vector<Bytes, 4> arguments_;
  std::jmp_buf* rehearsal_ = nullptr;
  std::vector<Overwritten> overwritten_;  // by the rehearsal
  bool has_met_unseen_code_ = false;
  bool is_judged_ = true;  // no entry has been added since
  bool has_reported_ = false;
};

}  // namespace warpsan::detect
