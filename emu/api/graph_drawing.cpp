// A graph in Graphviz's DOT language.
#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "emu/api/conditionals.h"
#include "emu/api/graph.h"

namespace warpsan::api {
namespace {

std::string dot_string(std::string_view text) {
  std::string result = "\"";
  for (const char character : text) {
    if (character == '"' || character == '\\' || character == '\n') result += '\\';
    result += character == '\n' ? 'n' : character;
  }
  return result + '"';
}

std::string caption_of(const Action& action) {
  if (const auto* launch = std::get_if<emu::Launch>(&action.work)) {
    // CUDA's own drawings name a kernel by its symbol.
    return fmt::format("{}\n{}\ngrid ({},{},{}), block ({},{},{})", launch->kernel->name, launch->kernel->symbol,
                       launch->grid.x, launch->grid.y, launch->grid.z, launch->block.x, launch->block.y,
                       launch->block.z);
  }
  const auto bytes = [](const emu::Extent& extent) { return extent.width * extent.height * extent.depth; };
  switch (action.type()) {
    case cudaGraphNodeTypeKernel: return action.api;  // a library call
    case cudaGraphNodeTypeMemcpy:
      return fmt::format("MEMCPY\n{} bytes", bytes(std::get<emu::Copy>(action.work).extent));
    case cudaGraphNodeTypeMemset:
      return fmt::format("MEMSET\n{} bytes", bytes(std::get<emu::Fill>(action.work).extent));
    case cudaGraphNodeTypeMemAlloc: return fmt::format("MEM_ALLOC\n{} bytes", action.described.alloc.bytesize);
    case cudaGraphNodeTypeMemFree: return "MEM_FREE";
    case cudaGraphNodeTypeHost: return "HOST";
    case cudaGraphNodeTypeGraph: return "GRAPH";
    case cudaGraphNodeTypeWaitEvent: return "EVENT_WAIT";
    case cudaGraphNodeTypeEventRecord: return "EVENT_RECORD";
    case cudaGraphNodeTypeConditional: return std::array{"IF", "WHILE", "SWITCH"}.at(action.described.conditional.type);
    default: return "EMPTY";
  }
}

std::string dot_name(const Node& node) { return fmt::format("node_{}", reinterpret_cast<std::uintptr_t>(node.handle)); }

// A child graph, or a conditional node, is a box around its own node and its nodes.
void draw(const Graph& graph, std::ostream& file) {
  for (const Node* node : graph.nodes) {
    const std::vector<std::shared_ptr<Graph>> inner = graphs_in(node->action);
    if (!inner.empty()) file << "subgraph cluster_" << dot_name(*node) << " {\n";
    file << dot_name(*node) << " [label=" << dot_string(caption_of(node->action)) << "];\n";
    for (const std::shared_ptr<Graph>& each : inner) draw(*each, file);
    if (!inner.empty()) file << "}\n";
  }
  for (const Node* node : graph.nodes) {
    for (const Node* dependency : node->dependencies)
      file << dot_name(*dependency) << " -> " << dot_name(*node) << ";\n";
  }
}

}  // namespace

// The flags choose among details that only a GPU has.
extern "C" cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned /*flags*/) {
  return call(__func__, [&] {
    const Graph& drawn = graph_of(graph);
    std::ofstream file(&required(path));
    file << "digraph dot {\n";
    draw(drawn, file);
    file << "}\n";
    if (!file.flush()) fail(cudaErrorOperatingSystem, fmt::format("cannot write '{}': {}", path, std::strerror(errno)));
  });
}

}  // namespace warpsan::api
