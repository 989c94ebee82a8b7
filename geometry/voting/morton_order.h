// A grid of every cell size at once: in Morton order, the points of any cell are one run.
#pragma once

#include "geometry/voting/morton_order_math.h"

namespace resurface {

struct OrderedCloud {
  Cube cube{};
  PointCloud points;
  Buffer<uint64_t> keys;  // of each point's finest cell, ascending
  Box bounds;
};

// One level of the cube has cells of exactly `footprints` times the median footprint. `points` must not be empty.
OrderedCloud orderByPlace(const PointCloud& points, float footprints);

// For each point, the key of its finest cell that is at least `footprints` of its footprints wide.
Buffer<uint64_t> cellsOfPoints(const OrderedCloud& cloud, float footprints);

}  // namespace resurface
