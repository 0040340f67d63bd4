// An executable graph: graph_launch.cpp makes and updates them, and graph_replay.cpp queues their work.
//
// Only edges order a graph's nodes, so a launch spreads them over lanes: streams that each hold a chain of nodes which
// full edges already put in order.
#pragma once

#include "emu/api/conditionals.h"
#include "emu/api/ordering.h"

namespace warpsan::api {

struct Executable;

struct EarlyStep {
  bool operator==(const EarlyStep&) const = default;

  std::size_t step = 0;
  emu::EarlyDependency::Kind kind = emu::EarlyDependency::Kind::programmatic;
};

// It refers to no Graph, so a copy of it can be used and destroyed without the API's lock.
struct Step {
  Action action;
  cudaGraphNode_t node = nullptr;
  std::vector<std::size_t> after;  // the earlier steps that it has full edges from
  std::vector<EarlyStep> early;
  std::size_t lane = 0;
  std::vector<Executable> inner;  // a child graph, or the bodies of a conditional node
  Condition condition;
  bool has_early_dependents = false;
  bool enabled = true;
};

struct Executable {
  static constexpr const char* kNoun = "executable graph";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;

  std::vector<Step> steps;          // each after those that it depends on
  std::vector<emu::Stream*> lanes;  // the first is the stream that it is launched into; the rest are made on first use
  emu::OperationRef last_launch;    // CUDA runs the launches of one executable graph one after another
  unsigned long long flags = 0;
  std::uint64_t launches = 0;
};

void launch_graph(Executable& executable, Stream& stream);

}  // namespace warpsan::api
