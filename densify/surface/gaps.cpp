#include "densify/surface/gaps.h"

#include "densify/surface/gaps_math.h"
#include "gpu/launch/launch.h"

namespace resurface {

void keepGaps(const Octree& tree, const CellVotes& voted, const Buffer<uint8_t>& inside, const HeldSights& sights,
              float widestAngle, Contour& contour) {
  gpu::forEach(tree.device(), contour.supported.size(),
               kernels::JudgeGaps{tree.view(),
                                  {voted.tokensBefore.data(), voted.tokens.data()},
                                  voted.votes.data(),
                                  inside.data(),
                                  sights.views(),
                                  sights.count(),
                                  widestAngle,
                                  contour.mesh.vertices.data(),
                                  contour.supported.data()});
}

}  // namespace resurface
