#include "densify/surface/carving.h"

#include "densify/surface/cut_math.h"

namespace resurface {

void carveByMasks(const Buffer<CellVote>& votes, const Box& bounds, SightCounts& counts) {
  constexpr float kNearFootprints = 3;
  constexpr float kMaskError = 0.012F;  // of the subject's size; with less, tight masks hollow out a measured surface
  const float minDepth = kMaskError * norm(bounds.high - bounds.low);
  const std::vector<CellVote> voted = votes.download();
  const std::vector<int32_t> masks = counts.masks.download();
  std::vector<int32_t> outside = counts.outside.download();
  for (size_t cell = 0; cell < outside.size(); ++cell) {
    const CellVote& vote = voted[cell];
    const bool isGuess = vote.saliency == 0 || -vote.distance > greater(kNearFootprints * vote.footprint, minDepth);
    if (isGuess && masks[cell] >= SightCounts::kMinMasks) outside[cell] = kernels::kMaxSightsThrough;
  }
  counts.outside = upload(votes.device(), outside);
}

}  // namespace resurface
