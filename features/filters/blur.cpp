#include "features/filters/blur.h"

#include "features/filters/blur_math.h"
#include "gpu/base/error.h"
#include "gpu/launch/launch.h"

namespace resurface {

std::vector<float> gaussianWeights(double sigma) {
  if (!(sigma > 0 && sigma <= kLargestSigma)) {
    throw Error(Error::Kind::BadInput, "sigma must be above 0 and at most 1000 pixels.");
  }
  const auto heightAt = [&](int k) { return exponential(greater(-0.5 * square(k / sigma), -60.0)); };
  const auto radius = static_cast<int>(std::ceil(3 * sigma));
  double total = 1;
  for (int k = 1; k <= radius; ++k) total += 2 * heightAt(k);
  std::vector<float> weights(radius + 1);
  for (int k = 0; k <= radius; ++k) weights[k] = static_cast<float>(heightAt(k) / total);
  return weights;
}

Image<float> blur(const Image<float>& image, double sigma) {
  Image<float> blurred(image.device(), image.width, image.height);
  blur(image.device(), image.view(), blurred.view(), sigma);
  return blurred;
}

void blur(Device device, ImageView<const float> input, ImageView<float> output, double sigma) {
  const std::vector<float> weights = gaussianWeights(sigma);
  const kernels::BlurJob job{input, output, weights};
  if (input.width == 0 || input.height == 0) return;
  if constexpr (kHasCuda) {
    if (device == Device::Cuda) return kernels::blurOnCuda(job);
  }
  gpu::forEachBand(input.height, RS_FOR_THIS_PROCESSOR(kernels::blurRows), job);
}

}  // namespace resurface
