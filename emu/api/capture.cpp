#include "emu/api/capture.h"

#include <algorithm>

#include "emu/api/graph.h"
#include "emu/api/ordering.h"

namespace warpsan::api {

struct Capture {
  std::uint64_t id = 0;
  cudaGraph_t handle = nullptr;
  std::shared_ptr<Graph> graph;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusActive;
  const HostThread* thread = nullptr;
  std::vector<Stream*> streams;  // the first is where it began
};

namespace {

std::vector<std::shared_ptr<Capture>>& open_captures() { return global<std::vector<std::shared_ptr<Capture>>>(); }

[[noreturn]] void spoil(Capture& capture, cudaError_t error, const char* reason) {
  capture.status = cudaStreamCaptureStatusInvalidated;
  fail(error, reason);
}

void require_unspoilt(const Capture& capture) {
  require(capture.status == cudaStreamCaptureStatusActive, "an earlier error has spoilt the capture",
          cudaErrorStreamCaptureInvalidated);
}

void require_open_capture(const Event& event) {
  require(!event.capture->streams.empty(), "the event was last recorded in a capture that has ended");
}

// Of two edges from one node, the one that orders more stays.
void extend_frontier(Stream& stream, const Frontier& more) {
  auto& [nodes, edges] = stream.capture_frontier;
  for (std::size_t i = 0; i < more.nodes.size(); ++i) {
    const cudaGraphEdgeData& edge = more.edges[i];
    const auto known = std::ranges::find(nodes, stream.capture->graph->member(more.nodes[i]).handle);
    if (known == nodes.end()) {
      nodes.push_back(more.nodes[i]);
      edges.push_back(edge);
    } else if (cudaGraphEdgeData& old = edges[known - nodes.begin()];
               is_early(old) && (!is_early(edge) || edge.type == cudaGraphDependencyTypeProgrammatic)) {
      old = edge;
    }
  }
}

// Whatever node comes next may be a kernel.
Frontier frontier_of(const cudaGraphNode_t* nodes, const cudaGraphEdgeData* edges, std::size_t count) {
  require(nodes != nullptr || count == 0, "a list of nodes is null");
  Frontier frontier{{nodes, nodes + count}, {}};
  for (std::size_t i = 0; i < count; ++i) {
    require_edge(edge_at(edges, i), node_of(nodes[i]).action.type(), cudaGraphNodeTypeKernel);
    frontier.edges.push_back(edge_at(edges, i));
  }
  return frontier;
}

// In a graph, a dependent launch is one with programmatic edges. It gets one from each kernel that it follows.
void make_edges_programmatic(Frontier& frontier) {
  for (std::size_t i = 0; i < frontier.nodes.size(); ++i) {
    if (!is_early(frontier.edges[i]) && node_of(frontier.nodes[i]).action.type() == cudaGraphNodeTypeKernel)
      frontier.edges[i] = kProgrammaticEdge;
  }
}

Stream& stream_to_capture(cudaStream_t handle) {
  Stream& stream = stream_of(handle);
  require(!stream.is_legacy(), "the legacy default stream cannot be captured", cudaErrorStreamCaptureUnsupported);
  require(stream.capture == nullptr, "the stream is already capturing", cudaErrorIllegalState);
  return stream;
}

void begin_capture(Stream& stream, cudaGraph_t graph, cudaStreamCaptureMode mode) {
  static std::uint64_t count = 0;
  stream.capture = std::make_shared<Capture>(Capture{
      ++count, graph, global<Graphs>().at(graph), mode, cudaStreamCaptureStatusActive, &host_thread(), {&stream}});
  open_captures().push_back(stream.capture);
}

// Whether the stream where the capture began follows the work of all the streams that joined it.
bool is_joined(const Capture& capture) {
  const std::vector<cudaGraphNode_t>& frontier = capture.streams.front()->capture_frontier.nodes;
  for (const Stream* stream : capture.streams) {
    for (cudaGraphNode_t node : stream->capture_frontier.nodes) {
      if (capture.graph->member(node).dependents.empty() && std::ranges::find(frontier, node) == frontier.end())
        return false;
    }
  }
  return true;
}

cudaGraph_t end_capture(Stream& origin) {
  const std::shared_ptr<Capture> capture = origin.capture;
  require(capture != nullptr, "the stream is not capturing", cudaErrorIllegalState);
  require(capture->streams.front() == &origin, "the capture began in another stream", cudaErrorStreamCaptureUnmatched);
  require(capture->mode == cudaStreamCaptureModeRelaxed || capture->thread == &host_thread(),
          "the capture began on another thread", cudaErrorStreamCaptureWrongThread);

  const bool joined = is_joined(*capture);
  for (Stream* stream : capture->streams) {
    stream->capture = nullptr;
    stream->capture_frontier = {};
  }
  std::erase(open_captures(), capture);
  capture->streams.clear();
  capture->graph = nullptr;
  require_unspoilt(*capture);
  require(joined, "a stream that joined the capture has work that the first stream does not wait for",
          cudaErrorStreamCaptureUnjoined);
  return capture->handle;
}

}  // namespace

void capture_work(Stream& stream, emu::Work work) {
  require_unspoilt(*stream.capture);
  if (!std::holds_alternative<emu::Marker>(work)) capture_action(stream, work_action(std::move(work)));
}

void capture_action(Stream& stream, Action action) {
  require_unspoilt(*stream.capture);
  Frontier& frontier = stream.capture_frontier;
  if (const auto* launch = std::get_if<emu::Launch>(&action.work); launch != nullptr && launch->programmatic)
    make_edges_programmatic(frontier);
  frontier = {{stream.capture->graph->add(std::move(action), frontier.nodes, frontier.edges.data()).handle},
              {kFullEdge}};
}

void capture_wait(Stream& stream, const Event& event) {
  if (event.capture == nullptr) {
    if (event.recorded == nullptr) return;
    spoil(*stream.capture, cudaErrorStreamCaptureIsolation, "a capturing stream waits for work that is not captured");
  }
  require_open_capture(event);
  if (stream.is_legacy())
    spoil(*event.capture, cudaErrorStreamCaptureImplicit, "the legacy default stream cannot join a capture");
  if (stream.capture == nullptr) {
    stream.capture = event.capture;
    stream.capture->streams.push_back(&stream);
  }
  if (stream.capture != event.capture)
    spoil(*stream.capture, cudaErrorStreamCaptureMerge, "the event belongs to another capture");
  extend_frontier(stream, event.capture_frontier);
}

void spoil_capture_of(const Stream& stream) {
  if (stream.capture != nullptr) stream.capture->status = cudaStreamCaptureStatusInvalidated;
}

void forbid_in_capturing_stream(const Stream& stream) {
  if (stream.capture != nullptr)
    spoil(*stream.capture, cudaErrorStreamCaptureUnsupported, "this call cannot be captured");
}

void forbid_captured_event(const Event& event) {
  if (event.capture == nullptr) return;
  require_open_capture(event);
  spoil(*event.capture, cudaErrorCapturedEvent, "the event was last recorded in a capturing stream");
}

void forbid_wait_in_capture(const Stream& stream) {
  if (stream.capture != nullptr)
    spoil(*stream.capture, cudaErrorStreamCaptureUnsupported, "a capturing stream cannot be waited for");
  if (stream.is_legacy()) forbid_legacy_stream_in_capture(stream.queue->device);
}

void forbid_device_wait_in_capture(int device) {
  for (const auto& capture : open_captures()) {
    if (capture->streams.front()->queue->device == device) forbid_wait_in_capture(*capture->streams.front());
  }
}

void forbid_legacy_stream_in_capture(int device) {
  for (const auto& capture : open_captures()) {
    for (const Stream* stream : capture->streams) {
      if (stream->queue->device != device || !stream->is_blocking()) continue;
      spoil(*capture, cudaErrorStreamCaptureImplicit,
            "the legacy default stream is used while a blocking stream is capturing");
    }
  }
}

void forbid_unsafe_call_in_capture() {
  const HostThread& thread = host_thread();
  if (thread.capture_mode == cudaStreamCaptureModeRelaxed) return;
  for (const auto& capture : open_captures()) {
    const bool own = capture->thread == &thread && capture->mode != cudaStreamCaptureModeRelaxed;
    if (own || (capture->mode == cudaStreamCaptureModeGlobal && thread.capture_mode == cudaStreamCaptureModeGlobal)) {
      spoil(*capture, cudaErrorStreamCaptureUnsupported, "this call is not allowed while a stream is capturing");
    }
  }
}

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return call(__func__, [&] {
    Stream& origin = stream_to_capture(stream);
    begin_capture(origin, global<Graphs>().add(std::make_shared<Graph>()), mode);
  });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                          const cudaGraphEdgeData* edges, size_t count, cudaStreamCaptureMode mode) {
  return call(__func__, [&] {
    const Frontier frontier = frontier_of(dependencies, edges, count);
    Stream& origin = stream_to_capture(stream);
    begin_capture(origin, graph, mode);
    extend_frontier(origin, frontier);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return call(__func__, [&] {
    set_if_wanted(graph, nullptr);
    set_if_wanted(graph, end_capture(stream_of(stream)));
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return cudaStreamGetCaptureInfo(stream, status);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** dependencies,
                                     const cudaGraphEdgeData** edges, size_t* count) {
  return call(__func__, [&] {
    const Stream& asked = stream_of(stream);
    required(status) = asked.capture != nullptr ? asked.capture->status : cudaStreamCaptureStatusNone;
    if (asked.capture == nullptr) return;
    const Frontier& frontier = asked.capture_frontier;
    if (dependencies != nullptr && edges == nullptr) require_no_early_edge(frontier.edges);
    set_if_wanted(id, asked.capture->id);
    set_if_wanted(graph, asked.capture->handle);
    set_if_wanted(dependencies, frontier.nodes.data());
    set_if_wanted(edges, frontier.edges.data());
    set_if_wanted(count, frontier.nodes.size());
  });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* dependencies,
                                                const cudaGraphEdgeData* edges, size_t count, unsigned flags) {
  return call(__func__, [&] {
    Stream& target = stream_of(stream);
    require(target.capture != nullptr, "the stream is not capturing", cudaErrorIllegalState);
    // This is a copy, since the lists may be the frontier's own, as cudaStreamGetCaptureInfo lent them out.
    const Frontier given = frontier_of(dependencies, edges, count);
    if (flags == cudaStreamSetCaptureDependencies) target.capture_frontier = {};
    extend_frontier(target, given);
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return call(__func__, [&] { std::swap(required(mode), host_thread().capture_mode); });
}
}

}  // namespace warpsan::api
