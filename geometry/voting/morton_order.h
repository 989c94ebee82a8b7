// A linear octree over a point cloud: in Morton order, the points of any cell at any level are contiguous.
#pragma once

#include <optional>

#include "geometry/voting/morton_order_math.h"

namespace resurface {

struct OrderedCloud {
  Cube cube{};
  PointCloud points;
  Buffer<uint64_t> keys;  // of each point's finest cell, ascending
  Box bounds;
};

// The bounding box, and the median footprint of a sample. `points` must not be empty, here or below.
kernels::Bounds boundsOf(const PointCloud& points);

// A root cube that holds the box with a margin, sized so that one octree level has cells exactly `cell` wide.
Cube cubeAround(const Box& all, float cell);

// Sorts the points by Morton key. Unless `cube` is given, one level's cells are `footprints` median footprints wide.
OrderedCloud sortInMortonOrder(const PointCloud& points, float footprints, const std::optional<Cube>& cube = {});

// For each point, the key of the finest cell round it that is at least `footprints` times the point's footprint wide.
Buffer<uint64_t> cellsOfPoints(const OrderedCloud& cloud, float footprints);

}  // namespace resurface
