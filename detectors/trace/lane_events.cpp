#include <algorithm>
#include <cstring>

#include "detectors/trace/recording.h"
#include "detectors/trace/values.h"
#include "emu/core/instructions/device_calls.h"
#include "emu/core/scheduler/cluster.h"
#include "emu/core/scheduler/warp_names.h"
#include "emu/support/bits.h"
#include "emu/support/strings.h"

namespace warpsan::trace {
namespace {

bool admits(const std::vector<Span>& filter, std::uint64_t number) {
  return filter.empty() || std::ranges::any_of(filter, [&](const Span& span) { return span.contains(number); });
}

const char* kind_of(const emu::AccessEvent& access) {
  const emu::SiteKind kind = access.site->kind;
  if (access.type.kind == emu::ValueType::Kind::mbarrier) return "mbarrier init";
  if (kind == emu::SiteKind::atomic_write) return "atomic";
  return kind == emu::SiteKind::write ? "write" : "read";
}

const char* barrier_kind(emu::LaneState state) {
  if (state == emu::LaneState::grid_barrier) return "grid barrier";
  return state == emu::LaneState::counted_barrier ? "counted barrier" : "barrier";
}

// What an access in a Thrust call is made for.
struct Tag {
  const char* role = nullptr;
  Row position;  // none for a role that has no positions
};

Tag tag_of(const emu::Lane& lane) {
  const detect::BlockState& state = detect::state_of(lane);
  const auto epoch = detect::Epoch::from_bits(lane.epoch_bits);
  if (!state.first_tag || epoch < state.first_tag) return {};
  const std::uint64_t number = epoch.threads_since(state.first_tag);
  const std::uint64_t role = number >> state.position_bits;
  const Contract& contract = *state.activity->contract;
  if (role >= contract.role_count) return {};
  const bool has_positions = !has_bit(state.roles_without_positions, role);
  return {contract.roles[role].name, has_positions ? Row(number - (role << state.position_bits)) : Row()};
}

}  // namespace

void Recording::begin(const emu::Block& block) {
  phases_[&block] = 0;
  flights_.begin(block);
}

Recording::Launch* Recording::launch_of(const emu::Lane& lane) {
  const auto launch = launches_.find(&lane.block->execution->operation);
  if (launch == launches_.end() || !launch->second.wanted) return nullptr;
  return admits(options_.blocks, lane.block->number) && admits(options_.warps, lane.warp()) ? &launch->second : nullptr;
}

void Recording::position(const emu::Lane& lane) {
  const auto launch = launches_.find(&lane.block->execution->operation);
  if (launch != launches_.end()) launch->second.has_hooks = true;
}

std::optional<Recording::Event> Recording::event_at(const emu::Lane& lane, const emu::Site& site, const char* kind,
                                                    const char* role) {
  flush_write();
  if (!waits_.empty() && site.form != emu::SiteForm::mbarrier) waits_.erase(&lane);  // it has given up
  Launch* launch = launch_of(lane);
  if (launch == nullptr) return std::nullopt;
  const Catalog::SiteRow row = catalog_.site(site.frame, kind, launch->site, site.id, role);
  return row.passes_line_filter ? std::optional(Event{.launch = launch, .lane = &lane, .site = row.id}) : std::nullopt;
}

Row Recording::add(const Event& event) {
  return add(event, event.lane->block->number, event.lane->rank, phases_[event.lane->block]);
}

Row Recording::add(const Event& event, std::uint64_t block, unsigned thread, std::int64_t phase) {
  if (!store_.admit_event()) {
    ++event.launch->dropped;
    return {};
  }
  ++event.launch->events;
  add_event_.run(++event_count_, event.launch->id, block, thread, phase, event.site, event.object, event.offset,
                 event.size, event.value, event.result, event.mask, event.source, event.meeting, event.owner,
                 event.position);
  return event_count_;
}

void Recording::barrier(const emu::Block& block, std::span<emu::Lane* const> waiting) {
  ++meeting_count_;
  for (const emu::Lane* lane : waiting) {
    std::optional<Event> event = event_at(*lane, *lane->site, barrier_kind(lane->state));
    if (!event) continue;
    event->meeting = meeting_count_;
    add(*event);
  }
  if (!waiting.empty() && waiting.front()->state != emu::LaneState::counted_barrier) ++phases_[&block];
}

void Recording::warp_primitive(const emu::Lane* warp, std::uint32_t members) {
  ++meeting_count_;
  for (const unsigned index : SetBits(members)) {
    const emu::Lane& lane = warp[index];
    const WarpOp op = lane.warp_op;
    const auto known = warp_operands_.find(lane.site);
    if (known != warp_operands_.end() && known->second.size == 0) continue;
    std::optional<Event> event = event_at(lane, *lane.site, emu::short_name(op));
    if (!event) continue;
    event->meeting = meeting_count_;
    event->mask = lane.mask;
    const emu::ValueType type = known != warp_operands_.end() ? known->second : emu::ValueType{{}, sizeof lane.value};
    if (op != WarpOp::sync) {
      const bool gives_mask = op == WarpOp::ballot || op == WarpOp::match_any || op == WarpOp::match_all;
      event->value = value_at(&lane.value, type.size, type);
      event->result = gives_mask ? mask_value(lane.result) : value_at(&lane.result, type.size, type);
    }
    if (op >= WarpOp::shuffle_index && op <= WarpOp::shuffle_xor) {
      event->source = emu::shuffle_source(lane);
      if (!has_bit(members, *event->source)) event->result = {};
    }
    add(*event);
  }
}

Recording::Place Recording::place_of(emu::Lane& lane, const void* address, std::size_t size) {
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  const emu::Object& object = emu::object_at(lane, address);
  Place place{.space = name_of(object.space), .variable = object.variable};
  if (object.space == Space::local) {
    place.readable = number + size <= reinterpret_cast<std::uintptr_t>(lane.stack) + lane.block->execution->stack_bytes;
  } else if (object.space == Space::none) {
    place.offset = number;
  } else if (object.space != Space::scratch && (object.variable == nullptr || !object.variable->literal)) {
    place.object = catalog_.object(object);
    place.offset = number - object.begin;
    place.readable = !object.freed && object.contains(number, size);
    const emu::Block* owner = lane.block->cluster.block_at(address);
    if (owner != nullptr && owner != lane.block) place.owner = owner->number;
  }
  return place;
}

void Recording::add_variable(Launch& launch, const emu::Binding& binding, const char* relation, const Place& place) {
  if (!launch.variables.emplace(binding.declared, binding.name, relation, place.space, place.object).second) return;
  const auto matches = [&](const std::string& pattern) { return matches_pattern(pattern, binding.name); };
  if (place.object && std::ranges::any_of(options_.variables, matches)) launch.chosen_objects.insert(*place.object);
  if (store_.is_full()) return;
  const bool uniform = place.object && (binding.flags & emu::Binding::kUniform) != 0;
  const Row declared = catalog_.site(binding.declared, "declaration", launch.site).id;
  add_variable_.run(launch.id, binding.name, declared, relation, place.space, place.object, place.offset,
                    binding.element_size, uniform);
}

void Recording::binding(emu::Lane& lane, const emu::Binding& binding) {
  Launch* launch = launch_of(lane);
  if (launch == nullptr) return;
  Place home = place_of(lane, binding.address, sizeof(void*));
  if ((binding.flags & emu::Binding::kFromParameters) != 0) home.space = "parameters";
  add_variable(*launch, binding, "is in", home);
  if ((binding.flags & emu::Binding::kPointer) == 0 || !home.readable) return;
  const void* target = nullptr;
  std::memcpy(static_cast<void*>(&target), binding.address, sizeof target);
  if (target != nullptr) add_variable(*launch, binding, "points to", place_of(lane, target, 0));
}

void Recording::access(emu::Lane& lane, const emu::AccessEvent& access) {
  if (access.site->kind == emu::SiteKind::write) flights_.overwrite(access.address, access.size);
  const Tag tag = tag_of(lane);
  std::optional<Event> event = event_at(lane, *access.site, kind_of(access), tag.role);
  if (!event) return;
  Place place = place_of(lane, access.address, access.size);
  if (access.local != nullptr) {
    if (user_frame(access.local->declared) == nullptr) return;
    place.object = catalog_.local(*access.local);
    place.offset = static_cast<const char*>(access.address) - static_cast<const char*>(access.local_start);
    place.variable = access.local;
  }
  if (!place.offset) return;  // a library's own memory, a literal, or a local that cannot be named
  if (place.variable != nullptr && (place.variable->declared == nullptr || !place.variable->declared->library)) {
    add_variable(*event->launch, {.name = place.variable->name, .declared = place.variable->declared}, "is in", place);
  }
  if (!options_.variables.empty() && !event->launch->chosen_objects.contains(place.object.value_or(0))) return;

  event->object = place.object;
  event->offset = place.offset;
  event->size = access.size;
  event->owner = place.owner;
  event->position = tag.position;
  // A tile of accumulators would be most of a trace. One that leaves its variable is a fault, and is kept.
  const bool stays_inside = access.local != nullptr && std::cmp_less_equal(access.size, access.local->size) &&
                            static_cast<std::uint64_t>(*place.offset) <= access.local->size - access.size;
  const bool is_local = access.local != nullptr ? stays_inside : std::string_view(place.space) == name_of(Space::local);
  if (is_local && options_.leaves_out_locals()) return;
  const emu::SiteKind kind = access.site->kind;
  if (place.readable && kind != emu::SiteKind::write && !store_.is_full()) {
    event->value = value_of(access);
  }
  if (kind == emu::SiteKind::write || kind == emu::SiteKind::atomic_write) {
    write_ = {std::move(*event), lane.block->number, lane.rank, phases_[lane.block], access, place.readable};
  } else {
    add(*event);
  }
}

void Recording::written() {
  if (write_ && write_->readable && write_->access.type.kind == emu::ValueType::Kind::mbarrier) {
    const Write write = *std::exchange(write_, {});
    return add_initialisation(write, add(write.event));
  }
  if (write_ && write_->readable && !store_.is_full()) {
    const emu::AccessEvent& access = write_->access;
    Value& value = access.site->kind == emu::SiteKind::write ? write_->event.value : write_->event.result;
    value = value_of(access);
  }
  flush_write();
}

// If the lane failed at the write, the event has no value.
void Recording::flush_write() {
  if (const std::optional<Write> write = std::exchange(write_, {}))
    add(write->event, write->block, write->thread, write->phase);
}

}  // namespace warpsan::trace
