// The Boykov-Kolmogorov maximum flow algorithm: two search trees grow from the source and the sink, and are repaired by
// adoption after each augmentation ("An Experimental Comparison of Min-Cut/Max-Flow Algorithms for Energy Minimization
// in Vision", 2004).
#pragma once

#include <cstdint>
#include <vector>

#include "gpu/base/arithmetic.h"

namespace resurface {

enum class Tree : uint8_t { None, Source, Sink, Absent };

template <class Excess, class ArcNumber>
struct TreeNode {
  static constexpr uint32_t kRoot = UINT32_MAX;
  static constexpr uint32_t kOrphan = UINT32_MAX - 1;

  Excess excess;  // above 0 at a root of the source's tree, below 0 at one of the sink's
  uint32_t parent;
  uint32_t checked;  // the paper's timestamp: when `depth` was last known to be right
  uint32_t depth;
  ArcNumber toParent;
  Tree tree;
  bool isQueued;

  // Returns a root of the tree that the excess's sign names, or a free node if the excess is 0.
  static TreeNode withExcess(Excess excess) {
    return {excess, kRoot, 0, 1, 0, excess > 0 ? Tree::Source : (excess < 0 ? Tree::Sink : Tree::None), false};
  }
};

// A Network has the type Node, a TreeNode, and node(i), residual(i, arc), oppositeOf(i, arc), and forEachArc(i, visit),
// which calls visit(arc, head) until that returns true. Arcs are numbered per node.
template <class Network>
class BoykovKolmogorov {
 public:
  using Node = typename Network::Node;

  // `time` must be later than any node's `checked`.
  BoykovKolmogorov(const Network& network, uint32_t time) : network_(network), time_(time) {}

  [[nodiscard]] uint32_t time() const { return time_; }

  void activate(uint32_t i) {
    Node& node = network_.node(i);
    if (node.isQueued || node.tree == Tree::None) return;
    node.isQueued = true;
    waiting_.push_back(i);
  }

  // Grows, augments and adopts until no active node is left.
  void run() {
    for (std::vector<uint32_t> active; !waiting_.empty(); active.clear()) {
      std::swap(active, waiting_);
      for (const uint32_t i : active) {
        Node& node = network_.node(i);
        while (node.tree != Tree::None && (node.tree == Tree::Source ? grow<Tree::Source>(i) : grow<Tree::Sink>(i))) {
          adoptOrphans();
        }
        node.isQueued = false;
      }
    }
  }

 private:
  // The residual capacity between a node and its child, or would-be child, at `arc`, in the direction of the flow: away
  // from the source and towards the sink.
  template <Tree Own>
  int32_t& residualToChild(uint32_t i, uint32_t arc, uint32_t child) const {
    return Own == Tree::Source ? network_.residual(i, arc) : network_.residual(child, network_.oppositeOf(i, arc));
  }
  template <Tree Own>
  int32_t& residualToParent(uint32_t i, uint32_t arc, uint32_t parent) const {
    return residualToChild < Own == Tree::Source ? Tree::Sink : Tree::Source > (i, arc, parent);
  }

  // The growth stage at one node. If it meets the other tree, it augments along that path and returns true.
  template <Tree Own>
  bool grow(uint32_t i) {
    const Node& node = network_.node(i);
    uint32_t bridge = 0;
    uint32_t met = Node::kRoot;
    network_.forEachArc(i, [&](uint32_t arc, uint32_t head) {
      if (residualToChild<Own>(i, arc, head) == 0) return false;
      Node& other = network_.node(head);
      if (other.tree == Tree::Absent) return false;
      if (other.tree != Own && other.tree != Tree::None) {
        bridge = arc;
        met = head;
        return true;
      }
      const bool isFree = other.tree == Tree::None;
      if (!isFree && (other.checked > node.checked || other.depth <= node.depth + 1)) return false;
      other.tree = Own;
      other.parent = i;
      other.toParent = network_.oppositeOf(i, arc);
      other.checked = node.checked;
      other.depth = node.depth + 1;
      if (isFree) activate(head);
      return false;
    });
    if (met == Node::kRoot) return false;
    int32_t& bridgeResidual = residualToChild<Own>(i, bridge, met);
    const uint32_t source = Own == Tree::Source ? i : met;
    const uint32_t sink = Own == Tree::Source ? met : i;
    const int32_t amount = bottleneck<Tree::Sink>(sink, bottleneck<Tree::Source>(source, bridgeResidual));
    bridgeResidual -= amount;
    residualToParent<Own>(i, bridge, met) += amount;
    augment<Tree::Source>(source, amount);
    augment<Tree::Sink>(sink, amount);
    return true;
  }

  template <Tree Own>
  [[nodiscard]] int32_t bottleneck(uint32_t i, int32_t minimum) const {
    for (; network_.node(i).parent != Node::kRoot; i = network_.node(i).parent) {
      minimum = lesser(minimum, residualToParent<Own>(i, network_.node(i).toParent, network_.node(i).parent));
    }
    return static_cast<int32_t>(lesser<int64_t>(minimum, magnitude(network_.node(i).excess)));
  }

  template <Tree Own>
  void augment(uint32_t i, int32_t amount) {
    while (network_.node(i).parent != Node::kRoot) {
      const uint32_t parent = network_.node(i).parent;
      const uint32_t arc = network_.node(i).toParent;
      residualToChild<Own>(i, arc, parent) += amount;
      if ((residualToParent<Own>(i, arc, parent) -= amount) == 0) orphan(i, cutOff_);
      i = parent;
    }
    if ((network_.node(i).excess += Own == Tree::Source ? -amount : amount) == 0) orphan(i, cutOff_);
  }

  void orphan(uint32_t i, std::vector<uint32_t>& list) {
    network_.node(i).parent = Node::kOrphan;
    list.push_back(i);
  }

  // The adoption stage. The orphans nearest the roots go first, each followed by the orphans that it leaves in turn.
  void adoptOrphans() {
    ++time_;
    for (; !cutOff_.empty(); cutOff_.pop_back()) {
      orphans_.assign(1, cutOff_.back());
      for (size_t next = 0; next < orphans_.size(); ++next) {  // NOLINT(modernize-loop-convert): the list grows
        const uint32_t i = orphans_[next];
        network_.node(i).tree == Tree::Source ? adopt<Tree::Source>(i) : adopt<Tree::Sink>(i);
      }
    }
  }

  // Returns a node's distance from its terminal, or 0 if its path to the root leads through an orphan. A valid path is
  // timestamped, so that later walks can stop on it.
  uint32_t depthOf(uint32_t start) {
    uint32_t steps = 0;
    Node* node = &network_.node(start);
    for (; node->checked != time_ && node->parent != Node::kRoot; node = &network_.node(node->parent), ++steps) {
      if (node->parent == Node::kOrphan) return 0;
    }
    if (node->parent == Node::kRoot) node->depth = 1;
    node->checked = time_;
    const uint32_t depth = node->depth + steps;
    node = &network_.node(start);
    for (uint32_t step = 0; step < steps; node = &network_.node(node->parent), ++step) {
      node->checked = time_;
      node->depth = depth - step;
    }
    return depth;
  }

  template <Tree Own>
  void adopt(uint32_t i) {
    Node& node = network_.node(i);
    uint32_t minDepth = UINT32_MAX;
    uint32_t parent = Node::kOrphan;
    network_.forEachArc(i, [&](uint32_t arc, uint32_t head) {
      if (network_.node(head).tree != Own || residualToParent<Own>(i, arc, head) == 0) return false;
      const uint32_t depth = depthOf(head);
      if (depth == 0 || depth >= minDepth) return false;
      minDepth = depth;
      parent = head;
      node.toParent = arc;
      return depth == 1;
    });
    node.parent = parent;
    if (parent != Node::kOrphan) {
      node.checked = time_;
      node.depth = minDepth + 1;
      return;
    }
    node.tree = Tree::None;
    network_.forEachArc(i, [&](uint32_t arc, uint32_t head) {
      const Node& other = network_.node(head);
      if (other.tree != Own) return false;
      if (residualToParent<Own>(i, arc, head) > 0) activate(head);
      if (other.parent == i) orphan(head, orphans_);
      return false;
    });
  }

  Network network_;
  uint32_t time_;
  std::vector<uint32_t> waiting_;
  std::vector<uint32_t> cutOff_;
  std::vector<uint32_t> orphans_;
};

}  // namespace resurface
