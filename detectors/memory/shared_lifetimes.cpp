#include "detectors/memory/shared_lifetimes.h"

#include <map>

#include "detectors/findings/words.h"
#include "emu/core/events/cluster_hooks.h"

namespace warpsan::detect {
namespace {

struct Visit {
  Epoch epoch;
  const emu::Object* object;
  std::uintptr_t address;
};

// Of one block, by their keys in a clock.
struct Visitors {
  Time launch;  // a launch that fails leaves its visits behind
  std::map<std::uint64_t, Visit> last_visits;
};

std::map<std::uint64_t, Visit>& visits_to(emu::Block& block) {
  auto& visitors = block.attachments.get<Visitors>();
  const Time launch = state_of(block).activity->first_time;
  if (std::exchange(visitors.launch, launch) != launch) visitors.last_visits.clear();
  return visitors.last_visits;
}

enum class Outside : std::uint8_t { before_start, after_exit };

void report_visit(const emu::Block& host, const Visit& visit, Outside when) {
  const EpochOwner visitor(visit.epoch);
  const Activity& activity = *visitor.activity;
  if (activity.muted) return;
  const emu::Site& site = site_of(visit.epoch);
  const Place place = place_in(activity, &site);
  const FindingKey key{.kind = Kind::use_after_free,
                       .first = place,
                       .variant = static_cast<std::uint64_t>(when),
                       .variable = visit.object->variable,
                       .kernel = kernel_name_of(activity)};
  count_finding(key, [&](Finding& finding) {
    const AccessClass type{site.kind};
    finding.message = fmt::format(
        "{} of {} of {}, which may {}, in {}", name_of(type), name_of_element(*visit.object, visit.address, site.size),
        name_of(host), when == Outside::before_start ? "not have started" : "have exited", name_of(activity));
    finding.locations.push_back(
        locate(place, role_of(type), "",
               "by " + (visitor.is_asynchronous() ? name_of_operation(site, visitor) : name_of(visitor))));
    add_object(finding, *visit.object);
    add_activity(finding, activity);
    finding.why = "a block's shared memory exists only while the block runs, ";
    if (when == Outside::before_start) {
      finding.why += "and nothing says that the other block has started by now.";
      finding.hint =
          "pass a cluster barrier, such as cluster.sync(), before the first access to another block's memory.";
    } else if (!visitor.is_asynchronous()) {
      finding.why += "and nothing orders this access before that block's exit.";
      finding.hint =
          "end the kernel with cluster.sync(), or let the block wait at an mbarrier at which this thread arrives "
          "afterwards.";
    } else if (visitor.queue == Queue::bulk_reads) {
      finding.why += "and no wait has covered this copy by the time that the block exits.";
      finding.hint =
          "end with cp.async.bulk.commit_group and cp.async.bulk.wait_group.read 0, in the thread that started the "
          "copy.";
    } else {
      finding.why += "and that block does not come after a wait for the phase of the mbarrier that ends this copy.";
      finding.hint =
          "wait for every copy before the kernel ends. If a copy's source is in another block than its barrier, "
          "pass a cluster barrier after that wait.";
    }
  });
}

// Whether the lane comes after anything that the block has done.
bool knows_of_start(const emu::Lane& lane, const emu::Block& host) {
  BlockState& state = state_of(lane);
  if (state.cluster_barrier.last_wait != nullptr || lane.block->execution->grid_barriers_passed() != 0) return true;
  const std::uint64_t first = clock_key::thread(*state.activity, host.number, 0);
  const auto names_block = [&](const VectorClock& clock) {
    return clock.first_key_from(first).value_or(UINT64_MAX) <= clock_key::block(*state.activity, host.number);
  };
  const ThreadState* own = state.find(lane);
  return names_block(state.sync.acquired) || (own != nullptr && names_block(own->sync.acquired));
}

// All that the block's threads come after, as they exit.
VectorClock outlived_by(emu::Block& block) {
  BlockState& state = state_of(block);
  VectorClock clock = state.cluster_barrier.outlived;
  for (unsigned warp = 0; warp < block.warp_count(); ++warp) {
    clock.join(state.snapshot(state.whole_warp(warp)));
    clock.join(state.performed_for(state.whole_warp(warp)));
  }
  return clock;
}

}  // namespace

void note_visit(const emu::Lane& lane, Epoch epoch, const emu::Object& object, std::uintptr_t address) {
  if (state_of(lane).is_in_call()) return;
  emu::Block& host = *lane.block->cluster.block_at(object.data());
  const Visit visit{epoch, &object, address};
  if (&host != lane.block && !knows_of_start(lane, host)) report_visit(host, visit, Outside::before_start);
  visits_to(host).insert_or_assign(clock_key::of(EpochOwner(epoch)), visit);
}

}  // namespace warpsan::detect

void warpsan::emu::hooks::on_cluster_end(Cluster& cluster) {
  using namespace detect;
  for (const auto& block : cluster.blocks()) {
    const BlockState& state = state_of(*block);
    if (!state.is_exposed || visits_to(*block).empty()) continue;
    const VectorClock outlived = outlived_by(*block);
    for (const auto& [key, visit] : std::exchange(visits_to(*block), {})) {
      const EpochOwner visitor(visit.epoch);
      const bool is_before_grid_barrier = !visitor.is_asynchronous() && visitor.tick < state.operation->segment->first;
      if (!is_before_grid_barrier && !happens_before(visitor, outlived))
        report_visit(*block, visit, Outside::after_exit);
    }
  }
}
