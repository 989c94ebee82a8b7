// A grid of every cell size at once: in Morton order, the points of any cell are one run.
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

// With the median footprint. `points` must not be empty, here or below.
kernels::Bounds boundsOf(const PointCloud& points);

// One of its levels has cells of exactly this width.
Cube cubeAround(const Box& all, float cell);

// Unless a cube is given, it has cells of `footprints` times the median footprint.
OrderedCloud orderByPlace(const PointCloud& points, float footprints, const std::optional<Cube>& cube = {});

// For each point, the key of its finest cell that is at least `footprints` of its footprints wide.
Buffer<uint64_t> cellsOfPoints(const OrderedCloud& cloud, float footprints);

}  // namespace resurface
