#include "geometry/voting/neighbours.h"

#include "geometry/statistics.h"

namespace resurface {
namespace {

// The grid of the Morton keys. Its extent comes from quantiles, since one far outlier would otherwise squeeze all other
// sites into a single cell. It is then doubled, to hold the tails that the quantiles cut off.
kernels::KeySites gridOver(const Sites& sites) {
  const std::vector<float> sample = sites.at(evenIndices(sites.device(), sites.size(), 4096)).coordinates.download();
  kernels::KeySites grid{sites.coordinates.data(), sites.dimensions, {}, 0, nullptr};
  float side = 1e-30F;
  for (int k = 0; k < sites.dimensions; ++k) {
    std::vector<float> values;
    for (size_t i = k; i < sample.size(); i += sites.dimensions) values.push_back(sample[i]);
    grid.corner.at(k) = quantile(values, 0.01);
    side = std::max(side, quantile(values, 0.99) - grid.corner.at(k));
  }
  for (float& low : grid.corner) low -= 0.5F * side;
  grid.inverseSide = 1 / (2 * side);
  return grid;
}

}  // namespace

Bvh::Bvh(Device device, const float* points, uint32_t stride, uint32_t count, int dimensions)
    : view_{points, stride, count, dimensions, nullptr, -1, {}} {
  do {
    count = (count - 1) / kernels::BoxTreeView::kBranches + 1;
    ++view_.topLevel;
    view_.levelStarts.at(view_.topLevel + 1) = view_.levelStarts.at(view_.topLevel) + count;
  } while (count > kernels::BoxTreeView::kBranches);
  boxes_ = Buffer<float>(device, size_t{view_.levelStarts.at(view_.topLevel + 1)} * 2 * dimensions);
  view_.boxes = boxes_.data();
  for (int level = 0; level <= view_.topLevel; ++level) {
    gpu::forEach(device, view_.boxCount(level), kernels::BoundBranches{view_, level, boxes_.data()});
  }
}

OrderedSites sortInMortonOrder(const Sites& sites) {
  Buffer<uint64_t> keys(sites.device(), sites.size());
  kernels::KeySites grid = gridOver(sites);
  grid.keys = keys.data();
  gpu::forEach(sites.device(), sites.size(), grid);
  OrderedSites ordered{{}, gpu::sortWithOrder(keys), {}};
  ordered.sites = sites.at(ordered.origins);
  ordered.tree =
      Bvh(sites.device(), ordered.sites.coordinates.data(), sites.dimensions, sites.size(), sites.dimensions);
  return ordered;
}

Nearest findNearest(const OrderedSites& ordered, int count, const Buffer<uint32_t>& members) {
  const Device device = ordered.sites.device();
  const size_t rows = members.empty() ? ordered.sites.size() : members.size();
  Nearest nearest{{device, rows * count}, {device, rows * count}};
  gpu::forEach(device, rows,
               kernels::FindNeighbours{ordered.tree.view(), members.data(), count, nearest.neighbours.data(),
                                       nearest.distances.data()});
  return nearest;
}

}  // namespace resurface
