#include "detectors/findings/words.h"

#include <algorithm>

#include "detectors/findings/contract_words.h"
#include "detectors/findings/host_callers.h"
#include "detectors/findings/vector_names.h"
#include "emu/support/bits.h"
#include "emu/support/strings.h"

namespace warpsan::detect {

using emu::SiteKind;

namespace {

bool has_user_frame(const emu::Site* site) {
  for (const emu::Frame* frame = site != nullptr ? site->frame : nullptr; frame != nullptr; frame = frame->caller) {
    if (!frame->library) return true;
  }
  return false;
}

const char* name_of_space(Space space) {
  switch (space) {
    case Space::managed: return "managed";
    case Space::pinned: return "pinned";
    case Space::constant: return "constant";
    case Space::shared: return "shared";
    case Space::local: return "local";
    default: return "global";
  }
}

// "[0][2]". The first index may be out of range.
std::string subscripts(const emu::Variable& variable, std::int64_t offset, std::size_t access_size) {
  if (!variable.array || variable.element_size == 0) return {};
  const auto element = static_cast<std::int64_t>(variable.element_size);
  std::int64_t index = offset >= 0 ? offset / element : -((element - 1 - offset) / element);
  // `extern __shared__ char bytes[]` is usually cast to something else.
  if (variable.size == 0 && element == 1 && access_size > 1) return fmt::format(" + {}", offset);
  std::string inner;
  for (int rank = emu::Variable::kMaxRank - 1; rank > 0; --rank) {
    const std::int64_t extent = variable.extents[rank];
    if (extent == 0) continue;
    const std::int64_t remainder = (index % extent + extent) % extent;
    inner.insert(0, fmt::format("[{}]", remainder));
    index = (index - remainder) / extent;
  }
  return fmt::format("[{}]{}", index, inner);
}

std::string name_of_variable(const emu::Object& object, const std::string& suffix) {
  const std::string name = object.variable->name;
  if (name.empty()) return fmt::format("an unnamed {} object", name_of_space(object.space));
  return fmt::format("{} variable '{}{}'", name_of_space(object.space), name, suffix);
}

std::string coordinates(std::uint64_t number, emu::Dim3 size) {
  return fmt::format("({},{},{})", number % size.x, number / size.x % size.y, number / size.x / size.y);
}

// A launch or an allocation, with the host's calls that led to it.
report::Location locate_with_callers(const emu::Site& site, Role role, std::string note) {
  report::Location location = locate({&site}, role, std::move(note));
  std::ranges::move(host_callers_of(site), std::back_inserter(location.stack));
  return location;
}

void add_functor(report::Finding& finding, const emu::Kernel& kernel) {
  const emu::Frame* functor = kernel.functor;
  if (functor == nullptr || functor->library) return;
  const bool is_lambda = *functor->function == '\0';
  finding.details.emplace("functor", is_lambda ? "lambda" : functor->function);
  const std::string note = is_lambda ? fmt::format("'{}' runs this lambda", kernel.name)
                                     : fmt::format("'{}' runs the functor '{}'", kernel.name, functor->function);
  const emu::Site declaration{.frame = functor};
  report::Location location = locate({&declaration}, Role::declaration, note);
  const auto is_there = [&](const report::Location& each) {
    return each.note == location.note && each.file == location.file && each.line == location.line;
  };
  if (std::ranges::none_of(finding.locations, is_there)) finding.locations.push_back(std::move(location));
}

void add_replay(report::Finding& finding, const emu::Replay& replay) {
  if (replay.number == 0) return;
  finding.details.emplace("graph_launch", std::to_string(replay.number));
  if (replay.site == nullptr) return;
  report::Location location =
      locate({replay.site}, Role::launch,
             fmt::format("it ran in replay {} of a graph, which was launched here", replay.number));
  const auto is_there = [&](const report::Location& each) {
    return each.note == location.note && each.line == location.line;
  };
  if (std::ranges::none_of(finding.locations, is_there)) finding.locations.push_back(std::move(location));
}

void add_launch_or_call(report::Finding& finding, const Activity& activity) {
  const bool launch = activity.kind == Activity::Kind::launch;
  if (!launch && activity.kind != Activity::Kind::call) return;
  if (finding.kernel.empty()) finding.kernel = launch ? activity.kernel->name : activity.contract->algorithm;
  if (launch) add_functor(finding, *activity.kernel);
  if (activity.site == nullptr) return;

  const auto [grid, block] = std::tie(activity.grid, activity.block);
  const std::string note =
      launch ? fmt::format("'{}' was {} here with grid ({},{},{}) and block ({},{},{})", activity.kernel->name,
                           activity.replay.number != 0 ? "put into a graph" : "launched", grid.x, grid.y, grid.z,
                           block.x, block.y, block.z)
             : fmt::format("in this call of {}", activity.contract->algorithm);
  report::Location location =
      launch ? locate_with_callers(*activity.site, Role::launch, note) : locate({activity.site}, Role::call, note);
  location.excerpt = !launch;
  const auto is_there = [&](const report::Location& each) {
    return each.file == location.file && each.line == location.line && each.column == location.column;
  };
  if (std::ranges::none_of(finding.locations, is_there)) finding.locations.push_back(std::move(location));
}

}  // namespace

report::Location locate(const Place& place, Role role, std::string note, std::string label) {
  report::Location location{.role = role, .note = std::move(note), .label = std::move(label)};
  for (const emu::Site* site : {place.site, place.call}) {
    for (const emu::Frame* frame = site != nullptr ? site->frame : nullptr; frame != nullptr; frame = frame->caller) {
      location.stack.push_back({frame->function, frame->file, frame->line, frame->column, frame->library});
    }
  }
  auto chosen = std::ranges::find(location.stack, false, &report::StackFrame::library);
  if (chosen == location.stack.end()) chosen = location.stack.begin();
  if (chosen != location.stack.end())
    std::tie(location.file, location.line, location.column) = std::tie(chosen->file, chosen->line, chosen->column);
  return location;
}

std::string line_of(const Place& place) { return fmt::format("line {}", locate(place).line); }

Place place_in(const Activity& activity, const emu::Site* site) {
  const bool needs_call =
      activity.kind == Activity::Kind::call || (activity.kind == Activity::Kind::launch && !has_user_frame(site));
  return {site, needs_call ? activity.site : nullptr};
}

Place place_of(const emu::Lane& lane, const emu::Site& site) { return place_in(*state_of(lane).activity, &site); }

std::string name_of(const EpochOwner& owner) {
  const Activity& activity = *owner.activity;
  switch (activity.kind) {
    case Activity::Kind::launch:
      return fmt::format("block {}, thread {}: warp {}, lane {}", coordinates(owner.block, activity.grid),
                         coordinates(owner.thread, activity.block), owner.warp(), owner.thread % emu::kWarpSize);
    case Activity::Kind::transfer: return activity.api;
    case Activity::Kind::host:
      return activity.host_thread == 0 ? "the host's main thread" : fmt::format("host thread {}", activity.host_thread);
    case Activity::Kind::call: break;
  }
  return name_of_position(*activity.contract, owner.role(), owner.position());
}

std::string name_of(const emu::Lane& lane) { return name_of(EpochOwner(epoch_of(lane))); }

std::string name_of_operation(const emu::Site& site, const EpochOwner& owner) {
  const std::string block = coordinates(owner.block, owner.activity->grid);
  if (site.form == emu::SiteForm::matrix_product)
    return fmt::format("the wgmma of block {}, warpgroup {}", block, owner.warp() / emu::kWarpsPerWarpgroup);
  const char* noun = site.form == emu::SiteForm::async_store ? "asynchronous store"
                     : site.form == emu::SiteForm::bulk_copy ? "bulk copy"
                                                             : "signal of the copy";
  return fmt::format("the {} that block {}, thread {} started", noun, block,
                     coordinates(owner.thread, owner.activity->block));
}

std::string name_of(const emu::Block& block) {
  return "block " + coordinates(block.number, block.execution->launch.grid);
}

std::string whose_shared_memory(const emu::Lane* lane, std::uintptr_t address) {
  if (lane == nullptr || lane->block->cluster.blocks().size() == 1) return {};
  const emu::Block* owner = lane->block->cluster.block_at(reinterpret_cast<const void*>(address));
  return owner != nullptr ? " of " + name_of(*owner) : "";
}

std::string name_of(const Activity& activity) {
  switch (activity.kind) {
    case Activity::Kind::launch: return fmt::format("kernel '{}'", activity.kernel->name);
    case Activity::Kind::call: return activity.contract->algorithm;
    case Activity::Kind::transfer: return activity.api;
    case Activity::Kind::host: break;
  }
  return "host code";
}

std::string name_of(const emu::Stream& stream) {
  using enum emu::Stream::Kind;
  if (stream.kind == legacy) return "the default stream";
  if (stream.kind == per_thread) return "a per-thread default stream";
  if (stream.kind == graph) return "a branch of a graph";
  if (stream.kind == host) return "the host";
  if (stream.kind == copy_of_batch) return name_of(*stream.trunk);
  if (stream.kind == block_default) return "a block's NULL stream";
  if (stream.kind == thread_default) return "a device thread's own stream";
  if (stream.kind == fire_and_forget) return "the fire-and-forget stream";
  if (stream.kind == tail_launch) return "a grid's tail launch stream";
  if (stream.kind == device_created) return "a stream that device code created at " + line_of({stream.created_at});
  const std::string name = fmt::format("{}stream {}", stream.kind == non_blocking ? "non-blocking " : "", stream.id);
  return stream.created_at != nullptr ? fmt::format("{} (created at {})", name, line_of({stream.created_at})) : name;
}

std::string name_of(AccessClass type) {
  if (type.kind == SiteKind::async_write) return "asynchronous write";
  if (type.is_atomic()) return type.writes() ? "atomic write" : "atomic read";
  return fmt::format("{}{}", type.is_volatile() ? "volatile " : "", type.writes() ? "write" : "read");
}

Role role_of(AccessClass type) {
  if (type.is_atomic()) return Role::atomic;
  return type.writes() ? Role::write : Role::read;
}

std::string name_of_lanes(std::uint32_t mask) {
  std::vector<std::string> runs;
  for (const unsigned first : SetBits(mask & ~(mask << 1))) {
    const unsigned last = first + std::countr_one(mask >> first) - 1;
    runs.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
  }
  return fmt::format("lane{} {}", std::has_single_bit(mask) ? "" : "s", fmt::join(runs, ", "));
}

std::string name_of(const emu::Object& object) {
  if (object.variable != nullptr) return name_of_variable(object, "");
  if (const std::string vector = name_of_vector(object); !vector.empty()) return fmt::format("vector '{}'", vector);
  return fmt::format("an allocation of {}", counted(object.size, "byte"));
}

std::string name_of_element(const emu::Object& object, std::uintptr_t address, std::size_t size) {
  const auto offset = static_cast<std::int64_t>(address - object.begin);
  if (object.variable != nullptr) return name_of_variable(object, subscripts(*object.variable, offset, size));
  const auto step = static_cast<std::int64_t>(size);
  const bool element = step != 0 && step <= 16 && offset % step == 0 && object.size % size == 0;
  const std::string where = element ? fmt::format("element {}", offset / step) : fmt::format("byte {}", offset);
  return fmt::format("{} memory ({} of {})", name_of_space(object.space), where, name_of(object));
}

void add_object(report::Finding& finding, const emu::Object& object) {
  finding.details["space"] = name_of_space(object.space);
  finding.details["object_bytes"] = std::to_string(object.size);
  if (object.variable != nullptr) {
    finding.details["variable"] = object.variable->name;
    const emu::Site declaration{.frame = object.variable->declared};
    if (has_user_frame(&declaration)) {
      finding.locations.push_back(
          locate({&declaration}, Role::declaration, fmt::format("'{}' is declared here", object.variable->name)));
    }
    return;
  }
  if (std::string vector = name_of_vector(object); !vector.empty()) finding.details["vector"] = std::move(vector);
  if (object.allocated_at != nullptr) {
    const std::string note = fmt::format("the memory, {}, was allocated here", counted(object.size, "byte"));
    finding.locations.push_back(locate_with_callers(*object.allocated_at, Role::allocation, note));
  }
  if (object.freed && object.freed_at != nullptr)
    finding.locations.push_back(locate({object.freed_at}, Role::free, "it was freed here"));
}

void add_activity(report::Finding& finding, const Activity& activity) {
  add_launch_or_call(finding, activity);
  add_replay(finding, activity.replay);
}

}  // namespace warpsan::detect
