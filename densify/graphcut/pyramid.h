// Pyramid cuts by reparameterisation (Vineet and Narayanan): a coarser grid's flow is the start for a finer one's.
#pragma once

#include "densify/graphcut/max_flow.h"

namespace resurface {

// A grid, and the grid of half its size. Each coarse node stands for 4 fine ones, or for 8 in a volume.
class Halving {
 public:
  // The fine grid must outlive this.
  explicit Halving(const Lattice& fine);

  [[nodiscard]] const Lattice& coarse() const { return coarse_; }

  // Each coarse arc gets the sum of the fine arcs that it stands for. `values` has one per arc, or one per edge.
  [[nodiscard]] Buffer<int32_t> sumArcs(const Buffer<int32_t>& values) const;

  // Spreads each coarse edge's flow over its fine edges in proportion to `fineValues`, of which `coarseValues` are
  // the sums. An edge within a coarse node gets the mean of the one before it and the one after.
  [[nodiscard]] Flows spreadFlows(const Flows& coarseFlows, const Buffer<int32_t>& coarseValues,
                                  const Buffer<int32_t>& fineValues) const;

 private:
  const Lattice& fine_;
  Lattice coarse_;
};

// Returns a starting flow for MaxFlow::cut on a full grid, from exact cuts of `levels` ever coarser grids. The start
// changes only the time of the cut, which stays exact.
Flows pyramidFlows(const Lattice& grid, const Capacities& capacities, int levels);

}  // namespace resurface
