// The graphs that can be cut: a lattice, whose arcs are implicit, or a general graph in compressed sparse rows.
#pragma once

#include "densify/graphcut/topology_math.h"
#include "gpu/memory/buffer.h"

namespace resurface {

// A grid, or a sparse set of its bricks. Nodes are numbered tile by tile (kernels::LatticeView), and a grid's last
// tiles are filled up with spare nodes. Arc d of node i has the index d * nodeCount() + i, and for d below half the
// neighbours so has its edge.
class Lattice {
 public:
  // With 4 or 8 neighbours, size.z must be 1; a volume has 6 or 26.
  static Lattice grid(Device device, int neighbours, Vec3i size);
  // Tile i is brick i. Positions are counted in bricks.
  static Lattice bricks(Device device, int neighbours, const std::vector<Vec3i>& positions);

  [[nodiscard]] Device device() const { return around_.device(); }
  [[nodiscard]] int neighbours() const { return neighbours_; }
  [[nodiscard]] bool isFlat() const { return neighbours_ == 4 || neighbours_ == 8; }
  [[nodiscard]] Vec3i size() const { return size_; }
  [[nodiscard]] uint32_t tileCount() const { return tilePositions_.size(); }
  [[nodiscard]] size_t nodeCount() const { return size_t{tileCount()} * (isFlat() ? 1024 : 512); }
  [[nodiscard]] size_t arcCount() const { return nodeCount() * neighbours_; }
  [[nodiscard]] size_t edgeCount() const { return arcCount() / 2; }

  template <int N>
  [[nodiscard]] kernels::LatticeView<N> view() const {
    return {tileCount(), around_.data(), tilePositions_.data(), size_};
  }

  template <class Work>
  void withView(const Work& work) const {
    if (neighbours_ == 4) work(view<4>());
    if (neighbours_ == 8) work(view<8>());
    if (neighbours_ == 6) work(view<6>());
    if (neighbours_ == 26) work(view<26>());
  }

 private:
  int neighbours_ = 4;
  Vec3i size_{};
  Buffer<int32_t> around_;
  Buffer<Vec3i> tilePositions_;
};

// Node i's arcs are firstArcs[i] to firstArcs[i + 1]. An edge has the lower index of its two arcs.
class Graph {
 public:
  // Throws unless every arc has exactly one opposite arc, and none is a loop.
  Graph(Buffer<uint32_t> firstArcs, Buffer<uint32_t> heads);

  [[nodiscard]] Device device() const { return firstArcs_.device(); }
  [[nodiscard]] size_t nodeCount() const { return firstArcs_.size() - 1; }
  [[nodiscard]] size_t arcCount() const { return heads_.size(); }
  [[nodiscard]] size_t edgeCount() const { return arcCount(); }

  [[nodiscard]] kernels::GraphView view() const {
    return {static_cast<uint32_t>(nodeCount()), firstArcs_.data(), heads_.data(), opposites_.data()};
  }

  template <class Work>
  void withView(const Work& work) const {
    work(view());
  }

 private:
  Buffer<uint32_t> firstArcs_;
  Buffer<uint32_t> heads_;
  Buffer<uint32_t> opposites_;
};

}  // namespace resurface
