#include "features/keypoints/sift.h"

#include "features/filters/blur.h"
#include "features/filters/grey.h"
#include "features/keypoints/extrema.h"
#include "features/keypoints/sift_math.h"
#include "gpu/launch/launch.h"

namespace resurface {
namespace {

constexpr int kOctaves = 6;               // coarser ones would add few blobs, and those poorly localised
constexpr int kDifferences = 5;           // three scales per octave, and a layer either side for the suppression
constexpr int kBorder = 5;                // samples; nearer to the edge, the clamped blur makes false extrema
constexpr float kMinContrast = 0.6F;      // grey levels; low, since the number of features is the usual limit
constexpr float kMaxCurvatureRatio = 10;  // Lowe's r; a higher one keeps points that slide along edges
constexpr double kPhotoSigma = 0.5;       // the blur that a photo is assumed to have, as in the paper

ImageView<const float> readOnly(const ImageView<float>& view) { return {view.pixels, view.width, view.height}; }

}  // namespace

Features detectSift(const Image<uint8_t>& grey, int maximum) {
  const Device device = grey.device();
  const auto forEachOf = [&](const ImageView<float>& image, const auto& kernel) {
    gpu::forEachPixel(device, image.width, image.height, kernel);
  };
  ScaleSpace gaussians(device, grey.width, grey.height, kDifferences, kOctaves);
  ScaleSpace differences(device, grey.width, grey.height, kDifferences, kOctaves);
  kernels::ExtremumCriteria criteria{{}, kMinContrast, kMaxCurvatureRatio};
  for (int octave = 0; octave < gaussians.pyramid().octaveCount; ++octave) {
    const ImageView<float> base = gaussians.layer(octave, 0);
    if (octave == 0) {
      blur(device, toFloats(grey).constView(), base,

           std::sqrt(square(kernels::kSiftBaseSigma) - square(kPhotoSigma)));
    } else {
      forEachOf(base, kernels::TakeEverySecond{gaussians.layer(octave - 1, 3), base});
    }
    double sigma = kernels::kSiftBaseSigma;
    for (int layer = 0; layer < kDifferences; ++layer, sigma *= kernels::kSiftSigmaRatio) {
      const ImageView<float> sharper = gaussians.layer(octave, layer);
      const ImageView<float> difference = differences.layer(octave, layer);
      // No descriptor reads the last Gaussian, so its difference overwrites it.
      const ImageView<float> softer = layer + 1 < kDifferences ? gaussians.layer(octave, layer + 1) : difference;
      blur(device, readOnly(sharper), softer, sigma * std::sqrt(square(kernels::kSiftSigmaRatio) - 1));
      forEachOf(difference, kernels::Subtract{softer, sharper, difference});
    }
    criteria.borders[octave].fill(kBorder);
  }
  return describeStrongestExtrema(
      differences, criteria, maximum, kernels::DescribeSift::kDimensions, [&](const kernels::FeatureSlots& slots) {
        gpu::forEach(device, slots.capacity, kernels::DescribeSift{gaussians.pyramid().responses, slots});
      });
}

}  // namespace resurface
