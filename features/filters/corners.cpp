#include "features/filters/corners.h"

#include "features/filters/blur.h"
#include "features/filters/corners_math.h"
#include "gpu/base/error.h"
#include "gpu/primitives/primitives.h"

namespace resurface {

StructureTensor structureTensor(std::span<const Image<float>> channels, double sigma) {
  if (channels.empty()) throw Error(Error::Kind::BadInput, "the structure tensor needs at least one channel.");
  const Device device = channels[0].device();
  const int width = channels[0].width;
  const int height = channels[0].height;
  StructureTensor tensor{{device, width, height}, {device, width, height}, {device, width, height}};
  Image<float> spare(device, width, height);
  for (const Image<float>& channel : channels) {
    blur(device, channel.view(), spare.view(), sigma);
    gpu::forEachLane(device, width, height,
                     kernels::AddGradientProducts{spare.constView(), &channel == channels.data(), tensor.xx.view(),
                                                  tensor.xy.view(), tensor.yy.view()});
  }
  for (Image<float>* product : {&tensor.xx, &tensor.xy, &tensor.yy}) {
    blur(device, product->constView(), spare.view(), sigma);
    std::swap(*product, spare);
  }
  return tensor;
}

Image<float> harrisResponse(std::span<const Image<float>> channels, const HarrisOptions& options) {
  if (!(options.kappa > 0 && options.kappa < 0.25)) {
    throw Error(Error::Kind::BadInput, "kappa must lie between 0 and 0.25; from 0.25 on, nothing is a corner.");
  }
  if (!(options.threshold > 0)) throw Error(Error::Kind::BadInput, "the corner threshold must be above 0.");
  StructureTensor tensor = structureTensor(channels, options.sigma);
  gpu::forEachPixel(tensor.xx.device(), tensor.xx.width, tensor.xx.height,
                    kernels::HarrisResponse{tensor.xx.view(), tensor.xy.constView(), tensor.yy.constView(),
                                            static_cast<float>(options.kappa)});
  return std::move(tensor.xx);
}

std::vector<Peak> peaksOf(const Image<float>& image, float threshold) {
  Image<uint32_t> flags(image.device(), image.width, image.height);
  gpu::forEachPixel(image.device(), image.width, image.height,
                    kernels::FlagPeaks{image.view(), threshold, flags.view()});
  const Buffer<uint32_t> indices = gpu::indicesOf(std::move(flags.pixels));
  const std::vector<float> values = gpu::gather(image.pixels, indices).download();
  std::vector<Peak> peaks;
  for (const uint32_t index : indices.download()) {
    peaks.push_back({Vec2<uint32_t>{index % image.width, index / image.width}.as<int>(), values[peaks.size()]});
  }
  return peaks;
}

}  // namespace resurface
