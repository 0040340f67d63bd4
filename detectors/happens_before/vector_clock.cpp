#include "detectors/happens_before/vector_clock.h"

#include <atomic>
#include <bit>

namespace warpsan::detect {

namespace {

// Unlike an address, an id is never used again. None is 0.
enum class NodeId : std::uint64_t {};

// Each thread takes ids a batch at a time, so that workers do not contend for the counter.
NodeId new_node_id() {
  constexpr std::uint64_t kBatch = std::uint64_t{1} << 20;
  static std::atomic<std::uint64_t> batches = 1;
  static thread_local std::uint64_t next = 0;
  if (next % kBatch == 0) next = batches++ * kBatch;
  return NodeId{next++};
}

}  // namespace

struct VectorClock::Node {
  static Tree leaf(std::uint64_t key, std::uint64_t value) { return std::make_shared<Node>(key, 0, value, Children{}); }
  static Tree branch(std::uint64_t prefix, std::uint64_t bit, Children children) {
    return std::make_shared<Node>(prefix, bit, 0, std::move(children));
  }

  Node(std::uint64_t prefix, std::uint64_t bit, std::uint64_t value, Children children)
      : prefix(prefix), bit(bit), value(value), children(std::move(children)) {}

  std::uint64_t prefix;  // a leaf's key; for a branch, the bits above `bit` that all its keys share
  std::uint64_t bit;     // on which the children differ; 0 in a leaf
  std::uint64_t value;
  Children children;
  NodeId id = new_node_id();
  mutable std::atomic<NodeId> last_included{};  // the last node that a join has found this one to include

  [[nodiscard]] bool is_known_to_include(const Node& other) const {
    return last_included.load(std::memory_order_relaxed) == other.id;
  }
  void note_that_it_includes(const Node& other) const { last_included.store(other.id, std::memory_order_relaxed); }
  [[nodiscard]] bool covers(std::uint64_t key) const { return (key & ~(2 * bit - 1)) == prefix; }
  [[nodiscard]] unsigned side(std::uint64_t key) const { return (key & bit) != 0 ? 1 : 0; }
  // That it could hold. The lowest is its prefix.
  [[nodiscard]] std::uint64_t highest_key() const { return bit == 0 ? prefix : prefix | (2 * bit - 1); }

  [[nodiscard]] const Node* first_leaf_from(std::uint64_t key) const {
    if (highest_key() < key) return nullptr;
    if (bit == 0) return this;
    const Node* leaf = children[0]->first_leaf_from(key);
    return leaf != nullptr ? leaf : children[1]->first_leaf_from(key);
  }
};

std::uint64_t VectorClock::at(std::uint64_t key) const {
  const Node* node = root_.get();
  if (node == nullptr) return 0;
  while (node->bit != 0) node = node->children[node->side(key)].get();
  return node->prefix == key ? node->value : 0;
}

void VectorClock::raise(std::uint64_t key, std::uint64_t value) {
  if (at(key) < value) root_ = merge(root_, Node::leaf(key, value));
}

std::optional<std::uint64_t> VectorClock::first_key_from(std::uint64_t key) const {
  const Node* leaf = root_ != nullptr ? root_->first_leaf_from(key) : nullptr;
  return leaf != nullptr ? std::optional(leaf->prefix) : std::nullopt;
}

VectorClock::Tree VectorClock::without_keys(const Tree& tree, std::uint64_t first, std::uint64_t end) {
  if (tree == nullptr || tree->highest_key() < first || tree->prefix >= end) return tree;
  if (tree->prefix >= first && tree->highest_key() < end) return nullptr;
  Children children = {without_keys(tree->children[0], first, end), without_keys(tree->children[1], first, end)};
  if (children[0] == nullptr || children[1] == nullptr) return children[children[0] == nullptr ? 1 : 0];
  return children == tree->children ? tree : Node::branch(tree->prefix, tree->bit, std::move(children));
}

// Returns one of its arguments whenever that is the answer, which is what keeps nodes shared.
VectorClock::Tree VectorClock::merge(const Tree& first, const Tree& second) {
  if (first == second || first == nullptr) return second;
  if (first->bit < second->bit) return merge(second, first);

  if (first->bit == second->bit && first->prefix == second->prefix) {
    if (first->bit == 0) return first->value > second->value ? first : second;
    if (second->is_known_to_include(*first)) return second;
    if (first->is_known_to_include(*second)) return first;
    Children children = {merge(first->children[0], second->children[0]),
                         merge(first->children[1], second->children[1])};
    if (children == second->children) {
      second->note_that_it_includes(*first);
      return second;
    }
    if (children != first->children) return Node::branch(first->prefix, first->bit, std::move(children));
    first->note_that_it_includes(*second);
    return first;
  }
  if (first->bit > second->bit && first->covers(second->prefix)) {
    const unsigned side = first->side(second->prefix);
    Tree merged = merge(second, first->children[side]);
    if (merged == first->children[side]) return first;
    Children children;
    children[side] = std::move(merged);
    children[1 - side] = first->children[1 - side];
    return Node::branch(first->prefix, first->bit, std::move(children));
  }
  const std::uint64_t bit = std::bit_floor(first->prefix ^ second->prefix);
  const std::uint64_t prefix = first->prefix & ~(2 * bit - 1);
  return (first->prefix & bit) == 0 ? Node::branch(prefix, bit, {first, second})
                                    : Node::branch(prefix, bit, {second, first});
}

}  // namespace warpsan::detect
