// Radius and k-nearest-neighbour search in 2 to 8 dimensions, by a bounding volume hierarchy (BVH) over sites in Morton
// order. A search skips empty space, where a walk over the adjacent cells of a grid would take 3^D steps.
#pragma once

#include "geometry/voting/neighbours_math.h"

namespace resurface {

// The BVH. The points must be in Morton order already and must outlive the tree, and there must be at least one.
class Bvh {
 public:
  Bvh() = default;
  Bvh(Device device, const float* points, uint32_t stride, uint32_t count, int dimensions);

  [[nodiscard]] const kernels::BoxTreeView& view() const { return view_; }

 private:
  Buffer<float> boxes_;
  kernels::BoxTreeView view_{};
};

struct OrderedSites {
  Sites sites;
  Buffer<uint32_t> origins;  // each site's index before sorting
  Bvh tree;
};

// Sorts the sites in Morton order and builds their BVH. There must be at least one site.
OrderedSites sortInMortonOrder(const Sites& sites);

// A row per site asked for, the nearest first.
struct Nearest {
  Buffer<uint32_t> neighbours;
  Buffer<float> distances;  // infinite where there are too few sites; the neighbour is then the site itself
};

// The `count` nearest other sites of each member, or of every site if `members` is empty.
Nearest findNearest(const OrderedSites& ordered, int count, const Buffer<uint32_t>& members = {});

}  // namespace resurface
