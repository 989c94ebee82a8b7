// Neighbour search in 2 to 8 dimensions. Sites are sorted along the Morton curve of a grid, and runs of them get
// boxes; a search skips empty space, where a walk over the cells around would take 3^D steps.
#pragma once

#include "geometry/voting/neighbours_math.h"

namespace resurface {

// Boxes over points that are in Morton order already, and that must outlive it. There must be at least one.
class BoxTree {
 public:
  BoxTree() = default;
  BoxTree(Device device, const float* points, uint32_t stride, uint32_t count, int dimensions);

  [[nodiscard]] const kernels::BoxTreeView& view() const { return view_; }

 private:
  Buffer<float> boxes_;
  kernels::BoxTreeView view_{};
};

struct OrderedSites {
  Sites sites;
  Buffer<uint32_t> origins;  // where each site was before
  BoxTree tree;
};

// There must be at least one site.
OrderedSites orderByPlace(const Sites& sites);

// A row per site asked for, the nearest first.
struct Nearest {
  Buffer<uint32_t> neighbours;
  Buffer<float> distances;  // infinite where there are too few sites; the neighbour is then the site itself
};

// The `count` nearest other sites of each member, or of every site if `members` is empty.
Nearest findNearest(const OrderedSites& ordered, int count, const Buffer<uint32_t>& members = {});

}  // namespace resurface
