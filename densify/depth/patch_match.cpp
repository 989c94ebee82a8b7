#include "densify/depth/patch_match.h"

#include <algorithm>

#include "densify/depth/pass_result_math.h"
#include "gpu/launch/team.h"
namespace resurface {
namespace {

using kernels::Hypothesis;
using kernels::kAtlasBorder;
static_assert(kMaxStereoSources <= 16, "a source's number has four bits");

// A sample this far from the centre's grey has half the weight. If it is lower, few samples count and the NCC is noisy;
// if it is higher, patches mix the two sides of a depth edge.
constexpr float kHalfWeightGreyLevels = 9;

kernels::EarlierMap earlierMapOf(const StereoView& view) {
  return {view.earlier->view(), view.earlier->width < view.grey->width ? 1 : 0};
}

class AtlasStore {
 public:
  AtlasStore(std::span<const StereoView> views, bool withDepths) {
    const Device device = views[0].grey->device();
    for (const StereoView& view : views) stride_ = std::max(stride_, view.grey->width + 2 * kAtlasBorder);
    int size = 0;
    for (const StereoView& view : views) {
      origins_.push_back(size + kAtlasBorder * (stride_ + 1));
      size += stride_ * (view.grey->height + 2 * kAtlasBorder);
    }
    quads_ = Buffer<int32_t>(device, size);
    inverseDepths_ = Buffer<float>(device, withDepths ? size : 0);
    for (size_t i = 0; i < views.size(); ++i) {
      const Image<uint16_t>& grey = *views[i].grey;
      const int corner = origins_[i] - kAtlasBorder * (stride_ + 1);
      gpu::forEachPixel(device, grey.width + 2 * kAtlasBorder, grey.height + 2 * kAtlasBorder,
                        kernels::FillQuads{grey.view(), quads_.data() + corner, stride_});
      if (!withDepths || i == 0) continue;
      gpu::forEachPixel(device, grey.width, grey.height,
                        kernels::FillInverseDepths{Pinhole::of(views[i].camera), earlierMapOf(views[i]),
                                                   inverseDepths_.data() + origins_[i], stride_});
    }
  }

  [[nodiscard]] kernels::Atlas atlas() const { return {quads_.data(), inverseDepths_.data(), stride_}; }
  [[nodiscard]] int32_t originOf(size_t view) const { return origins_[view]; }

 private:
  int stride_ = 0;
  std::vector<int32_t> origins_;
  Buffer<int32_t> quads_;
  Buffer<float> inverseDepths_;
};

kernels::ScalarSourceWarp sourceWarp(const Camera& reference, const Camera& source, int32_t origin) {
  const Mat3d toSource = source.intrinsics.matrix() * source.pose.rotation;
  const Mat3f columns = (toSource * reference.pose.rotation.transposed() * reference.intrinsics.matrix().inverse())
                            .transposed()
                            .as<float>();
  const Vec3d baseline = reference.pose.centre - source.pose.centre;
  return {columns.x,
          columns.y,
          columns.z,
          (toSource * baseline).as<float>(),
          static_cast<float>(source.intrinsics.width - 1),
          static_cast<float>(source.intrinsics.height - 1),
          static_cast<float>(norm(baseline) * source.intrinsics.focal()),
          origin};
}

std::vector<Hypothesis> hypothesesFor(PatchMatchPass::Effort effort) {
  if (effort == PatchMatchPass::Effort::Search) {
    return {Hypothesis::NearLeft,    Hypothesis::NearRight,     Hypothesis::NearUp,       Hypothesis::NearDown,
            Hypothesis::FarLeft,     Hypothesis::FarRight,      Hypothesis::FarUp,        Hypothesis::FarDown,
            Hypothesis::RandomPlane, Hypothesis::FitNeighbours, Hypothesis::PerturbPlane, Hypothesis::PerturbNormal,
            Hypothesis::Nearer,      Hypothesis::Farther,       Hypothesis::Parabola};
  }
  return {Hypothesis::NearLeft,      Hypothesis::NearRight, Hypothesis::NearUp,  Hypothesis::NearDown,
          Hypothesis::FitNeighbours, Hypothesis::Nearer,    Hypothesis::Farther, Hypothesis::Parabola};
}

}  // namespace

Image<DepthPixel> runPatchMatch(const StereoView& reference, std::span<const StereoView> sources, double nearest,
                                double farthest, const PatchMatchPass& pass) {
  const Device device = reference.grey->device();
  const int width = reference.grey->width;
  const int height = reference.grey->height;
  std::vector<StereoView> views{reference};
  views.insert(views.end(), sources.begin(), sources.end());
  const AtlasStore store(views, pass.consistencyWeight > 0);
  std::vector<kernels::ScalarSourceWarp> warps;
  for (size_t i = 1; i < views.size(); ++i)
    warps.push_back(sourceWarp(reference.camera, views[i].camera, store.originOf(i)));
  const Buffer<kernels::ScalarSourceWarp> warpsOnDevice = upload(device, warps);

  const size_t pixels = reference.grey->pixels.size();
  Buffer<float> planes(device, 5 * pixels);
  Buffer<int32_t> chosenSources(device, pixels);
  Buffer<int32_t> pendingColumns(device, pixels);
  Buffer<int32_t> pendingEnds(device, 2 * height);
  float* fields = planes.data();
  const kernels::StereoProblem problem{
      Pinhole::of(reference.camera),
      store.atlas(),
      store.originOf(0),
      warpsOnDevice.data(),
      static_cast<int>(warps.size()),
      {1 / kHalfWeightGreyLevels, static_cast<float>(square(pass.noise)), static_cast<float>(pass.consistencyWeight)},
      static_cast<float>(1 / farthest),
      static_cast<float>(1 / nearest),
      {fields, fields + pixels, fields + 2 * pixels, fields + 3 * pixels, fields + 4 * pixels, chosenSources.data()},
      {pass.sparsity == 2},
      {pendingColumns.data(), pendingEnds.data()}};

  Random seeds(pass.seed);
  gpu::forEachPixel(device, width, height,
                    kernels::StartPlanes{problem, reference.grey->view(), earlierMapOf(reference), reference.agreed,
                                         seeds.bits(), pass.sampleSpacing});
  const std::vector<Hypothesis> hypotheses = hypothesesFor(pass.effort);
  kernels::SweepPlanes sweep{problem,         {}, static_cast<int>(hypotheses.size()), 0, 0, pass.settledCost,
                             pass.settledGain};
  std::ranges::copy(hypotheses, sweep.hypotheses.begin());
  const auto share = [&](int count) { return (count - 1) / pass.sparsity + 1; };
  for (int round = 0; round < pass.sweeps; ++round) {
    if (round == 0 || pass.settledCost > 0) gpu::forEachTeam(device, height, kernels::ListPendingPixels{problem});
    if (round == 0 || pass.effort == PatchMatchPass::Effort::Search) {
      gpu::forEachLane(device, share(width), height, kernels::ChooseSources{problem}, gpu::kByBlocks);
    }
    for (sweep.colour = 0; sweep.colour < 2; ++sweep.colour) {
      sweep.seed = seeds.bits();
      gpu::forEachLane(device, (width + 1) / 2, share(height), sweep, gpu::kByBlocks);
    }
  }
  Image<DepthPixel> map(device, width, height);
  gpu::forEachPixel(device, width, height,
                    kernels::FinishMap{problem, earlierMapOf(reference), reference.grey->view(), map.view()});
  return map;
}

Image<DepthPixel> roundedForStorage(Image<DepthPixel> map) {
  gpu::forEach(map.device(), map.pixels.size(), kernels::RoundMap{map.pixels.data()});
  return map;
}

}  // namespace resurface
