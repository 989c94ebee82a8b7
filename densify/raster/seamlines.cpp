#include "densify/raster/seamlines.h"

#include <set>

#include "densify/graphcut/moves.h"

namespace resurface {
namespace {

constexpr int kBlockCells = 96;     // along a side: a whole number of the lattice's tiles
constexpr int32_t kSeamWeight = 4;  // lets a seam stray some ten cells to avoid a difference of five grey levels
constexpr int32_t kSeamLength = 8;  // what an edge costs even between equal colours

Image<int32_t> cheapestLayers(const OrthoLayers& all) {
  Image<int32_t> chosen = filledImage(all.grid.width, all.grid.height, kNoLayer);
  Image<uint16_t> minimum = filledImage(all.grid.width, all.grid.height, kUnseen);
  for (size_t i = 0; i < all.layers.size(); ++i) {
    const OrthoLayer& layer = all.layers[i];
    for (int y = layer.first.y; y < layer.first.y + layer.cells.height; ++y) {
      for (int x = layer.first.x; x < layer.first.x + layer.cells.width; ++x) {
        if (layer.at(x, y).cost >= minimum.view()(x, y)) continue;
        minimum.view()(x, y) = layer.at(x, y).cost;
        chosen.view()(x, y) = static_cast<int32_t>(i);
      }
    }
  }
  return chosen;
}

struct SeamNode {
  Vec2<int> cell;
  uint32_t index;  // in the lattice
  bool isFixed;
};

// Relabels a block among the layers that it has. Its boundary stays, so blocks that share only boundaries are
// independent.
void cutBlock(const OrthoLayers& all, const Vec2<int>& corner, const ImageView<int32_t>& chosen) {
  const Lattice lattice = Lattice::grid(Device::Cpu, 4, {kBlockCells, kBlockCells, 1});
  const size_t count = lattice.nodeCount();
  std::vector<SeamNode> nodes;
  std::vector<uint8_t> isSeen(count);
  std::set<int32_t> used;
  for (int y = greater(-corner.y, 0); y < lesser(kBlockCells, chosen.height - corner.y); ++y) {
    for (int x = greater(-corner.x, 0); x < lesser(kBlockCells, chosen.width - corner.x); ++x) {
      const Vec2<int> cell = corner + Vec2<int>{x, y};
      if (chosen(cell.x, cell.y) == kNoLayer) continue;
      nodes.push_back(
          {cell, lattice.view<4>().nodeAt({x, y, 0}), x % (kBlockCells - 1) == 0 || y % (kBlockCells - 1) == 0});
      isSeen[nodes.back().index] = 1;
      used.insert(chosen(cell.x, cell.y));
    }
  }
  if (used.size() < 2) return;
  const std::vector<int32_t> layers(used.begin(), used.end());
  const auto labels = static_cast<int>(layers.size());
  LabelCosts costs{labels, Buffer<uint16_t>::zeros(Device::Cpu, labels * count),
                   Buffer<int32_t>::zeros(Device::Cpu, lattice.edgeCount()), truncatedDistances(labels, 1, 1),
                   Buffer<Rgba>::zeros(Device::Cpu, labels * count)};
  for (int32_t& cost : costs.pair) cost *= kSeamLength;
  Labelling labelling;
  labelling.labels = Buffer<uint16_t>::zeros(Device::Cpu, count);
  for (const SeamNode& node : nodes) {
    const auto [x, y] = node.cell;
    for (int label = 0; label < labels; ++label) {
      const bool isOwn = layers[label] == chosen(x, y);
      const LayerCell cell = all.layers[layers[label]].at(x, y);
      // Where a photo is blind nothing speaks against a seam, and one is often forced.
      const auto [r, g, b] = toColour((cell.cost == kUnseen ? all.layers[chosen(x, y)].at(x, y) : cell).colour);
      costs.data.data()[label * count + node.index] = node.isFixed && !isOwn ? kUnseen : cell.cost;
      costs.colours.data()[label * count + node.index] = {r, g, b, 255};
      if (isOwn) labelling.labels.data()[node.index] = label;
    }
    lattice.view<4>().forEachArc(
        node.index, [&](const kernels::Arc& arc) { costs.weights.data()[arc.edge] = kSeamWeight * isSeen[arc.head]; });
  }
  minimiseEnergy(lattice, costs, {.mostCycles = 1}, labelling);
  for (const SeamNode& node : nodes) {
    if (!node.isFixed) chosen(node.cell.x, node.cell.y) = layers[labelling.labels.data()[node.index]];
  }
}

}  // namespace

// Block coordinate descent, which bounds the memory and the labels of a cut. The second round frees the first's
// boundaries.
Image<int32_t> chooseLayers(const OrthoLayers& all) {
  Image<int32_t> chosen = cheapestLayers(all);
  for (const int start : {-1, -kBlockCells / 2}) {
    std::vector<Vec2<int>> corners;
    for (int y = start; y < chosen.height; y += kBlockCells - 1) {
      for (int x = start; x < chosen.width; x += kBlockCells - 1) corners.push_back({x, y});
    }
    gpu::forEachTask(corners.size(), [&](size_t i) { cutBlock(all, corners[i], chosen.view()); });
  }
  return chosen;
}

}  // namespace resurface
