#include "core/simulator/races/vector_clock.hpp"

#include <bit>

namespace bufscope::sim {

/// Of a binary trie with no node that has one child only.
struct VectorClock::Node {
  using Tree = std::shared_ptr<const Node>;

  Key prefix = 0;  ///< What its keys have in common above `bit`; in a leaf, the key.
  Key bit = 0;     ///< Set in the keys of `high`, and clear in those of `low`; 0 in a leaf.
  Time time = 0;
  Tree low;
  Tree high;

  [[nodiscard]] static Key above(Key key, Key bit) { return bit == 0 ? key : key & ~(2 * bit - 1); }

  [[nodiscard]] static Tree with_children(const Tree& tree, Tree low, Tree high) {
    if (low == tree->low && high == tree->high) return tree;
    return std::make_shared<const Node>(Node{tree->prefix, tree->bit, 0, std::move(low), std::move(high)});
  }

  [[nodiscard]] static Tree side_by_side(const Tree& a, const Tree& b) {
    if (a->prefix > b->prefix) return side_by_side(b, a);
    const Key bit = std::bit_floor(a->prefix ^ b->prefix);
    return std::make_shared<const Node>(Node{above(a->prefix, bit), bit, 0, a, b});
  }

  [[nodiscard]] static Tree join(const Tree& a, const Tree& b) {
    if (a == b || b == nullptr) return a;
    if (a == nullptr) return b;
    if (a->bit < b->bit) return join(b, a);
    if (above(b->prefix, a->bit) != a->prefix) return side_by_side(a, b);
    if (a->bit == 0) return a->time > b->time ? a : b;
    if (a->bit > b->bit) {
      if ((b->prefix & a->bit) != 0) return with_children(a, a->low, join(a->high, b));
      return with_children(a, join(a->low, b), a->high);
    }
    Tree low = join(a->low, b->low);
    Tree high = join(a->high, b->high);
    if (low == b->low && high == b->high) return b;
    return with_children(a, std::move(low), std::move(high));
  }
};

VectorClock::VectorClock(Key key, Time time) : root_(std::make_shared<const Node>(Node{key, 0, time})) {}

Time VectorClock::at(Key key) const {
  const Node* node = root_.get();
  while (node != nullptr && node->bit != 0) node = (key & node->bit) != 0 ? node->high.get() : node->low.get();
  return node != nullptr && node->prefix == key ? node->time : 0;
}

VectorClock& VectorClock::operator|=(const VectorClock& other) {
  root_ = Node::join(root_, other.root_);
  return *this;
}

}  // namespace bufscope::sim
