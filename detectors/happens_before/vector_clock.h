// A sparse vector clock that is cheap to copy and to join with a relative.
//
// It is an immutable Patricia trie (Okasaki and Gill, "Fast Mergeable Integer Maps", 1998). Clocks that descend from
// one another share all but a few nodes, and a join stops wherever they do. A lock that n threads take in turn thus
// costs n log n, where plain vector clocks cost n squared.
//
// A join also stops at a node that it has already found to include the other. So joining n clocks into one costs
// n log n too, if each is the same ancestor with a few entries raised, as the clocks of n streams are.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

namespace warpsan::detect {

class VectorClock {
 public:
  [[nodiscard]] bool empty() const { return root_ == nullptr; }
  // 0 if the clock has no such entry.
  [[nodiscard]] std::uint64_t at(std::uint64_t key) const;
  // May be wrong only in saying no. Fast if this descends from the other.
  [[nodiscard]] bool includes(const VectorClock& other) const {
    return root_ != nullptr && merge(other.root_, root_) == root_;
  }
  [[nodiscard]] bool is_copy_of(const VectorClock& other) const { return root_ == other.root_; }
  // Neither ever lowers an entry.
  void raise(std::uint64_t key, std::uint64_t value);
  void join(const VectorClock& other) {
    if (other.root_ != nullptr && other.root_ != root_) root_ = merge(root_, other.root_);
  }

  // The lowest key that has an entry, and is not below `key`.
  [[nodiscard]] std::optional<std::uint64_t> first_key_from(std::uint64_t key) const;
  void erase_keys(std::uint64_t first, std::uint64_t end) { root_ = without_keys(root_, first, end); }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;
  using Children = std::array<Tree, 2>;
  static Tree merge(const Tree& first, const Tree& second);
  static Tree without_keys(const Tree& tree, std::uint64_t first, std::uint64_t end);

  Tree root_;
};

}  // namespace warpsan::detect
