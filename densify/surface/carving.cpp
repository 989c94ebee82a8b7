#include "densify/surface/carving.h"

#include "densify/surface/cut_math.h"

namespace resurface {

void carveByMasks(const Buffer<CellVote>& votes, SightCounts& counts) {
  constexpr float kNearFootprints = 3;
  const std::vector<CellVote> voted = votes.download();
  const std::vector<int32_t> masks = counts.masks.download();
  std::vector<int32_t> outside = counts.outside.download();
  for (size_t cell = 0; cell < outside.size(); ++cell) {
    if (masks[cell] >= SightCounts::kMinMasks && voted[cell].distance <= -kNearFootprints * voted[cell].footprint)
      outside[cell] = kernels::kMaxSightsThrough;
  }
  counts.outside = upload(votes.device(), outside);
}

}  // namespace resurface
