#include "detectors/trace/recording.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "detectors/report/formats.h"
#include "emu/support/files.h"
#include "emu/support/strings.h"

namespace warpsan::trace {
namespace {

std::string describe(const Span& span) {
  return span.first == span.last ? std::to_string(span.first) : fmt::format("{}-{}", span.first, span.last);
}
std::string describe(const std::string& pattern) { return pattern; }
std::string describe(const LineFilter& filter) {
  return (filter.file.empty() ? "" : filter.file + ':') + describe(filter.lines);
}

std::string describe_filters(const TraceOptions& options) {
  std::string text;
  const auto add = [&](std::string_view name, const auto& values) {
    for (const auto& value : values)
      text += fmt::format("{}--trace-{} {}", text.empty() ? "" : " ", name, describe(value));
  };
  add("kernel", options.kernels);
  add("block", options.blocks);
  add("warp", options.warps);
  add("line", options.lines);
  add("variable", options.variables);
  return text;
}

const char* kind_of(const emu::Work& work) {
  if (std::holds_alternative<emu::Launch>(work)) return "launch";
  if (std::holds_alternative<emu::Copy>(work)) return "copy";
  if (std::holds_alternative<emu::Fill>(work)) return "fill";
  if (std::holds_alternative<emu::LibraryCall>(work)) return "library";
  if (std::holds_alternative<emu::Callback>(work)) return "callback";
  if (std::holds_alternative<emu::Allocation>(work)) return "allocation";
  return std::holds_alternative<emu::Free>(work) ? "free" : "marker";
}

const char* kind_of(const emu::Stream& stream) {
  switch (stream.kind) {
    case emu::Stream::Kind::legacy: return "default";
    case emu::Stream::Kind::per_thread: return "per-thread";
    case emu::Stream::Kind::non_blocking: return "non-blocking";
    case emu::Stream::Kind::graph: return "graph";
    default: return stream.trunk != nullptr ? "nested" : "blocking";
  }
}

std::size_t bytes_in(const emu::Extent& extent) { return extent.width * extent.height * extent.depth; }

}  // namespace

Recording::Recording(const std::string& path, const TraceOptions& options, std::uint64_t seed)
    : options_(options),
      directory_(working_directory()),
      store_(path, options_.limit_bytes),
      catalog_(store_.database(), options_.lines),
      add_call_(store_.database().prepare("INSERT INTO calls VALUES (?, ?, ?, ?, NULL)")),
      end_call_(store_.database().prepare("UPDATE calls SET ended = ? WHERE id = ?")),
      add_stream_(store_.database().prepare("INSERT OR IGNORE INTO streams VALUES (?, ?, ?)")),
      add_operation_(store_.database().prepare(
          "INSERT INTO operations VALUES (?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, NULL, ?, ?, ?)")),
      update_operation_(store_.database().prepare(
          "UPDATE operations SET ended = ?, events = ?, dropped = ?, detail = ? WHERE id = ?")),
      add_wait_(store_.database().prepare("INSERT INTO waits VALUES (?, ?)")),
      add_transfer_(store_.database().prepare("INSERT INTO transfers VALUES (?, ?, ?, ?, ?, ?, ?)")),
      add_variable_(store_.database().prepare("INSERT INTO variables VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")),
      add_event_(
          store_.database().prepare("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")),
      add_sighting_(store_.database().prepare("INSERT INTO sightings VALUES (?, ?, ?, ?, ?, ?)")),
      add_step_(store_.database().prepare("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")),
      add_flight_(store_.database().prepare("INSERT INTO flights VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")),
      add_operand_(store_.database().prepare("INSERT INTO operands VALUES (?, ?, ?, ?, ?, ?, ?, ?)")),
      add_landing_(store_.database().prepare("INSERT INTO landings VALUES (?, ?, ?, ?, ?, ?, ?)")) {
  store_.set("program", expand_placeholders("%e"));
  store_.set("seed", std::to_string(seed));
  store_.set("directory", directory_);
  store_.set("filters", describe_filters(options_));
  if (options_.leaves_out_locals()) store_.set("locals", "left out");
  store_.commit();
}

std::int64_t Recording::now() const {
  return (std::chrono::steady_clock::now() - start_) / std::chrono::nanoseconds(1);
}

void Recording::begin(const detect::Call& call) {
  calls_[&call] = {};
  if (call.internal || !store_.admit_operation()) return;
  calls_[&call] = ++call_count_;
  add_call_.run(call_count_, call.contract->algorithm, catalog_.site(call.site, "call"), now());
}

void Recording::end(const detect::Call& call) { end_call_.run(now(), calls_[&call]); }

void Recording::add_transfer(std::int64_t operation, const char* role, const emu::Region& region,
                             const emu::Extent& extent) {
  const emu::Object* object = emu::find_object(region.start);
  if (object == nullptr || object->freed || object->space == Space::scratch) return;
  for (std::size_t slice = 0; slice < extent.depth; ++slice) {
    const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(region.start) + slice * region.slice_pitch;
    add_transfer_.run(operation, role, catalog_.object(*object), start - object->begin, extent.width, extent.height,
                      extent.height > 1 ? region.row_pitch : extent.width);
  }
}

void Recording::begin(const emu::Operation& operation, const emu::Execution* execution) {
  const detect::OperationState& state = detect::state_of(operation);
  operations_[&operation] = {};
  const bool never_runs = execution == nullptr && std::holds_alternative<emu::Launch>(operation.work);
  if (state.probing || never_runs || !store_.admit_operation()) return;
  const std::int64_t id = ++operation_count_;
  operations_[&operation] = id;

  const emu::Site* site = state.call != nullptr ? state.call->site : operation.site;
  std::string name = execution != nullptr ? execution->launch.kernel->name : operation.api;
  if (state.call != nullptr)
    name = fmt::format("{}{}", state.call->contract->algorithm, state.call->internal ? " in a vector" : "");
  std::size_t bytes = 0;
  std::array<Row, 10> shape;
  if (execution != nullptr) {
    const emu::Launch& launch = execution->launch;
    bytes = launch.dynamic_shared_bytes;
    shape = {execution->serial, launch.grid.x,  launch.grid.y,    launch.grid.z,    launch.block.x,
             launch.block.y,    launch.block.z, launch.cluster.x, launch.cluster.y, launch.cluster.z};
    const auto matches = [&](const std::string& pattern) { return matches_kernel(pattern, name); };
    launches_[&operation] = {.id = id,
                             .site = site != nullptr ? site->frame : nullptr,
                             .wanted = options_.kernels.empty() || std::ranges::any_of(options_.kernels, matches)};
  } else if (const auto* copy = std::get_if<emu::Copy>(&operation.work)) {
    bytes = bytes_in(copy->extent);
    add_transfer(id, "read", copy->source, copy->extent);
    add_transfer(id, "write", copy->destination, copy->extent);
  } else if (const auto* fill = std::get_if<emu::Fill>(&operation.work)) {
    bytes = bytes_in(fill->extent);
    add_transfer(id, "write", fill->destination, fill->extent);
  }
  add_stream_.run(operation.stream->id, kind_of(*operation.stream), operation.stream->device);
  add_operation_.run(id, kind_of(operation.work), name, operation.stream->id, calls_[state.call.get()],
                     catalog_.site(site, "call"), now(), event_count_, bytes, shape[0], shape[1], shape[2], shape[3],
                     shape[4], shape[5], shape[6], shape[7], shape[8], shape[9]);
  for (const emu::OperationRef& earlier : operation.after) {
    if (earlier->stream != operation.stream && operations_[earlier.get()])
      add_wait_.run(id, operations_[earlier.get()]);
  }
  if (execution != nullptr) store_.commit();
}

void Recording::update(const Launch& launch, Row ended) {
  const char* detail = launch.has_hooks ? "full" : "built without -G";
  update_operation_.run(ended, launch.events, launch.dropped, launch.wanted ? detail : "filtered out", launch.id);
}

void Recording::end(const emu::Operation& operation) {
  flush_write();
  const Row id = operations_[&operation];
  if (!id) return;
  if (const auto launch = launches_.extract(&operation)) {
    flush_waits(launch.mapped());
    update(launch.mapped(), now());
  } else {
    update_operation_.run(now(), 0, 0, Value(), id);
  }
  store_.commit();
}

void Recording::sight(const report::Finding& finding, const emu::Lane* lane) {
  const unsigned line = finding.locations.empty() ? 0 : finding.locations.front().line;
  // A write gets its row once it has its value.
  add_sighting_.run(finding.message, line, event_count_ + (write_ ? 1 : 0),
                    lane != nullptr ? operations_[&lane->block->execution->operation] : Row(),
                    lane != nullptr ? Row(lane->block->number) : Row(), lane != nullptr ? Row(lane->rank) : Row());
}

void Recording::finish(const report::Outcome& outcome) {
  flush_write();
  for (const auto& [operation, launch] : launches_) {
    flush_waits(launch);
    update(launch, {});
  }
  store_.set("report", report::to_json(outcome, directory_));
  store_.commit();
  if (!store_.is_full()) return;
  write_all(STDERR_FILENO,
            "warpsan: note: the trace reached its size limit and lacks later events; raise --trace-limit, or "
            "narrow it with --trace-kernel or --trace-block\n");
}

}  // namespace warpsan::trace
