#include "densify/fusion.h"

#include <algorithm>

#include "densify/fusion_math.h"
#include "geometry/statistics.h"
#include "gpu/primitives.h"
#include "gpu/sample.h"

namespace resurface {

namespace {

constexpr size_t kSamplesPerView = 10007;
constexpr float kTolerableLooseness = 8;

// Every view's agreed depths, with the normals and the agreeing neighbours that go with them.
class Agreement {
 public:
  Agreement(Device device, std::span<const DepthView> views, const FuseOptions& options, const Progress& progress) {
    for (const DepthView& view : views) {
      const size_t pixels = view.depth.pixels.size();
      SightMap& sight = sights.emplace_back(
          SightMap{Pinhole::of(view.camera), Image<float>(device, view.depth.width, view.depth.height)});
      neighbours_.push_back(upload(device, view.neighbours));
      table.push_back({sight.camera, view.depth.pixels.data(), sight.depth.pixels.data(),
                       normals_.emplace_back(device, pixels).data(), agreeing_.emplace_back(device, pixels).data()});
    }
    tableOnDevice_ = upload(device, table);
    for (uint32_t i = 0; i < views.size(); ++i) {
      gpu::forEachLane(
          device, views[i].depth.width, views[i].depth.height,
          kernels::AgreeOnDepths{groupOf(i), std::min(options.minViews, groupOf(i).count + 1),
                                 static_cast<float>(options.maxCost), static_cast<float>(options.maxDisparity),
                                 static_cast<float>(sineCosine(radians(options.maxAngle)).cosine)});
      if (progress) progress(i + 1, 2 * views.size());
    }
  }

  [[nodiscard]] kernels::FusionNeighbours groupOf(uint32_t i) const {
    return {tableOnDevice_.data(), i, neighbours_[i].data(), static_cast<int>(neighbours_[i].size())};
  }

  // Over a sample of the agreed pixels.
  [[nodiscard]] float usualLooseness() const {
    std::vector<float> values{0};
    for (size_t i = 0; i < sights.size(); ++i) {
      const std::vector<float> depths = gpu::evenSample(sights[i].depth.pixels, kSamplesPerView);
      const std::vector<int32_t> normals = gpu::evenSample(normals_[i], kSamplesPerView);
      for (size_t k = 0; k < depths.size(); ++k) {
        if (depths[k] > 0) values.push_back(kernels::kMostLooseness * unpackCost<gpu::OneLane>(normals[k]));
      }
    }
    return median(values);
  }

  std::vector<SightMap> sights;
  std::vector<kernels::FusionView> table;

 private:
  std::vector<Buffer<int32_t>> normals_;
  std::vector<Buffer<int32_t>> agreeing_;
  std::vector<Buffer<uint32_t>> neighbours_;
  Buffer<kernels::FusionView> tableOnDevice_;
};

}  // namespace

double coverageOf(const SightMap& sight) {
  const std::vector<float> sample = gpu::evenSample(sight.depth.pixels, kSamplesPerView);
  return static_cast<double>(std::ranges::count_if(sample, [](float depth) { return depth > 0; })) /
         static_cast<double>(sample.size());
}

std::vector<SightMap> agreedDepths(Device device, std::span<const DepthView> views, const FuseOptions& options) {
  return std::move(Agreement(device, views, options, {}).sights);
}

Fusion fuse(Device device, std::span<const DepthView> views, const FuseOptions& options, const Box& region,
            const Progress& progress) {
  Agreement agreement(device, views, options, progress);
  for (uint32_t i = 0; i < views.size(); ++i) {
    gpu::forEach(device, views[i].colour.pixels.size(),
                 kernels::MarkMaskedSights{views[i].colour.pixels.data(), agreement.table[i].agreedDepths});
  }
  const Buffer<SightView> outlines =
      viewsOf(device, std::span(agreement.sights).first(options.outlines ? views.size() : 0));
  // Where the whole set has little parallax, as on a walk straight ahead, points scatter by many footprints and would
  // form no surface at that scale. In other sets the loose points are mostly wrong, and are better left to fail.
  const float coarsening = square(agreement.usualLooseness() / kTolerableLooseness);
  std::vector<PointCloud> clouds;
  for (uint32_t i = 0; i < views.size(); ++i) {
    const Rgba* colours = views[i].colour.pixels.data();
    Buffer<uint32_t> flags(device, views[i].depth.pixels.size());
    gpu::forEach(device, flags.size(),
                 kernels::FlagFinestPixels{agreement.groupOf(i), region, outlines.data(),
                                           static_cast<int>(outlines.size()), flags.data()});
    const Buffer<uint32_t> pixels = gpu::indicesOf(std::move(flags));
    PointCloud& cloud = clouds.emplace_back(device, pixels.size());
    gpu::forEach(device, pixels.size(),
                 kernels::EmitPoints{agreement.table[i], colours, pixels.data(), coarsening, cloud.data()});
    if (progress) progress(views.size() + i + 1, 2 * views.size());
  }
  return {concatenate(device, std::move(clouds)), std::move(agreement.sights)};
}

}  // namespace resurface
