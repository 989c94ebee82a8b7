#include "densify/fusion/fusion.h"

#include <algorithm>

#include "densify/fusion/fusion_math.h"
#include "densify/fusion/hull.h"
#include "gpu/primitives/primitives.h"
#include "gpu/primitives/sample.h"

namespace resurface {
namespace {

constexpr size_t kSamplesPerView = 10007;  // a prime, so that samples do not line up in columns

SightSummary summaryOf(const Agreement& agreement) {
  const std::vector<float> depths = gpu::evenSample(agreement.sight.depth.pixels, kSamplesPerView);
  const std::vector<int32_t> normals = gpu::evenSample(agreement.normals, kSamplesPerView);
  SightSummary summary{};
  for (size_t k = 0; k < depths.size(); ++k) {
    if (!(depths[k] > 0)) continue;
    ++summary.spreads.at(normals[k] >> 24);
    ++summary.coverage;
    summary.farthest = greater(summary.farthest, depths[k]);
  }
  summary.coverage /= static_cast<float>(depths.size());
  return summary;
}

}  // namespace

FusionJob::FusionJob(Device device, std::span<const ViewPlan> plans, ItemSource<Image<DepthPixel>> maps,
                     ItemSource<Image<Rgba>> colours, const FuseOptions& options, const Region& region)
    : device_(device),
      plans_(plans),
      maps_(std::move(maps)),
      colours_(std::move(colours)),
      options_(options),
      region_(region),
      order_(orderByTarget(plans)),
      thumbnails_("thumbnail", Device::Cpu, plans.size(),
                  [this](size_t i) { return thumbnailOf(Pinhole::of(plans_[i].camera), *maps_(i)); }),
      consensus_("consensus", Device::Cpu, 1,
                 [this](size_t /*only*/) { return findConsensus(plans_.size(), thumbnails_.source()); }),
      agreements_("agreement", device, plans.size(), [this](size_t i) { return agreementOf(i); }),
      sights_("sight", device, plans.size(), [this](size_t i) { return sightOf(i); }),
      sightSummaries_("sight-summary", Device::Cpu, plans.size(),
                      [this](size_t i) { return summaryOf(*agreements_[i]); }),
      clouds_("points", device, plans.size(), [this](size_t i) { return pointsOf(i); }),
      cloudSummaries_("points-summary", Device::Cpu, plans.size(),
                      [this](size_t i) { return summaryOf(*clouds_[i]); }) {
  steps_ = {{"thumbnails", {&thumbnails_}, {}, sizeof(DepthPixel) * maxPixelsOf(plans), device, 1, order_, 20},
            {"consensus", {&consensus_}},
            agreementStep("sights", {&sights_, &sightSummaries_}, plans, order_),
            agreementStep("points", {&clouds_, &cloudSummaries_}, plans, order_)};
  steps_.back().spends = {&agreements_, &thumbnails_};
}

Agreement FusionJob::agreementOf(size_t view) const {
  const Held<SetConsensus> all = consensus();
  // Where the whole set has little parallax, as on a walk straight ahead, uncertain depths are all there is, so the
  // limit rises. In other sets they are mostly wrong.
  FuseOptions options = options_;
  options.maxUncertainty = greater<double>(options.maxUncertainty, 0.4 * all->usualUncertainty);
  Agreement agreement = agreeOnDepths(plans_, view, maps_, options);
  std::vector<Held<DepthThumbnail>> rivals;
  for (const uint32_t other : all->rivals[view]) rivals.push_back(thumbnails_[other]);
  if (!rivals.empty()) yieldToRivals(*thumbnails_[view], rivals, agreement.sight.depth);
  return agreement;
}

SightMap FusionJob::sightOf(size_t view) const {
  const Held<Agreement> agreement = agreements_[view];
  const Held<Image<Rgba>> colour = colours_(view);
  const Held<Image<DepthPixel>> map = maps_(view);
  SightMap sight{agreement->sight.camera, agreement->sight.depth.copyTo(device_)};
  gpu::forEach(device_, colour->pixels.size(),
               kernels::MarkMaskedSights{colour->pixels.data(), map->pixels.data(), sight.depth.pixels.data()});
  return sight;
}

PointCloud FusionJob::pointsOf(size_t view) const {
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
                                         outlines.count(), options_.outlineViews, flags.data()});
  const Buffer<uint32_t> pixels = gpu::indicesOf(std::move(flags));
  const Held<Image<DepthPixel>> map = maps_(view);
  PointCloud cloud(device_, pixels.size());
  gpu::forEach(device_, pixels.size(),
               kernels::EmitPoints{own, colour->pixels.data(), map->pixels.data(), pixels.data(), cloud.data()});
  if (!options_.outlines) return cloud;
  std::vector<PointCloud> parts;
  parts.push_back(std::move(cloud));
  parts.push_back(pointsOnHull(plans_[view], *sights_[view], *colour, outlines, region_));
  return concatenate(device_, std::move(parts));
}

Fusion fuse(Device device, std::span<const DepthView> views, const FuseOptions& options, const Region& region) {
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
