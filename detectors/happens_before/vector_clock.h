// A sparse vector clock that is cheap to copy and to join with a relative.
//
// It is an immutable Patricia trie (Okasaki and Gill, "Fast Mergeable Integer Maps", 1998). Clocks that descend from
// one another share all but a few nodes, and a join stops wherever they do. A lock that n threads take in turn thus
// costs n log n, where plain vector clocks cost n squared.
#pragma once

#include <cstdint>
#include <memory>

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
  // Neither ever lowers an entry.
  void raise(std::uint64_t key, std::uint64_t value);
  void join(const VectorClock& other) {
    if (other.root_ != nullptr && other.root_ != root_) root_ = merge(root_, other.root_);
  }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;
  static Tree merge(const Tree& first, const Tree& second);

  Tree root_;
};

}  // namespace warpsan::detect
