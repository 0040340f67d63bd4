// Conditional nodes, as the program builds them. graph_replay.cpp runs them.
//
// A handle is the address of a word of device memory, its *condition*. cudaGraphSetConditional is a plain store there,
// and the node's test a read, so the detectors find a race on it as on any other memory.
#pragma once

#include <optional>

#include "emu/api/graph.h"

namespace warpsan::api {

struct Condition {
  emu::Object* word = nullptr;            // never freed, since work that uses it may outlive all graphs
  std::optional<unsigned> default_value;  // assigned as each launch of the outermost graph begins
  std::weak_ptr<Conditional> node;        // at most one may test it
};

// Lives as long as its node, and so do the handles of its bodies.
struct Conditional {
  Conditional() = default;
  Conditional(const Conditional&) = delete;
  Conditional& operator=(const Conditional&) = delete;
  ~Conditional();

  std::shared_ptr<Condition> condition;
  std::vector<std::shared_ptr<Graph>> bodies;
  std::vector<cudaGraph_t> body_handles;  // lent out as phGraph_out
};

// For a node that is about to be added to `graph`. This makes its bodies, and puts them in the description.
Action conditional_action(cudaConditionalNodeParams& described, Graph& graph);

// The node's child graph, or its bodies.
std::vector<std::shared_ptr<Graph>> graphs_in(const Action& action);

// Fails, with the reason in `result`, unless every handle has its node and every body has only what a body may.
void require_sound_conditionals(const Graph& graph, cudaGraphInstantiateResult& result);

}  // namespace warpsan::api
