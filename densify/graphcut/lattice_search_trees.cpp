// The Boykov-Kolmogorov algorithm on a lattice. Regions are solved in parallel, then merged with their trees kept (Liu
// and Sun, "Parallel Graph-cuts by Adaptive Bottom-up Merging", 2010). A tile whose nodes are all roots of one tree is
// not even loaded until something else comes to its boundary.
#include <numeric>
#include <optional>

#include "densify/graphcut/flow_methods.h"
#include "densify/graphcut/lattice_network.h"
#include "geometry/voting/morton_order_math.h"
#include "gpu/launch/launch.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr uint32_t kFirstRegionTiles = 16;  // about what a core's cache holds
constexpr uint32_t kRegionsMerged = 4;      // at a time; more leave threads idle sooner, and fewer take more rounds

template <int N>
class LatticeTrees : public MaxFlow<Lattice>::Method {
 public:
  using Network = LatticeNetwork<N>;
  using View = kernels::LatticeView<N>;
  static constexpr uint32_t kNodes = View::kTileNodes;

  // One more tile stands for every tile that is absent, not loaded or in another region.
  explicit LatticeTrees(const View& lattice)
      : lattice_(lattice),
        records_(Device::Cpu, lattice.nodeCount() + kNodes),
        jumps_(lattice.tileCount),
        tiles_(lattice.tileCount),
        order_(lattice.tileCount),
        network_{records_.data(), jumps_.data(), &slots_} {
    typename Network::Record absent{};
    absent.node.tree = Tree::Absent;
    std::fill_n(records_.data() + lattice.nodeCount(), kNodes, absent);
    for (uint32_t local = 0; local < kNodes; ++local) {
      for (int arc = 0; arc < N; ++arc)
        slots_[local][arc] = View::slotOf(View::positionInTile(local) + View::stepOf(arc));
      if (std::ranges::count(slots_[local], kernels::kMiddleSlot) < N) boundary_.push_back(local);
    }
    // Runs of the Morton order are compact regions.
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](uint32_t tile) {
      const Vec3i& at = lattice.tilePositions[tile];
      return cellKey(kFinestLevel, {at.x & 0xfffff, at.y & 0xfffff, at.z & 0xfffff});
    });
    for (uint32_t rank = 0; rank < order_.size(); ++rank) tiles_[order_[rank]].rank = rank;
  }

  void run(const Capacities& capacities, Flows& flows, Buffer<uint8_t>& sinkSide) override {
    const TileCopier<N> copier(lattice_, network_, capacities, flows);
    const uint32_t tileCount = lattice_.tileCount;
    forEachTile([&](uint32_t tile) {
      tiles_[tile].wholeTree = copier.wholeTreeOf(tile);
      tiles_[tile].isLoaded = false;
    });
    std::vector<uint32_t> times(tileCount);  // the trees' timestamp, at the first rank of each region
    for (uint32_t parts = 0, size = kFirstRegionTiles; parts < tileCount; parts = size, size *= kRegionsMerged) {
      gpu::forEachTask((tileCount - 1) / size + 1, [&](size_t number) {
        const size_t first = number * size;
        const size_t count = std::min<size_t>(size, tileCount - first);
        Region region{std::span(order_).subspan(first, count),
                      size,
                      copier,
                      {network_, std::ranges::max(std::span(times).subspan(first, count)) + 1}};
        parts == 0 ? start(region) : joinParts(region, parts);
        do {
          region.trees.run();
        } while (loadDisturbedTiles(region));
        times[first] = region.trees.time();
      });
    }
    forEachTile([&](uint32_t tile) {
      uint8_t* sides = sinkSide.data() + size_t{tile} * kNodes;
      if (tiles_[tile].isLoaded) return copier.store(tile, sides);
      std::fill_n(sides, kNodes, tiles_[tile].wholeTree == Tree::Sink ? 1 : 0);
    });
  }

 private:
  struct TileState {
    uint32_t rank;
    Tree wholeTree;
    bool isLoaded;
  };

  struct Region {
    std::span<const uint32_t> tiles;
    uint32_t size;  // in ranks
    const TileCopier<N>& copier;
    BoykovKolmogorov<Network> trees;
  };

  template <class Work>
  void forEachTile(const Work& work) const {
    gpu::detail::forEachRange(lattice_.tileCount, 8, [&](size_t begin, size_t end) {
      gpu::detail::runLoop([&] {
        for (size_t tile = begin; tile < end; ++tile) work(tile);
      });
    });
  }

  [[nodiscard]] int32_t tileAt(uint32_t tile, int slot) const { return lattice_.around[size_t{tile} * 27 + slot]; }

  [[nodiscard]] bool sharesRegion(uint32_t tile, int slot, uint32_t size) const {
    return tileAt(tile, slot) != kernels::kNoTile && tiles_[tileAt(tile, slot)].rank / size == tiles_[tile].rank / size;
  }

  [[nodiscard]] bool isLinked(uint32_t tile, int slot, uint32_t size) const {
    return sharesRegion(tile, slot, size) && tiles_[tileAt(tile, slot)].isLoaded;
  }

  void link(uint32_t tile, uint32_t regionSize) {
    for (int slot = 0; slot < 27; ++slot) {
      const uint32_t target = isLinked(tile, slot, regionSize) ? tileAt(tile, slot) : lattice_.tileCount;
      jumps_[tile][slot] = (target - tile) * kNodes - View::strideOf(kernels::neighbourOffset(slot)) * View::kSide;
    }
  }

  void start(Region& region) {
    std::vector<uint32_t> busy;
    for (const uint32_t tile : region.tiles) {
      const Tree own = tiles_[tile].wholeTree;
      const auto differs = [&](int32_t other) { return other != kernels::kNoTile && tiles_[other].wholeTree != own; };
      if (own != Tree::None && std::ranges::none_of(std::span(lattice_.around + size_t{tile} * 27, 27), differs))
        continue;
      region.copier.load(tile);
      tiles_[tile].isLoaded = true;
      busy.push_back(tile);
    }
    for (const uint32_t tile : busy) link(tile, region.size);
    for (const uint32_t tile : busy) augmentShortPaths(tile);
    for (const uint32_t tile : busy) initialiseRoots(tile, region.trees);
  }

  void joinParts(Region& region, uint32_t partSize) {
    for (const uint32_t tile : region.tiles) {
      if (!tiles_[tile].isLoaded) continue;
      std::array<bool, 27> isNew{};
      for (int slot = 0; slot < 27; ++slot)
        isNew[slot] = isLinked(tile, slot, region.size) && !sharesRegion(tile, slot, partSize);
      if (std::ranges::count(isNew, true) == 0) continue;
      link(tile, region.size);
      for (const uint32_t local : boundary_) {
        if (std::ranges::any_of(slots_[local], [&](int slot) { return isNew[slot]; }))
          region.trees.activate(tile * kNodes + local);
      }
    }
  }

  // Loads each tile that lies beside a loaded one whose boundary is not wholly in the unloaded tile's tree. Returns
  // whether there were any.
  bool loadDisturbedTiles(Region& region) {
    std::vector<uint32_t> loaded;
    for (const uint32_t tile : region.tiles) {
      std::optional<Tree> boundaryTree;
      for (int slot = 0; slot < 27 && tiles_[tile].isLoaded; ++slot) {
        if (!sharesRegion(tile, slot, region.size)) continue;
        TileState& other = tiles_[tileAt(tile, slot)];
        if (other.isLoaded || other.wholeTree == boundaryTree) continue;
        if (std::ranges::all_of(boundary_, [&](uint32_t local) {
              return network_.node(tile * kNodes + local).tree == other.wholeTree;
            })) {
          boundaryTree = other.wholeTree;
          continue;
        }
        region.copier.load(loaded.emplace_back(tileAt(tile, slot)));
        other.isLoaded = true;
      }
    }
    for (const uint32_t tile : loaded) {
      for (int slot = 0; slot < 27; ++slot) {
        if (isLinked(tile, slot, region.size)) link(tileAt(tile, slot), region.size);
      }
      for (const uint32_t local : boundary_) region.trees.activate(tile * kNodes + local);
    }
    return !loaded.empty();
  }

  // Augments the paths of one arc first, since they need no trees.
  void augmentShortPaths(uint32_t tile) const {
    const Network network = network_;
    for (uint32_t i = tile * kNodes; i < (tile + 1) * kNodes; ++i) {
      int32_t& excess = network.node(i).excess;
      if (excess <= 0) continue;
      network.forEachArc(i, [&](uint32_t arc, uint32_t head) {
        int32_t& other = network.node(head).excess;
        if (other >= 0) return false;
        const int32_t amount = std::min({excess, -other, network.residual(i, arc)});
        excess -= amount;
        other += amount;
        network.residual(i, arc) -= amount;
        network.residual(head, Network::oppositeOf(i, arc)) += amount;
        return excess == 0;
      });
    }
  }

  // Makes each node with excess a root. Only roots beside a node outside their tree can grow, so only they are
  // activated.
  void initialiseRoots(uint32_t tile, BoykovKolmogorov<Network>& trees) const {
    const Network network = network_;
    for (uint32_t i = tile * kNodes; i < (tile + 1) * kNodes; ++i) {
      const int32_t excess = network.node(i).excess;
      network.node(i) = Network::Node::withExcess(excess);
      if (excess == 0) continue;
      network.forEachArc(i, [&](uint32_t /*arc*/, uint32_t head) {
        const int32_t other = network.node(head).excess;
        if (excess > 0 ? other > 0 : other < 0) return false;
        trees.activate(i);
        return true;
      });
    }
  }

  View lattice_;
  Buffer<typename Network::Record> records_;
  std::vector<typename Network::Jumps> jumps_;
  typename Network::Slots slots_{};
  std::vector<uint32_t> boundary_;  // the nodes of a tile that have arcs out of it
  std::vector<TileState> tiles_;
  std::vector<uint32_t> order_;
  Network network_;
};

}  // namespace

std::unique_ptr<MaxFlow<Lattice>::Method> searchTreesOn(const Lattice& lattice) {
  std::unique_ptr<MaxFlow<Lattice>::Method> method;
  lattice.withView(
      [&]<int N>(const kernels::LatticeView<N>& view) { method = std::make_unique<LatticeTrees<N>>(view); });
  return method;
}

}  // namespace resurface
