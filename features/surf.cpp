#include "features/surf.h"

#include <algorithm>

#include "features/extrema.h"
#include "features/surf_math.h"

namespace resurface {
namespace {

constexpr int kOctaves = 4;
constexpr int kLayers = 4;
// Just above what 8-bit noise gives. The number of features, not this, is the usual limit.
constexpr float kLeastResponse = 0.5F;

// How many samples from the edge a layer's filter first fits.
int borderOf(int octave, int layer) { return ((3 * kernels::surfLobe(octave, layer) / 2) >> octave) + 1; }

}  // namespace

Features detectSurf(const Image<uint8_t>& grey, int most) {
  const Image<uint32_t> sums = integralImage(grey);
  ScaleSpace responses(grey.device(), grey.width, grey.height, kLayers, kOctaves);
  Extrema extrema(responses);
  for (int octave = 0; octave < responses.pyramid().octaveCount; ++octave) {
    for (int layer = 0; layer < kLayers; ++layer) {
      const ImageView<float> target = responses.layer(octave, layer);
      const int border = borderOf(octave, layer);
      gpu::forEachPixel(
          grey.device(), std::max(target.width - 2 * border, 0), std::max(target.height - 2 * border, 0),
          kernels::HessianResponse{sums.view(), target, 1 << octave, kernels::surfLobe(octave, layer), border});
    }
    for (int layer = 1; layer + 1 < kLayers; ++layer) {
      extrema.find(octave, layer, borderOf(octave, layer + 1) + 1, kLeastResponse);
    }
  }
  return extrema.describeStrongest<kernels::DescribeSurf>(most, sums.view());
}

}  // namespace resurface
