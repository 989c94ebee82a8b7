#include "densify/labelling/pixel_labelling.h"

#include "densify/labelling/pixel_labelling_math.h"
#include "gpu/launch/launch.h"

namespace resurface {
namespace {

Image<kernels::StereoPixel> describe(const Image<Rgb>& photo) {
  Image<kernels::StereoPixel> described(photo.device(), photo.width, photo.height);
  gpu::forEachPixel(photo.device(), photo.width, photo.height, kernels::DescribePixels{photo.view(), described.view()});
  return described;
}

Buffer<int32_t> edgeWeights(const Lattice& grid, ImageView<const Rgb> photo, int alike, int unlike) {
  auto weights = Buffer<int32_t>::zeros(grid.device(), grid.edgeCount());
  gpu::forEachPixel(grid.device(), grid.size().x, grid.size().y,
                    kernels::WriteEdgeWeights{grid.view<4>(), photo, alike, unlike, weights.data()});
  return weights;
}

}  // namespace

LabelCosts stereoCosts(const Lattice& grid, const Image<Rgb>& left, const Image<Rgb>& right, int disparities) {
  constexpr int32_t kWidestStep = 4;  // a larger jump costs no more, or depth edges would be smoothed away

  LabelCosts costs{disparities,
                   Buffer<uint16_t>::zeros(grid.device(), grid.nodeCount() * disparities),
                   edgeWeights(grid, left.view(), 80, 16),
                   truncatedDistances(disparities, 1, kWidestStep),
                   {}};
  const std::array described{describe(left), describe(right)};
  gpu::forEachPixel(grid.device(), left.width, left.height,
                    kernels::WriteStereoCosts{grid.view<4>(), described[0].view(), described[1].view(), disparities,
                                              costs.data.data()});
  return costs;
}

Image<uint16_t> disparitiesOf(const Lattice& grid, const LabelCosts& costs, const Buffer<uint16_t>& labels) {
  const Device device = grid.device();
  const Image<uint16_t> found = labelsAsImage(grid, labels);

  Image<uint16_t> windowCosts(device, found.width, found.height);
  gpu::forEachPixel(device, found.width, found.height,
                    kernels::RateMatches{grid.view<4>(), costs.data.data(), found.view(), windowCosts.view()});
  Image<int32_t> claimants(device, found.width, found.height);
  claimants.pixels.fillBytes(0xff);
  Image<uint16_t> filled(device, found.width, found.height);
  gpu::forEach(device, found.height,
               kernels::FillOcclusions{found.view(), windowCosts.constView(), claimants.view(), filled.view()});
  return filled;
}

LabelCosts denoisingCosts(const Lattice& grid, const Image<uint8_t>& noisy, const Image<uint8_t>& known,
                          const DenoiseOptions& options) {
  constexpr int kGreys = 256;
  LabelCosts costs{kGreys,
                   {grid.device(), grid.nodeCount() * kGreys},
                   edgeWeights(grid, {}, options.smoothness, options.smoothness),
                   truncatedDistances(kGreys, options.power, options.truncation),
                   {}};
  gpu::forEachPixel(grid.device(), static_cast<int>(grid.nodeCount()), kGreys,
                    kernels::WriteGreyCosts{grid.view<4>(), noisy.view(), known.view(), costs.data.data()});
  return costs;
}

Image<uint16_t> labelsAsImage(const Lattice& grid, const Buffer<uint16_t>& labels) {
  Image<uint16_t> image(grid.device(), grid.size().x, grid.size().y);
  gpu::forEachPixel(grid.device(), image.width, image.height,
                    kernels::WriteLabelImage{grid.view<4>(), labels.data(), image.view()});
  return image;
}

}  // namespace resurface
