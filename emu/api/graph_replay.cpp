// Queues the work of an executable graph. The host queues the outermost graph's at its launch. A conditional node is an
// operation that queues its body's as nested operations, each time that it has tested its condition.
#include "emu/api/allocation.h"
#include "emu/api/capture.h"
#include "emu/api/copies.h"
#include "emu/api/executable.h"

namespace warpsan::api {
namespace {

// Queues steps for one launch of a graph.
struct Replayer {
  // Queues them behind the stream's newest operation. Returns the end of each lane.
  std::vector<emu::OperationRef> submit_steps(Executable& executable, emu::Stream& stream) const;
  emu::OperationRef submit_step(Step& step, emu::Stream& lane, emu::Dependencies dependencies) const;
  emu::OperationRef submit(emu::Stream& lane, emu::Work work, const char* api, const Action& action,
                           emu::Dependencies dependencies) const;
  [[nodiscard]] emu::Stream& new_lane(int device) const;

  const emu::Site* site = nullptr;
  std::uint64_t number = 0;
  emu::Operation* conditional = nullptr;  // the node whose body the steps are; null for the host's
};

class ConditionalRun final : public emu::Spawner {
 public:
  // It keeps a copy of the step, since an update of the executable graph must not reach a launch that has been queued.
  ConditionalRun(Step step, const Replayer& outer) : step_(std::move(step)), replayer_(outer) {}

  void queue_more(emu::Operation& node) override {
    if (emu::device_failure() != emu::DeviceFailure::none) return;
    if (lane_ == nullptr) {
      replayer_.conditional = &node;
      lane_ = &replayer_.new_lane(node.stream->device);
      return test_after({});
    }
    if (!std::exchange(has_tested_, false)) return;
    Executable* body = chosen_body();
    if (body == nullptr) return;
    std::vector<emu::OperationRef> ends = replayer_.submit_steps(*body, *lane_);
    if (type() == cudaGraphCondTypeWhile) test_after(std::move(ends));
  }

 private:
  [[nodiscard]] cudaGraphConditionalNodeType type() const { return step_.action.described.conditional.type; }

  void test_after(std::vector<emu::OperationRef> after) {
    const emu::ConditionUse test{emu::ConditionUse::Kind::test, step_.condition.word};
    replayer_.submit(*lane_, test, "a conditional node", step_.action, {std::move(after)});
    has_tested_ = true;
  }

  // Null if none is to run.
  Executable* chosen_body() {
    if (step_.condition.word->freed) return nullptr;  // by a reset of the device, which the test has reported
    const unsigned value = *static_cast<const unsigned*>(step_.condition.word->data());
    const std::size_t index = type() == cudaGraphCondTypeSwitch ? value : static_cast<unsigned>(value == 0);
    return index < step_.inner.size() ? &step_.inner[index] : nullptr;
  }

  Step step_;
  Replayer replayer_;
  emu::Stream* lane_ = nullptr;  // of the tests, and the first of each body
  bool has_tested_ = false;      // the last operation that it queued is a test
};

emu::Stream& Replayer::new_lane(int device) const {
  return conditional != nullptr ? conditional->stream->take_branch(emu::Stream::Kind::graph)
                                : emu::Stream::create(emu::Stream::Kind::graph, device, site);
}

emu::OperationRef Replayer::submit(emu::Stream& lane, emu::Work work, const char* api, const Action& action,
                                   emu::Dependencies dependencies) const {
  const emu::Replay replay{site, number, action.releases_before};
  if (conditional == nullptr)
    return emu::submit(lane, std::move(work), api, std::move(dependencies), action.site, replay);
  return emu::submit_nested({*conditional}, lane, std::move(work), api, std::move(dependencies), action.site, replay);
}

// A body has none of the nodes that need the API's lock here: those of events and of memory.
emu::OperationRef Replayer::submit_step(Step& step, emu::Stream& lane, emu::Dependencies dependencies) const {
  const Action& action = step.action;
  if (action.type() == cudaGraphNodeTypeWaitEvent) dependencies.after.push_back(action.event->recorded);
  if (const auto* allocation = std::get_if<emu::Allocation>(&action.work))
    allocation->object->api_flags = kStreamOrdered | kHeldByGraph;
  if (const auto* release = std::get_if<emu::Free>(&action.work)) return_to_pool(*release->object);

  emu::Work work = step.enabled ? action.work : emu::Marker{};
  if (auto* launch = std::get_if<emu::Launch>(&work)) {
    // In a graph only edges let a kernel start early. The attribute would do so behind any step of its lane.
    launch->programmatic = false;
    launch->signals_early = step.has_early_dependents;
  }
  if (action.type() == cudaGraphNodeTypeConditional)
    work = emu::Composite{std::make_shared<ConditionalRun>(step, *this)};
  emu::OperationRef operation = submit(lane, std::move(work), action.api, action, std::move(dependencies));
  if (action.type() == cudaGraphNodeTypeGraph)
    operation = submit(lane, emu::Marker{}, action.api, action, {submit_steps(step.inner.front(), lane)});
  if (action.type() == cudaGraphNodeTypeEventRecord) action.event->record(operation);
  return operation;
}

std::vector<emu::OperationRef> Replayer::submit_steps(Executable& executable, emu::Stream& stream) const {
  const emu::OperationRef start = stream.last();
  executable.lanes.front() = &stream;
  std::vector<emu::OperationRef> operations;
  std::vector<emu::OperationRef> ends(executable.lanes.size());
  for (Step& step : executable.steps) {
    emu::Stream*& lane = executable.lanes[step.lane];
    if (lane == nullptr) lane = &new_lane(stream.device);
    emu::Dependencies dependencies;
    dependencies.after.reserve(step.after.size() + 1);
    for (const std::size_t earlier : step.after) dependencies.after.push_back(operations[earlier]);
    if (dependencies.after.empty()) dependencies.after.push_back(start);
    for (const auto& [earlier, kind] : step.early) dependencies.early.push_back({operations[earlier], kind});
    ends[step.lane] = operations.emplace_back(submit_step(step, *lane, std::move(dependencies)));
  }
  return ends;
}

// Those of inner nodes too: a loop's pass does not assign them again.
void assign_default_conditions(const Executable& executable, Stream& stream) {
  for (const Step& step : executable.steps) {
    for (const Executable& inner : step.inner) assign_default_conditions(inner, stream);
    emu::Object* word = step.condition.word;
    if (word == nullptr) continue;
    if (const std::optional<unsigned> value = step.condition.default_value) {
      enqueue(stream, emu::Fill{region_of(word->data()), {sizeof *value}, *value, sizeof *value});
    } else {
      enqueue(stream, emu::ConditionUse{emu::ConditionUse::Kind::unset, word});
    }
  }
}

// The memory that the last launch allocated, and that nothing has freed.
std::vector<emu::Object*> unfreed_memory_of(const Executable& executable) {
  std::vector<emu::Object*> unfreed;
  for (const Step& step : executable.steps) {
    const auto* allocation = std::get_if<emu::Allocation>(&step.action.work);
    if (allocation != nullptr && (allocation->object->api_flags & kHeldByGraph) != 0)
      unfreed.push_back(allocation->object);
  }
  return unfreed;
}

}  // namespace

void launch_graph(Executable& executable, Stream& stream) {
  forbid_in_capturing_stream(stream);
  const std::vector<emu::Object*> unfreed = unfreed_memory_of(executable);
  require(unfreed.empty() || (executable.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0,
          "the graph did not run: memory that its last launch allocated has not been freed");
  enqueue(stream, emu::Marker{}, {executable.last_launch});
  for (emu::Object* object : unfreed) enqueue(stream, emu::Free{object});
  assign_default_conditions(executable, stream);
  const Replayer replayer{host_thread().site, ++executable.launches};
  executable.last_launch = enqueue(stream, emu::Marker{}, replayer.submit_steps(executable, *stream.queue));
}

}  // namespace warpsan::api
