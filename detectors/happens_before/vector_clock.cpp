#include "detectors/happens_before/vector_clock.h"

#include <array>
#include <bit>

namespace warpsan::detect {

struct VectorClock::Node {
  std::uint64_t prefix;  // a leaf's key; for a branch, the bits above `bit` that all its keys share
  std::uint64_t bit;     // on which the children differ; 0 in a leaf
  std::uint64_t value;
  std::array<Tree, 2> children;

  [[nodiscard]] bool covers(std::uint64_t key) const { return (key & ~(2 * bit - 1)) == prefix; }
  [[nodiscard]] unsigned side(std::uint64_t key) const { return (key & bit) != 0 ? 1 : 0; }
};

std::uint64_t VectorClock::at(std::uint64_t key) const {
  const Node* node = root_.get();
  if (node == nullptr) return 0;
  while (node->bit != 0) node = node->children[node->side(key)].get();
  return node->prefix == key ? node->value : 0;
}

void VectorClock::raise(std::uint64_t key, std::uint64_t value) {
  if (at(key) < value) root_ = merge(root_, std::make_shared<Node>(Node{key, 0, value, {}}));
}

// Returns one of its arguments whenever that is the answer, which is what keeps nodes shared.
VectorClock::Tree VectorClock::merge(const Tree& first, const Tree& second) {
  if (first == second || first == nullptr) return second;
  if (first->bit < second->bit) return merge(second, first);

  const auto branch = [](std::uint64_t prefix, std::uint64_t bit, std::array<Tree, 2> children) {
    return std::make_shared<Node>(Node{prefix, bit, 0, std::move(children)});
  };
  if (first->bit == second->bit && first->prefix == second->prefix) {
    if (first->bit == 0) return first->value > second->value ? first : second;
    std::array<Tree, 2> children = {merge(first->children[0], second->children[0]),
                                    merge(first->children[1], second->children[1])};
    if (children == second->children) return second;
    return children == first->children ? first : branch(first->prefix, first->bit, std::move(children));
  }
  if (first->bit > second->bit && first->covers(second->prefix)) {
    const unsigned side = first->side(second->prefix);
    Tree merged = merge(second, first->children[side]);
    if (merged == first->children[side]) return first;
    std::array<Tree, 2> children;
    children[side] = std::move(merged);
    children[1 - side] = first->children[1 - side];
    return branch(first->prefix, first->bit, std::move(children));
  }
  const std::uint64_t bit = std::bit_floor(first->prefix ^ second->prefix);
  const std::uint64_t prefix = first->prefix & ~(2 * bit - 1);
  return (first->prefix & bit) == 0 ? branch(prefix, bit, {first, second}) : branch(prefix, bit, {second, first});
}

}  // namespace warpsan::detect
