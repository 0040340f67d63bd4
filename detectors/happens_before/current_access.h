// The access that is being made: who makes it, what kind it is, and whether a previous access happens before it.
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

// For whom a previous access is known to happen before: for nobody, for the current thread, for every thread of its
// block, or for every thread of its activity. The wider answers let other threads skip the question.
enum class OrderedFor : std::uint8_t { nobody, thread, block, activity };

class CurrentAccess {
 public:
  CurrentAccess(const emu::Lane& lane, const emu::Site& site, const emu::Object& object)
      : epoch(epoch_of(state_of(lane), lane, site)),
        watermark(object.space != Space::shared ? state_of(lane).watermark
                  : state_of(lane).is_exposed   ? epoch_at(kFirstTick)
                                                : state_of(lane).barrier_epoch),
        type{site.kind, site.scope},
        site(&site),
        object(&object),
        activity(state_of(lane).activity),
        clock(&state_of(lane).operation->happened_before.clock),
        lane(&lane) {
    // Only one cluster can reach shared memory, so there its scope is as good as any wider one.
    if (object.space == Space::shared && type.is_atomic() &&
        type.scope >= (lane.block->cluster.blocks().size() > 1 ? Scope::cluster : Scope::block))
      type.scope = Scope::device;
  }

  // For an asynchronous operation that these lanes start. It comes after whatever any of them does.
  CurrentAccess(emu::LaneGroup lanes, const AsyncEpoch& operation, const emu::Site& site, const emu::Object& object)
      : CurrentAccess(lanes.first(), site, object) {
    epoch = operation.epoch.at_site(site.id);
    starting_lanes_ = lanes.mask;
    queue_ticks_ = operation.queue_ticks;
  }

  // For a copy or for host code. `site` must have a number.
  CurrentAccess(const Activity& activity, const WatermarkedClock& happened_before, const emu::Site& site,
                const emu::Object& object)
      : epoch(epoch_at(activity.first_tick).at_site(site.id)),
        watermark(happened_before.watermark()),
        type{site.kind, site.scope},
        site(&site),
        object(&object),
        activity(&activity),
        clock(&happened_before.clock) {}

  // In a Thrust call, an overlap that the contract allows counts as ordered.
  [[nodiscard]] OrderedFor order_of(Epoch previous) const {
    return previous < watermark ? OrderedFor::activity : look_up(previous);
  }
  [[nodiscard]] bool happens_after(Epoch previous) const { return order_of(previous) != OrderedFor::nobody; }
  // The same, as far as the threads go. For an asynchronous operation it leaves the proxies aside.
  [[nodiscard]] bool starts_after(Epoch previous) const {
    return previous < watermark || look_up_for_threads(previous) != OrderedFor::nobody;
  }
  // Whether this goes through the async proxy, and the previous access is a store that no proxy fence stands behind.
  [[nodiscard]] bool lacks_proxy_fence_after(Epoch previous) const;
  [[nodiscard]] bool is_asynchronous() const { return starting_lanes_ != 0; }
  // Whether both are asynchronous, and the other ends first. It may be wrong in saying no.
  [[nodiscard]] bool is_in_queue_behind(Epoch other) const {
    return queue_ticks_.contains(other) && other.thread() == epoch.thread();
  }
  [[nodiscard]] bool in_call() const { return activity->kind == Activity::Kind::call; }
  // For an access by the same activity.
  // Whether an access of this activity is an asynchronous copy's read that a split barrier may end. Whoever waits there
  // comes after that read, but not after the earlier ones of its thread. So it stands for none of those.
  [[nodiscard]] bool is_read_for_a_barrier(Epoch access) const {
    return activity->releases && activity->kind == Activity::Kind::launch &&
           emu::site_by_id(activity->kernel, access.site_id()).form == emu::SiteForm::async_source;
  }
  [[nodiscard]] bool shares_block_with(const EpochOwner& previous) const;
  [[nodiscard]] bool shares_cluster_with(const EpochOwner& previous) const {
    return lane != nullptr && state_of(*lane).peer_that_made(previous) != nullptr;
  }

  Epoch epoch;
  Epoch watermark;  // every lower epoch in this object's shadow happens before the access
  AccessClass type;
  const emu::Site* site;
  const emu::Object* object;
  const Activity* activity;
  const VectorClock* clock;
  const emu::Lane* lane = nullptr;

  std::uintptr_t address = 0;  // of the whole access
  std::size_t size = 0;
  unsigned cell_size = 0;        // of the location now being checked
  const void* value = nullptr;   // that a scalar write stores
  bool ends_async_read = false;  // it is an asynchronous copy's read as of its wait, and not as of its start
  // In the checking build, which shadow it is being taken through; see race/cross_check.h.
  enum class Copy : std::uint8_t { not_compared, for_shadow, for_mirror } copy = Copy::not_compared;
  bool met_unwritten = false;  // set when it is recorded, if it reads bytes that nothing wrote

 private:
  [[nodiscard]] OrderedFor look_up(Epoch previous) const;
  [[nodiscard]] OrderedFor look_up_for_threads(Epoch previous) const;
  [[nodiscard]] OrderedFor look_up_for(const emu::Lane* thread, Epoch previous) const;
  [[nodiscard]] bool is_copy_awaited_in_warpgroup(Epoch previous) const;
  [[nodiscard]] bool contract_allows(const EpochOwner& previous) const;

  emu::LaneMask starting_lanes_ = 0;
  EpochRange queue_ticks_;
  // To find that no starting lane comes after an epoch takes long, and a tile that races meets it in every word.
  mutable Epoch last_unordered_;
};

}  // namespace warpsan::detect
