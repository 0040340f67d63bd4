// One access as it is being made: who makes it, what kind it is, and what precedes it.
#pragma once

#include "detectors/happens_before/block_state.h"

namespace warpsan::detect {

// Accesses of one class conflict with the same things.
struct AccessClass {
  emu::SiteKind kind = emu::SiteKind::read;
  Scope scope = Scope::system;  // of an atomic

  bool operator==(const AccessClass&) const = default;
  [[nodiscard]] bool writes() const {
    using enum emu::SiteKind;
    return kind == write || kind == volatile_write || kind == atomic_write || kind == async_write;
  }
  [[nodiscard]] bool is_volatile() const {
    return kind == emu::SiteKind::volatile_read || kind == emu::SiteKind::volatile_write;
  }
  [[nodiscard]] bool is_atomic() const {
    return kind == emu::SiteKind::atomic_read || kind == emu::SiteKind::atomic_write;
  }
  [[nodiscard]] bool is_relaxed() const { return is_volatile() || is_atomic(); }
};

// How widely an earlier access is known to precede this one.
enum class Precedence : std::uint8_t { none, thread, block, activity };

class Accessor {
 public:
  Accessor(const emu::Lane& lane, const emu::Site& site, const emu::Object& object)
      : stamp(watch_of(lane).now + lane.watch_bits + site_bits(site.id)),
        horizon(object.space == Space::shared ? watch_of(lane).epoch : watch_of(lane).horizon),
        type{site.kind, site.scope},
        site(&site),
        object(&object),
        activity(watch_of(lane).activity),
        clock(&watch_of(lane).operation->knowledge.clock),
        lane(&lane) {
    // All that share a block's memory are in that block.
    if (object.space == Space::shared && type.is_atomic() && type.scope != Scope::thread) type.scope = Scope::device;
  }

  // For a copy or for host code. `site` must have a number.
  Accessor(const Activity& activity, const Knowledge& knowledge, const emu::Site& site, const emu::Object& object)
      : stamp(stamp_at(activity.first_tick) + site_bits(site.id)),
        horizon(knowledge.horizon()),
        type{site.kind, site.scope},
        site(&site),
        object(&object),
        activity(&activity),
        clock(&knowledge.clock) {}

  // In a Thrust call, an overlap that the contract allows counts as order.
  [[nodiscard]] Precedence precedence(Stamp past) const {
    return past < horizon ? Precedence::activity : look_up(past);
  }
  [[nodiscard]] bool follows(Stamp past) const { return precedence(past) != Precedence::none; }
  [[nodiscard]] bool in_call() const { return activity->kind == Activity::Kind::call; }
  // For an access by the same activity.
  [[nodiscard]] bool shares_block_with(const Party& past) const;

  Stamp stamp;
  Stamp horizon;
  AccessClass type;
  const emu::Site* site;
  const emu::Object* object;
  const Activity* activity;
  const Clock* clock;
  const emu::Lane* lane = nullptr;

  std::uintptr_t address = 0;  // of the whole access
  std::size_t size = 0;
  unsigned cell_size = 0;       // of the location now being checked
  const void* value = nullptr;  // that a scalar write stores
  bool met_unwritten = false;   // set by the access

 private:
  [[nodiscard]] Precedence look_up(Stamp past) const;
  [[nodiscard]] bool contract_allows(const Party& past) const;
};

}  // namespace warpsan::detect
