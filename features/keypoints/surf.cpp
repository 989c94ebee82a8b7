#include "features/keypoints/surf.h"

#include "features/keypoints/extrema.h"
#include "features/keypoints/surf_math.h"
#include "gpu/launch/team.h"

namespace resurface {
namespace {

using kernels::kSurfLayers;
using kernels::kSurfOctaves;
// Just above what 8-bit noise gives. The number of features, not this, is the usual limit.
constexpr float kMinResponse = 0.5F;

}  // namespace

Features detectSurf(const Image<uint8_t>& grey, int maximum) {
  const Device device = grey.device();
  const Image<uint32_t> sums = integralImage(grey);
  const ScaleSpace responses(device, grey.width, grey.height, kSurfLayers, kSurfOctaves);
  gpu::forEachLane(device, grey.width, responses.pyramid().layerRows,
                   kernels::HessianResponses{sums.view(), responses.pyramid()});
  kernels::ExtremumCriteria criteria{{}, kMinResponse, 0};
  for (int octave = 0; octave < kSurfOctaves; ++octave) {
    for (int layer = 1; layer + 1 < kSurfLayers; ++layer)
      criteria.borders[octave][layer] = kernels::surfBorder(octave, layer + 1) + 1;
  }
  return describeStrongestExtrema(responses, criteria, maximum, kernels::DescribeSurf::kDimensions,
                                  [&](const kernels::FeatureSlots& slots) {
                                    gpu::forEachTeam(device, slots.capacity, kernels::DescribeSurf{sums.view(), slots});
                                  });
}

}  // namespace resurface
