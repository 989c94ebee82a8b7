#include "densify/fusion.h"

#include <algorithm>
#include <numeric>

#include "densify/fusion_math.h"
#include "gpu/primitives.h"
#include "gpu/sample.h"

namespace resurface {
namespace {

constexpr size_t kSamplesPerView = 10007;
constexpr float kTolerableLooseness = 8;

SightSummary summaryOf(const Agreement& agreement) {
  const std::vector<float> depths = gpu::evenSample(agreement.sight.depth.pixels, kSamplesPerView);
  const std::vector<int32_t> normals = gpu::evenSample(agreement.normals, kSamplesPerView);
  SightSummary summary{};
  for (size_t k = 0; k < depths.size(); ++k) {
    if (!(depths[k] > 0)) continue;
    ++summary.loosenesses.at(normals[k] >> 24);
    ++summary.coverage;
    summary.farthest = greater(summary.farthest, depths[k]);
  }
  summary.coverage /= static_cast<float>(depths.size());
  return summary;
}

}  // namespace

FusionJob::FusionJob(Device device, std::span<const ViewPlan> plans, Source<Image<DepthPixel>> maps,
                     Source<Image<Rgba>> colours, const FuseOptions& options, const Box& region)
    : device_(device),
      plans_(plans),
      colours_(std::move(colours)),
      options_(options),
      region_(region),
      order_(orderByTarget(plans)),
      agreements_("agreement", device, plans.size(),
                  [this, maps = std::move(maps)](size_t i) { return agreeOnDepths(plans_, i, maps, options_); }),
      sights_("sight", device, plans.size(), [this](size_t i) { return sightOf(i); }),
      sightSummaries_("sight-summary", Device::Cpu, plans.size(),
                      [this](size_t i) { return summaryOf(*agreements_[i]); }),
      coarsening_("coarsening", Device::Cpu, 1, [this](size_t /*only*/) { return coarsening(); }),
      clouds_("points", device, plans.size(), [this](size_t i) { return pointsOf(i); }),
      cloudSummaries_("points-summary", Device::Cpu, plans.size(),
                      [this](size_t i) { return summaryOf(*clouds_[i]); }) {
  steps_ = {agreementStep("sights", {&sights_, &sightSummaries_}, plans, order_),
            {"scale", {&coarsening_}},
            agreementStep("points", {&clouds_, &cloudSummaries_}, plans, order_)};
  steps_.back().spends = {&agreements_, &coarsening_};
}

SightMap FusionJob::sightOf(size_t view) const {
  const Held<Agreement> agreement = agreements_[view];
  const Held<Image<Rgba>> colour = colours_(view);
  SightMap sight{agreement->sight.camera, agreement->sight.depth.copyTo(device_)};
  gpu::forEach(device_, colour->pixels.size(),
               kernels::MarkMaskedSights{colour->pixels.data(), sight.depth.pixels.data()});
  return sight;
}

// Where the whole set has little parallax, as on a walk straight ahead, points scatter by many footprints and would
// form no surface at that scale. In other sets the loose points are mostly wrong, and are better left to fail.
float FusionJob::coarsening() const {
  std::array<uint64_t, 128> upTo{1};
  for (size_t view = 0; view < plans_.size(); ++view)
    std::ranges::transform(upTo, sightSummaries_[view]->loosenesses, upTo.begin(), std::plus{});
  std::partial_sum(upTo.begin(), upTo.end(), upTo.begin());
  const auto median = static_cast<int32_t>(std::ranges::upper_bound(upTo, (upTo.back() - 1) / 2) - upTo.begin());
  return square(kernels::kMostLooseness * unpackCost<gpu::OneLane>(median << 24) / kTolerableLooseness);
}

PointCloud FusionJob::pointsOf(size_t view) const {
  const float mostCoarsening = *coarsening_[0];
  const Held<Agreement> agreement = agreements_[view];
  const Held<Image<Rgba>> colour = colours_(view);
  std::vector<Held<SightMap>> held;
  std::vector<kernels::FusionView> neighbours;
  for (const uint32_t other : plans_[view].neighbours) {
    const SightMap& sight = *held.emplace_back(sights_[other]);
    neighbours.push_back({sight.camera, nullptr, sight.depth.pixels.data(), other < view});
  }
  std::vector<Held<SightMap>> all;
  for (size_t other = 0; options_.outlines && other < plans_.size(); ++other) all.push_back(sights_[other]);
  const HeldSights outlines(device_, std::move(all));
  const Buffer<kernels::FusionView> table = upload(device_, neighbours);
  const kernels::AgreedView own{agreement->sight.camera, agreement->sight.depth.pixels.data(),
                                agreement->normals.data(), agreement->agreeing.data()};
  Buffer<uint32_t> flags(device_, colour->pixels.size());
  gpu::forEach(device_, flags.size(),
               kernels::FlagFinestPixels{own, table.data(), static_cast<int>(table.size()), region_, outlines.views(),
                                         outlines.count(), flags.data()});
  const Buffer<uint32_t> pixels = gpu::indicesOf(std::move(flags));
  PointCloud cloud(device_, pixels.size());
  gpu::forEach(device_, pixels.size(),
               kernels::EmitPoints{own, colour->pixels.data(), pixels.data(), mostCoarsening, cloud.data()});
  return cloud;
}

Fusion fuse(Device device, std::span<const DepthView> views, const FuseOptions& options, const Box& region) {
  std::vector<ViewPlan> plans;
  for (const DepthView& view : views) plans.push_back({view.photo, view.camera, view.neighbours});
  const FusionJob job(
      device, plans, [&](size_t i) { return borrowed(views[i].depth); },
      [&](size_t i) { return borrowed(views[i].colour); }, options, region);
  runSteps(job.steps());
  Fusion fusion{joinClouds(device, views.size(), job.clouds().source()), {}};
  for (size_t i = 0; i < views.size(); ++i)
    fusion.sights.push_back({job.sights()[i]->camera, job.sights()[i]->depth.copyTo(device)});
  return fusion;
}

}  // namespace resurface
