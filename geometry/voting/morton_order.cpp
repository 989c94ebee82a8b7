#include "geometry/voting/morton_order.h"

#include "geometry/statistics.h"
#include "gpu/primitives/primitives.h"

namespace resurface {

kernels::Bounds boundsOf(const PointCloud& points) {
  Buffer<kernels::Bounds> runs(points.device(), (points.size() - 1) / kernels::BoundRuns::kRun + 1);
  gpu::forEach(points.device(), runs.size(),
               kernels::BoundRuns{points.data(), static_cast<uint32_t>(points.size()), runs.data()});
  Box all = Box::empty();
  std::vector<float> sample;
  for (const kernels::Bounds& run : runs.download()) {
    all.include(run.box.low);
    all.include(run.box.high);
    sample.push_back(run.typicalFootprint);
  }
  return {all, median(sample)};
}

Cube cubeAround(const Box& all, float cell) {
  const Vec3f extent = all.high - all.low;
  float side = cell;
  // The margin leaves empty cells on every side of the points.
  while (side < 1.1F * std::max({extent.x, extent.y, extent.z}) + 8 * cell) side *= 2;
  // Off centre by an odd part of a cell, so that a flat cloud does not lie exactly between two layers of cells.
  return {(all.low + all.high) * 0.5F - Vec3f{1, 1, 1} * (side / 2 + 0.3F * cell), side};
}

OrderedCloud sortInMortonOrder(const PointCloud& points, float footprints, const std::optional<Cube>& cube) {
  const auto [box, footprint] = boundsOf(points);
  OrderedCloud cloud{cube.value_or(cubeAround(box, footprints * footprint)), {}, {points.device(), points.size()}, box};
  gpu::forEach(points.device(), points.size(), kernels::KeyPoints{points.data(), cloud.cube, cloud.keys.data()});
  cloud.points = gpu::gather(points, gpu::sortWithOrder(cloud.keys));
  return cloud;
}

Buffer<uint64_t> cellsOfPoints(const OrderedCloud& cloud, float footprints) {
  Buffer<uint64_t> cells(cloud.keys.device(), cloud.keys.size());
  gpu::forEach(cells.device(), cells.size(),
               kernels::KeyCellsOfPoints{cloud.points.data(), cloud.keys.data(), cloud.cube, footprints, cells.data()});
  return cells;
}

}  // namespace resurface
